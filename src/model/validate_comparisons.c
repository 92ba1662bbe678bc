/* Warns of an == or != whose two sides can never be equal, which would otherwise just be false. */
#include "checker.h"

static const char *const statuses[] = { "succeeded", "failed",  "rejected", "skipped", "cancelled",
                                        "pending",   "running", "waiting",  NULL };

static void warn(struct checker *checker, const struct expr_reference *reference, const char *why)
{
    const struct expr_key *key = &reference->keys[reference->count - 1];
    char *literal = json_print(reference->compared_with, JSON_SPACED);
    problems_add(checker->problems, ERROR_WARNING, key->pos, "%s never equals %s: %s", key->text,
                 literal, why);
    free(literal);
}

/* Why the input cannot have this value, or NULL. */
static const char *input_objection(const struct input *input, const struct json *value)
{
    bool is_text = json_type(value) == JSON_TEXT;
    if (input->type == INPUT_JSON)
        return NULL;
    if (input->type == INPUT_NUMBER || input->type == INPUT_BOOLEAN)
        return is_text ? "this input is not text, so leave out the quotes" : NULL;
    if (!is_text)
        return "this input is text, so put the value in quotes";
    return input->type == INPUT_CHOICE && !json_has_text(input->options, json_text(value, ""))
               ? "that is not one of its options"
               : NULL;
}

/* Why that fact of a visit or the run cannot have this value, or NULL. */
static const char *fact_objection(const char *fact, const struct json *value)
{
    const char *text = json_text(value, NULL);
    if (text_equal(fact, "status") && (!text || text_index_in(text, statuses) < 0))
        return "a status is succeeded, failed, rejected, skipped or cancelled";
    if (text_equal(fact, "exit_code") && text)
        return "it is a number, so leave out the quotes";
    if ((text_equal(fact, "output") || text_equal(fact, "raw_output")) && !text)
        return "it is text, so put the value in quotes, or compare data";
    return NULL;
}

void check_comparison(struct checker *checker, const struct expr_reference *reference)
{
    const struct json *value = reference->compared_with;
    if (!value || json_type(value) == JSON_NULL)
        return;
    const char *name = reference->keys[0].text, *last = reference->keys[reference->count - 1].text;
    size_t fact_count = text_equal(name, "nodes") ? 3 : text_equal(name, "run") ? 2 : 1;
    const char *why = NULL;
    if (reference->count == fact_count)
        why = fact_objection(last, value);
    else if (reference->count == 2 && text_equal(name, "inputs") && map_has(&checker->inputs, last))
        why = input_objection(map_get(&checker->inputs, last), value);
    if (why)
        warn(checker, reference, why);
}
