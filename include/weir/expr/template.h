/* Templates: text with {{ }}, {% %}, {# #} and ${NAME}. ${NAME} is a token like the others, also
 * within raw blocks and quoted texts, so nothing that is put in is ever expanded again. */
#pragma once

#include "weir/base/text.h"
#include "weir/expr/expr.h"

struct template;

/* As expr_parse. */
const struct template *template_parse(struct arena *arena, const char *text, struct source_pos pos,
                                      struct error *error);
const char *template_source(const struct template *template);
struct expr_references template_references(const struct template *template);
/* True if the text has no tag, so that at most its ${NAME}s need expanding. */
bool template_is_plain(const char *text);

/* Appends to out, which on failure may hold a part. Values other than text print as JSON. */
bool template_render(const struct template *template, const struct expr_scope *scope,
                     struct buffer *out, struct error *error);
/* The same for an address. What {{ }} prints in its path or query is percent-encoded, so that it
 * cannot add a query or a parameter, unless it has been through safe or urlencode. */
bool template_render_url(const struct template *template, const struct expr_scope *scope,
                         struct buffer *out, struct error *error);
/* For a text within JSON: a template that is one {{ }} and nothing else gives that value with its
 * type; any other gives text. For the caller to free; NULL on failure. */
struct json *template_evaluate(const struct template *template, const struct expr_scope *scope,
                               struct error *error);

/* Appends a template that renders as exactly this text. With keep_variables, each ${NAME} in the
 * text stays a variable, and all else is literal. */
void template_write_literal(struct buffer *out, const char *text, bool keep_variables);

/* The size of the ${NAME} that text starts with, or 0. */
size_t variable_size(const char *text);
/* Adds each NAME of a ${NAME} in a text, template or expression, unless the list has it. */
void variables_list(struct text_list *names, const char *text);
/* Appends text with each ${NAME} replaced through scope->variable, and $${ as ${. Tags are left
 * alone. Fails with ERROR_NOT_FOUND, and no place, at a variable that is not set. */
bool variables_expand(struct buffer *out, const char *text, const struct expr_scope *scope,
                      struct error *error);
/* Appends text that variables_expand turns back into exactly this text. */
void variables_escape(struct buffer *out, const char *text);
