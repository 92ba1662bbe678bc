#include "config_checks.h"

#include <string.h>

#include "weir/expr/template.h"
#include "weir/model/config.h"
#include "weir/services/http.h"

struct value_search {
    const struct json *wanted;
    struct source_pos pos;
};

static void value_search_visit(void *context, const struct config_value *value)
{
    struct value_search *search = context;
    if (value->value == search->wanted)
        search->pos = value->pos;
}

struct source_pos node_value_pos(const struct node *node, const struct json *value)
{
    struct value_search search = { value, node->source->pos };
    config_walk(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"), search.pos,
                value_search_visit, &search);
    return search.pos;
}

void need_add_for(struct need_list *needs, const struct node *node, const struct json *value,
                  struct need need)
{
    need.pos = node_value_pos(node, value);
    VECTOR_PUSH(needs, need);
}

void need_add_at(struct need_list *needs, const struct node *node, const char *key,
                 struct need need)
{
    need.pos = node_config_pos(node, key);
    VECTOR_PUSH(needs, need);
}

struct node node_as(const struct node *node, const struct node_kind *kind,
                    const struct json *config)
{
    struct node part = *node;
    part.kind = kind;
    part.type = kind->name;
    part.config = config;
    return part;
}

bool text_is_fixed(const char *text)
{
    return text && template_is_plain(text) && !strstr(text, "${");
}

void address_validate(const struct node *node, const struct json *address,
                      struct problems *problems)
{
    const char *url = json_text(address, NULL);
    if (text_is_blank(url))
        return;
    url += strspn(url, " \t\r\n");
    bool has_fixed_scheme = text_is_fixed(url) || strcspn(url, ":") < strcspn(url, "${");
    if (has_fixed_scheme && !url_is_web(url))
        problems_add(problems, ERROR_INVALID, node_value_pos(node, address),
                     "\"%s\" is not an http or https address", url);
}
