/* What a prompt shows: the question, and exactly what will run on what. */
#include <string.h>

#include "run.h"
#include "weir/base/ansi.h"

#define WIDEST_VALUE_NAME 20

const struct prompt_view *run_screen_prompt(const struct run_screen *screen)
{
    const struct run_view *run = screen->run;
    const struct node *node = run_screen_node(screen);
    VECTOR_EACH (prompt, &run->open_prompts)
        for (const struct visit_view *visit = (*prompt)->visit; node && visit;
             visit = visit->scope->parent)
            if (visit->node == node && visit->scope == screen->scope)
                return *prompt;
    return run->open_prompts.count ? run->open_prompts.items[0] : NULL;
}

const char *prompt_title(struct run_screen *screen, const struct prompt_view *prompt)
{
    return arena_format(app_scratch(screen->app),
                        prompt->kind == PROMPT_GATE ? "%s Approve %s?" : "%s %s asks",
                        glyph_text(app_glyphs(screen->app), GLYPH_GATE), prompt->node);
}

/* Control characters are spelled out, so that nothing in what is judged can hide. */
static void add_revealed(struct sheet *sheet, struct sheet_row row)
{
    struct buffer text = { 0 };
    if (!row.text)
        return;
    ansi_reveal(&text, row.text, strlen(row.text));
    row.text = buffer_text(&text);
    sheet_add_wrapped(sheet, row);
    buffer_free(&text);
}

static void add_gap(struct sheet *sheet)
{
    sheet_add(sheet, (struct sheet_row){ 0 });
}

static void add_changed_files(struct sheet *sheet, const struct prompt_details *details)
{
    if (details->changed_count)
        sheet_add_heading(sheet, "! Changed since the run began:", ROLE_WARNING);
    for (size_t i = 0; i < details->changed_count; i++)
        add_revealed(sheet, (struct sheet_row){
                                .indent = 2, .text = details->changed[i], .role = ROLE_WARNING });
}

static void add_work(struct sheet *sheet, const struct prompt_details *details, bool is_gate)
{
    struct sheet_row row = { .indent = is_gate ? 2 : 0, .label_role = ROLE_MUTED };
    bool has_input = !text_is_blank(details->input);
    if (details->command || json_first(details->values) || has_input)
        add_gap(sheet);
    add_revealed(sheet, (struct sheet_row){ .label = "$",
                                            .label_role = ROLE_MUTED,
                                            .text = details->command,
                                            .role = ROLE_HEADING });
    JSON_EACH (value, details->values) {
        int width = text_width(json_key(value)) + 1;
        row.label_width = MAX_OF(row.label_width, MIN_OF(width, WIDEST_VALUE_NAME));
    }
    row.label_width = MAX_OF(row.label_width, text_width("input "));
    JSON_EACH (value, details->values) {
        row.label = json_key(value);
        row.text = json_text(value, "");
        add_revealed(sheet, row);
    }
    row.label = "input";
    row.text = has_input ? details->input : NULL;
    add_revealed(sheet, row);
}

void prompt_fill_sheet(struct run_screen *screen, const struct prompt_view *prompt,
                       struct sheet *sheet)
{
    struct prompt_details details = { 0 };
    struct error error = { 0 };
    sheet_add_heading(sheet, prompt_title(screen, prompt), ROLE_NODE_WAITING);
    if (!text_is_blank(prompt->text))
        add_revealed(sheet, (struct sheet_row){ .text = prompt->text });
    JSON_EACH (option, prompt->options)
        add_revealed(
            sheet, (struct sheet_row){ .indent = 2, .label = "-", .text = json_text(option, "") });
    if (prompt->deadline_ms)
        sheet_add_heading(sheet,
                          arena_format(&sheet->arena, "Times out at %s",
                                       words_date(&sheet->arena, prompt->deadline_ms)),
                          ROLE_WARNING);
    if (!prompt_details_read(screen->run, prompt, &sheet->arena, &details, &error))
        sheet_add_heading(sheet, error.message, ROLE_ERROR);
    error_clear(&error);
    add_changed_files(sheet, &details);
    add_work(sheet, &details, prompt->kind == PROMPT_GATE);
}
