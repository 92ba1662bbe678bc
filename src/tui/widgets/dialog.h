/* Ready-made overlays. Each copies the texts it is given, closes before it calls back, and closes
 * without calling back on Esc. */
#pragma once

#include "../app.h"

extern const struct action_group question_actions, picker_actions;

/* Blanks and frames a box in the middle of area, as large as fits, and returns its inside. width
 * and height are those wanted for the inside. */
struct area dialog_frame(struct area area, int width, int height, const char *title);
/* Draws wrapped text from row y on, and returns the row after it. */
int paragraph_draw(struct area area, int y, const char *text, struct style style);
int paragraph_height(const char *text, int width);

struct dialog_option {
    char key;
    const char *label; /* Borrowed; a literal. Its first word goes on the bottom line. */
};
/* A question that one key answers; Enter answers nothing. options ends with a zeroed one. */
void dialog_choose(struct app *app, const char *title, const char *text,
                   const struct dialog_option *options, void (*chosen)(void *context, char key),
                   void *context);
/* y or n. yes_label is borrowed. */
void dialog_confirm(struct app *app, const char *title, const char *text, const char *yes_label,
                    void (*confirmed)(void *context), void *context);

struct text_question {
    const char *title;
    const char *text; /* Above the field; may be NULL, as may initial and placeholder. */
    const char *initial, *placeholder;
    void (*answered)(void *context, const char *answer);
    void *context;
};
/* Enter answers. A paste may bring line breaks, and Ctrl-O opens the text in $EDITOR. */
void dialog_ask(struct app *app, const struct text_question *wanted);

/* Wrapped text that scrolls. */
void dialog_show_text(struct app *app, const char *title, const char *text);

struct picker;
struct picker_calls {
    void (*picked)(void *context, size_t index, const char *label);
    /* Optional: the selection has moved to this item. */
    void (*previewed)(void *context, size_t index, const char *label);
    /* Optional. */
    void (*cancelled)(void *context);
    void *context;
};
/* A list with a fuzzy filter. It opens empty; index counts the items in the order added. */
struct picker *picker_open(struct app *app, const char *title, const struct picker_calls *calls);
/* detail may be NULL. */
void picker_add(struct picker *picker, const char *label, const char *detail);
