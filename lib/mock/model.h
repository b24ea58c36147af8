/* What oj-mock's agent and jurors say. The same request and seed always give the same text. */
#ifndef OJ_MOCK_MODEL_H
#define OJ_MOCK_MODEL_H

#include "base/buf.h"

#include <stdint.h>

typedef struct {
    double wrong_rate;
    uint64_t seed;
    size_t padding; /* bytes added to each of the agent's answers */
} Model;

/* A number in [0, 1) that depends on both arguments only. */
double model_chance(uint64_t hash, uint64_t salt);
/* Whether the messages, joined, ask for a verdict. */
bool model_is_judging(Str conversation);
void model_put_answer(Buf *out, const Model *model, Str prompt);
/* `juror` is a hash of what tells this juror from the others. */
void model_put_verdict(Buf *out, const Model *model, Str name, uint64_t juror, Str conversation);

#endif
