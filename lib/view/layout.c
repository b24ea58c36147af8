#include "view/layout.h"

#include "base/text.h"

#include <sys/ioctl.h>
#include <utf8proc.h>

static size_t take_width(Str *rest)
{
    const int32_t character = text_next(rest);
    return character < 0x80 ? 1 : (size_t)utf8proc_charwidth(character);
}

size_t layout_width(Str line)
{
    size_t width = 0;
    while (line.len)
        width += take_width(&line);
    return width;
}

Str layout_head(Str line, size_t width)
{
    size_t used = 0, len = 0;
    for (Str rest = line; rest.len && (used += take_width(&rest)) <= width;)
        len = line.len - rest.len;
    return str_head(line, len);
}

void layout_pad(Buf *out, size_t columns)
{
    memset(buf_reserve(out, columns), ' ', columns);
    out->len += columns;
}

static void wrap_line(Buf *out, Str line, size_t indent, size_t room)
{
    do {
        Str head = layout_head(line, room);
        const char *space = head.len < line.len ? memrchr(line.ptr, ' ', head.len + 1) : NULL;
        const bool at_space = space && space > line.ptr;
        head.len = at_space ? (size_t)(space - line.ptr) : head.len;
        layout_pad(out, head.len ? indent : 0);
        buf_add(out, head);
        buf_putc(out, '\n');
        line = str_from(line, head.len + at_space);
    } while (line.len);
}

void layout_wrap(Buf *out, Str text, size_t indent, size_t width)
{
    Buf lines = {0}, line = {0};
    text_put_lines(&lines, text);
    for (Str rest = buf_str(&lines); rest.len;) {
        line.len = 0;
        for (Str cells = str_cut(&rest, '\n'); cells.len; layout_pad(&line, cells.len ? 4 : 0))
            buf_add(&line, str_cut(&cells, '\t'));
        wrap_line(out, buf_str(&line), indent, width > indent + 2 ? width - indent : 2);
    }
    buf_release(&lines);
    buf_release(&line);
}

size_t layout_columns(int fd, size_t otherwise)
{
    struct winsize size;
    double columns;
    if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    return str_number(str_of(getenv("COLUMNS")), &columns) && columns >= 20 && columns <= 10000
               ? (size_t)columns
               : otherwise;
}
