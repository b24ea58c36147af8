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
    static const char *const words[] = {"key",  "token",  "secret",     "auth",
                                        "pass", "cookie", "credential", "sig"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (str_has_nocase(name, words[i]))
            return true;
    return str_is(name, "code"); /* Azure Functions */
}
