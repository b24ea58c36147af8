#ifndef OJ_BASE_CLOCK_H
#define OJ_BASE_CLOCK_H

#include <math.h>
#include <sys/time.h>
#include <time.h>

/* Seconds since some moment in the past. It never goes back. */
static inline double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A timeout that is no shorter than `seconds`. */
static inline struct timeval timeval_of(double seconds)
{
    const long micros = (long)ceil(fmax(seconds, 0) * 1e6);
    return (struct timeval){micros / 1000000, micros % 1000000};
}

#endif
