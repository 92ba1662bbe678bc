/* From a workflow to boxes and wires that know their texts and how much room those need. */
#include <string.h>

#include "caption.h"
#include "shape.h"

enum {
    DETAIL = 10, /* Room for what a run says of a node: the least, and enough for any. */
    WHOLE_DETAIL = 16,
    WIDEST_SMALL_TITLE = 16,
    WIDEST_SMALL_CONDITION = 10,
    AROUND_TITLE = 8, /* Corners, spaces and a status symbol. */
    AROUND_JOIN = 3,
    AROUND_SUMMARY = 4,
};

struct describer {
    struct layout *layout;
    enum glyph_set glyphs;
    bool shows_details;
    struct buffer text;
};

static const char *take_text(struct describer *describer)
{
    const char *text = arena_text(&describer->layout->arena, buffer_text(&describer->text));
    buffer_truncate(&describer->text, 0);
    return text;
}

static void measure_box(const struct layout *layout, struct box *box, int detail_width)
{
    int title = text_width(box->title);
    int join = text_width(box->join);
    box->summary_width = text_width(box->summary);
    if (box_is_framed(layout, box))
        box->least_width = MAX_OF(title + AROUND_TITLE + (join ? join + AROUND_JOIN : 0),
                                  detail_width + AROUND_SUMMARY);
    else
        box->least_width = layout->zoom == ZOOM_DOTS ? 1 : title + (box->is_end ? 2 : 4);
}

int box_wanted_width(const struct layout *layout, const struct box *box)
{
    int summary = MIN_OF(box->summary_width, layout->widest.summary) + AROUND_SUMMARY;
    return box_is_framed(layout, box) ? MAX_OF(box->least_width, summary) : box->least_width;
}

static void describe_node(struct describer *describer, const struct node *node, bool is_finally)
{
    struct layout *layout = describer->layout;
    struct box *box = &layout->boxes[node->index];
    box->id = arena_text(&layout->arena, node->id);
    caption_title(&describer->text, node, describer->glyphs);
    caption_shorten(&describer->text,
                    layout->zoom == ZOOM_BOXES ? layout->widest.title : WIDEST_SMALL_TITLE,
                    describer->glyphs);
    box->title = take_text(describer);
    caption_summary(&describer->text, node);
    box->summary = take_text(describer);
    caption_join(&describer->text, node);
    box->join = take_text(describer);
    caption_tags(&describer->text, node, is_finally, describer->glyphs);
    box->tags = take_text(describer);
    box->is_gate = node->gate;
    box->is_placed = node->is_placed;
    box->place = (struct point){ node->column, node->row };
    measure_box(layout, box, node->each ? WHOLE_DETAIL : DETAIL);
    if (describer->shows_details)
        box->summary_width = MAX_OF(box->summary_width, WHOLE_DETAIL);
}

static int add_end(struct layout *layout, int from)
{
    struct box *box = &layout->boxes[layout->box_count];
    *box = (struct box){ .id = layout->boxes[from].id, .title = "end", .is_end = true };
    measure_box(layout, box, 0);
    return layout->box_count++;
}

static void describe_edges(struct describer *describer, const struct node *node)
{
    struct layout *layout = describer->layout;
    int width = layout->zoom == ZOOM_BOXES ? layout->widest.condition : WIDEST_SMALL_CONDITION;
    int end = 0;
    for (size_t i = 0; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        struct wire *wire = &layout->wires[edge->index];
        wire->from = (int)node->index;
        if (!edge->to && !end)
            end = add_end(layout, wire->from);
        wire->to = edge->to ? (int)edge->to->index : end;
        layout->boxes[node->index].has_own_loop |= edge->to == node;
        wire->kind = !edge->trigger               ? WIRE_DATA
                     : edge_handles_failure(edge) ? WIRE_FAILURE
                                                  : WIRE_PLAIN;
        if (layout->zoom != ZOOM_DOTS)
            caption_edge(&describer->text, edge, width, describer->glyphs);
        if (describer->text.size)
            wire->label = take_text(describer);
    }
}

void layout_describe(struct layout *layout, const struct workflow *workflow,
                     const struct layout_options *options)
{
    struct describer describer = { .layout = layout,
                                   .glyphs = options->glyphs,
                                   .shows_details = options->shows_details };
    size_t box_limit = workflow->node_count;
    for (size_t i = 0; i < workflow->edge_count; i++)
        box_limit += !workflow->edges[i].to;
    layout->box_count = layout->node_count = (int)workflow->node_count;
    layout->boxes = ARENA_ARRAY(&layout->arena, struct box, box_limit);
    layout->wire_count = (int)workflow->edge_count;
    layout->wires = ARENA_ARRAY(&layout->arena, struct wire, workflow->edge_count);

    bool *is_finally = caption_finally_flags(workflow);
    for (size_t i = 0; i < workflow->node_count; i++) {
        describe_node(&describer, &workflow->nodes[i], is_finally[i]);
        describe_edges(&describer, &workflow->nodes[i]);
    }
    for (size_t i = 0; i < workflow->start.count; i++)
        layout->boxes[workflow->start.items[i]->index].is_start = true;
    free(is_finally);
    buffer_free(&describer.text);
}
