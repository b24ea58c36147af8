#include "jury/metrics.h"

#include "jury/rules.h"
#include "jury/scores.h"
#include "stats/moments.h"

#include <math.h>

/* What OpenJury puts in place of a zero score in a harmonic mean. */
static const double HARMONIC_FLOOR = 0.001;

typedef struct {
    double mean, agreement, juror_harmonic;
    Moments scores;
} CriterionFigures;

typedef struct {
    Scores scores;
    double threshold;
    bool partial;
    CriterionFigures *criteria;
    size_t lowest;
    double *totals; /* of the jurors that answered, in order of size */
    size_t answered;
} Figures;

static void measure_criterion(Figures *figures, size_t c)
{
    const Scores scores = figures->scores;
    CriterionFigures *criterion = &figures->criteria[c];
    *criterion = (CriterionFigures){.mean = scores_criterion_mean(scores, c), .agreement = 1};
    double reciprocals = 0;
    for (size_t j = 0; j < scores.jury->juror_count; j++) {
        if (scores_answered(scores, j)) {
            const double score = scores_row(scores, j)[c];
            moments_add(&criterion->scores, score);
            reciprocals += 1 / (score > HARMONIC_FLOOR ? score : HARMONIC_FLOOR);
        }
    }
    criterion->juror_harmonic = (double)criterion->scores.count / reciprocals;
    if (criterion->scores.count > 1 && criterion->scores.mean > 0)
        criterion->agreement = fmax(0, 1 - moments_sd(&criterion->scores) / criterion->scores.mean);
    if (json_round(criterion->mean) < json_round(figures->criteria[figures->lowest].mean))
        figures->lowest = c;
}

static void add_juror_totals(Buf *out, Figures *figures)
{
    const Jury *jury = figures->scores.jury;
    json_open(out, "juror_totals", '{');
    for (size_t j = 0; j < jury->juror_count; j++) {
        if (!scores_answered(figures->scores, j))
            continue;
        const double total = scores_juror_total(figures->scores, j);
        json_add_name(out, jury->jurors[j].name);
        json_put_number(out, total);
        size_t at = figures->answered++;
        for (; at && figures->totals[at - 1] > total; at--)
            figures->totals[at] = figures->totals[at - 1];
        figures->totals[at] = total;
    }
    json_close(out, '}');
}

/* Returns the jurors' agreement. */
static double add_scored_metrics(Buf *out, const Figures *figures, double composite)
{
    const Jury *jury = figures->scores.jury;
    const double criteria = (double)jury->criterion_count;
    double weight = 0, means = 0, reciprocals = 0, juror_harmonic = 0, agreement = 0;
    for (size_t c = 0; c < jury->criterion_count; c++) {
        const CriterionFigures *criterion = &figures->criteria[c];
        const double w = jury->criteria[c].weight;
        weight += w;
        means += criterion->scores.mean;
        reciprocals += w <= 0 ? 0 : criterion->mean > 0 ? w / criterion->mean : INFINITY;
        juror_harmonic += w * criterion->juror_harmonic;
        agreement += criterion->agreement;
    }
    const double *totals = figures->totals, weakest = figures->criteria[figures->lowest].mean;
    const size_t n = figures->answered;
    json_open(out, "scored_metrics", '{');
    json_add_number(out, "weighted_mean", composite);
    json_add_number(out, "mean", means / criteria);
    json_add_number(out, "median", (totals[(n - 1) / 2] + totals[n / 2]) / 2);
    json_add_number(out, "min_score", totals[0]);
    json_add_number(out, "max_score", totals[n - 1]);
    json_add_number(out, "harmonic_mean", weight / reciprocals);
    json_add_number(out, "juror_harmonic_mean", juror_harmonic / weight);
    json_add_number(out, "weakest_link", weakest);
    json_add_number(out, "weakest_link_weighted",
                    weakest * jury->criteria[figures->lowest].weight / weight);
    json_add_number(out, "juror_agreement", agreement / criteria);
    json_close(out, '}');
    return agreement / criteria;
}

static void add_criteria(Buf *out, const Figures *figures)
{
    const Jury *jury = figures->scores.jury;
    json_open(out, "criteria_evaluations", '{');
    for (size_t c = 0; c < jury->criterion_count; c++) {
        const Criterion *criterion = &jury->criteria[c];
        const CriterionFigures *found = &figures->criteria[c];
        const double bar = isnan(criterion->floor) ? figures->threshold : criterion->floor;
        const Bounds bounds = figures->partial ? (Bounds){found->mean, found->mean}
                                               : scores_criterion_bounds(figures->scores, c);
        json_add_name(out, criterion->name);
        buf_putc(out, '{');
        json_add_number(out, "weighted_mean_score", found->mean);
        json_add_number(out, "min_juror_score", found->scores.min);
        json_add_number(out, "max_juror_score", found->scores.max);
        json_add_number(out, "juror_agreement", found->agreement);
        json_add_number(out, "weight", criterion->weight);
        if (!isnan(criterion->floor))
            json_add_number(out, "floor", criterion->floor);
        json_add_tri(out, "passed", bounds_reach(bounds, bar));
        json_close(out, '}');
    }
    json_close(out, '}');
}

static Half add_metrics(Buf *out, Scores scores, double threshold, bool partial, Arena *arena,
                        double *composite)
{
    const Jury *jury = scores.jury;
    Figures figures = {scores, threshold, partial,
                       .criteria =
                           arena_alloc(arena, jury->criterion_count, sizeof(CriterionFigures)),
                       .totals = arena_alloc(arena, jury->juror_count, sizeof(double))};
    for (size_t c = 0; c < jury->criterion_count; c++)
        measure_criterion(&figures, c);

    *composite = scores_composite(scores);
    json_add_number(out, "composite_score", *composite);
    json_add_number(out, "normalized_composite_score", *composite / jury->score_scale);
    json_add_number(out, "score_min", jury->score_min);
    json_add_number(out, "score_scale", jury->score_scale);
    add_juror_totals(out, &figures);
    const double agreement = add_scored_metrics(out, &figures, *composite);
    add_criteria(out, &figures);
    json_add_string(out, "lowest_criterion", jury->criteria[figures.lowest].name);
    json_add_bool(out, "contested", json_round(agreement) < jury->contested_threshold);
    const Bounds spread = {figures.totals[0], figures.totals[figures.answered - 1]};
    json_add_bool(out, "split", !isnan(threshold) && bounds_reach(spread, threshold) == TRI_NULL);

    const Bounds bounds = scores_composite_bounds(scores);
    json_open(out, "composite_bounds", '[');
    json_add_number(out, NULL, bounds.low);
    json_add_number(out, NULL, bounds.high);
    json_close(out, ']');
    Half quality = {.decisive = jury->has_floor || !isnan(threshold)};
    if (quality.decisive)
        quality.passed = scores_decide(scores, threshold, partial);
    json_add_number(out, "applied_threshold", threshold);
    json_add_hash(out, "weights_hash", jury->weights_hash);
    json_add_tri(out, "quality_passed", quality.passed);
    return quality;
}

Problem metrics_open_record(Buf *out, const Jury *jury, const Record *record, bool allow_partial,
                            double *composite)
{
    Rules rules;
    Problem problem = rules_of(jury, record, &rules);
    const Scores scores = scores_new(jury, record->arena);
    const bool skipped = record_failed_before(record, STAGE_ASSERT);
    if (skipped)
        problem = (Problem){0};
    else if (!problem.code)
        problem = scores_read(scores, record);

    const bool error = rules_open_record(out, record, STAGE_AGGREGATE, FIELDS_AGGREGATE, problem);
    Half quality = {0};
    *composite = NAN;
    if (!skipped && !problem.code)
        quality = add_metrics(out, scores, rules.thresholds.quality, allow_partial, record->arena,
                              composite);
    rules_add_verdict(out, error, quality, rules_recorded_assertions(record, &rules));
    return problem;
}

void metrics_add_consistency(Buf *out, const double *composites, size_t trials)
{
    Moments scores = {0};
    json_open(out, "consistency_result", '{');
    json_add_count(out, "num_trials", trials);
    json_open(out, "trial_composite_scores", '[');
    for (size_t i = 0; i < trials; i++) {
        json_add_number(out, NULL, composites[i]);
        moments_add(&scores, composites[i]);
    }
    json_close(out, ']');
    const double sd = json_round(moments_sd(&scores));
    json_add_number(out, "score_mean", moments_mean(&scores));
    json_add_number(out, "score_std", sd);
    json_add_number(out, "score_min", scores.count ? scores.min : NAN);
    json_add_number(out, "score_max", scores.count ? scores.max : NAN);
    json_add_cstr(out, "interpretation",
                  isnan(sd)  ? "unknown: fewer than two trials have a full score"
                  : sd < 0.1 ? "low variance: the agent is steady on this case"
                  : sd < 0.3 ? "moderate variance: quality shifts between trials"
                             : "high variance: one trial says little about the next");
    json_close(out, '}');
}
