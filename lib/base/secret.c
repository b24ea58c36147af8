#include "base/secret.h"

#include "base/names.h"

#include <ctype.h>

static Names secrets;

void secret_add(Str secret)
{
    if (secret.len)
        names_add(&secrets, secret);
}

static bool joins_word(Str text, size_t at)
{
    return at < text.len && isalnum((unsigned char)text.ptr[at]);
}

static void hide_one(Buf *text, size_t offset, Str secret)
{
    const Str all = str_from(buf_str(text), offset);
    Buf clean = {0};
    size_t copied = 0;
    for (size_t at = 0, gap; (gap = str_find(str_from(all, at), secret)) != STR_NOT_FOUND;) {
        const size_t start = at + gap;
        at = start + secret.len;
        if (secret.len < SECRET_LONG && (joins_word(all, start - 1) || joins_word(all, at)))
            continue;
        buf_add(&clean, str_head(str_from(all, copied), start - copied));
        buf_puts(&clean, "[hidden]");
        copied = at;
    }
    if (!copied)
        return;
    buf_add(&clean, str_from(all, copied));
    text->len = offset;
    buf_add(text, buf_str(&clean));
    buf_release(&clean);
}

void secret_hide(Buf *text, size_t offset, SecretScope scope)
{
    /* Long ones first: a short one inside a long one must not break it up. */
    for (size_t i = 0; i < names_count(&secrets); i++)
        if (names_at(&secrets, i).len >= SECRET_LONG)
            hide_one(text, offset, names_at(&secrets, i));
    for (size_t i = 0; scope == SECRETS_ALL && i < names_count(&secrets); i++)
        if (names_at(&secrets, i).len < SECRET_LONG)
            hide_one(text, offset, names_at(&secrets, i));
}

bool secret_is_named(Str name)
{
    static const char *const words[] = {"key",        "apikey",        "token",    "secret",
                                        "auth",       "authorization", "password", "cookie",
                                        "credential", "credentials",   "sig",      "signature"};
    /* Words end at punctuation and, in camel case, before a capital. */
    for (size_t start = 0, end = 0; start < name.len; start = end + !joins_word(name, end)) {
        for (end = start; joins_word(name, end); end++)
            if (end > start && isupper((unsigned char)name.ptr[end]) &&
                islower((unsigned char)name.ptr[end - 1]))
                break;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (str_is_nocase(str_from(str_head(name, end), start), words[i]))
                return true;
    }
    return false;
}

bool secret_is_parameter(Str pair)
{
    const Str name = str_cut(&pair, '=');
    return secret_is_named(name) || (str_is(name, "code") && pair.len >= SECRET_LONG);
}
