/* jsmn finds the tokens. It accepts much that is not JSON, so a second pass checks what lies
 * between and inside them, and links them for quick walking. */
#include "base/limit.h"
#include "base/scan.h"
#include "base/text.h"
#include "json/json.h"

#define JSMN_STATIC
#define JSMN_PARENT_LINKS
#include <jsmn.h>

/* jsmn is quadratic in the nesting depth, so it gets tokens in rations, with a look at the depth
 * between them. */
enum { TOKEN_RATION = 4096 };

static const char TOO_DEEP[] = "nested more than 100 deep";
static const char CUT_SHORT[] = "the text ends too early";
static const char UNEXPECTED[] = "unexpected character";

typedef struct {
    const char *text, *at, *end;
    const jsmntok_t *token, *last_token;
    Json *value;
    /* The next byte of each kind at or after the latest string, or `end`. */
    const char *backslash, *unusual;
    const char *error;
} Checker;

static bool refuse(Checker *c, const char *why)
{
    c->error = c->at < c->end ? why : CUT_SHORT;
    return false;
}

/* The next byte that is not white space, or NUL at the end. */
static inline char peek(Checker *c)
{
    for (; c->at < c->end; c->at++) {
        const char byte = *c->at;
        if (byte > ' ' || (byte != ' ' && byte != '\n' && byte != '\t' && byte != '\r'))
            return byte;
    }
    return '\0';
}

static inline bool take(Checker *c, char byte)
{
    if (peek(c) != byte)
        return false;
    c->at++;
    return true;
}

static const char *find_backslash(const char *at, const char *end)
{
    const char *found = memchr(at, '\\', (size_t)(end - at));
    return found ? found : end;
}

/* The next control byte or byte outside ASCII. */
static const char *find_unusual(const char *at, const char *end)
{
    while ((size_t)(end - at) >= sizeof(ScanBlock) && !scan_any(scan_load(at) < ' '))
        at += sizeof(ScanBlock);
    while (at < end && (signed char)*at >= ' ')
        at++;
    return at;
}

static bool check_unusual(Checker *c, const char *close)
{
    if (c->unusual < c->at)
        c->unusual = find_unusual(c->at, c->end);
    while (c->unusual < close) {
        Str rest = {c->unusual, (size_t)(close - c->unusual)};
        do {
            c->at = rest.ptr;
            const int32_t character = text_next(&rest);
            if (character == TEXT_INVALID)
                return refuse(c, "not UTF-8");
            if (character < ' ')
                return refuse(c, "a raw control character in a string");
        } while (rest.len && (signed char)rest.ptr[0] < ' ');
        c->unusual = find_unusual(rest.ptr, c->end);
    }
    return true;
}

static inline bool check_string(Checker *c)
{
    if (c->token == c->last_token || c->token->type != JSMN_STRING ||
        c->text + c->token->start != c->at + 1)
        return refuse(c, UNEXPECTED);
    const char *open = c->at, *close = c->text + c->token++->end;
    if (c->backslash < open)
        c->backslash = find_backslash(open, c->end);
    if (c->unusual < close && !check_unusual(c, close))
        return false;
    c->at = close + 1;
    *c->value++ = (Json){open, (uint32_t)(c->at - open), 1, 0, JSON_STRING, c->backslash < close};
    return true;
}

static inline bool skip_digits(const char **at, const char *end)
{
    const char *start = *at;
    while (*at < end && **at >= '0' && **at <= '9')
        ++*at;
    return *at > start;
}

static inline bool skip_either(const char **at, const char *end, char one, char other)
{
    const bool found = *at < end && (**at == one || **at == other);
    *at += found;
    return found;
}

static bool is_number(const char *at, const char *end)
{
    skip_either(&at, end, '-', '-');
    if (!skip_either(&at, end, '0', '0') && !skip_digits(&at, end))
        return false;
    if (skip_either(&at, end, '.', '.') && !skip_digits(&at, end))
        return false;
    if (skip_either(&at, end, 'e', 'E')) {
        skip_either(&at, end, '+', '-');
        if (!skip_digits(&at, end))
            return false;
    }
    return at == end;
}

static inline bool check_primitive(Checker *c)
{
    const Str word = {c->at, (size_t)(c->token->end - c->token->start)};
    const JsonType type = is_number(word.ptr, word.ptr + word.len) ? JSON_NUMBER
                          : str_eq(word, STR("true"))              ? JSON_TRUE
                          : str_eq(word, STR("false"))             ? JSON_FALSE
                          : str_eq(word, STR("null"))              ? JSON_NULL
                                                                   : JSON_MISSING;
    if (type == JSON_MISSING)
        return refuse(c, "not a JSON value");
    *c->value++ = (Json){word.ptr, (uint32_t)word.len, 1, 0, (uint8_t)type, false};
    c->token++;
    c->at += word.len;
    return true;
}

static bool check_container(Checker *c, int depth);

static inline bool check_value(Checker *c, int depth)
{
    const char first = peek(c);
    if (first == '"')
        return check_string(c);
    if (c->token == c->last_token || c->text + c->token->start != c->at)
        return refuse(c, "expected a value");
    return first == '{' || first == '[' ? check_container(c, depth + 1) : check_primitive(c);
}

static bool check_container(Checker *c, int depth)
{
    if (depth > LIMIT_JSON_DEPTH)
        return refuse(c, TOO_DEEP);
    Json *container = c->value++;
    const char *open = c->at++;
    const bool object = *open == '{';
    const char close = object ? '}' : ']';
    uint32_t count = 0;
    c->token++;
    for (; !take(c, close); count++) {
        if (count && !take(c, ','))
            return refuse(c, "expected a comma or a closing bracket");
        if (object && peek(c) != '"')
            return refuse(c, "expected a key in double quotes");
        if (object && !check_string(c))
            return false;
        if (object && !take(c, ':'))
            return refuse(c, "expected a colon");
        if (!check_value(c, depth))
            return false;
    }
    *container = (Json){open,  (uint32_t)(c->at - open),          (uint32_t)(c->value - container),
                        count, object ? JSON_OBJECT : JSON_ARRAY, false};
    return true;
}

static bool nested_too_deep(const jsmntok_t *tokens, int token)
{
    int links = 0; /* an object adds two: itself and its key */
    for (; token >= 0; token = tokens[token].parent)
        links++;
    return links > 2 * LIMIT_JSON_DEPTH + 2;
}

/* The number of tokens, or -1 with the document's error set. */
static int tokenize(JsonDoc *doc, Str text)
{
    jsmn_parser parser;
    jsmn_init(&parser);
    for (size_t allowed = 64;; allowed += TOKEN_RATION) {
        if (allowed < TOKEN_RATION && doc->token_cap)
            allowed = doc->token_cap < TOKEN_RATION ? doc->token_cap : TOKEN_RATION;
        doc->tokens = mem_grow(doc->tokens, &doc->token_cap, allowed, sizeof(jsmntok_t));
        const int count = jsmn_parse(&parser, text.ptr, text.len, doc->tokens, (unsigned)allowed);
        if (count >= 0)
            return count;
        doc->error_offset = parser.pos;
        if (count == JSMN_ERROR_PART)
            doc->error = CUT_SHORT;
        else if (count == JSMN_ERROR_INVAL)
            doc->error = text.ptr[parser.pos] == '"' ? "a bad escape in this string" : UNEXPECTED;
        else if (nested_too_deep(doc->tokens, (int)parser.toknext - 1))
            doc->error = TOO_DEEP;
        else if (allowed > LIMIT_JSON_VALUES)
            doc->error = "more than 2,000,000 values";
        if (doc->error)
            return -1;
    }
}

const Json *json_parse(JsonDoc *doc, Str text)
{
    doc->error = !text.len ? CUT_SHORT : text.len > INT32_MAX ? "too long" : NULL;
    doc->error_offset = 0;
    const int count = doc->error ? -1 : tokenize(doc, text);
    if (count < 0)
        return NULL;
    doc->values = mem_grow(doc->values, &doc->value_cap, (size_t)count, sizeof *doc->values);
    const jsmntok_t *tokens = doc->tokens;
    Checker c = {text.ptr,       text.ptr,    text.ptr + text.len, tokens,
                 tokens + count, doc->values, .error = NULL};
    c.backslash = find_backslash(c.at, c.end);
    c.unusual = find_unusual(c.at, c.end);
    if (check_value(&c, 0)) {
        peek(&c);
        if (c.at == c.end)
            return doc->values;
        c.error = "more text after the value";
    }
    doc->error = c.error;
    doc->error_offset = (size_t)(c.at - c.text);
    return NULL;
}

void json_release(JsonDoc *doc)
{
    free(doc->tokens);
    free(doc->values);
    *doc = (JsonDoc){0};
}

size_t json_extent(Str text)
{
    size_t depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.len; i++) {
        const char byte = text.ptr[i];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted)
            i += byte == '\\';
        else if (byte == '{' || byte == '[')
            depth++;
        else if (byte == '}' || byte == ']')
            depth--;
        if (!depth && !quoted)
            return i + 1;
    }
    return 0;
}
