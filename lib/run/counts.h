/* How a group's cases came out; zero is empty. */
#ifndef OJ_RUN_COUNTS_H
#define OJ_RUN_COUNTS_H

#include "record/outcome.h"
#include "stats/confusion.h"
#include "stats/moments.h"

typedef struct {
    size_t cases, passed, failed;
    size_t errors;    /* with an error, or left undecided by missing jurors */
    size_t unchecked; /* with nothing to pass */
    size_t partial;   /* with jurors skipped */
    Moments scores;
    double score_min, score_scale; /* 0 until a record tells them */
} Counts;

/* Scores on two different scales end the command. */
void counts_add(Counts *counts, const Record *record, Outcome outcome);
/* Whether there is a pass rate: it is not the case that all that was scored had nothing to pass. */
bool counts_have_verdicts(const Counts *counts);
/* Over all cases, so that errors cannot raise it; NAN without verdicts. */
double counts_pass_rate(const Counts *counts);

#endif
