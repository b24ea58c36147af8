#include "base/keyed.h"

void *keyed_slot(Names *names, Str name, void *values, size_t size)
{
    VEC(char) vec; /* every VEC has this layout */
    memcpy(&vec, values, sizeof vec);
    const size_t number = names_add(names, name);
    if (number == vec.len) {
        vec.items = mem_grow(vec.items, &vec.cap, ++vec.len, size);
        memset(vec.items + number * size, 0, size);
        memcpy(values, &vec, sizeof vec);
    }
    return vec.items + number * size;
}
