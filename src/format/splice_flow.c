/* Adding and removing the members of a collection in brackets or braces, JSON's included. */
#include "splice_plan.h"

static size_t start_of(const struct tree *member)
{
    return member->key ? member->span.key_start : member->span.start;
}

/* Where the member's comma is; 0 without one. */
static size_t comma_after(const struct buffer *text, const struct tree *member)
{
    size_t offset = skip_to_token(text, member->span.end);
    return lines_byte(text, offset) == ',' ? offset : 0;
}

static size_t end_with_comma(const struct buffer *text, const struct tree *member)
{
    size_t comma = comma_after(text, member);
    return comma ? comma + 1 : member->span.end;
}

static bool has_own_lines(const struct buffer *text, const struct tree *member)
{
    return line_begins_at(text, start_of(member)) &&
           line_ends_at(text, end_with_comma(text, member));
}

static void remove_member(struct plan *plan, const struct tree *old, bool is_first)
{
    const struct buffer *text = plan->text;
    size_t from = start_of(old), to = end_with_comma(text, old);
    if (has_own_lines(text, old)) {
        from = line_start(text, from);
        to = line_after(text, to);
    } else if (is_first || line_begins_at(text, from)) {
        to = skip_blanks(text, to);
    } else {
        from = skip_blanks_back(text, from);
    }
    plan_lose(plan, old);
    plan_splice(plan, from, to, "");
}

static void keep_member(struct plan *plan, const struct step *step, bool needs_comma)
{
    const struct tree *old = step->old;
    plan_kept(plan, step, (struct slot){ SLOT_FLOW, start_of(old) });
    size_t comma = comma_after(plan->text, old);
    if (needs_comma && !comma)
        plan_splice(plan, old->span.end, old->span.end, ",");
    if (comma && !needs_comma)
        plan_splice(plan, comma, comma + 1, "");
}

/* Puts a new member beside a kept one, on a line of its own if that one has one. */
static void add_member(struct plan *plan, const struct tree *wanted, const struct tree *beside,
                       bool is_after, bool needs_comma)
{
    const struct buffer *text = plan->text;
    bool has_lines = has_own_lines(text, beside);
    int indent = has_lines ? line_column(text, start_of(beside)) : 0;
    bool spreads =
        has_lines && (wanted->key || !lines_are_same(text, beside->span.start, beside->span.end));
    struct buffer out = { 0 };
    if (is_after)
        buffer_format(&out, "%c%*s", has_lines ? '\n' : ' ', indent, "");
    if (wanted->key) {
        plan_write_key(plan, &out, wanted->key);
        buffer_add_text(&out, ": ");
    }
    plan_write_flow(plan, &out, wanted, spreads ? indent : -1);
    buffer_add_text(&out, needs_comma ? "," : "");
    if (!is_after)
        buffer_format(&out, "%c%*s", has_lines ? '\n' : ' ', indent, "");
    size_t offset = is_after ? end_with_comma(text, beside) : start_of(beside);
    if (is_after && has_lines)
        offset = line_end(text, offset);
    plan_splice(plan, offset, offset, out.bytes);
    buffer_free(&out);
}

void plan_flow(struct plan *plan, const struct steps *steps)
{
    const struct step *first_kept = NULL, *last_staying = NULL;
    const struct tree *last_old = NULL, *last_kept = NULL;
    VECTOR_EACH (step, steps) {
        first_kept = !first_kept && step->old && step->wanted ? step : first_kept;
        last_staying = step->wanted ? step : last_staying;
        last_old = step->old ? step->old : last_old;
    }
    bool has_final_comma = comma_after(plan->text, last_old);
    VECTOR_EACH (step, steps) {
        bool needs_comma = has_final_comma || step < last_staying;
        if (!step->old) {
            add_member(plan, step->wanted, last_kept ? last_kept : first_kept->old, last_kept,
                       needs_comma);
        } else if (!step->wanted) {
            remove_member(plan, step->old, !last_kept);
        } else {
            keep_member(plan, step, needs_comma);
            last_kept = step->old;
        }
    }
}
