/* What a juror is told. The instructions are the same for every case, so providers can cache them,
 * and they hold no weights, so reweighting keeps cached replies good. */
#ifndef OJ_JURY_PROMPT_H
#define OJ_JURY_PROMPT_H

#include "jury/config.h"
#include "record/record.h"

void prompt_put_instructions(Buf *out, const Jury *jury, const Juror *juror);
/* The case, each text between markers that do not occur in any of them. */
void prompt_put_case(Buf *out, const Jury *jury, const Record *record);
/* The JSON Schema of the reply. */
void prompt_put_schema(Buf *out, const Jury *jury);
/* What to say after a reply that could not be used. */
void prompt_put_correction(Buf *out, const Jury *jury, Str what_was_wrong);
/* Why an evaluation_template cannot be used, or nothing. */
Str prompt_template_fault(Str template, Arena *arena);
/* A hash of rubric, prompts and models. */
uint64_t prompt_jury_hash(const Jury *jury);

#endif
