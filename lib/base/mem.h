/* Allocation that cannot fail: when memory runs out the command ends with status 2. */
#ifndef OJ_BASE_MEM_H
#define OJ_BASE_MEM_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for `count` items. The caller frees it. */
void *mem_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for `need` of them. New room is not zeroed. */
void *mem_grow(void *items, size_t *cap, size_t need, size_t size) __attribute__((returns_nonnull));

/* A growing array; zero is empty. A push may move the items. Arguments are evaluated repeatedly. */
#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t len, cap;                                                                           \
    }
#define VEC_PUSH(vec, ...)                                                                         \
    do {                                                                                           \
        if ((vec).len == (vec).cap)                                                                \
            (vec).items = mem_grow((vec).items, &(vec).cap, (vec).len + 1, sizeof *(vec).items);   \
        (vec).items[(vec).len] = (__VA_ARGS__);                                                    \
        (vec).len++;                                                                               \
    } while (0)
#define VEC_RELEASE(vec) (free((vec).items), (vec).items = NULL, (vec).len = (vec).cap = 0)

#endif
