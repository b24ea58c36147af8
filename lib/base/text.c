#include "base/text.h"

#include "base/scan.h"

#include <utf8proc.h>

int32_t text_next(Str *rest)
{
    int32_t character = (unsigned char)rest->ptr[0];
    utf8proc_ssize_t len = 1;
    if (character >= 0x80)
        len = utf8proc_iterate((const uint8_t *)rest->ptr, (utf8proc_ssize_t)rest->len, &character);
    if (len < 0) {
        character = TEXT_INVALID;
        len = 1;
    }
    rest->ptr += len;
    rest->len -= (size_t)len;
    return character;
}

void text_put(Buf *out, int32_t character)
{
    out->len += (size_t)utf8proc_encode_char(character, (uint8_t *)buf_reserve(out, 4));
}

static bool starts_with_ascii_block(Str s)
{
    return s.len >= sizeof(ScanBlock) && !scan_any(scan_load(s.ptr) < 0);
}

size_t text_valid_length(Str s)
{
    Str rest = s;
    while (rest.len) {
        const size_t valid = s.len - rest.len;
        if (starts_with_ascii_block(rest))
            rest = str_from(rest, sizeof(ScanBlock));
        else if (text_next(&rest) == TEXT_INVALID)
            return valid;
    }
    return s.len;
}

static bool is_continuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t text_length(Str s)
{
    size_t count = 0;
    while (s.len) {
        const bool block = starts_with_ascii_block(s);
        count += block ? sizeof(ScanBlock) : !is_continuation(s.ptr[0]);
        s = str_from(s, block ? sizeof(ScanBlock) : 1);
    }
    return count;
}

static bool is_space(int32_t c)
{
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    const utf8proc_category_t category = utf8proc_category(c);
    return c == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

size_t text_words(Str s)
{
    size_t count = 0;
    for (bool in_word = false; s.len;) {
        const bool letter = !is_space(text_next(&s));
        count += letter && !in_word;
        in_word = letter;
    }
    return count;
}

Str text_head(Str s, size_t bytes)
{
    while (bytes && bytes < s.len && is_continuation(s.ptr[bytes]))
        bytes--;
    return str_head(s, bytes);
}

static void fold_character(Buf *out, int32_t character)
{
    if (character < 0x80) {
        buf_putc(out, (char)(character >= 'A' && character <= 'Z' ? character + 32 : character));
        return;
    }
    int32_t folded[4];
    int boundary = 0;
    const utf8proc_ssize_t count =
        utf8proc_decompose_char(character, folded, COUNT_OF(folded), UTF8PROC_CASEFOLD, &boundary);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        text_put(out, folded[i]);
}

void text_fold(Buf *out, Str s)
{
    while (s.len) {
        if (starts_with_ascii_block(s)) {
            ScanBlock block = scan_load(s.ptr);
            block |= (block >= 'A') & (block <= 'Z') & 32;
            buf_add(out, (Str){(const char *)&block, sizeof block});
            s = str_from(s, sizeof block);
        } else {
            fold_character(out, text_next(&s));
        }
    }
}

bool text_is_control(int32_t c)
{
    return c < ' ' || (c >= 0x7F && c < 0xA0) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

void text_put_line(Buf *out, Str s)
{
    while (s.len) {
        const int32_t c = text_next(&s);
        text_put(out, c == '\n' || c == '\r' || c == '\t' ? ' '
                      : text_is_control(c)                ? TEXT_REPLACEMENT
                                                          : c);
    }
}

void text_put_lines(Buf *out, Str s)
{
    while (s.len) {
        const int32_t c = text_next(&s);
        if (c != '\r' || !str_starts(s, STR("\n")))
            text_put(out, c == '\n' || c == '\t' || !text_is_control(c) ? c : TEXT_REPLACEMENT);
    }
}
