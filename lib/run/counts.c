#include "run/counts.h"

void counts_add(Counts *counts, const Record *record, Outcome outcome)
{
    counts->cases++;
    counts->passed += outcome.passed == TRI_TRUE;
    counts->failed += outcome.passed == TRI_FALSE;
    counts->errors += record->field[F_ERROR] || outcome.why == NO_VERDICT_UNDECIDED;
    counts->unchecked += outcome.why > NO_VERDICT_UNDECIDED;
    counts->partial += outcome.partial;
    moments_add(&counts->scores, outcome.score);
    const double scale = json_number(record->field[F_SCORE_SCALE]);
    if (isnan(outcome.score) || isnan(scale))
        return;
    if (counts->score_scale > 0 && scale != counts->score_scale)
        die_at(record->place,
               "this score is out of %g and earlier ones are out of %g; keep such runs apart",
               scale, counts->score_scale);
    counts->score_scale = scale;
    counts->score_min = fmax(0, json_number(record->field[F_SCORE_MIN]));
}

bool counts_have_verdicts(const Counts *counts)
{
    return counts->passed || counts->failed || !counts->unchecked;
}

double counts_pass_rate(const Counts *counts)
{
    return counts_have_verdicts(counts) ? share_of((double)counts->passed, (double)counts->cases)
                                        : NAN;
}
