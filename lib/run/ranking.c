#include "run/ranking.h"

#include "json/write.h"

Buf *ranking_admit(Ranking *ranking, double key)
{
    if (ranking->len == RANKING_SIZE && key >= ranking->keys[RANKING_SIZE - 1])
        return NULL;
    ranking->len += ranking->len < RANKING_SIZE;
    size_t at = ranking->len - 1;
    Buf spare = ranking->entries[at];
    for (; at && ranking->keys[at - 1] > key; at--) {
        ranking->keys[at] = ranking->keys[at - 1];
        ranking->entries[at] = ranking->entries[at - 1];
    }
    spare.len = 0;
    ranking->keys[at] = key;
    ranking->entries[at] = spare;
    return &ranking->entries[at];
}

void ranking_add_list(Buf *out, const char *key, const Ranking *ranking)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < ranking->len; i++)
        json_add_raw(out, NULL, buf_str(&ranking->entries[i]));
    json_close(out, ']');
}

void ranking_release(Ranking *ranking)
{
    for (size_t i = 0; i < ranking->len; i++)
        buf_release(&ranking->entries[i]);
}
