/* Adding and removing the members of a collection that is laid out by indentation. */
#include "splice_plan.h"

struct block {
    struct plan *plan;
    bool is_list;
    int indent;
    bool has_gaps;            /* Blank lines lie between its items. */
    bool has_member;          /* One stands before the next step in the new text. */
    size_t value_end;         /* Of the last old member passed, */
    size_t lines_end;         /* and of its lines; 0 before the first. */
    const struct tree *model; /* The old member that a new one should look like. */
};

static size_t start_of(const struct block *block, const struct tree *old)
{
    return block->is_list ? skip_to_dash(block->plan->text, block->value_end) : old->span.key_start;
}

/* The comments above an item are its own; those above a key may be about the whole section. */
static size_t lines_start_of(const struct block *block, size_t start)
{
    const struct buffer *text = block->plan->text;
    return block->is_list ? lines_with_comments_above(text, start, block->lines_end)
                          : line_start(text, start);
}

static bool is_blank_line(const struct buffer *text, size_t offset)
{
    return offset < text->size && skip_blanks(text, offset) == line_end(text, offset);
}

static size_t skip_blank_lines(const struct buffer *text, size_t offset)
{
    while (is_blank_line(text, offset))
        offset = line_after(text, offset);
    return offset;
}

static void pass_member(struct block *block, const struct tree *old)
{
    block->value_end = old->span.end;
    block->lines_end = lines_with_comments_below(block->plan->text, old->span.end, block->indent);
    block->model = old;
}

static void remove_member(struct block *block, const struct tree *old, const struct step *next)
{
    const struct buffer *text = block->plan->text;
    size_t start = start_of(block, old), gap_start = block->lines_end;
    size_t from = lines_start_of(block, start);
    pass_member(block, old);
    size_t to = block->lines_end;
    if (!line_begins_at(text, start)) {
        /* It shares its line with a dash, which the next member takes over if it can. */
        bool is_next_kept = next && next->old && next->wanted;
        from = is_next_kept ? start : skip_blanks_back(text, start);
        to = is_next_kept ? skip_blanks(text, skip_blank_lines(text, to))
                          : line_end(text, old->span.end);
    } else if (!block->has_member && next && next->old) {
        to = skip_blank_lines(text, to);
    } else if (gap_start && skip_blank_lines(text, gap_start) == from &&
               (!next || is_blank_line(text, to))) {
        from = gap_start;
    }
    plan_lose(block->plan, old);
    plan_splice(block->plan, from, to, "");
}

static size_t place_for_first(const struct block *block)
{
    const struct buffer *text = block->plan->text;
    size_t start = start_of(block, block->model);
    if (line_begins_at(text, start))
        return lines_start_of(block, start);
    return lines_with_comments_below(text, block->model->span.end, block->indent);
}

static void add_member(struct block *block, const struct tree *wanted)
{
    struct buffer lines = { 0 };
    struct yaml_writer writer = { .out = &lines, .is_cautious = block->plan->is_cautious };
    if (block->is_list && block->model->count && !block->model->span.is_alias)
        writer.form = block->model->span.style == TREE_FLOW ? FORM_FLOW : FORM_BLOCK;
    bool has_gap = block->has_gaps && !writer.is_cautious;
    buffer_add_text(&lines, has_gap && block->lines_end ? "\n" : "");
    buffer_add_repeated(&lines, ' ', (size_t)block->indent);
    yaml_write_member(writer, wanted, block->indent);
    buffer_add_text(&lines, has_gap && !block->lines_end ? "\n\n" : "\n");
    plan_lines(block->plan, block->lines_end ? block->lines_end : place_for_first(block),
               lines.bytes);
    buffer_free(&lines);
}

void plan_block(struct plan *plan, const struct tree *old, const struct steps *steps)
{
    const struct buffer *text = plan->text;
    if (!old->first)
        return;
    struct block block = { .plan = plan,
                           .is_list = old->type == TREE_LIST,
                           .value_end = old->span.start,
                           .model = old->first };
    block.indent = line_column(text, start_of(&block, old->first));
    block.has_gaps =
        block.is_list && old->count > 1 &&
        is_blank_line(text, lines_with_comments_below(text, old->first->span.end, block.indent));
    VECTOR_EACH (step, steps) {
        if (!step->old) {
            add_member(&block, step->wanted);
        } else if (!step->wanted) {
            remove_member(&block, step->old,
                          step + 1 < steps->items + steps->count ? step + 1 : NULL);
        } else {
            plan_kept(
                plan, step,
                (struct slot){ block.is_list ? SLOT_DASH : SLOT_KEY, start_of(&block, step->old) });
            pass_member(&block, step->old);
        }
        block.has_member |= step->wanted != NULL;
    }
}
