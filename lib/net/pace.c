#include "net/pace.h"

#include <math.h>
#include <stdbool.h>

static const double SHORTEST_PAUSE = 0.25; /* a shorter Retry-After is obeyed, but sets no rate */
static const double MEMORY = 32;           /* requests that refused_share looks back over */
static const double MOSTLY = 0.55;
static const double QUICK_DOUBLING = 1, MODERATE_DOUBLING = 8, SLOW_DOUBLING = 22;
static const double ISOLATED = 10; /* seconds since the pause before */
enum { FAIR_SAMPLE = 20, CALM_STRETCH = 60, FUTILE_SLOWINGS = 5 };

static double current_rate(const Pace *pace, double now)
{
    const double age = fmax(0, now - pace->resumed_at) / pace->doubling_time;
    return pace->rate * (1 + age * age * age);
}

double pace_next(const Pace *pace)
{
    return fmax(pace->next_start, pace->paused_until);
}

void pace_started(Pace *pace, double now)
{
    if (pace->rate <= 0)
        return;
    /* A timer that fires a little late must not lower the rate. */
    const double gap = 1 / current_rate(pace, now);
    pace->next_start = fmax(pace_next(pace), now - fmin(gap, 0.005)) + gap;
}

static void move_window(Pace *pace, double now)
{
    const double age = now - pace->window_start;
    if (age < 1)
        return;
    pace->accepted_before = age < 2 ? pace->accepted_now : 0;
    pace->accepted_now = 0;
    pace->window_start = age < 2 ? pace->window_start + 1 : now;
}

void pace_accepted(Pace *pace, double now)
{
    move_window(pace, now);
    pace->accepted_now++;
    pace->accepted_since_slowing++;
    pace->refused_share -= pace->refused_share / MEMORY;
}

static void slow_down(Pace *pace, double now, bool told_to_wait)
{
    move_window(pace, now);
    const double accepted = (double)pace->accepted_now +
                            (double)pace->accepted_before * (1 - (now - pace->window_start));
    const bool calm = pace->accepted_since_slowing >= CALM_STRETCH, paced = pace->rate > 0;
    pace->slowings_in_a_row = calm ? 1 : pace->slowings_in_a_row + 1;
    /* Where each refusal costs a long pause, the rate creeps up; but not from a guess that may be
     * far too low. */
    const bool trusted = told_to_wait && (paced ? calm : accepted >= FAIR_SAMPLE);
    pace->rate = fmax(1, trusted && paced ? fmin(0.87 * current_rate(pace, now), accepted)
                                          : 0.96 * accepted);
    pace->doubling_time = trusted                   ? SLOW_DOUBLING
                          : accepted >= FAIR_SAMPLE ? MODERATE_DOUBLING
                                                    : QUICK_DOUBLING;
    /* One pause may be an accident, and pauses that keep coming do not depend on the rate. */
    const bool isolated = !paced && (pace->slowed_at <= 0 || now - pace->resumed_at > ISOLATED);
    if (told_to_wait && (isolated || pace->slowings_in_a_row % FUTILE_SLOWINGS == 0))
        pace->rate = 0;
    pace->slowed_at = now;
    pace->next_start = 0;
    pace->accepted_since_slowing = 0;
    pace->refused_share = 0;
}

void pace_refused(Pace *pace, double now, double started, double wait)
{
    if (started > pace->slowed_at) {
        pace->refused_share += (1 - pace->refused_share) / MEMORY;
        if (wait >= SHORTEST_PAUSE || pace->refused_share > MOSTLY) {
            slow_down(pace, now, wait >= SHORTEST_PAUSE);
            wait = isnan(wait) ? SHORTEST_PAUSE : wait;
            pace->resumed_at = now + wait;
        }
    }
    if (wait > 0)
        pace->paused_until = fmax(pace->paused_until, now + wait);
}
