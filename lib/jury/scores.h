/* One case's table of scores, and what it decides. */
#ifndef OJ_JURY_SCORES_H
#define OJ_JURY_SCORES_H

#include "jury/config.h"
#include "record/record.h"

/* Borrows one row per juror of the config, with a score per criterion. The row of a juror that
 * did not answer starts with NAN. */
typedef struct {
    const Jury *jury;
    double *cells;
} Scores;

typedef struct {
    double low, high;
} Bounds;

/* A table in `arena` in which no juror has answered. */
Scores scores_new(const Jury *jury, Arena *arena);
double *scores_row(Scores scores, size_t juror);
bool scores_answered(Scores scores, size_t juror);
/* Fills a row from one entry of juror_scores. */
Problem scores_read_entry(Scores scores, size_t juror, const Json *entry, Arena *arena);
/* Fills the table from a record. Jurors that the config does not have are left out. */
Problem scores_read(Scores scores, const Record *record);

/* A juror's scores under the criteria's weights. */
double scores_juror_total(Scores scores, size_t juror);
/* A criterion's scores under the weights of the jurors that answered; NAN if they weigh nothing. */
double scores_criterion_mean(Scores scores, size_t criterion);
double scores_composite(Scores scores);

/* The same with the missing jurors at the bottom and at the top of the scale. */
Bounds scores_criterion_bounds(Scores scores, size_t criterion);
Bounds scores_composite_bounds(Scores scores);

/* Whether every value within the bounds, as written, reaches `threshold`; unknown if some do. */
Tri bounds_reach(Bounds bounds, double threshold);
/* Whether the threshold, unless NAN, and every floor are reached whatever the missing jurors would
 * say; or, with `partial`, by the jurors present. */
Tri scores_decide(Scores scores, double threshold, bool partial);

#endif
