/* Single tries over HTTP, on libcurl's multi-socket interface. Redirects are not followed, and TLS
 * is verified. */
#ifndef OJ_NET_HTTP_H
#define OJ_NET_HTTP_H

#include "net/call.h"

#include <event2/event.h>

typedef struct Http Http;

/* `ended` is called from the event loop when a try is over. */
Http *http_new(struct event_base *events, long connections, void (*ended)(Call *call));
void http_start(Http *http, Call *call);
/* There must be no try under way. */
void http_free(Http *http);

#endif
