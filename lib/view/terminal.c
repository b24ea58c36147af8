#include "view/terminal.h"

#include "base/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* A lone Escape is told from the start of a sequence by the silence after it. */
static const struct timespec SEQUENCE_GAP = {.tv_nsec = 50000000};

static int input = -1, output = -1;
static struct termios saved;
static volatile sig_atomic_t taken;
static sigset_t waiting_mask;

void terminal_write(Str bytes)
{
    while (bytes.len) {
        const ssize_t written = write(output, bytes.ptr, bytes.len);
        if (written < 0 && errno != EINTR)
            return;
        bytes = str_from(bytes, written < 0 ? 0 : (size_t)written);
    }
}

void terminal_close(void)
{
    if (!taken)
        return;
    taken = false;
    terminal_write(STR("\033[?2004l\033[?25h\033[?1049l"));
    tcsetattr(input, TCSANOW, &saved);
}

static void on_signal(int signal_number)
{
    if (signal_number == SIGWINCH)
        return;
    terminal_close();
    stop_with(signal_number);
}

bool terminal_open(void)
{
    const bool direct = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    input = direct ? STDIN_FILENO : open("/dev/tty", O_RDWR | O_CLOEXEC);
    output = direct ? STDOUT_FILENO : input;
    if (input < 0 || tcgetattr(input, &saved) != 0)
        return false;
    static const int signals[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    /* A change of size is taken only while waiting for a key, so that none is missed. */
    sigset_t resize;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    sigprocmask(SIG_BLOCK, &resize, &waiting_mask);

    struct termios raw = saved;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(input, TCSANOW, &raw);
    taken = true;
    atexit(terminal_close);
    terminal_write(STR("\033[?1049h\033[?25l\033[?2004h"));
    return true;
}

TerminalSize terminal_size(void)
{
    struct winsize size;
    const bool known = ioctl(output, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col;
    return known ? (TerminalSize){size.ws_row, size.ws_col} : (TerminalSize){24, 80};
}

static int next_byte(const struct timespec *patience)
{
    struct pollfd wanted = {.fd = input, .events = POLLIN};
    const int ready = ppoll(&wanted, 1, patience, patience ? NULL : &waiting_mask);
    unsigned char byte;
    if (ready <= 0)
        return ready < 0 && errno == EINTR ? KEY_RESIZED : KEY_GONE;
    return read(input, &byte, 1) == 1 ? byte : KEY_GONE;
}

/* What follows an Escape. Sets `number` to its parameter. */
static int read_sequence(int *number)
{
    int byte = next_byte(&SEQUENCE_GAP);
    if (byte != '[' && byte != 'O')
        return byte < 0 ? KEY_ESCAPE : KEY_OTHER;
    while ((byte = next_byte(&SEQUENCE_GAP)) >= '0' && byte <= ';')
        *number = (*number * 10 + byte - '0') % 100000;
    return byte == 'A'    ? KEY_UP
           : byte == 'B'  ? KEY_DOWN
           : *number == 5 ? KEY_PAGE_UP
           : *number == 6 ? KEY_PAGE_DOWN
                          : KEY_OTHER;
}

int terminal_key(bool *pasted)
{
    enum { PASTE_START = 200, PASTE_END = 201 };
    static bool pasting;
    int key = next_byte(NULL), number = 0;
    if (key == KEY_ESCAPE)
        key = read_sequence(&number);
    pasting = number == PASTE_START || (pasting && number != PASTE_END);
    *pasted = pasting && key >= 0;
    return key;
}
