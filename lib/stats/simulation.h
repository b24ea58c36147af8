/* Experiments with a judge of known accuracy on an agent of known quality. */
#ifndef OJ_STATS_SIMULATION_H
#define OJ_STATS_SIMULATION_H

#include "stats/estimator.h"

typedef struct {
    double true_rate, tpr, tnr;
    /* Rogan-Gladen labels this many of each class; ppi labels their sum, drawn at random. */
    unsigned positives, negatives;
    unsigned unlabeled;
    Method method;
} Experiment;

/* Over many runs; refusals are counted apart from the other figures. */
typedef struct {
    size_t refused;
    double bias, coverage, mean_width;
} Performance;

Sample simulate_sample(const Experiment *experiment, gsl_rng *rng);
Estimate simulate_estimate(const Estimator *estimator, Method method, const Sample *sample);
Performance simulate_performance(const Estimator *estimator, const Experiment *experiment,
                                 size_t replicates);
/* The fewest labels with which a typical run's interval is no wider than `width`, or NAN if a
 * million will not do. METHOD_UNCORRECTED here means the labels alone, without a judge. */
double simulate_labels_needed(const Estimator *estimator, const Experiment *experiment,
                              double width);

#endif
