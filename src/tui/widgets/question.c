/* An overlay that asks for a text. */
#include "dialog.h"
#include "editor.h"

#define QUESTION_WIDTH 70
#define ANSWER_ROWS 8

struct question {
    struct app *app;
    char *title, *text, *placeholder;
    struct editor answer;
    void (*answered)(void *context, const char *answer);
    void *context;
};

static void question_accept(void *context)
{
    struct question *question = context;
    app_close(question->app, question);
    question->answered(question->context, editor_text(&question->answer));
}

static void question_edit_outside(void *context)
{
    struct question *question = context;
    editor_lend(&question->answer, question->app, "txt");
}

static bool question_handle(void *self, const struct input_event *event)
{
    return editor_handle(&((struct question *)self)->answer, event);
}

static void question_draw(void *self, struct area area)
{
    struct question *question = self;
    int width = MIN_OF(QUESTION_WIDTH, area.width - 6);
    int rows = MIN_OF(editor_row_count(&question->answer, width - 2), ANSWER_ROWS);
    int above = question->text ? paragraph_height(question->text, width) + 1 : 0;
    struct area inside = dialog_frame(area, width, above + rows, question->title);
    int y = MAX_OF(inside.height - rows, 0);
    paragraph_draw(area_part(inside, 0, 0, inside.width, y - 1), 0, question->text,
                   STYLE(ROLE_TEXT));
    area_text(inside, 0, y, ">", STYLE(ROLE_KEY));
    editor_draw(&question->answer, area_part(inside, 2, y, inside.width - 2, inside.height - y),
                question->app);
}

static void question_destroy(void *self)
{
    struct question *question = self;
    free(question->title);
    free(question->text);
    free(question->placeholder);
    editor_free(&question->answer);
    free(question);
}

static const struct action actions[] = {
    { .name = "text-accept",
      .default_keys = "Enter",
      .help = "Accept the text",
      .hint = "accept",
      .run = question_accept },
    { .name = "text-editor",
      .default_keys = "Ctrl-O",
      .help = "Write the text in $EDITOR",
      .hint = "$EDITOR",
      .run = question_edit_outside },
};

const struct action_group question_actions = ACTION_GROUP("Questions", actions);

static const struct layer_type question_layer = {
    .groups = (const struct action_group *const[]){ &question_actions, NULL },
    .draw = question_draw,
    .handle = question_handle,
    .destroy = question_destroy,
};

void dialog_ask(struct app *app, const struct text_question *wanted)
{
    struct question *question = NEW(struct question);
    *question = (struct question){ .app = app,
                                   .title = text_copy(wanted->title),
                                   .text = text_copy(wanted->text),
                                   .placeholder = text_copy(wanted->placeholder),
                                   .answered = wanted->answered,
                                   .context = wanted->context };
    question->answer.is_multiline = true;
    question->answer.placeholder = question->placeholder;
    editor_set(&question->answer, wanted->initial);
    app_open(app, &question_layer, question);
}
