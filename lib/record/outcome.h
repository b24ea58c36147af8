/* What a finished record says about its case, for the commands that read whole runs. */
#ifndef OJ_RECORD_OUTCOME_H
#define OJ_RECORD_OUTCOME_H

#include "record/record.h"

/* Why `passed` is null; the record's `no_verdict` holds the name. */
typedef enum {
    HAS_VERDICT,
    NO_VERDICT_ERROR,
    NO_VERDICT_UNDECIDED, /* missing jurors could tip it */
    NO_VERDICT_NEEDS_ASSERT,
    NO_VERDICT_NEEDS_AGGREGATE,
    NO_VERDICT_NOTHING_TO_CHECK, /* no threshold, floor or assertion applies */
} NoVerdict;

typedef struct {
    Tri passed;
    NoVerdict why;
    double score; /* NAN for none */
    bool partial; /* --until-decided skipped jurors, so the score would bias a mean */
} Outcome;

const char *no_verdict_name(NoVerdict why);

/* Whether a verdict was due, and an error or a missing juror prevented it. */
static inline bool no_verdict_is_fault(NoVerdict why)
{
    return why == NO_VERDICT_ERROR || why == NO_VERDICT_UNDECIDED;
}

/* The composite score and `passed`, or those of `criterion` unless it is NULL. A scored record
 * without that criterion, or a `passed` that is not true, false or null, ends the command. */
Outcome outcome_of(const Record *record, const char *criterion);
/* For commands that need verdicts: ends the command if a stage has not run, naming it. */
void outcome_require_stages(const Record *record, Outcome outcome);
/* For a command asked for a rate where no record had anything to pass. */
noreturn void outcome_die_without_threshold(void);

#endif
