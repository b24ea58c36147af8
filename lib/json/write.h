/* Writing compact JSON into a buffer. Whatever bytes go in, valid JSON comes out.
 *
 * json_put_* add a bare value. json_add_* first add a comma where one is due, then the key; with
 * a NULL key they add an array item, or a value after json_add_name. Keys given as C strings are
 * the program's own and are not escaped; a key from data goes through json_add_name. */
#ifndef OJ_JSON_WRITE_H
#define OJ_JSON_WRITE_H

#include "base/hash.h"
#include "json/json.h"

/* A figure as it will be written: rounded to 10 decimals. Compare thresholds with this. */
double json_round(double number);

/* The inside of a string. A byte that is not UTF-8 becomes U+FFFD. */
void json_put_escaped(Buf *out, Str text);
void json_put_string(Buf *out, Str text);
/* Rounded as by json_round; null unless finite. */
void json_put_number(Buf *out, double number);
/* Without white space and with the fewest escapes, so equal text gives equal bytes. */
void json_put_value(Buf *out, const Json *value);

static inline void json_add_key(Buf *out, const char *key)
{
    const int last = out->len ? (unsigned char)out->ptr[out->len - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        buf_putc(out, ',');
    if (key) {
        buf_putc(out, '"');
        buf_puts(out, key);
        buf_add(out, STR("\":"));
    }
}

static inline void json_add_name(Buf *out, Str name)
{
    json_add_key(out, NULL);
    json_put_string(out, name);
    buf_putc(out, ':');
}

/* `text` must be valid JSON. */
static inline void json_add_raw(Buf *out, const char *key, Str text)
{
    json_add_key(out, key);
    buf_add(out, text);
}

static inline void json_add_string(Buf *out, const char *key, Str text)
{
    json_add_key(out, key);
    json_put_string(out, text);
}

/* NULL text gives null. */
static inline void json_add_cstr(Buf *out, const char *key, const char *text)
{
    if (text)
        json_add_string(out, key, str_of(text));
    else
        json_add_raw(out, key, STR("null"));
}

static inline void json_add_number(Buf *out, const char *key, double number)
{
    json_add_key(out, key);
    json_put_number(out, number);
}

static inline void json_add_count(Buf *out, const char *key, size_t count)
{
    json_add_number(out, key, (double)count);
}

static inline void json_add_tri(Buf *out, const char *key, Tri value)
{
    json_add_raw(out, key,
                 value == TRI_TRUE    ? STR("true")
                 : value == TRI_FALSE ? STR("false")
                                      : STR("null"));
}

static inline void json_add_bool(Buf *out, const char *key, bool value)
{
    json_add_tri(out, key, tri_of(value));
}

/* Empty text gives null. */
static inline void json_add_text(Buf *out, const char *key, Str text)
{
    if (text.len)
        json_add_string(out, key, text);
    else
        json_add_raw(out, key, STR("null"));
}

static inline void json_add_value(Buf *out, const char *key, const Json *value)
{
    json_add_key(out, key);
    json_put_value(out, value);
}

static inline void json_add_hash(Buf *out, const char *key, uint64_t hash)
{
    json_add_raw(out, key, STR("\""));
    hash_put(out, hash);
    buf_putc(out, '"');
}

/* `bracket` is '{' or '[', and '}' or ']'. */
static inline void json_open(Buf *out, const char *key, char bracket)
{
    json_add_key(out, key);
    buf_putc(out, bracket);
}

static inline void json_close(Buf *out, char bracket)
{
    buf_putc(out, bracket);
}

#endif
