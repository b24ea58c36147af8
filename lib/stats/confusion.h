/* A judge's verdicts against people's labels. Counts need not be whole; an undefined rate is NAN.
 */
#ifndef OJ_STATS_CONFUSION_H
#define OJ_STATS_CONFUSION_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double tp, fn, tn, fp;
} Confusion;

static inline void confusion_add(Confusion *c, bool label, bool verdict)
{
    *(label ? verdict ? &c->tp : &c->fn : verdict ? &c->fp : &c->tn) += 1;
}

static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static inline double confusion_total(Confusion c)
{
    return c.tp + c.fn + c.tn + c.fp;
}

static inline double confusion_tpr(Confusion c)
{
    return share_of(c.tp, c.tp + c.fn);
}

static inline double confusion_tnr(Confusion c)
{
    return share_of(c.tn, c.tn + c.fp);
}

static inline double confusion_balanced_accuracy(Confusion c)
{
    return (confusion_tpr(c) + confusion_tnr(c)) / 2;
}

/* Cohen's. */
static inline double confusion_kappa(Confusion c)
{
    return share_of(2 * (c.tp * c.tn - c.fn * c.fp),
                    (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn));
}

#endif
