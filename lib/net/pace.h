/* How fast to send to one host. Zero is full speed; times are seconds on one clock.
 *
 * A Retry-After pauses the host, and so do refusals of most requests. After a second pause,
 * requests are spaced just under the rate that the host was seen to accept; that rate then grows,
 * slowly at first, until it no longer binds. Scattered refusals with no Retry-After slow nothing.
 */
#ifndef OJ_NET_PACE_H
#define OJ_NET_PACE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double next_start, paused_until;
    double refused_share; /* of recent requests */

    /* A stretch runs from the first request after a pause until the next pause. */
    bool in_stretch;
    double began, ended;
    size_t accepted;
    bool told_to_wait;          /* is how it ended */
    int short_stretches;        /* in a row */
    double rate, doubling_time; /* the rate that it began with; 0 for any */
} Pace;

/* When the next request may start. */
double pace_next(const Pace *pace);
void pace_started(Pace *pace, double now);
void pace_accepted(Pace *pace);
/* For a request that began at `started`. `wait` is the server's, or NAN. */
void pace_refused(Pace *pace, double now, double started, double wait);

#endif
