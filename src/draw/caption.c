#include "caption.h"

#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"
#include "weir/draw/grid.h"
#include "weir/model/kind.h"

void caption_title(struct buffer *out, const struct node *node, enum glyph_set glyphs)
{
    if (node->gate)
        buffer_format(out, "%s ", glyph_text(glyphs, GLYPH_GATE));
    if (node->each)
        buffer_format(out, "%s ", glyph_text(glyphs, GLYPH_FAN_OUT));
    buffer_add_text(out, node->id);
}

void caption_summary(struct buffer *out, const struct node *node)
{
    size_t start = out->size;
    if (node->kind && node->kind->describe)
        node->kind->describe(node, out);
    if (out->size == start && node->type)
        buffer_add_text(out, node->type);
}

static void add_word(struct buffer *out, size_t start, const char *word)
{
    if (out->size > start)
        buffer_add_byte(out, ' ');
    buffer_add_text(out, word);
}

void caption_join(struct buffer *out, const struct node *node)
{
    size_t triggers = 0, conditions = 0;
    for (size_t i = 0; i < node->in.count; i++) {
        const struct edge *edge = node->in.items[i];
        triggers += edge->trigger;
        conditions += edge->trigger && edge->when_text;
    }
    /* The default is worth a word only where it lets a plain edge get round a condition. */
    bool may_surprise = node->join_is_stated && conditions && conditions < triggers;
    if (node->join == JOIN_ALWAYS)
        buffer_add_text(out, "always");
    else if (node->join == JOIN_ALL ? triggers > 1 : may_surprise)
        buffer_format(out, "%s of %zu", node->join == JOIN_ALL ? "all" : "any", triggers);
}

void caption_tags(struct buffer *out, const struct node *node, bool is_finally,
                  enum glyph_set glyphs)
{
    if (is_finally)
        add_word(out, 0, "finally");
    if (node->each) {
        add_word(out, 0, "each");
        if (node->parallel > 1)
            buffer_format(out, " %s%d", glyph_text(glyphs, GLYPH_TIMES), node->parallel);
    }
}

void caption_shorten(struct buffer *text, int width, enum glyph_set glyphs)
{
    int whole = bytes_width(text->bytes, text->size);
    if (whole <= width)
        return;
    const char *ellipsis = glyph_text(glyphs, GLYPH_ELLIPSIS);
    size_t head = bytes_fitting(text->bytes, text->size, width / 2);
    size_t cut = bytes_fitting(text->bytes + head, text->size - head,
                               whole - width + text_width(ellipsis) + 1);
    buffer_splice(text, head, cut, ellipsis, strlen(ellipsis));
}

bool *caption_finally_flags(const struct workflow *workflow)
{
    bool *flags = NEW_ARRAY(bool, workflow->node_count + 1);
    for (size_t i = 0; i < workflow->finally.count; i++)
        flags[workflow->finally.items[i]->index] = true;
    return flags;
}

/* The size of the text that a condition only looks for in the output, else 0. */
static size_t sought_size(const char *condition, const char *test)
{
    const char *close =
        *condition == '"' || *condition == '\'' ? strchr(condition + 1, *condition) : NULL;
    return close && text_equal(close + 1, test) ? (size_t)(close + 1 - condition) : 0;
}

/* Drops what most conditions have in common, so that more of what tells them apart fits. */
static void add_short_condition(struct buffer *out, const char *condition)
{
    size_t present = sought_size(condition, " in output"),
           absent = sought_size(condition, " not in output");
    if (present || absent) {
        buffer_format(out, "%s %.*s", present ? "has" : "no", (int)(present + absent), condition);
        return;
    }
    char quote = 0;
    for (const char *at = condition; *at; at++) {
        bool starts_word = at == condition || at[-1] == ' ' || at[-1] == '(';
        if (!quote && starts_word && text_starts_with(at, "data.") && at[strlen("data.")])
            at += strlen("data.");
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        if (quote || !isspace((unsigned char)*at) || !isspace((unsigned char)at[1]))
            buffer_add_byte(out, *at);
    }
}

static void add_condition(struct buffer *out, size_t start, const struct edge *edge, int width,
                          enum glyph_set glyphs)
{
    struct buffer text = { 0 };
    if (edge->label)
        buffer_add_text(&text, edge->label);
    else if (edge->is_else)
        buffer_add_text(&text, "else");
    else if (edge->when_text && width && text_width(edge->when_text) > width)
        add_short_condition(&text, edge->when_text);
    else if (edge->when_text)
        buffer_add_text(&text, edge->when_text);
    if (width)
        caption_shorten(&text, width, glyphs);
    if (text.size)
        add_word(out, start, text.bytes);
    buffer_free(&text);
}

void caption_edge(struct buffer *out, const struct edge *edge, int condition_width,
                  enum glyph_set glyphs)
{
    static const char *const outcomes[] = {
        [EDGE_ON_FAILURE] = "failure", [EDGE_ON_REJECTED] = "rejected", [EDGE_ON_ANY] = "any end"
    };
    size_t start = out->size;
    if (edge->on != EDGE_ON_SUCCESS && !edge->label)
        add_word(out, start, outcomes[edge->on]);
    add_condition(out, start, edge, condition_width, glyphs);
    if (edge->dynamic)
        add_word(out, start, glyph_text(glyphs, GLYPH_FAN_OUT));
    if (edge->max) {
        add_word(out, start, glyph_text(glyphs, GLYPH_TIMES));
        buffer_format(out, "%d", edge->max);
    }
}

bool edge_handles_failure(const struct edge *edge)
{
    return edge->on == EDGE_ON_FAILURE || edge->on == EDGE_ON_REJECTED;
}
