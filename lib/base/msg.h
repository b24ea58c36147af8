/* Messages on standard error: "oj-judge: run.ndjson:17: what is wrong; what to do". Each is one
 * write, with credentials hidden and control characters masked. Write them in lower case, without
 * a newline. */
#ifndef OJ_BASE_MSG_H
#define OJ_BASE_MSG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

typedef enum {
    STATUS_DONE = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_CANNOT = 2,
    STATUS_SOME_FAILED = 3,
} Status;

/* `file` is borrowed and may be NULL; `line` counts from 1, and 0 means the whole file. */
typedef struct {
    const char *file;
    size_t line;
} Place;

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

/* `command` must outlive every message. `quiet` drops notices. */
void msg_init(const char *command, bool quiet);
const char *msg_command(void);
bool msg_quiet(void);
/* Whether the descriptor is a terminal that takes escape sequences. */
bool msg_is_terminal(int fd);

/* Something worth knowing that is no fault. */
void notice(const char *format, ...) PRINTF_LIKE(1);
/* A fault that the command survives. */
void complain(const char *format, ...) PRINTF_LIKE(1);
void complain_at(Place place, const char *format, ...) PRINTF_LIKE(2);
/* A fault that ends the command with STATUS_CANNOT. */
noreturn void die(const char *format, ...) PRINTF_LIKE(1);
noreturn void die_at(Place place, const char *format, ...) PRINTF_LIKE(2);

#endif
