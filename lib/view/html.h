/* The frame of the HTML report: one file that loads nothing. Between its start and its end come
 * any cases, then html_start_page and the page, written in HTML_STYLE. */
#ifndef OJ_VIEW_HTML_H
#define OJ_VIEW_HTML_H

#include "record/outcome.h"

void html_put_start(Buf *out);
/* Adds a case as data, for the script to show. */
void html_put_case(Buf *out, const Record *record, Outcome outcome);
void html_start_page(Buf *out);
void html_put_end(Buf *out);

#endif
