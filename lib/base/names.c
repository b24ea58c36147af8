#include "base/names.h"

#include "base/hash.h"

Str names_at(const Names *names, size_t number)
{
    const size_t start = number ? names->ends.items[number - 1] : 0;
    return (Str){buf_str(&names->bytes).ptr + start, names->ends.items[number] - start};
}

static uint32_t *slot_for(const Names *names, Str name)
{
    const size_t mask = names->slot_count - 1;
    size_t at = hash64(name, 0) & mask;
    while (names->slots[at] && !str_eq(names_at(names, names->slots[at] - 1), name))
        at = (at + 1) & mask;
    return &names->slots[at];
}

static void widen(Names *names)
{
    free(names->slots);
    names->slot_count = names->slot_count ? 2 * names->slot_count : 16;
    names->slots = mem_alloc(names->slot_count, sizeof *names->slots);
    for (size_t i = 0; i < names_count(names); i++)
        *slot_for(names, names_at(names, i)) = (uint32_t)i + 1;
}

size_t names_add(Names *names, Str name)
{
    if (2 * names_count(names) >= names->slot_count)
        widen(names);
    uint32_t *slot = slot_for(names, name);
    if (!*slot) {
        buf_add(&names->bytes, name);
        VEC_PUSH(names->ends, names->bytes.len);
        *slot = (uint32_t)names_count(names);
    }
    return *slot - 1;
}

bool names_add_new(Names *names, Str name)
{
    const size_t before = names_count(names);
    return names_add(names, name) == before;
}

size_t names_find(const Names *names, Str name)
{
    return names->slots ? (size_t)*slot_for(names, name) - 1 : NAME_ABSENT;
}

void names_release(Names *names)
{
    buf_release(&names->bytes);
    free(names->ends.items);
    free(names->slots);
    *names = (Names){0};
}
