/* Suggestions for the word before the cursor in a form's field. */
#pragma once

#include "../../widgets/filter.h"
#include "design.h"

/* A zeroed completion has no suggestions. */
struct completion {
    struct filter filter;
    size_t start; /* Of the word in the editor's text. */
    char *prefix;
    bool follows_dot;
};

struct completion_site {
    struct design *design;
    const struct field *field;
    const struct node *node; /* The form's node, or its edge's source; NULL for the workflow. */
    unsigned site;           /* enum name_site */
};

/* Names within expressions and templates, node ids, or the field's usual values. */
void completion_find(struct completion *completion, const struct completion_site *site,
                     const struct editor *editor);
/* Puts the selected suggestion in the word's place. */
void completion_insert(struct completion *completion, struct editor *editor);
void completion_clear(struct completion *completion);
