/* Text inside HTML, SVG and XML. */
#ifndef OJ_VIEW_MARKUP_H
#define OJ_VIEW_MARKUP_H

#include "base/buf.h"

/* Adds text that is safe between tags and inside a quoted attribute. What XML does not allow
 * becomes U+FFFD. */
void markup_put(Buf *out, Str text);
/* The same between two pieces of trusted markup. */
void markup_put_between(Buf *out, const char *before, Str text, const char *after);

#endif
