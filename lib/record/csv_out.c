#include "record/csv_out.h"

#include "base/text.h"

#include <csv.h>

static bool has_any(Str text, const char *bytes)
{
    for (; *bytes; bytes++)
        if (text.len && memchr(text.ptr, *bytes, text.len))
            return true;
    return false;
}

void csv_add_text(Buf *out, Str text)
{
    Buf cell = {0};
    if (has_any(str_head(str_trim(text), 1), "=+-@") || has_any(str_head(text, 1), "\t\r"))
        buf_putc(&cell, '\'');
    text_put_lines(&cell, text);
    /* Semicolons and tabs too: in some countries they are the separator. */
    if (has_any(buf_str(&cell), ",;\t\"\n")) {
        const size_t room = 2 * cell.len + 2;
        out->len += csv_write(buf_reserve(out, room), room, cell.ptr, cell.len);
    } else {
        buf_add(out, buf_str(&cell));
    }
    buf_putc(out, ',');
    buf_release(&cell);
}

void csv_add_value(Buf *out, const Json *value)
{
    Buf text = {0};
    json_put_text(json_type(value) < JSON_STRING ? out : &text, value);
    csv_add_text(out, buf_str(&text));
    buf_release(&text);
}

void csv_end_row(Buf *out)
{
    out->ptr[out->len - 1] = '\n';
}
