#include "json/write.h"

#include "base/scan.h"
#include "base/text.h"

#include <math.h>

#define DECIMAL_UNITS 10000000000LL
/* Past this, a count of such units no longer fits 63 bits. */
#define LARGEST_FIXED 9e8

/* The nearest whole number of units in a magnitude under LARGEST_FIXED. */
static int64_t in_units(double magnitude)
{
    const int64_t whole = (int64_t)magnitude;
    const double fraction = (magnitude - (double)whole) * DECIMAL_UNITS;
    return whole * DECIMAL_UNITS + ((int64_t)(2 * fraction) + 1) / 2;
}

double json_round(double number)
{
    if (!(fabs(number) < LARGEST_FIXED))
        return number;
    return copysign((double)in_units(fabs(number)) / DECIMAL_UNITS, number);
}

void json_put_number(Buf *out, double number)
{
    if (!isfinite(number)) {
        buf_add(out, STR("null"));
        return;
    }
    if (fabs(number) >= LARGEST_FIXED) {
        buf_printf(out, "%.17g", number);
        return;
    }
    const int64_t units = in_units(fabs(number));
    int64_t whole = units / DECIMAL_UNITS, fraction = units % DECIMAL_UNITS;
    char text[24];
    char *const point = text + 11;
    char *start = point, *end = point;
    do {
        *--start = (char)('0' + whole % 10);
    } while (whole /= 10);
    if (number < 0 && units)
        *--start = '-';
    if (fraction) {
        *point = '.';
        for (int i = 10; i > 0; i--, fraction /= 10)
            point[i] = (char)('0' + fraction % 10);
        for (end = point + 11; end[-1] == '0';)
            end--;
    }
    buf_add(out, (Str){start, (size_t)(end - start)});
}

static size_t plain_length(Str text)
{
    size_t len = 0;
    for (; text.len - len >= sizeof(ScanBlock); len += sizeof(ScanBlock)) {
        const ScanBlock block = scan_load(text.ptr + len);
        if (scan_any((block < ' ') | (block == '"') | (block == '\\')))
            break;
    }
    while (len < text.len && (signed char)text.ptr[len] >= ' ' && text.ptr[len] != '"' &&
           text.ptr[len] != '\\')
        len++;
    return len;
}

static void put_character(Buf *out, int32_t c, Str bytes)
{
    static const char letters[128] = {
        ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't', ['"'] = '"', ['\\'] = '\\'};
    if (c >= 0x80)
        buf_add(out, bytes);
    else if (c == TEXT_INVALID)
        text_put(out, TEXT_REPLACEMENT);
    else if (letters[c])
        buf_add(out, (Str){(const char[]){'\\', letters[c]}, 2});
    else
        buf_printf(out, "\\u%04x", (unsigned)c);
}

void json_put_escaped(Buf *out, Str text)
{
    while (text.len) {
        const size_t plain = plain_length(text);
        buf_add(out, str_head(text, plain));
        text = str_from(text, plain);
        if (text.len) {
            const Str before = text;
            const int32_t c = text_next(&text);
            put_character(out, c, str_head(before, before.len - text.len));
        }
    }
}

void json_put_string(Buf *out, Str text)
{
    buf_putc(out, '"');
    json_put_escaped(out, text);
    buf_putc(out, '"');
}

static void put_string_again(Buf *out, const Json *string)
{
    Buf content = {0};
    json_put_text(&content, string);
    json_put_string(out, buf_str(&content));
    buf_release(&content);
}

void json_put_value(Buf *out, const Json *value)
{
    if (!value) {
        buf_add(out, STR("null"));
    } else if (value->type == JSON_ARRAY) {
        buf_putc(out, '[');
        JSON_EACH (item, value)
            json_add_value(out, NULL, item);
        buf_putc(out, ']');
    } else if (value->type == JSON_OBJECT) {
        buf_putc(out, '{');
        JSON_EACH_KEY (key, value) {
            json_add_value(out, NULL, key);
            buf_putc(out, ':');
            json_put_value(out, json_value(key));
        }
        buf_putc(out, '}');
    } else if (value->escaped) {
        put_string_again(out, value);
    } else {
        buf_add(out, json_raw(value));
    }
}
