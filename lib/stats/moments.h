/* Running means, variances and covariances (Welford's method). Zero is empty, NAN is skipped, and
 * a figure that the data do not define is NAN. */
#ifndef OJ_STATS_MOMENTS_H
#define OJ_STATS_MOMENTS_H

#include <math.h>
#include <stddef.h>

typedef struct {
    size_t count;
    double mean, squares; /* the sum of squared deviations */
    double min, max;
} Moments;

static inline void moments_add(Moments *m, double x)
{
    if (isnan(x))
        return;
    m->min = m->count && m->min < x ? m->min : x;
    m->max = m->count && m->max > x ? m->max : x;
    const double step = x - m->mean;
    m->mean += step / (double)++m->count;
    m->squares += step * (x - m->mean);
}

static inline double moments_mean(const Moments *m)
{
    return m->count ? m->mean : NAN;
}

/* Of the sample: over n - 1. */
static inline double moments_variance(const Moments *m)
{
    return m->count > 1 ? m->squares / (double)(m->count - 1) : NAN;
}

static inline double moments_sd(const Moments *m)
{
    return sqrt(moments_variance(m));
}

typedef struct {
    Moments x, y;
    double products; /* the sum of products of deviations */
} Pairs;

static inline void pairs_add(Pairs *p, double x, double y)
{
    if (isnan(x) || isnan(y))
        return;
    const double step = x - p->x.mean;
    moments_add(&p->x, x);
    moments_add(&p->y, y);
    p->products += step * (y - p->y.mean);
}

static inline double pairs_correlation(const Pairs *p)
{
    const double scale = sqrt(p->x.squares * p->y.squares);
    return scale > 0 ? p->products / scale : NAN;
}

#endif
