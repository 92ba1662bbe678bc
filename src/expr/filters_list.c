/* Filters whose subject is a list. */

#include "builtin.h"
#include "weir/base/map.h"

/* Follows an attribute such as "user.name" or 0; left out, it is the item itself. */
static struct value pick(struct evaluation *evaluation, struct value item, struct value attribute)
{
    if (attribute.type != VALUE_TEXT)
        return attribute.type <= VALUE_NULL ? item : value_get(evaluation, item, attribute);
    for (size_t at = 0; at <= attribute.size;) {
        size_t dot = value_find_text(attribute, value_word("."), at);
        struct value key = value_text(attribute.bytes + at, MIN_OF(dot, attribute.size) - at);
        int64_t index;
        at += key.size + 1;
        if (item.type == VALUE_LIST && text_to_integer(value_terminated(evaluation, key), &index))
            key = value_integer(index);
        item = value_get(evaluation, item, key);
    }
    return item;
}

static struct value pick_present(struct evaluation *evaluation, struct value item,
                                 struct value attribute)
{
    struct value found = pick(evaluation, item, attribute);
    if (!is_given(found))
        evaluation_fail(evaluation, "an item has no key \"%s\"",
                        value_terminated(evaluation, value_printed(evaluation, attribute)));
    return found;
}

/* What an item is ordered by. As in Jinja, texts ignore case unless asked. */
static struct value pick_key(struct evaluation *evaluation, struct value item,
                             struct value attribute, struct value case_sensitive)
{
    struct value key = pick_present(evaluation, item, attribute);
    return key.type == VALUE_TEXT && !value_is_true(case_sensitive) ? text_lowered(evaluation, &key)
                                                                    : key;
}

static struct value item_at(struct evaluation *evaluation, struct value whole, int64_t index)
{
    if (whole.type != VALUE_LIST && whole.type != VALUE_TEXT)
        whole = value_members(evaluation, whole);
    return value_get(evaluation, whole, value_integer(index));
}

static struct value first(struct evaluation *evaluation, const struct value *values)
{
    return item_at(evaluation, values[0], 0);
}

static struct value last(struct evaluation *evaluation, const struct value *values)
{
    return item_at(evaluation, values[0], -1);
}

static struct value reverse(struct evaluation *evaluation, const struct value *values)
{
    struct value whole =
        values[0].type == VALUE_TEXT ? values[0] : value_members(evaluation, values[0]);
    return value_slice(evaluation, whole, (struct value[]){ MISSING, MISSING, value_integer(-1) });
}

static struct value join(struct evaluation *evaluation, const struct value *values)
{
    struct buffer out = { 0 };
    for (size_t i = 0; i < values[0].size && evaluation_allows_text(evaluation, out.size); i++) {
        if (i > 0)
            value_print(evaluation, &out, text_or(values[1], ""));
        value_print(evaluation, &out, pick_present(evaluation, values[0].items[i], values[2]));
    }
    return value_take_text(evaluation, &out);
}

static struct value sum(struct evaluation *evaluation, const struct value *values)
{
    struct value total = is_given(values[2]) ? values[2] : value_integer(0);
    for (size_t i = 0; i < values[0].size && !evaluation->failed; i++)
        total = value_operate(evaluation, OPERATION_ADD, total,
                              pick_present(evaluation, values[0].items[i], values[1]));
    return total;
}

static struct value extreme(struct evaluation *evaluation, const struct value *values, int sign)
{
    struct value best = MISSING, best_key = MISSING;
    for (size_t i = 0; i < values[0].size && !evaluation->failed; i++) {
        struct value key = pick_key(evaluation, values[0].items[i], values[2], values[1]);
        if (i == 0 || sign * value_compare(evaluation, key, best_key) > 0) {
            best = values[0].items[i];
            best_key = key;
        }
    }
    return best;
}

static struct value minimum(struct evaluation *evaluation, const struct value *values)
{
    return extreme(evaluation, values, -1);
}

static struct value maximum(struct evaluation *evaluation, const struct value *values)
{
    return extreme(evaluation, values, 1);
}

struct sort_entry {
    struct evaluation *evaluation;
    struct value key;
    size_t index;
    bool is_reversed;
};

static int compare_entries(const void *a, const void *b)
{
    const struct sort_entry *left = a, *right = b;
    int order = left->is_reversed ? value_compare(left->evaluation, right->key, left->key)
                                  : value_compare(left->evaluation, left->key, right->key);
    return order != 0 ? order : (left->index > right->index) - (left->index < right->index);
}

static struct value sort(struct evaluation *evaluation, const struct value *values)
{
    struct value list = values[0];
    struct values sorted = { 0 };
    if (list.size == 0 || !evaluation_reserve(evaluation, list.size, sizeof(struct sort_entry)))
        return list;
    struct sort_entry *entries = ARENA_ARRAY(evaluation->scratch, struct sort_entry, list.size);
    for (size_t i = 0; i < list.size; i++)
        entries[i] = (struct sort_entry){ evaluation,
                                          pick_key(evaluation, list.items[i], values[3], values[2]),
                                          i, value_is_true(values[1]) };
    qsort(entries, list.size, sizeof *entries, compare_entries);
    for (size_t i = 0; i < list.size; i++)
        values_add(evaluation, &sorted, list.items[entries[i].index]);
    return value_take_list(evaluation, &sorted);
}

static struct value sort_object(struct evaluation *evaluation, const struct value *values)
{
    bool by_value = value_equal(evaluation, values[2], value_word("value"));
    return sort(evaluation, (struct value[]){ object_items(evaluation, values), values[3],
                                              values[1], value_integer(by_value) });
}

/* A text that equal values share. */
static const char *fingerprint(struct evaluation *evaluation, struct value value)
{
    struct buffer text = { 0 };
    if (value.type == VALUE_BOOLEAN)
        value = value_integer(value.integer);
    if (value.type == VALUE_REAL && value.real > -0x1p62 && value.real < 0x1p62 &&
        value.real == (double)(int64_t)value.real)
        value = value_integer((int64_t)value.real);
    value_print_portable(evaluation, &text, value, -1);
    return value_take_text(evaluation, &text).bytes;
}

static struct value unique(struct evaluation *evaluation, const struct value *values)
{
    struct map seen = { 0 };
    struct values kept = { 0 };
    for (size_t i = 0; i < values[0].size && !evaluation->failed; i++) {
        const struct value *item = &values[0].items[i];
        struct value key = pick_key(evaluation, *item, values[2], values[1]);
        if (!map_put(&seen, fingerprint(evaluation, key), item))
            values_add(evaluation, &kept, *item);
    }
    map_free(&seen, NULL);
    return value_take_list(evaluation, &kept);
}

static struct value batch(struct evaluation *evaluation, const struct value *values)
{
    struct values batches = { 0 };
    size_t size = (size_t)values[1].integer;
    if (values[1].integer < 1)
        return evaluation_fail(evaluation, "a batch must hold at least 1 item");
    for (size_t at = 0; at < values[0].size; at += size)
        values_add(evaluation, &batches,
                   value_list(evaluation, values[0].items + at, MIN_OF(size, values[0].size - at)));
    return value_take_list(evaluation, &batches);
}

/* The filter or test that an argument names; NULL on failure. */
static const struct builtin *find_named(struct evaluation *evaluation, enum builtin_group group,
                                        struct value name)
{
    static const char *const symbols[] = { "==", "!=", "<", "<=", ">", ">=", NULL };
    static const char *const words[] = { "eq", "ne", "lt", "le", "gt", "ge" };
    const char *text = value_terminated(evaluation, name);
    int symbol = text_index_in(text, symbols);
    const struct builtin *builtin = builtin_find(group, symbol >= 0 ? words[symbol] : text);
    if (!builtin)
        evaluation_fail(
            evaluation, "%s",
            (char *)arena_adopt(evaluation->scratch, builtin_describe_unknown(group, text), free));
    return builtin;
}

static struct value map_items(struct evaluation *evaluation, const struct value *values)
{
    const struct builtin *filter =
        is_given(values[1]) ? find_named(evaluation, BUILTIN_FILTER, values[1]) : NULL;
    struct values results = { 0 };
    for (size_t i = 0; i < values[0].size && !evaluation->failed; i++) {
        struct value item = values[0].items[i];
        bool is_defaulted = is_given(values[6]) && !is_given(pick(evaluation, item, values[5]));
        item = is_defaulted ? values[6] : pick_present(evaluation, item, values[5]);
        struct value call[1 + MAX_ARGUMENTS] = { item, values[2], values[3], values[4] };
        if (filter)
            item = value_require(evaluation, builtin_call(evaluation, filter, call));
        values_add(evaluation, &results, item);
    }
    return value_take_list(evaluation, &results);
}

/* test holds the name of a test, if any, and its argument. */
static struct value keep_items(struct evaluation *evaluation, struct value list,
                               struct value attribute, const struct value *test, bool wanted)
{
    const struct builtin *builtin =
        is_given(test[0]) ? find_named(evaluation, BUILTIN_TEST, test[0]) : NULL;
    bool allows_missing = !builtin || builtin->accepts[0] == '?';
    struct values kept = { 0 };
    for (size_t i = 0; i < list.size && !evaluation->failed; i++) {
        struct value call[1 + MAX_ARGUMENTS] = {
            (allows_missing ? pick : pick_present)(evaluation, list.items[i], attribute), test[1]
        };
        if (value_is_true(builtin ? builtin_call(evaluation, builtin, call) : call[0]) == wanted)
            values_add(evaluation, &kept, list.items[i]);
    }
    return value_take_list(evaluation, &kept);
}

static struct value select_items(struct evaluation *evaluation, const struct value *values)
{
    return keep_items(evaluation, values[0], MISSING, values + 1, true);
}

static struct value reject_items(struct evaluation *evaluation, const struct value *values)
{
    return keep_items(evaluation, values[0], MISSING, values + 1, false);
}

static struct value select_by_attribute(struct evaluation *evaluation, const struct value *values)
{
    return keep_items(evaluation, values[0], values[1], values + 2, true);
}

static struct value reject_by_attribute(struct evaluation *evaluation, const struct value *values)
{
    return keep_items(evaluation, values[0], values[1], values + 2, false);
}

const struct builtin list_filters[] = {
    { { "first", "", "The first item; missing if there is none." }, "a", .call = first },
    { { "last", "", "The last item; missing if there is none." }, "a", .call = last },
    { { "reverse", "", "A list or text from its end to its start." }, "a", .call = reverse },
    { { "join", "d, attribute", "The items as one text, with d between them." },
      "lta",
      .call = join },
    { { "sum", "attribute, start", "The total." }, "laa", .call = sum },
    { { "min", "case_sensitive, attribute", "The smallest item." }, "laa", .call = minimum },
    { { "max", "case_sensitive, attribute", "The largest item." }, "laa", .call = maximum },
    { { "sort", "reverse, case_sensitive, attribute", "In order; equal items keep theirs." },
      "laaa",
      .call = sort },
    { { "dictsort", "case_sensitive, by, reverse", "An object's pairs, ordered by key or value." },
      "oata",
      .call = sort_object },
    { { "unique", "case_sensitive, attribute", "Without repeats." }, "laa", .call = unique },
    { { "batch", "linecount", "Cut into lists of that many items." }, "li", batch, .required = 1 },
    { { "map", "filter, first, second, third, attribute, default",
        "Each item through a filter with its arguments, or map(attribute=\"key\")." },
      "ltaaaaa",
      .call = map_items },
    { { "select", "test, argument", "The items that pass the test, or else are true." },
      "lta",
      .call = select_items },
    { { "reject", "test, argument", "The items that select would drop." },
      "lta",
      .call = reject_items },
    { { "selectattr", "attribute, test, argument", "As select, testing one key of each item." },
      "lata",
      select_by_attribute,
      .required = 1 },
    { { "rejectattr", "attribute, test, argument", "As reject, testing one key of each item." },
      "lata",
      reject_by_attribute,
      .required = 1 },
    { .call = NULL },
};
