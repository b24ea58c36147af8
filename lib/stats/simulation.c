#include "stats/simulation.h"

#include <gsl/gsl_randist.h>

enum { MOST_LABELS = 1 << 20 };

static double observed_rate(const Experiment *e)
{
    return e->true_rate * e->tpr + (1 - e->true_rate) * (1 - e->tnr);
}

Sample simulate_sample(const Experiment *e, gsl_rng *rng)
{
    const unsigned labels = e->positives + e->negatives;
    const unsigned positives =
        e->method == METHOD_PPI ? gsl_ran_binomial(rng, e->true_rate, labels) : e->positives;
    const unsigned tp = gsl_ran_binomial(rng, e->tpr, positives);
    const unsigned tn = gsl_ran_binomial(rng, e->tnr, labels - positives);
    return (Sample){.labeled = {tp, positives - tp, tn, labels - positives - tn},
                    .unlabeled = e->unlabeled,
                    .unlabeled_passed =
                        gsl_ran_binomial(rng, fmin(1, observed_rate(e)), e->unlabeled)};
}

Estimate simulate_estimate(const Estimator *estimator, Method method, const Sample *sample)
{
    const Evidence evidence = {.total = *sample};
    const Evidence unlabeled = {
        .total = {.unlabeled = sample->unlabeled, .unlabeled_passed = sample->unlabeled_passed}};
    return method == METHOD_PPI           ? estimate_ppi(estimator, &evidence)
           : method == METHOD_UNCORRECTED ? estimate_uncorrected(estimator, &unlabeled)
                                          : estimate_rogan_gladen(estimator, &evidence, &evidence);
}

Performance simulate_performance(const Estimator *estimator, const Experiment *e, size_t replicates)
{
    Moments errors = {0}, hits = {0}, widths = {0};
    for (size_t i = 0; i < replicates; i++) {
        const Sample sample = simulate_sample(e, estimator->rng);
        const Estimate estimate = simulate_estimate(estimator, e->method, &sample);
        const Interval found = estimate.interval;
        if (estimate.refusal)
            continue;
        moments_add(&errors, found.estimate - e->true_rate);
        moments_add(&hits, found.lower <= e->true_rate && e->true_rate <= found.upper);
        moments_add(&widths, found.upper - found.lower);
    }
    return (Performance){replicates - hits.count, moments_mean(&errors), moments_mean(&hits),
                         moments_mean(&widths)};
}

/* The width for a run in which every count is at its expected value. */
static double typical_width(const Estimator *estimator, const Experiment *e, double labels)
{
    const double share = e->method == METHOD_PPI
                             ? e->true_rate
                             : (double)e->positives / (e->positives + e->negatives);
    const double positives = labels * share, negatives = labels - positives;
    const Sample sample = {.labeled = {positives * e->tpr, positives * (1 - e->tpr),
                                       negatives * e->tnr, negatives * (1 - e->tnr)},
                           .unlabeled = e->unlabeled,
                           .unlabeled_passed = e->unlabeled * observed_rate(e)};
    estimator_seed(estimator, 0); /* the same draws each time, so that the width falls steadily */
    const Interval found = e->method == METHOD_UNCORRECTED
                               ? wilson_interval(e->true_rate, labels, estimator->level)
                               : simulate_estimate(estimator, e->method, &sample).interval;
    return found.upper - found.lower;
}

double simulate_labels_needed(const Estimator *estimator, const Experiment *e, double width)
{
    unsigned too_few = 1, enough = MOST_LABELS;
    if (!(typical_width(estimator, e, enough) <= width))
        return NAN;
    while (enough - too_few > 1) {
        const unsigned middle = (too_few + enough) / 2;
        *(typical_width(estimator, e, middle) <= width ? &enough : &too_few) = middle;
    }
    return enough;
}
