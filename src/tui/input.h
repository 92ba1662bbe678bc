/* Keys, mouse reports and pastes, decoded from a terminal's bytes without any I/O. */
#pragma once

#include "weir/base/buffer.h"

/* A key is a character or one of these, with modifier bits added. Control letters are lower case:
 * KEY_CTRL | 'r'. Shift is only set on keys that are not characters. */
enum key {
    KEY_NONE,
    KEY_ENTER = 0x110000,
    KEY_ESCAPE,
    KEY_TAB,
    KEY_BACKSPACE,
    KEY_DELETE,
    KEY_INSERT,
    KEY_UP,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_F1, /* F2 to F12 follow. */
    KEY_SHIFT = 1 << 24,
    KEY_ALT = 1 << 25,
    KEY_CTRL = 1 << 26,
};

enum input_event_type { EVENT_KEY, EVENT_MOUSE, EVENT_PASTE };

enum mouse_action {
    MOUSE_PRESS,
    MOUSE_DRAG,
    MOUSE_RELEASE,
    MOUSE_WHEEL_UP,
    MOUSE_WHEEL_DOWN,
    MOUSE_WHEEL_LEFT,
    MOUSE_WHEEL_RIGHT,
};

enum mouse_button { BUTTON_LEFT, BUTTON_MIDDLE, BUTTON_RIGHT };

struct input_event {
    enum input_event_type type;
    uint32_t key; /* For the mouse, only the modifiers. 0 for a paste. */
    enum mouse_action action;
    enum mouse_button button;
    int x, y;         /* Screen cells, from 0. */
    bool is_double;   /* A second press on the same cell; set by the app, which has the clock. */
    const char *text; /* A paste: valid UTF-8, lines ending in \n, no other control but tabs. */
};

/* A zeroed decoder is ready. */
struct input_decoder {
    struct buffer pending, paste;
    size_t offset;
    bool is_in_paste;
};

void input_decoder_feed(struct input_decoder *decoder, const char *bytes, size_t size);
/* False when more bytes are needed. With is_quiet, no more are expected, so a lone ESC is the
 * Escape key. A paste's text is valid until the next call. Unknown sequences are swallowed. */
bool input_decoder_next(struct input_decoder *decoder, bool is_quiet, struct input_event *event);
/* Whether it holds the start of a sequence that a short silence would settle. */
bool input_decoder_is_waiting(const struct input_decoder *decoder);
void input_decoder_free(struct input_decoder *decoder);

/* True for a character that a text field inserts. */
bool key_is_text(uint32_t key);
/* Reads "a", "Enter", "Space", "Ctrl-R", "Shift-Tab" or "F5"; KEY_NONE if it is no key. */
uint32_t key_parse(const char *name);

struct key_name {
    char text[32];
};
struct key_name key_name(uint32_t key);
