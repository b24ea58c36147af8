/* An owned, growing run of bytes; zero is empty. Adding may move the bytes, so what is added must
 * not point into the same buffer. Set `len` to reuse the memory. */
#ifndef OJ_BASE_BUF_H
#define OJ_BASE_BUF_H

#include "base/mem.h"
#include "base/str.h"

#include <stdarg.h>

typedef struct {
    char *ptr;
    size_t len, cap;
} Buf;

/* Makes room for `extra` bytes and returns where they go; `len` stays. */
static inline char *buf_reserve(Buf *buf, size_t extra)
{
    if (!buf->ptr || buf->cap - buf->len < extra)
        buf->ptr = mem_grow(buf->ptr, &buf->cap, buf->len + extra, 1);
    return buf->ptr + buf->len;
}

static inline void buf_add(Buf *buf, Str s)
{
    if (s.len)
        memcpy(buf_reserve(buf, s.len), s.ptr, s.len);
    buf->len += s.len;
}

static inline void buf_puts(Buf *buf, const char *text)
{
    buf_add(buf, str_of(text));
}

static inline void buf_putc(Buf *buf, char c)
{
    *buf_reserve(buf, 1) = c;
    buf->len++;
}

/* The content, valid until the buffer changes. */
static inline Str buf_str(const Buf *buf)
{
    return (Str){buf->ptr ? buf->ptr : "", buf->len};
}

/* The content with a NUL after it, valid until the buffer changes. */
const char *buf_cstr(Buf *buf);
void buf_printf(Buf *buf, const char *format, ...) __attribute__((format(printf, 2, 3)));
void buf_vprintf(Buf *buf, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
/* Removes the first `len` bytes. */
void buf_drop(Buf *buf, size_t len);
/* Frees the memory and leaves the buffer empty. */
void buf_release(Buf *buf);

#endif
