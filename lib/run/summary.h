/* The figures of a whole run, as `summary` records. */
#ifndef OJ_RUN_SUMMARY_H
#define OJ_RUN_SUMMARY_H

#include "run/counts.h"
#include "run/groups.h"

/* Set `groups.by` in a zeroed Summary. */
typedef struct {
    Groups groups;
    VEC(struct GroupSummary *) figures;
    size_t latest; /* the group of the latest first trial, to which later trials add their cost */
} Summary;

/* Returns the record's group, or GROUP_NONE for a trial after the first. */
size_t summary_add(Summary *summary, const Record *record, Outcome outcome);
/* Adds a record for each group. */
void summary_put(Buf *out, Summary *summary);
void summary_release(Summary *summary);

#endif
