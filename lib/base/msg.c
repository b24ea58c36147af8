#include "base/msg.h"

#include "base/secret.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

static const char *command_name = "oj";
static bool notices_off;

void msg_init(const char *command, bool quiet)
{
    command_name = command;
    notices_off = quiet;
}

const char *msg_command(void)
{
    return command_name;
}

bool msg_is_terminal(int fd)
{
    return isatty(fd) && !str_is(str_of(getenv("TERM")), "dumb");
}

bool msg_quiet(void)
{
    return notices_off;
}

__attribute__((format(printf, 2, 0))) static void say(Place place, const char *format, va_list args)
{
    /* Saying "out of memory" may itself run out of memory. */
    static bool busy;
    if (busy) {
        fprintf(stderr, "%s: out of memory\n", command_name);
        return;
    }
    busy = true;
    Buf text = {0}, line = {0};
    if (place.file && place.line)
        buf_printf(&text, "%s:%zu: ", place.file, place.line);
    else if (place.file)
        buf_printf(&text, "%s: ", place.file);
    buf_vprintf(&text, format, args);
    secret_hide(&text, 0, SECRETS_ALL);

    /* On a terminal, first wipe a progress line that any stage may have left. */
    const bool wipe = msg_is_terminal(STDERR_FILENO);
    buf_printf(&line, "%s%s: ", wipe ? "\r\033[K" : "", command_name);
    text_put_line(&line, buf_str(&text));
    buf_putc(&line, '\n');
    fwrite(line.ptr, 1, line.len, stderr);
    buf_release(&text);
    buf_release(&line);
    busy = false;
}

#define SAY(place, format)                                                                         \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        say(place, format, args);                                                                  \
        va_end(args);                                                                              \
    } while (0)

void notice(const char *format, ...)
{
    if (!notices_off)
        SAY((Place){0}, format);
}

void complain(const char *format, ...)
{
    SAY((Place){0}, format);
}

void complain_at(Place place, const char *format, ...)
{
    SAY(place, format);
}

void die(const char *format, ...)
{
    SAY((Place){0}, format);
    exit(STATUS_CANNOT);
}

void die_at(Place place, const char *format, ...)
{
    SAY(place, format);
    exit(STATUS_CANNOT);
}
