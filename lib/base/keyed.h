/* Values of one type by name, in order of arrival; zero is empty. */
#ifndef OJ_BASE_KEYED_H
#define OJ_BASE_KEYED_H

#include "base/names.h"

#define KEYED(type)                                                                                \
    struct {                                                                                       \
        Names names;                                                                               \
        VEC(type) values;                                                                          \
    }

/* Points to the value for `name`, zeroed if it is new. It is valid until the next new name. */
#define KEYED_AT(keyed, name)                                                                      \
    (__typeof__((keyed).values.items))keyed_slot(&(keyed).names, name, &(keyed).values,            \
                                                 sizeof *(keyed).values.items)
#define KEYED_RELEASE(keyed) (names_release(&(keyed).names), VEC_RELEASE((keyed).values))

void *keyed_slot(Names *names, Str name, void *values, size_t size)
    __attribute__((returns_nonnull));

#endif
