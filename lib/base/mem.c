#include "base/mem.h"

#include "base/msg.h"

void *mem_alloc(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        die("out of memory");
    return items;
}

void *mem_grow(void *items, size_t *cap, size_t need, size_t size)
{
    if (items && need <= *cap)
        return items;
    const size_t roomy = *cap + *cap / 2 + 16;
    *cap = need > roomy ? need : roomy;
    items = reallocarray(items, *cap, size);
    if (!items)
        die("out of memory");
    return items;
}
