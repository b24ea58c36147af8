#include "base/text.h"
#include "check.h"
#include "json/write.h"

#include <utf8proc.h>

static JsonDoc doc;
static Buf out;

static void grammar_is_checked(void)
{
    static const char *const bad[] = {
        "",     "{\"a\":tru}", "[1,,2]",    "[1 2]",    "{\"a\" 1}",  "{\"a\":1,}",         "{a:1}",
        "[01]", "[1.]",        "[-]",       "[\"\t\"]", "[\"\xff\"]", "[\"\xed\xa0\x80\"]", "{} {}",
        "[1]]", "{\"a\":1:2}", "[\"\\x\"]", "[a\"b\"]"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK(!json_parse(&doc, str_of(bad[i])) && doc.error);
    static const char *const good[] = {"0", " null ", "\"\"", "[-0.5e+3]", "{\"\":{},\"é\":[[]]}"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        CHECK(json_parse(&doc, str_of(good[i])) != NULL);
}

static void nesting_is_limited(void)
{
    static const size_t depths[] = {100, 101, 1000000};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        out.len = 0;
        for (size_t at = 0; at < 2 * depths[i]; at++)
            buf_putc(&out, at < depths[i] ? '[' : ']');
        CHECK((json_parse(&doc, buf_str(&out)) != NULL) == (depths[i] <= 100));
    }
}

static void paths_and_escapes_are_followed(void)
{
    Arena arena = {0};
    const Json *root = json_parse(
        &doc, STR("{\"a\":0,\"\\u0061\":[1,{\"b\":\"\\ud83d\\ude00\\ud83d\\n\"}],\"x.y\":2}"));
    CHECK_STR(json_text(&arena, json_path(root, "a.1.b")), "😀\xEF\xBF\xBD\n");
    CHECK_NEAR(json_number(json_path(root, "x.y")), 2, 0);
    CHECK(!json_path(root, "a.2") && !json_path(root, "a.b") && !json_path(root, "a.0.c"));
    arena_release(&arena);
}

static void numbers_agree_with_the_c_library(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const double number =
            ((double)check_random(&seed, 2000001) - 1e6) / (double)(1 + check_random(&seed, 999));
        out.len = 0;
        json_put_number(&out, number);
        const double read = json_number(json_parse(&doc, buf_str(&out)));
        CHECK_NEAR(read, strtod(buf_cstr(&out), NULL), 0);
        CHECK_NEAR(read, number, 1.2e-10);
        CHECK(fabs(number) > 1e5 || read == json_round(number));
    }
    out.len = 0;
    json_add_number(&out, NULL, 3.9999999999999996);
    json_add_number(&out, NULL, -1e-12);
    json_add_number(&out, NULL, NAN);
    json_add_number(&out, NULL, 2.0 / 3);
    CHECK_STR(buf_str(&out), "4,0,null,0.6666666667");
}

static void any_bytes_make_a_valid_string(void)
{
    uint64_t seed = 2;
    Buf back = {0};
    for (int i = 0; i < 5000; i++) {
        char bytes[40];
        const size_t len = check_random(&seed, sizeof bytes), alphabet = i % 2 ? 128 : 256;
        for (size_t at = 0; at < len; at++)
            bytes[at] = (char)check_random(&seed, alphabet);
        out.len = back.len = 0;
        json_put_string(&out, (Str){bytes, len});
        const Json *string = json_parse(&doc, buf_str(&out));
        json_put_text(&back, string);
        CHECK(string && (alphabet == 256 || str_eq(buf_str(&back), (Str){bytes, len})));
    }
    buf_release(&back);
}

/* Mostly valid text, so that the block-wise check has something to skip. */
static void text_agrees_with_utf8proc(void)
{
    static const char *const pieces[] = {
        "a",           "ABCDEFGHIJ", "É", "ẞ", "ΐ", "語", "😀", "\xF4\x8F\xBF\xBF", "\xED\x9F\xBF",
        "\xE0\xA0\x80"};
    uint64_t seed = 3;
    Buf folded = {0};
    for (int i = 0; i < 50000; i++) {
        out.len = folded.len = 0;
        for (size_t n = 1 + check_random(&seed, 40); n; n--)
            buf_puts(&out, pieces[check_random(&seed, COUNT_OF(pieces))]);
        if (i % 4)
            out.ptr[check_random(&seed, out.len)] = (char)(0x7F + check_random(&seed, 129));
        size_t valid = 0, characters = 0;
        int32_t character;
        for (utf8proc_ssize_t len;
             (len = utf8proc_iterate((const uint8_t *)out.ptr + valid,
                                     (utf8proc_ssize_t)(out.len - valid), &character)) > 0;
             characters++)
            valid += (size_t)len;
        CHECK(text_valid_length(buf_str(&out)) == valid);
        CHECK(text_length(str_head(buf_str(&out), valid)) == characters);
        uint8_t *expected;
        utf8proc_map((const uint8_t *)out.ptr, (utf8proc_ssize_t)valid, &expected,
                     UTF8PROC_CASEFOLD);
        text_fold(&folded, str_head(buf_str(&out), valid));
        CHECK_STR(buf_str(&folded), (const char *)expected);
        free(expected);
    }
    buf_release(&folded);
}

int main(void)
{
    grammar_is_checked();
    nesting_is_limited();
    paths_and_escapes_are_followed();
    numbers_agree_with_the_c_library();
    any_bytes_make_a_valid_string();
    text_agrees_with_utf8proc();
    return check_status();
}
