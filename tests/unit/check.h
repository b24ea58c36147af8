/* Assertions for the unit tests. Each test file is a program that ends with `return
 * check_status();`. */
#ifndef OJ_TESTS_CHECK_H
#define OJ_TESTS_CHECK_H

#include "base/str.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>

static int check_failures;

static inline bool check_that(bool holds, const char *file, int line, const char *text)
{
    if (!holds && check_failures++ < 20)
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, text);
    return holds;
}

static inline void check_near(double got, double want, double within, const char *file, int line)
{
    if (!check_that(fabs(got - want) <= within, file, line, "numbers differ"))
        fprintf(stderr, "  got %.17g, want %.17g\n", got, want);
}

static inline void check_str(Str got, const char *want, const char *file, int line)
{
    if (!check_that(str_is(got, want), file, line, "texts differ"))
        fprintf(stderr, "  got  '%.*s'\n  want '%s'\n", STR_ARG(got), want);
}

#define CHECK(condition) check_that(condition, __FILE__, __LINE__, #condition)
#define CHECK_NEAR(got, want, within) check_near(got, want, within, __FILE__, __LINE__)
#define CHECK_STR(got, want) check_str(got, want, __FILE__, __LINE__)

/* A seeded number below `bound` (xorshift64; the state must not be 0). */
static inline size_t check_random(uint64_t *state, size_t bound)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return (size_t)(*state >> 11) % bound;
}

static inline int check_status(void)
{
    return check_failures != 0;
}

#endif
