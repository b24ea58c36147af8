/* One side of a comparison: what each case of a run came to, ready to be paired by id. */
#ifndef OJ_RUN_SIDE_H
#define OJ_RUN_SIDE_H

#include "run/counts.h"
#include "run/groups.h"

typedef struct {
    double score;
    Tri passed;
} Mark;

typedef struct {
    Mark mark;
    NoVerdict why;
    size_t endpoint, slice; /* numbers among the side's `endpoints` and the shared `slices` */
    size_t first,
        criterion_count; /* its part of the side's `marks`, indexed as the shared `criteria` */
    uint64_t input_hash, rules_hash;
    bool paired;
} SideCase;

/* Zero is empty. */
typedef struct {
    Groups endpoints;
    VEC(Counts) counts; /* by endpoint */
    Names keys;         /* a case's number is that of its case_key */
    VEC(SideCase) cases;
    VEC(Mark) marks;
    Names juries; /* case_key of endpoint and jury_hash */
    Buf key;
} Side;

/* What the two sides number alike. Set `by` in a zeroed Vocabulary. */
typedef struct {
    const char *by;
    Names criteria, slices; /* a slice's name is its value as JSON */
} Vocabulary;

void side_add(Side *side, Vocabulary *vocabulary, const Record *record);
Str side_id(const Side *side, size_t number);
/* The case with this id at one of the side's endpoints, or NULL. */
SideCase *side_find(Side *side, size_t endpoint, Str id);
/* A score of NAN where the case has none for the criterion. */
Mark side_mark(const Side *side, const SideCase *item, size_t criterion);
/* Whether every jury that judged at this endpoint also judged at the other side's. */
bool side_juries_within(const Side *side, size_t endpoint, Side *other, size_t other_endpoint);
void side_release(Side *side);

#endif
