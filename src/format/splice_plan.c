/* Walks the old tree beside the wanted one, and replaces each value that differs. */
#include "splice_plan.h"

#include <string.h>

#include "weir/base/text.h"

void plan_splice(struct plan *plan, size_t start, size_t end, const char *text)
{
    char *bytes = text_replaced(text, "\n", plan->line_break);
    struct splice splice = { start, end - start, bytes, strlen(bytes) };
    struct splices *splices = &plan->splices;
    VECTOR_PUSH(splices, splice);
    /* They come nearly in order. At one offset, what adds goes before what removes. */
    for (struct splice *at = splices->items + splices->count - 1;
         at > splices->items &&
         (at[-1].offset > start || (at[-1].offset == start && at[-1].removed));
         at--) {
        at[0] = at[-1];
        at[-1] = splice;
    }
}

void plan_lines(struct plan *plan, size_t offset, const char *lines)
{
    bool must_end_line =
        offset == plan->text->size && line_column(plan->text, offset) && !plan->has_ended_last_line;
    if (must_end_line) {
        plan_splice(plan, offset, offset, "\n");
        plan->has_ended_last_line = true;
    }
    plan_splice(plan, offset, offset, lines);
}

void plan_lose(struct plan *plan, const struct tree *old)
{
    if (old->span.has_anchor)
        VECTOR_PUSH(&plan->lost_anchors, old->span.start);
    TREE_EACH (member, old)
        plan_lose(plan, member);
}

static int compare_offsets(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool has_lost_anchor(const struct plan *plan, const struct tree *copy)
{
    return plan->lost_anchors.count &&
           bsearch(&copy->span.anchor_at, plan->lost_anchors.items, plan->lost_anchors.count,
                   sizeof(uint32_t), compare_offsets);
}

void plan_write_flow(const struct plan *plan, struct buffer *out, const struct tree *value,
                     int indent)
{
    if (!plan->is_json) {
        yaml_write_flow(out, value);
        return;
    }
    struct json *json = tree_to_json(value);
    char *text = json_print(json, indent < 0 ? JSON_SPACED : JSON_INDENTED);
    yaml_write_indented(out, text, indent);
    free(text);
    json_free(json);
}

void plan_write_key(const struct plan *plan, struct buffer *out, const char *key)
{
    if (plan->is_json)
        json_write_text(out, key, strlen(key));
    else
        yaml_write_key(out, key, true);
}

static void add_text_range(struct buffer *out, const struct buffer *text, size_t start, size_t end)
{
    buffer_add(out, text->bytes + start, end - start);
}

/* Appends " &name", if the value has an anchor that can stay. */
static void keep_anchor(struct plan *plan, struct buffer *out, const struct tree *old,
                        bool can_stay)
{
    const char *anchor = plan->text->bytes + old->span.start;
    if (!can_stay || !old->span.has_anchor || *anchor != '&') {
        plan_lose(plan, old);
        return;
    }
    buffer_format(out, " %.*s", (int)strcspn(anchor, " \t\r\n,]}"), anchor);
    TREE_EACH (member, old)
        plan_lose(plan, member);
}

static void replace_in_flow(struct plan *plan, const struct tree *old, const struct tree *wanted,
                            struct slot slot)
{
    struct buffer out = { 0 };
    keep_anchor(plan, &out, old, true);
    buffer_add_byte(&out, ' ');
    bool spreads = line_begins_at(plan->text, slot.start) &&
                   (!old->count || !lines_are_same(plan->text, old->span.start, old->span.end));
    plan_write_flow(plan, &out, wanted, spreads ? line_column(plan->text, slot.start) : -1);
    bool needs_space =
        old->span.start && plan->text->bytes[old->span.start - 1] == ':' && !plan->is_json;
    bool lacks_colon = old->key && !memchr(plan->text->bytes + old->span.key_end, ':',
                                           old->span.start - old->span.key_end);
    if (lacks_colon)
        plan_splice(plan, old->span.key_end, old->span.key_end, ":");
    plan_splice(plan, old->span.start, old->span.end, out.bytes + !(needs_space || lacks_colon));
    buffer_free(&out);
}

/* Appends the comment after "key:" or "key: |", for a value that goes on below. */
static void take_header_comment(const struct plan *plan, struct buffer *comments,
                                const struct tree *old, size_t after_mark)
{
    const struct buffer *text = plan->text;
    size_t end = line_end(text, after_mark);
    bool starts_below = old->span.style == TREE_LINES || old->span.start > end ||
                        (old->span.has_anchor && old->count && old->span.style == TREE_BLOCK);
    const char *hash = starts_below && end < old->span.end
                           ? memmem(text->bytes + after_mark, end - after_mark, " #", 2)
                           : NULL;
    if (hash)
        add_text_range(comments, text, skip_blanks_back(text, (size_t)(hash - text->bytes)), end);
}

static void write_in_block(const struct plan *plan, struct buffer *out, const struct tree *old,
                           const struct tree *wanted, struct slot slot)
{
    struct yaml_writer writer = { .out = out, .is_cautious = plan->is_cautious };
    if (old->count && old->span.style == TREE_FLOW)
        writer.form = FORM_FLOW;
    if (old->span.style == TREE_LINES)
        writer.lines_indent = old->text_pos.column - 1;
    if (slot.type == SLOT_KEY)
        yaml_write_after_key(writer, wanted, line_column(plan->text, slot.start));
    else
        yaml_write_after_dash(writer, wanted, line_column(plan->text, slot.start));
}

static void replace_in_block(struct plan *plan, const struct tree *old, const struct tree *wanted,
                             struct slot slot)
{
    const struct buffer *text = plan->text;
    size_t mark = slot.type == SLOT_KEY ? skip_to_token(text, old->span.key_end) : slot.start;
    size_t start = MIN_OF(mark + 1, old->span.start), end = old->span.end;
    struct buffer out = { 0 }, comments = { 0 };
    keep_anchor(plan, &out, old, slot.type == SLOT_KEY || !wanted->count);
    write_in_block(plan, &out, old, wanted, slot);
    take_header_comment(plan, &comments, old, start);
    size_t first_line_size = strcspn(out.bytes, "\n");
    if (first_line_size < out.size) {
        /* A comment after the old value would end up inside the new one. */
        add_text_range(&comments, text, end, line_end(text, end));
        end = line_end(text, end);
        plan->has_ended_last_line |= end == text->size;
        buffer_add_text(&out, end == text->size ? "\n" : "");
    }
    buffer_splice(&out, first_line_size, 0, buffer_text(&comments), comments.size);
    /* The blanks before a value may line it up with its neighbours. */
    bool keeps_blanks = *out.bytes == ' ' && !comments.size && old->span.start > start &&
                        old->span.start < old->span.end &&
                        lines_are_same(text, start, old->span.start);
    plan_splice(plan, keeps_blanks ? old->span.start : start, end, out.bytes + keeps_blanks);
    buffer_free(&out);
    buffer_free(&comments);
}

static void replace_root(struct plan *plan, const struct tree *old, const struct tree *wanted)
{
    struct buffer out = { 0 };
    if (old->type == TREE_MAP) {
        replace_in_flow(plan, old, wanted, (struct slot){ SLOT_ROOT, old->span.start });
    } else if (wanted->count) {
        yaml_write(&out, wanted);
        plan_lines(plan, plan->text->size, out.bytes);
    }
    buffer_free(&out);
}

static void replace_value(struct plan *plan, const struct tree *old, const struct tree *wanted,
                          struct slot slot)
{
    if (slot.type == SLOT_ROOT)
        replace_root(plan, old, wanted);
    else if (slot.type == SLOT_FLOW)
        replace_in_flow(plan, old, wanted, slot);
    else
        replace_in_block(plan, old, wanted, slot);
}

static void add_step(struct steps *steps, const struct tree *old, const struct tree *wanted)
{
    VECTOR_PUSH(steps, (struct step){ old, wanted });
    steps->kept_count += old && wanted;
}

/* A << pair can stay, with changed members written after it, unless one of them has to go. */
static bool can_keep_merge(const struct plan *plan, const struct tree *first_merged,
                           const struct tree *wanted_map)
{
    for (const struct tree *old = first_merged; old && old->span.is_merged; old = old->next)
        if (!tree_get(wanted_map, old->key) || has_lost_anchor(plan, old))
            return false;
    return true;
}

/* Returns the old member after the pair. */
static const struct tree *add_merge_steps(const struct plan *plan, struct steps *steps,
                                          const struct tree *old_map, const struct tree *old,
                                          const struct tree *wanted_map)
{
    bool stays = can_keep_merge(plan, old, wanted_map);
    add_step(steps, old, stays ? old : NULL);
    TREE_EACH (wanted, wanted_map)
        if (wanted->span.is_merged &&
            !(stays && tree_equal(tree_get(old_map, wanted->key), wanted)))
            add_step(steps, NULL, wanted);
    while (old && old->span.is_merged)
        old = old->next;
    return old;
}

static struct steps list_steps(const struct plan *plan, const struct tree *old_parent,
                               const struct tree *wanted_parent)
{
    struct steps steps = { 0 };
    const struct tree *old = old_parent->first, *wanted = wanted_parent->first;
    while (old || wanted) {
        if (old && old->span.is_merged) {
            old = add_merge_steps(plan, &steps, old_parent, old, wanted_parent);
        } else if (wanted && wanted->span.is_merged) {
            wanted = wanted->next;
        } else if (wanted && (!old || !wanted->span.end)) {
            add_step(&steps, NULL, wanted);
            wanted = wanted->next;
        } else {
            bool is_kept = wanted && wanted->span.start == old->span.start;
            add_step(&steps, old, is_kept ? wanted : NULL);
            wanted = is_kept ? wanted->next : wanted;
            old = old->next;
        }
    }
    return steps;
}

static bool must_replace(const struct plan *plan, const struct tree *old, const struct tree *wanted,
                         struct slot slot)
{
    if (old->span.is_alias)
        return has_lost_anchor(plan, old) || !tree_equal(old, wanted);
    if (old->type != wanted->type || (old->span.has_idle_merge && plan->lost_anchors.count))
        return true;
    /* A | scalar takes in the blank lines, deep comments and last line break that come after it. */
    if (old->type == TREE_SCALAR)
        return !tree_equal(old, wanted) ||
               (plan->is_cautious && old->span.style == TREE_LINES &&
                (old->span.end == plan->text->size || text_ends_with(old->text, "\n\n")));
    if (old->span.style == TREE_BLOCK)
        return !wanted->count && slot.type != SLOT_ROOT;
    /* A script is unreadable on one line, so the braces around it give way. */
    bool is_in_block = slot.type == SLOT_KEY || slot.type == SLOT_DASH;
    return is_in_block && lines_are_same(plan->text, old->span.start, old->span.end) &&
           tree_has_lines(wanted) && !tree_has_lines(old);
}

static void plan_value(struct plan *plan, const struct tree *old, const struct tree *wanted,
                       struct slot slot)
{
    if (must_replace(plan, old, wanted, slot)) {
        replace_value(plan, old, wanted, slot);
        return;
    }
    if (old->type == TREE_SCALAR || old->span.is_alias)
        return;
    struct steps steps = list_steps(plan, old, wanted);
    if (old->span.style == TREE_BLOCK)
        plan_block(plan, old, &steps);
    else if (steps.kept_count)
        plan_flow(plan, &steps);
    else if (steps.count)
        replace_value(plan, old, wanted, slot);
    VECTOR_FREE(&steps);
}

void plan_kept(struct plan *plan, const struct step *step, struct slot slot)
{
    const struct tree *old = step->old;
    if (old->span.is_merged)
        return;
    if (!text_equal(old->key, step->wanted->key)) {
        struct buffer key = { 0 };
        plan_write_key(plan, &key, step->wanted->key);
        plan_splice(plan, old->span.key_start, old->span.key_end, key.bytes);
        buffer_free(&key);
    }
    plan_value(plan, old, step->wanted, slot);
}

static const char *line_break_of(const struct buffer *text)
{
    size_t end = line_end(text, 0);
    if (lines_byte(text, end) != '\r')
        return "\n";
    return lines_byte(text, end + 1) == '\n' ? "\r\n" : "\r";
}

struct splices splices_plan(const struct splice_request *request)
{
    struct plan plan = {
        .text = request->text,
        .is_json = request->is_json,
        .is_cautious = request->is_cautious,
        .line_break = line_break_of(request->text),
    };
    plan_value(&plan, request->old, request->wanted, (struct slot){ SLOT_ROOT, 0 });
    VECTOR_FREE(&plan.lost_anchors);
    size_t reached = 0;
    VECTOR_EACH (splice, &plan.splices) {
        size_t end = MAX_OF(splice->offset + splice->removed, reached);
        splice->offset = MAX_OF(splice->offset, reached);
        splice->removed = end - splice->offset;
        reached = end;
    }
    return plan.splices;
}
