#include "base/buf.h"

#include <stdio.h>

const char *buf_cstr(Buf *buf)
{
    *buf_reserve(buf, 1) = '\0';
    return buf->ptr;
}

void buf_printf(Buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vprintf(buf, format, args);
    va_end(args);
}

void buf_vprintf(Buf *buf, const char *format, va_list args)
{
    for (size_t room = 128;;) {
        va_list copy;
        va_copy(copy, args);
        const int len = vsnprintf(buf_reserve(buf, room), room, format, copy);
        va_end(copy);
        if (len < 0)
            return;
        if ((size_t)len < room) {
            buf->len += (size_t)len;
            return;
        }
        room = (size_t)len + 1;
    }
}

void buf_drop(Buf *buf, size_t len)
{
    buf->len -= len;
    if (len && buf->len)
        memmove(buf->ptr, buf->ptr + len, buf->len);
}

void buf_release(Buf *buf)
{
    free(buf->ptr);
    *buf = (Buf){0};
}
