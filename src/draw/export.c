#include "weir/draw/export.h"

#include <string.h>

#include "caption.h"
#include "weir/base/text.h"
#include "weir/draw/paint.h"

#define STRIP_CELLS (1 << 15)

void export_text(const struct layout *layout, enum glyph_set glyphs,
                 bool (*emit)(void *context, const char *bytes, size_t size), void *context)
{
    struct rect bounds = layout_bounds(layout);
    struct grid grid = { .glyphs = glyphs };
    struct buffer text = { 0 };
    int strip_rows = MAX_OF(STRIP_CELLS / MAX_OF(bounds.width, 1), 4);
    for (int y = 0; y < bounds.height; y += strip_rows) {
        grid_reset(&grid, bounds.width, MIN_OF(strip_rows, bounds.height - y));
        paint_graph(grid_area(&grid), layout, (struct point){ bounds.x, bounds.y + y }, NULL);
        buffer_truncate(&text, 0);
        grid_write_text(&grid, &text);
        if (!emit(context, text.bytes, text.size))
            break;
    }
    buffer_free(&text);
    grid_free(&grid);
}

/* A graph language, as the few things in which they differ. */
struct language {
    const char *special;       /* The characters that are written as numbered entities. */
    const char *entity_prefix; /* Before the number, which a semicolon follows. */
    const char *line_break, *backslash;
    void (*write_node)(struct buffer *out, const struct node *node, const char *label);
    void (*write_edge)(struct buffer *out, const struct edge *edge, const char *label);
    const char *end_node;
};

/* Moves line into label. Control characters become spaces. */
static void add_label_line(struct buffer *label, struct buffer *line,
                           const struct language *language)
{
    if (label->size && line->size)
        buffer_add_text(label, language->line_break);
    for (size_t at = 0; at < line->size;) {
        int32_t codepoint;
        at += utf8_next(line->bytes + at, line->size - at, &codepoint);
        if (codepoint < ' ' || (codepoint >= 0x7F && codepoint < 0xA0))
            buffer_add_byte(label, ' ');
        else if (codepoint == '\\')
            buffer_add_text(label, language->backslash);
        else if (codepoint < 0x7F && strchr(language->special, codepoint))
            buffer_format(label, "%s%d;", language->entity_prefix, codepoint);
        else
            buffer_add_codepoint(label, codepoint);
    }
    buffer_truncate(line, 0);
}

static void write_graph(struct buffer *out, const struct workflow *workflow,
                        const struct language *language)
{
    struct buffer label = { 0 }, line = { 0 };
    bool *is_finally = caption_finally_flags(workflow), has_end = false;
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        caption_title(&line, node, GLYPHS_UNICODE);
        add_label_line(&label, &line, language);
        caption_join(&line, node);
        caption_tags(&line, node, is_finally[i], GLYPHS_UNICODE);
        add_label_line(&label, &line, language);
        language->write_node(out, node, buffer_text(&label));
        buffer_truncate(&label, 0);
    }
    for (size_t i = 0; i < workflow->edge_count; i++) {
        const struct edge *edge = &workflow->edges[i];
        if (!edge->to && !has_end)
            buffer_add_text(out, language->end_node);
        has_end |= !edge->to;
        caption_edge(&line, edge, 0, GLYPHS_UNICODE);
        add_label_line(&label, &line, language);
        language->write_edge(out, edge, label.size ? label.bytes : NULL);
        buffer_truncate(&label, 0);
    }
    free(is_finally);
    buffer_free(&label);
    buffer_free(&line);
}

static void write_target(struct buffer *out, const struct edge *edge)
{
    if (edge->to)
        buffer_format(out, "n%zu", edge->to->index);
    else
        buffer_add_text(out, "finish");
}

static void write_mermaid_node(struct buffer *out, const struct node *node, const char *label)
{
    const char *open = node->gate ? "{{" : node->each ? "[[" : "(";
    const char *close = node->gate ? "}}" : node->each ? "]]" : ")";
    buffer_format(out, "    n%zu%s\"%s\"%s\n", node->index, open, *label ? label : " ", close);
}

static void write_mermaid_edge(struct buffer *out, const struct edge *edge, const char *label)
{
    bool is_dotted = edge_handles_failure(edge) || !edge->trigger;
    buffer_format(out, "    n%zu %s", edge->from->index, is_dotted ? "-.->" : "-->");
    if (label)
        buffer_format(out, "|\"%s\"|", label);
    buffer_add_byte(out, ' ');
    write_target(out, edge);
    buffer_add_byte(out, '\n');
}

void export_mermaid(struct buffer *out, const struct workflow *workflow, bool is_down)
{
    static const struct language mermaid = {
        .special = "\"#&<>`|%$",
        .entity_prefix = "#",
        .line_break = "<br>",
        .backslash = "#92;",
        .write_node = write_mermaid_node,
        .write_edge = write_mermaid_edge,
        .end_node = "    finish((\"end\"))\n",
    };
    buffer_format(out, "flowchart %s\n", is_down ? "TD" : "LR");
    write_graph(out, workflow, &mermaid);
}

static void write_dot_node(struct buffer *out, const struct node *node, const char *label)
{
    buffer_format(out, "    n%zu [label=\"%s\"%s%s];\n", node->index, label,
                  node->gate ? ", penwidth=2" : "", node->each ? ", peripheries=2" : "");
}

static void write_dot_edge(struct buffer *out, const struct edge *edge, const char *label)
{
    buffer_format(out, "    n%zu -> ", edge->from->index);
    write_target(out, edge);
    if (label)
        buffer_format(out, " [label=\"%s\"]", label);
    if (!edge->trigger)
        buffer_add_text(out, " [style=dotted]");
    else if (edge_handles_failure(edge))
        buffer_add_text(out, " [style=dashed, color=red]");
    buffer_add_text(out, ";\n");
}

void export_dot(struct buffer *out, const struct workflow *workflow, bool is_down)
{
    static const struct language dot = {
        .special = "\"&",
        .entity_prefix = "&#",
        .line_break = "\\n",
        .backslash = "\\\\",
        .write_node = write_dot_node,
        .write_edge = write_dot_edge,
        .end_node = "    finish [label=\"end\", shape=doublecircle];\n",
    };
    buffer_format(out, "digraph {\n    rankdir=%s;\n    node [shape=box, style=rounded];\n",
                  is_down ? "TB" : "LR");
    write_graph(out, workflow, &dot);
    buffer_add_text(out, "}\n");
}
