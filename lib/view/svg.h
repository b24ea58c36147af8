/* Charts as SVG. They carry light colours of their own, which a page's style sheet may override. */
#ifndef OJ_VIEW_SVG_H
#define OJ_VIEW_SVG_H

#include "view/page.h"

/* `alone` makes it a file of its own, with a background and its title. */
void svg_put_chart(Buf *out, const Chart *chart, bool alone);

#endif
