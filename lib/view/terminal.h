/* The user's terminal, taken over for a full-screen program. It is given back at exit and on
 * SIGINT, SIGTERM and SIGHUP. There is one at a time. */
#ifndef OJ_VIEW_TERMINAL_H
#define OJ_VIEW_TERMINAL_H

#include "base/str.h"

/* Other keys are their bytes. */
enum {
    KEY_GONE = -1,
    KEY_RESIZED = -2,
    KEY_UP = -3,
    KEY_DOWN = -4,
    KEY_PAGE_UP = -5,
    KEY_PAGE_DOWN = -6,
    KEY_OTHER = -7,
    KEY_ESCAPE = 27
};

typedef struct {
    size_t rows, columns;
} TerminalSize;

/* False if there is no terminal. */
bool terminal_open(void);
void terminal_close(void);
TerminalSize terminal_size(void);
void terminal_write(Str bytes);
/* Waits for a key, or for the window to change. `pasted` tells text that nobody typed. */
int terminal_key(bool *pasted);

#endif
