/* Sorts a run's records into the groups that get a figure each: one per endpoint, and per value of
 * --by. Groups are numbered from 0 in order of arrival. Zero, with `by` set, is ready for use. */
#ifndef OJ_RUN_GROUPS_H
#define OJ_RUN_GROUPS_H

#include "record/record.h"

#define GROUP_NONE ((size_t)-1)

typedef struct {
    const Json *endpoint_alias; /* NULL where the records have none */
    const Json *by_value;
} Group;

typedef struct {
    const char *by; /* a PATH, or NULL */
    VEC(Group) list;
    Names keys, cases;
    Buf key;
    Arena arena;
} Groups;

/* The record's group, which equals the count before the call if it is new. GROUP_NONE is for a
 * trial after the first. A repeated case, or a run-level record, ends the command. */
size_t groups_place(Groups *groups, const Record *record);
/* Ends the command if --by named a field that no record has. Call it after the last record. */
void groups_finish(const Groups *groups);
/* Adds the members "endpoint_alias" and, with --by, "by" and "by_value". */
void groups_add_keys(Buf *out, const Groups *groups, size_t group);
/* The group for people, "tutor, level = hard"; nothing if it has neither part. */
void groups_put_name(Buf *out, const Groups *groups, size_t group);
/* The same from a run-level record. */
Str groups_name_of_record(const Json *record, Arena *arena);
void groups_release(Groups *groups);

#endif
