#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS 1

#include "terminal.h"

#include <curses.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "colour.h"
#include "weir/os/files.h"

/* Last, as it defines hundreds of common words. */
#include <term.h>

/* The library's own decoding of the mouse loses drags, so these modes are set directly. */
#define PASTE_ON "\033[?2004h"
#define MOUSE_ON "\033[?1002h\033[?1006h"
#define MODES_OFF "\033[?1006l\033[?1002l\033[?2004l"
#define TERM_REMEDY "run \"export TERM=xterm-256color\" and try again"

struct terminal {
    SCREEN *screen;
    struct grid shown;
    struct point size;
    bool wants_mouse, is_released;
};

void terminal_send(const char *sequence)
{
    fd_write_all(STDOUT_FILENO, sequence, strlen(sequence));
}

static const int crash_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };

/* A signal handler has no other way to its state. */
static struct {
    struct sigaction earlier[COUNT_OF(crash_signals)];
    pid_t owner;
    _Alignas(16) char stack[64 * 1024];
} crash;

static void crashes_let_go(void)
{
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &crash.earlier[i], NULL);
}

/* A fault happens again on return, for the earlier handler; a signal that was sent would not. */
static void on_crash(int number, siginfo_t *info, void *context UNUSED)
{
    crashes_let_go();
    if (getpid() == crash.owner) {
        terminal_send(MODES_OFF);
        endwin();
    }
    if (info->si_code <= 0)
        raise(number);
}

static void crashes_catch(void)
{
    struct sigaction action = { .sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    crash.owner = getpid();
    sigaltstack(&(stack_t){ .ss_sp = crash.stack, .ss_size = sizeof crash.stack }, NULL);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &action, &crash.earlier[i]);
}

static SCREEN *screen_open(struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        error_set(error, ERROR_INVALID,
                  "the screen needs a terminal; \"weir --help\" lists the commands for scripts");
        return NULL;
    }
    const char *name = getenv("TERM");
    int status;
    /* Asked first, as a newterm that fails leaves its state behind. */
    bool is_known = !text_is_blank(name) && setupterm(name, STDOUT_FILENO, &status) == OK;
    bool can_draw = is_known && tigetstr("cup");
    if (is_known)
        del_curterm(cur_term);
    if (can_draw)
        return memory_require(newterm(name, stdout, stdin));
    error_set(error, ERROR_UNSUPPORTED, "%s terminal type \"%s\": " TERM_REMEDY,
              is_known ? "cannot draw on" : "unknown", name ? name : "");
    return NULL;
}

struct terminal *terminal_open(bool wants_mouse, struct error *error)
{
    SCREEN *screen = screen_open(error);
    if (!screen)
        return NULL;
    struct terminal *terminal = NEW(struct terminal);
    *terminal = (struct terminal){ .screen = screen, .wants_mouse = wants_mouse };
    crashes_catch();
    raw();
    noecho();
    nonl();
    typeahead(-1);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    /* Until its first endwin, ncurses flushes at every cursor move, which tears each frame. */
    endwin();
    refresh();
    terminal_reset(terminal);
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    terminal_release(terminal);
    crashes_let_go();
    delscreen(terminal->screen);
    grid_free(&terminal->shown);
    free(terminal);
}

void terminal_release(struct terminal *terminal)
{
    if (terminal->is_released)
        return;
    terminal->is_released = true;
    terminal_send(MODES_OFF);
    endwin();
}

void terminal_reset(struct terminal *terminal)
{
    terminal->is_released = false;
    reset_prog_mode();
    terminal_send(terminal->wants_mouse ? PASTE_ON MOUSE_ON : PASTE_ON);
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row && window.ws_col)
        resize_term(window.ws_row, window.ws_col);
    terminal->size = (struct point){ COLS, LINES };
    grid_free(&terminal->shown);
    clearok(curscr, TRUE);
}

struct point terminal_size(const struct terminal *terminal)
{
    return terminal->size;
}

bool terminal_has_colour(const struct terminal *terminal UNUSED)
{
    return has_colors();
}

static int library_colour(uint16_t colour)
{
    int index = COLOUR_INDEX(colour);
    if (index < 8)
        return index;
    if (COLORS > 256)
        return (int)colour_rgb(index);
    return index < COLORS ? index : colour_basic(index);
}

static void cell_show(const struct cell *cell, int x, int y, struct look look)
{
    static const attr_t attribute_bits[] = { A_BOLD, A_DIM, A_ITALIC, A_UNDERLINE, A_REVERSE };
    attr_t attributes = A_NORMAL;
    for (size_t bit = 0; bit < COUNT_OF(attribute_bits); bit++)
        attributes |= look.attributes >> bit & 1 ? attribute_bits[bit] : A_NORMAL;
    int pair = 0;
    if (look.foreground || look.background)
        pair = alloc_pair(library_colour(look.foreground), library_colour(look.background));
    pair = MAX_OF(pair, 0);

    wchar_t characters[CELL_CODEPOINTS + 1] = { 0 };
    for (int i = 0; i < CELL_CODEPOINTS; i++)
        characters[i] = cell->codepoints[i];
    cchar_t packed;
    setcchar(&packed, characters, attributes, 0, &pair);
    mvadd_wch(y, x, &packed);
}

void terminal_show(struct terminal *terminal, const struct grid *grid, const struct theme *theme,
                   const struct point *cursor)
{
    struct grid *shown = &terminal->shown;
    bool is_fresh = !shown->cells || shown->width != grid->width || shown->height != grid->height;
    if (is_fresh)
        grid_reset(shown, grid->width, grid->height);
    size_t row_size = (size_t)grid->width * sizeof(struct cell);
    for (int y = 0; y < grid->height; y++) {
        const struct cell *row = grid_cell(grid, 0, y);
        if (!is_fresh && memcmp(row, grid_cell(shown, 0, y), row_size) == 0)
            continue;
        /* A whole row keeps wide characters whole; the library sends only what differs. */
        for (int x = 0; x < grid->width; x++)
            if (row[x].width)
                cell_show(&row[x], x, y, theme_resolve(theme, row[x].style));
        memcpy(grid_cell(shown, 0, y), row, row_size);
    }
    leaveok(stdscr, !cursor);
    if (cursor)
        move(cursor->y, cursor->x);
    refresh();
    curs_set(cursor != NULL);
}
