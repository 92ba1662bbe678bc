/* ChatDev's edge conditions, as expressions. */
#include <string.h>

#include "weir/expr/expr.h"
#include "weir/model/edge_functions.h"

#include "translation.h"

#define SAYS_STOP "output is matches('(?is)^(?>.*?verdict\\\\s*:\\\\s*(?=\\\\w))(stop|done)\\\\b')"

static const struct {
    const char *name, *expression;
} functions[] = {
    { "code_fail", "'" CODE_FAILED_MARK "' in output" },
    { "code_pass", "'" CODE_FAILED_MARK "' not in output" },
    { "contains_keyword", "'trigger' in output | lower" },
    { "not_contains_keyword", "'trigger' not in output | lower" },
    { "length_greater_than_5", "raw_output | length > 5" },
    { "always_false", "false" },
    { "should_stop_loop", SAYS_STOP },
    { "need_reflection_loop", "not (" SAYS_STOP ")" },
};

static void translate_function(const struct translation *translation, const struct tree *written,
                               struct tree *edge)
{
    const char *name = chatdev_text(translation, written);
    if (!name || text_equal(name, "true"))
        return;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (text_equal(functions[i].name, name)) {
            chatdev_put_text(translation, edge, "when", functions[i].expression, written);
            return;
        }
    }
    char *file = edge_condition_find(translation->import->folder, name);
    if (file)
        chatdev_put_text(translation, edge, "when_function", name, written);
    else
        chatdev_report(translation, ERROR_WARNING, written,
                       "functions/edge/ has no function \"%s\"; as in ChatDev, the condition "
                       "counts as true",
                       name);
    free(file);
}

struct keywords {
    const struct translation *translation;
    const struct tree *config;
    bool is_case_sensitive;
};

typedef char *term_fn(const struct keywords *keywords, const char *word, const char *operator);

static char *substring_term(const struct keywords *keywords, const char *word, const char *operator)
{
    bool has_variable = strstr(word, "${") != NULL;
    bool folds_now = !keywords->is_case_sensitive && !has_variable;
    char *folded = folds_now ? text_lowercase(word) : text_copy(word);
    struct buffer term = { 0 };
    expr_write_text_with_variables(&term, folded);
    buffer_format(&term, "%s %s %s%s",
                  !keywords->is_case_sensitive && has_variable ? " | lower" : "", operator,
                  text_ends_with(word, "\n") ? "raw_output" : "output",
                  keywords->is_case_sensitive ? "" : " | lower");
    free(folded);
    return buffer_take(&term);
}

static char *pattern_term(const struct keywords *keywords, const char *word, const char *operator)
{
    struct buffer pattern = { 0 }, term = { 0 };
    buffer_format(&pattern, "%s%s", keywords->is_case_sensitive ? "" : "(?i)",
                  chatdev_pattern(keywords->translation->import->arena, word));
    buffer_format(&term, "raw_output %s matches(", operator);
    expr_write_text_with_variables(&term, buffer_text(&pattern));
    buffer_add_byte(&term, ')');
    buffer_free(&pattern);
    return buffer_take(&term);
}

/* Returns how many words the list has, the empty ones included. */
static size_t add_terms(const struct keywords *keywords, const char *key, term_fn *make,
                        const char *operator, struct text_list * terms)
{
    const struct tree *list = chatdev_get(keywords->translation, keywords->config, key);
    if (tree_text(list)) {
        text_list_give(terms, make(keywords, list->text, operator));
        return 1;
    }
    TREE_EACH (word, list)
        if (tree_text(word) && *word->text)
            text_list_give(terms, make(keywords, word->text, operator));
    return list ? list->count : 0;
}

static void translate_keywords(const struct translation *translation, const struct tree *condition,
                               struct tree *edge)
{
    const struct tree *config = chatdev_get(translation, condition, "config");
    struct keywords keywords = { translation, config,
                                 chatdev_boolean(chatdev_get(translation, config, "case_sensitive"),
                                                 true) };
    chatdev_warn_unknown(translation, config,
                         KEYS("any", "none", "regex", "case_sensitive", "default"), NULL);
    struct text_list all = { 0 }, any = { 0 };
    size_t banned = add_terms(&keywords, "none", substring_term, "not in", &all);
    size_t wanted = add_terms(&keywords, "any", substring_term, "in", &any);
    wanted += add_terms(&keywords, "regex", pattern_term, "is", &any);
    if (!banned && !wanted)
        chatdev_report(translation, ERROR_INVALID, condition,
                       "a keyword condition needs \"any\", \"none\" or \"regex\"");
    if (wanted) {
        char *either = any.count ? text_list_join(&any, " or ") : text_copy("false");
        text_list_give(&all, text_format(all.count && any.count > 1 ? "(%s)" : "%s", either));
        free(either);
    }
    char *expression = text_list_join(&all, " and ");
    if (all.count)
        chatdev_put_text(translation, edge, "when", expression, condition);
    free(expression);
    text_list_free(&all);
    text_list_free(&any);
}

void chatdev_condition(const struct translation *translation, const struct tree *condition,
                       struct tree *edge)
{
    if (!condition || chatdev_boolean(condition, false))
        return;
    const char *type = chatdev_get_text(translation, condition, "type");
    const struct tree *config = chatdev_get(translation, condition, "config");
    if (!chatdev_boolean(condition, true))
        chatdev_put_text(translation, edge, "when", "false", condition);
    else if (condition->type == TREE_SCALAR)
        translate_function(translation, condition, edge);
    else if (text_equal(type, "function"))
        translate_function(translation, chatdev_get(translation, config, "name"), edge);
    else if (text_equal(type, "keyword"))
        translate_keywords(translation, condition, edge);
    else
        chatdev_report(translation, ERROR_INVALID, condition,
                       "a condition's \"type\" must be function or keyword");
}
