/* The fields that oj-aggregate adds to a record. */
#ifndef OJ_JURY_METRICS_H
#define OJ_JURY_METRICS_H

#include "jury/config.h"
#include "record/record.h"

/* Adds the record with its metrics and verdict, or with the problem returned, and leaves its object
 * open. `composite` gets the score, or NAN. */
Problem metrics_open_record(Buf *out, const Jury *jury, const Record *record, bool allow_partial,
                            double *composite);
/* Adds `consistency_result` for one case's trials, of which those without a score are NAN. */
void metrics_add_consistency(Buf *out, const double *composites, size_t trials);

#endif
