/* Text measured in a terminal's columns. */
#ifndef OJ_VIEW_LAYOUT_H
#define OJ_VIEW_LAYOUT_H

#include "base/buf.h"

/* Of one line without control characters. */
size_t layout_width(Str line);
/* The start of such a line that fits. */
Str layout_head(Str line, size_t width);
void layout_pad(Buf *out, size_t columns);
/* Adds any text as harmless lines of at most `width` columns, `indent` of them blank. */
void layout_wrap(Buf *out, Str text, size_t indent, size_t width);
/* The columns of the terminal at `fd`, else $COLUMNS, else `otherwise`. */
size_t layout_columns(int fd, size_t otherwise);

#endif
