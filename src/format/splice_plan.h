/* The planner of splices: what its parts for block and flow collections share. */
#pragma once

#include "lines.h"
#include "splice.h"
#include "yaml_write.h"

struct plan {
    const struct buffer *text;
    bool is_json, is_cautious;
    const char *line_break;
    bool has_ended_last_line;
    struct splices splices;
    VECTOR(uint32_t) lost_anchors; /* Their offsets, ascending. */
};

/* One member of a collection: kept if it has both, else removed or added. A << pair is one step. */
struct step {
    const struct tree *old, *wanted;
};

struct steps {
    VECTOR_OF(struct step);
    size_t kept_count;
};

/* Where a value stands. */
struct slot {
    enum { SLOT_ROOT, SLOT_KEY, SLOT_DASH, SLOT_FLOW } type;
    size_t start; /* Of its key or dash, else of itself. */
};

/* Replaces [start, end) with text, whose \n become the file's line breaks. */
void plan_splice(struct plan *plan, size_t start, size_t end, const char *text);
/* Adds whole lines at the start of a line, or at the end of the text. */
void plan_lines(struct plan *plan, size_t offset, const char *lines);
/* The key and the value of a member that stays. */
void plan_kept(struct plan *plan, const struct step *step, struct slot slot);
/* Notes the anchors within a value that goes. */
void plan_lose(struct plan *plan, const struct tree *old);
/* Appends a value for a flow collection; JSON spreads over lines at indent, unless that is -1. */
void plan_write_flow(const struct plan *plan, struct buffer *out, const struct tree *value,
                     int indent);
void plan_write_key(const struct plan *plan, struct buffer *out, const char *key);

void plan_block(struct plan *plan, const struct tree *old, const struct steps *steps);
/* At least one member must be kept. */
void plan_flow(struct plan *plan, const struct steps *steps);
