/* oj-mock's batch interfaces. A batch is worked out when it is created, and ends after a delay.
 * Its results come in reverse order. All is kept in memory. */
#ifndef OJ_MOCK_BATCHES_H
#define OJ_MOCK_BATCHES_H

#include "mock/chat.h"

typedef struct {
    size_t input, output, errors; /* numbers of files */
    size_t succeeded, failed;
    double ends_at;
} MockBatch;

/* Set the first three members in a zeroed Batches. */
typedef struct {
    Chat *chat;
    double delay, fail_rate;
    VEC(Buf) files;
    VEC(MockBatch) batches;
    size_t requests;
    JsonDoc doc;
} Batches;

/* Answers a request to a batch route, with `origin` as this server's URL, and returns the HTTP
 * status; or 0 if `path` is no such route. A GET has no body. */
int batches_serve(Batches *batches, Buf *out, const char *origin, Str path, Str body);

#endif
