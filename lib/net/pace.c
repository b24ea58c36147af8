#include "net/pace.h"

#include <math.h>

static const double SHORTEST_PAUSE = 0.25; /* a shorter Retry-After is obeyed, but sets no rate */
static const double MEMORY = 32;           /* requests that refused_share looks back over */
static const double MOSTLY = 0.55;
static const double QUICK_DOUBLING = 1, MODERATE_DOUBLING = 8, SLOW_DOUBLING = 22;
enum { FAIR_SAMPLE = 20, LONG_STRETCH = 60, FUTILE_STRETCHES = 5 };

static double current_rate(const Pace *pace, double now)
{
    const double age = (now - pace->began) / pace->doubling_time;
    return pace->rate * (1 + age * age * age);
}

double pace_next(const Pace *pace)
{
    return fmax(pace->next_start, pace->paused_until);
}

/* This waits for the pause to end, so that the requests then in flight have been counted. */
static void learn_from_stretch(Pace *pace)
{
    const bool paced = pace->rate > 0, first = pace->doubling_time <= 0;
    const bool long_enough = pace->accepted >= LONG_STRETCH;
    pace->short_stretches = long_enough ? 0 : pace->short_stretches + 1;
    const double average = (double)pace->accepted / fmax(1, pace->ended - pace->began);
    /* The faster the rate was growing, the further it had passed the limit when it was refused. */
    const double share = !pace->told_to_wait                     ? 1 - MOSTLY
                         : pace->doubling_time == QUICK_DOUBLING ? 0.6
                                                                 : 0.87;
    const double latest =
        paced ? fmin(share * current_rate(pace, pace->ended), fmax(2 * average, pace->rate)) : 0;
    pace->rate = fmax(1, paced && pace->told_to_wait ? latest : fmax(latest, 0.96 * average));
    /* Where each refusal costs a long pause the rate creeps up, but not from a guess that may be
     * far too low. */
    pace->doubling_time = average < FAIR_SAMPLE && !long_enough ? QUICK_DOUBLING
                          : pace->told_to_wait                  ? SLOW_DOUBLING
                                                                : MODERATE_DOUBLING;
    /* One pause may be an accident, and pauses that keep coming do not depend on the rate. */
    if (pace->told_to_wait &&
        (first || pace->short_stretches % FUTILE_STRETCHES == FUTILE_STRETCHES - 1))
        pace->rate = 0;
}

void pace_started(Pace *pace, double now)
{
    if (!pace->in_stretch) {
        if (pace->ended > 0)
            learn_from_stretch(pace);
        pace->in_stretch = true;
        pace->began = now;
        pace->accepted = 0;
        pace->refused_share = 0;
    }
    if (pace->rate <= 0)
        return;
    /* A timer that fires a little late must not lower the rate. */
    const double gap = 1 / current_rate(pace, now);
    pace->next_start = fmax(pace_next(pace), now - fmin(gap, 0.005)) + gap;
}

void pace_accepted(Pace *pace)
{
    pace->accepted++;
    pace->refused_share -= pace->refused_share / MEMORY;
}

void pace_refused(Pace *pace, double now, double started, double wait)
{
    if (pace->in_stretch && started >= pace->began) {
        pace->refused_share += (1 - pace->refused_share) / MEMORY;
        pace->told_to_wait = wait >= SHORTEST_PAUSE;
        if (pace->told_to_wait || pace->refused_share > MOSTLY) {
            pace->in_stretch = false;
            pace->ended = now;
            wait = isnan(wait) ? SHORTEST_PAUSE : wait;
        }
    }
    if (wait > 0)
        pace->paused_until = fmax(pace->paused_until, now + wait);
}
