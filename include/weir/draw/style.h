/* How a cell looks. Views name roles, and a theme gives each role its colours; only text that
 * brings its own colours, such as a log, states them. */
#pragma once

#include "weir/base/memory.h"

/* Each role with its name in a theme file. */
#define ROLES(X)                                                                                   \
    X(ROLE_TEXT, "text")                                                                           \
    X(ROLE_MUTED, "muted")                                                                         \
    X(ROLE_ACCENT, "accent")                                                                       \
    X(ROLE_HEADING, "heading")                                                                     \
    X(ROLE_KEY, "key")                                                                             \
    X(ROLE_BORDER, "border")                                                                       \
    X(ROLE_BORDER_FOCUSED, "border.focused")                                                       \
    X(ROLE_BAR, "bar")                                                                             \
    X(ROLE_TAB, "tab")                                                                             \
    X(ROLE_TAB_ACTIVE, "tab.active")                                                               \
    X(ROLE_SELECTION, "selection")                                                                 \
    X(ROLE_MATCH, "match")                                                                         \
    X(ROLE_FIELD, "field")                                                                         \
    X(ROLE_SUCCESS, "success")                                                                     \
    X(ROLE_WARNING, "warning")                                                                     \
    X(ROLE_ERROR, "error")                                                                         \
    X(ROLE_NODE, "node")                                                                           \
    X(ROLE_NODE_TITLE, "node.title")                                                               \
    X(ROLE_NODE_SELECTED, "node.selected")                                                         \
    X(ROLE_NODE_MARKED, "node.marked")                                                             \
    X(ROLE_NODE_GATE, "node.gate")                                                                 \
    X(ROLE_NODE_RUNNING, "node.running")                                                           \
    X(ROLE_NODE_WAITING, "node.waiting")                                                           \
    X(ROLE_NODE_SUCCEEDED, "node.succeeded")                                                       \
    X(ROLE_NODE_FAILED, "node.failed")                                                             \
    X(ROLE_NODE_SKIPPED, "node.skipped")                                                           \
    X(ROLE_EDGE, "edge")                                                                           \
    X(ROLE_EDGE_LABEL, "edge.label")                                                               \
    X(ROLE_EDGE_FAILURE, "edge.failure")                                                           \
    X(ROLE_EDGE_LOOP, "edge.loop")                                                                 \
    X(ROLE_EDGE_SELECTED, "edge.selected")                                                         \
    X(ROLE_EDGE_TAKEN, "edge.taken")                                                               \
    X(ROLE_EDGE_UNTAKEN, "edge.untaken")                                                           \
    X(ROLE_JSON_KEY, "json.key")                                                                   \
    X(ROLE_JSON_TEXT, "json.text")                                                                 \
    X(ROLE_JSON_NUMBER, "json.number")                                                             \
    X(ROLE_JSON_LITERAL, "json.literal")

#define ROLE_CONSTANT(constant, name) constant,
enum role { ROLES(ROLE_CONSTANT) ROLE_COUNT };

const char *role_name(enum role role);

enum attribute {
    ATTRIBUTE_BOLD = 1,
    ATTRIBUTE_DIM = 2,
    ATTRIBUTE_ITALIC = 4,
    ATTRIBUTE_UNDERLINE = 8,
    ATTRIBUTE_REVERSE = 16,
};

/* An explicit colour, as an index into the terminal's 256. */
#define COLOUR_OF_ROLE 0
#define COLOUR_INDEXED(index) ((uint16_t)((index) + 1))
#define COLOUR_INDEX(colour) ((int)(colour)-1)

/* A zeroed style is plain text. Later members win over earlier ones. */
struct style {
    uint8_t ground;     /* The role of what the cell lies on: a bar, a selected row. */
    uint8_t role;       /* Laid over the ground: what it leaves unset shows through. */
    uint8_t attributes; /* Added to those of both. */
    uint16_t foreground, background;
};

#define STYLE(its_role) ((struct style){ .role = (its_role) })
#define STYLE_WITH(its_role, more) ((struct style){ .role = (its_role), .attributes = (more) })
