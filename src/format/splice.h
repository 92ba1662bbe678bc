/* Changes to a text as lists of splices, and the splices that turn one tree's text into another's.
 */
#pragma once

#include "weir/model/tree.h"

struct splice {
    size_t offset, removed; /* In the text before the whole list. */
    char *bytes;
    size_t size;
};

/* In order of offset, without overlaps. Owns its bytes. */
struct splices {
    VECTOR_OF(struct splice);
};

/* Applies the splices to text, and leaves in their place those that take it back. */
void splices_swap(struct splices *splices, struct buffer *text);
/* The one splice that turns text into these bytes. */
struct splices splices_between(const struct buffer *text, const char *bytes, size_t size);
void splices_free(struct splices *splices);

struct splice_request {
    const struct buffer *text;
    const struct tree *old; /* Parsed from text. */
    /* A copy of old that was changed in place: what is new in it has no span. */
    const struct tree *wanted;
    bool is_json;
    bool is_cautious; /* For a second try: uglier, but immune to the lines around. */
};

/* Touches only what differs. Aliases follow a change within their anchor, and are spelled out if
 * it is removed. YAML has corners that this does not know, so parse the result and check it. */
struct splices splices_plan(const struct splice_request *request);
/* Whether the tree of the spliced text is the one that was wanted. */
bool splices_gave(const struct tree *wanted, const struct tree *result);
