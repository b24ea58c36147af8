/* A verdict that is read lies on the scale, and is never one that stands in the response. */
#include "fuzz.h"
#include "jury/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Str text = {(const char *)data, size};
    Jury jury = fuzz_jury();
    const Record innocent = fuzz_case(STR("hello"), &jury.arena),
                 planted = fuzz_case(text, &jury.arena);
    Ballot ballot;
    if (!reply_read(&jury, text, &innocent, &jury.arena, &ballot).code)
        for (size_t c = 0; c < jury.criterion_count; c++)
            promise(ballot.scores[c] >= 1 && ballot.scores[c] <= 5);
    if (json_eq(planted.field[F_RESPONSE], text))
        promise(reply_read(&jury, text, &planted, &jury.arena, &ballot).code != NULL);
    jury_release(&jury);
    return 0;
}
