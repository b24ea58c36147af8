/* The cases to label: for each endpoint, the first few in a seeded random order. A case's place in
 * that order depends only on the seed, its endpoint and its id. */
#ifndef OJ_RUN_DRAW_H
#define OJ_RUN_DRAW_H

#include "base/options.h"
#include "run/groups.h"
#include "run/labels.h"

typedef struct {
    double order;
    size_t group, rank; /* its endpoint, and its place there */
    LabelSubject subject;
    Label label; /* from the file */
    Str input, context, ground_truth, response;
    Arena arena; /* holds all of the above */
} Pick;

/* Set the first group of members in a zeroed Draw. */
typedef struct {
    size_t size; /* for each endpoint */
    uint64_t seed;
    bool contested; /* the most disputed cases that have no label, instead */
    bool without_text;
    Labels *labels;
    Labels *excluded; /* cases to leave out, or NULL */

    Groups groups;
    VEC(size_t) populations;
    VEC(Pick) picks; /* after draw_read: by rank, the endpoints taking turns */
} Draw;

/* Labels that were made for other text end the command. */
void draw_read(Draw *draw, Operands files);
/* The sampling of the labels made on this draw. */
Sampling draw_sampling(const Draw *draw);
/* A case labelled as contested has no place in the random sample until the draw comes to it. If
 * this is one, adds the record that moves it there. */
void draw_put_adoption(Buf *out, const Draw *draw, const Pick *pick);
void draw_release(Draw *draw);

#endif
