/* How fast to send to one host. Zero is full speed; times are seconds on one clock.
 *
 * A Retry-After pauses the host, and so do refusals of most requests. After a second pause,
 * requests are spaced just under the rate that the host was seen to accept; that rate then grows,
 * slowly at first, until it no longer binds. Scattered refusals with no Retry-After slow nothing
 * down. */
#ifndef OJ_NET_PACE_H
#define OJ_NET_PACE_H

#include <stddef.h>

typedef struct {
    double next_start, paused_until;
    double rate, doubling_time; /* the rate at the end of the latest pause; 0 for none */
    double slowed_at, resumed_at;
    double refused_share; /* of recent requests */
    double window_start;  /* of the current second, by which acceptances are counted */
    size_t accepted_now, accepted_before, accepted_since_slowing;
    int slowings_in_a_row;
} Pace;

/* When the next request may start. */
double pace_next(const Pace *pace);
void pace_started(Pace *pace, double now);
void pace_accepted(Pace *pace, double now);
/* For a request that began at `started`. `wait` is the server's, or NAN. */
void pace_refused(Pace *pace, double now, double started, double wait);

#endif
