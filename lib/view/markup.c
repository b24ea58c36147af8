#include "view/markup.h"

#include "base/text.h"

void markup_put(Buf *out, Str text)
{
    static const char *const entities[128] = {
        ['<'] = "&lt;",   ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;",
        ['\''] = "&#39;", ['\n'] = "\n",  ['\t'] = "\t",   ['\r'] = "&#13;"};
    while (text.len) {
        const int32_t c = text_next(&text);
        if (c >= 0 && c < 128 && entities[c])
            buf_puts(out, entities[c]);
        else
            text_put(out, text_is_control(c) || c == 0xFFFE || c == 0xFFFF ? TEXT_REPLACEMENT : c);
    }
}

void markup_put_between(Buf *out, const char *before, Str text, const char *after)
{
    buf_puts(out, before);
    markup_put(out, text);
    buf_puts(out, after);
}
