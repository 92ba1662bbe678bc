#include "ask.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "weir/base/ansi.h"
#include "weir/base/text.h"
#include "weir/draw/grid.h"
#include "weir/os/loop.h"

#define CONTROL(letter) ((letter) - '@')
enum { ESCAPE = 0x1b, DELETE = 0x7f };

bool terminal_can_ask(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

void asker_begin(struct asker *asker, enum ask_mode mode)
{
    asker_end(asker);
    *asker = (struct asker){ .is_asking = true, .mode = mode };
    tcgetattr(STDIN_FILENO, &asker->saved);
    struct termios raw = asker->saved;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG | IEXTEN);
    raw.c_iflag &= ~(tcflag_t)ICRNL;
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    fputs("\x1b[?2004h", stderr);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw);
}

void asker_end(struct asker *asker)
{
    if (!asker->is_asking)
        return;
    fputs("\x1b[?2004l", stderr);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &asker->saved);
    buffer_free(&asker->typed);
    buffer_free(&asker->escape);
    asker->is_asking = false;
}

/* Arrow keys and the like mean nothing here; only the marks around a paste do. */
static void asker_take_escape(struct asker *asker, char byte)
{
    struct buffer *escape = &asker->escape;
    if (byte == ESCAPE)
        buffer_truncate(escape, 0);
    buffer_add_byte(escape, byte);
    bool goes_on =
        escape->size == 1 || (escape->size == 2 ? byte == '[' || byte == 'O' : byte < '@');
    if (goes_on)
        return;
    if (text_equal(escape->bytes, "\x1b[200~") || text_equal(escape->bytes, "\x1b[201~"))
        asker->is_in_paste = escape->bytes[4] == '0';
    buffer_truncate(escape, 0);
}

static void asker_erase(struct asker *asker, char key)
{
    const char *text = buffer_text(&asker->typed);
    size_t size = key == CONTROL('U') ? 0 : asker->typed.size;
    while (size && (text[--size] & 0xc0) == 0x80)
        continue;
    while (key == CONTROL('W') && size && text[size - 1] != ' ')
        size--;
    buffer_truncate(&asker->typed, size);
}

static enum ask_event asker_take_key(struct asker *asker, char key)
{
    if (key == '\r' || key == '\n')
        return ASK_ENTERED;
    if (key == CONTROL('D') && !asker->typed.size)
        return ASK_CLOSED;
    if (key == DELETE || key == CONTROL('H') || key == CONTROL('U') || key == CONTROL('W'))
        asker_erase(asker, key);
    else if ((unsigned char)key >= ' ')
        buffer_add_byte(&asker->typed, key);
    return asker->mode == ASK_KEY && asker->typed.size ? ASK_ENTERED : ASK_TYPING;
}

enum ask_event asker_read(struct asker *asker)
{
    char bytes[4096];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size <= 0)
        return size < 0 && (errno == EINTR || errno == EAGAIN) ? ASK_TYPING : ASK_CLOSED;
    enum ask_event event = ASK_TYPING;
    for (ssize_t at = 0; at < size && event == ASK_TYPING; at++) {
        char byte = bytes[at];
        if (byte == CONTROL('C'))
            event = ASK_INTERRUPTED;
        else if (byte == ESCAPE || asker->escape.size)
            asker_take_escape(asker, byte);
        else if (!asker->is_in_paste)
            event = asker_take_key(asker, byte);
        else if (asker->mode == ASK_TEXT && byte)
            buffer_add_byte(&asker->typed, byte == '\r' ? '\n' : byte);
    }
    return event;
}

void asker_draw(const struct asker *asker, struct printer *printer, const char *label)
{
    int room = MAX_OF(printer_columns(printer) - 1, 0);
    int label_size = (int)bytes_fitting(label, strlen(label), room * 3 / 4);
    room -= bytes_width(label, label_size);

    struct buffer shown = { 0 };
    size_t hidden = asker->typed.size - MIN_OF(asker->typed.size, (size_t)room * 4);
    ansi_reveal(&shown, buffer_text(&asker->typed) + hidden, asker->typed.size - hidden);
    for (char *at = shown.bytes; at && (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    const char *tail = buffer_text(&shown);
    while (text_width(tail) > room)
        tail += utf8_prefix_size(tail, strlen(tail), 1);
    print(printer, INK_BOLD, "%.*s", label_size, label);
    print(printer, INK_PLAIN, "%s", tail);
    buffer_free(&shown);
}

int choice_match(const char *text, const char *const *words, const char **rest)
{
    text += strspn(text, " ");
    size_t size = strcspn(text, " ");
    *rest = text + size + strspn(text + size, " ");
    for (int i = 0; words[i]; i++) {
        if ((size == 1 || size == strlen(words[i])) && strncasecmp(text, words[i], size) == 0)
            return i;
    }
    return -1;
}

struct question {
    struct asker asker;
    enum ask_event event;
};

static void question_on_input(void *context, unsigned events UNUSED)
{
    struct question *question = context;
    question->event = asker_read(&question->asker);
}

static void question_on_signal(void *context)
{
    ((struct question *)context)->event = ASK_CLOSED;
}

int ask_choice(const char *label, const char *const *words)
{
    struct printer printer = printer_for(stderr);
    struct question question = { 0 };
    struct loop *loop = loop_new();
    loop_watch(loop, STDIN_FILENO, LOOP_READ, question_on_input, &question);
    loop_on_signal(loop, SIGTERM, question_on_signal, &question);
    int choice = -1;
    do {
        asker_begin(&question.asker, ASK_CHOICE);
        for (question.event = ASK_TYPING;; loop_turn(loop, -1)) {
            print_erase_line(&printer);
            asker_draw(&question.asker, &printer, label);
            printer_flush(&printer);
            if (question.event != ASK_TYPING)
                break;
        }
        fputs("\n", stderr);
        if (question.event != ASK_ENTERED || !question.asker.typed.size)
            break;
        const char *rest;
        choice = choice_match(question.asker.typed.bytes, words, &rest);
        choice = *rest ? -1 : choice;
    } while (choice < 0);
    asker_end(&question.asker);
    loop_free(loop);
    return choice;
}
