/* What parses is UTF-8, and writing it out gives JSON that is written the same way again. */
#include "base/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Str text = {(const char *)data, size};
    Arena arena = {0};
    Buf once = {0}, twice = {0};
    const Json *value = fuzz_parse(text, &arena);
    if (value) {
        promise(text_valid_length(text) == size);
        promise(value->type < JSON_STRING || json_extent(json_raw(value)) == value->len);
        json_put_value(&once, value);
        json_put_value(&twice, fuzz_parse(buf_str(&once), &arena));
        promise(str_eq(buf_str(&once), buf_str(&twice)));
        for (size_t i = 0; i < value->span; i++)
            json_put_number(&once, json_number(&value[i]));
    }
    once.len = 0;
    json_put_string(&once, text);
    promise(fuzz_parse(buf_str(&once), &arena) != NULL);
    buf_release(&once);
    buf_release(&twice);
    arena_release(&arena);
    return 0;
}
