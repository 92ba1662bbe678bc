#include "model.h"

#include "../config_checks.h"
#include "../results.h"
#include "weir/model/config.h"

const struct field retry_fields[] = {
    { .key = "enabled",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .help = "Try a failed call again where that can help." },
    { .key = "max_attempts",
      .alias = "attempts",
      .type = FIELD_INTEGER,
      .default_text = "5",
      .minimum = 1,
      .maximum = 1000,
      .help = "In all." },
    { .key = "min_wait_seconds",
      .type = FIELD_DURATION,
      .default_text = "1s",
      .maximum = 86400000,
      .help = "The shortest pause, unless the service names one." },
    { .key = "max_wait_seconds",
      .type = FIELD_DURATION,
      .default_text = "6s",
      .help = "The longest such pause." },
    { .key = "retry_on_status_codes",
      .type = FIELD_INTEGER,
      .shape = FIELD_LIST,
      .help = "Further HTTP statuses to try again." },
    { .key = "retry_on_error_substrings",
      .shape = FIELD_LIST,
      .help = "Also try again if the error holds one of these." },
    { .key = "retry_on_exception_types",
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "Python's exceptions, from ChatDev; weir has none." },
    { .key = "non_retry_exception_types",
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "Likewise." },
};

static struct chat_retry retry_of(const struct json *given)
{
    struct json *config = given ? json_copy(given) : json_new_object();
    config_add_defaults(FIELD_TABLE(retry_fields), config);
    bool is_enabled = json_boolean(json_get(config, "enabled"), true);
    struct chat_retry retry = {
        .attempts = is_enabled ? (int)json_integer(json_get(config, "max_attempts"), 1) : 1,
        .min_wait_ms = json_integer(json_get(config, "min_wait_seconds"), 0),
        .max_wait_ms = json_integer(json_get(config, "max_wait_seconds"), 0),
        .statuses = json_get(given, "retry_on_status_codes"),
        .phrases = json_get(given, "retry_on_error_substrings"),
    };
    json_free(config);
    return retry;
}

static const char *first_variable(struct task *task, const char *value, const char *const *names)
{
    for (; text_is_blank(value) && *names; names++)
        value = task->host->variable(task, *names);
    return text_unless_blank(value, NULL);
}

/* A provider's key is for that provider, for where its own variable points, and for this machine.
 * Any other server gets only a key that the workflow names. */
static const char *usual_key(struct task *task, const struct chat_provider *provider,
                             const char *base_url)
{
    const char *moved_to =
        provider->url_variable ? task->host->variable(task, provider->url_variable) : NULL;
    bool is_its_own = !base_url || url_is_loopback(base_url) ||
                      url_same_origin(base_url, provider->base_url) ||
                      (moved_to && url_same_origin(base_url, moved_to));
    return is_its_own ? first_variable(task, NULL, provider->key_variables) : NULL;
}

bool model_request_prepare(struct chat_request *request, struct task *task,
                           const struct json *config, struct error *error)
{
    const char *name = json_get_text(config, "provider");
    const struct chat_provider *provider = chat_provider_find(name);
    const struct json *params = json_get(config, "params");
    if (!provider)
        return error_set(error, ERROR_INVALID, "no provider named \"%s\"", name);
    if (text_is_blank(json_get_text(config, "model")))
        return error_set(error, ERROR_INVALID, "no model is named");
    if (json_type(params) > JSON_NULL && json_type(params) != JSON_OBJECT)
        return error_set(error, ERROR_INVALID, "\"params\" must be a map");
    const char *base_url = first_variable(task, json_get_text(config, "base_url"),
                                          (const char *[]){ provider->url_variable, NULL });
    const char *api_key = json_get_text(config, "api_key");
    double timeout_seconds = CLAMP(json_double(json_get(params, "timeout"), 0), 0, 1e9);
    *request = (struct chat_request){
        .provider = provider,
        .base_url = base_url ? base_url : provider->base_url,
        .api_key = text_is_blank(api_key) ? usual_key(task, provider, base_url) : api_key,
        .model = json_get_text(config, "model"),
        .headers = json_get(config, "headers"),
        .params = params,
        .streams = json_boolean(json_get(config, "stream"), false),
        .timeout_ms = timeout_seconds > 0 ? (int64_t)(timeout_seconds * 1000)
                                          : json_integer(json_get(task->config, "timeout"), 0),
        .stall_ms = json_integer(json_get(task->config, "stall_timeout"), 0),
        .retry = retry_of(json_get(task->config, "retry")),
    };
    if (!request->api_key && !base_url && provider->key_variables[0])
        return error_set(error, ERROR_NOT_FOUND, "%s is not set", provider->key_variables[0]);
    return true;
}

static bool model_find_price(const struct json *config, struct chat_price *price)
{
    const struct json *given = json_get(config, "price");
    *price = (struct chat_price){ json_double(json_get(given, "input"), 0),
                                  json_double(json_get(given, "output"), 0) };
    return given || chat_price_find(json_text(json_get(config, "model"), ""), price);
}

void model_add_usage(struct task *task, struct task_result *result, const struct json *config,
                     const struct chat_reply *reply)
{
    struct task_result usage = {
        .input_tokens = CLAMP(reply->input_tokens, 0, INT32_MAX),
        .output_tokens = CLAMP(reply->output_tokens, 0, INT32_MAX),
        .cost_usd = MAX_OF(reply->cost_usd, 0),
    };
    struct chat_price price;
    if ((json_get(config, "price") || usage.cost_usd == 0) && model_find_price(config, &price))
        usage.cost_usd = ((double)usage.input_tokens * price.input +
                          (double)usage.output_tokens * price.output) /
                         1e6;
    if (!reply->error && !usage.input_tokens && !usage.output_tokens)
        task_note(task, "the server reported no tokens, so no budget counts this call");
    result_add_usage(result, &usage);
}

void model_validate(const struct node *node, const struct json *config, struct problems *problems)
{
    const struct json *name = json_get(config, "provider"), *params = json_get(config, "params");
    if (text_is_fixed(json_text(name, NULL)) && !chat_provider_find(json_text(name, NULL))) {
        struct text_list names = { 0 };
        for (const char *const *known = chat_provider_names; *known; known++)
            text_list_add(&names, *known);
        char *list = text_list_join(&names, ", ");
        problems_add(problems, ERROR_UNSUPPORTED, node_value_pos(node, name),
                     "no provider named \"%s\"; weir has %s, and openai with base_url for any "
                     "compatible server",
                     json_text(name, ""), list);
        free(list);
        text_list_free(&names);
    }
    if (json_type(params) > JSON_NULL && json_type(params) != JSON_OBJECT &&
        json_type(params) != JSON_TEXT)
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "params"),
                     "\"params\" must be a map");
    address_validate(node, json_get(config, "base_url"), problems);
}

static void provider_needs(const struct node *node, const struct json *config,
                           const struct chat_provider *provider, bool is_certain,
                           struct need_list *needs)
{
    const struct json *place = json_get(config, "model");
    bool has_address = !text_is_blank(json_get_text(config, "base_url"));
    if (!has_address && is_certain)
        need_add_for(needs, node, place,
                     (struct need){ NEED_NETWORK, .name = provider->base_url,
                                    .detail = provider->url_variable });
    /* Another server may want no key, and of two variables either will do. */
    bool is_optional = !is_certain || has_address || provider->key_variables[1] ||
                       !text_is_blank(json_get_text(config, "api_key")) ||
                       (provider->url_variable && getenv(provider->url_variable));
    for (const char *const *name = provider->key_variables; *name; name++)
        need_add_for(needs, node, place,
                     (struct need){ NEED_VARIABLE, .name = *name, .is_optional = is_optional });
}

void model_needs(const struct node *node, const struct json *config, struct need_list *needs)
{
    const struct json *base_url = json_get(config, "base_url"),
                      *name = json_get(config, "provider");
    const struct chat_provider *provider = chat_provider_find(json_text(name, NULL));
    if (!text_is_blank(json_text(base_url, NULL)))
        need_add_for(needs, node, base_url,
                     (struct need){ NEED_NETWORK, .name = json_text(base_url, NULL) });
    else if (!provider)
        need_add_for(needs, node, name,
                     (struct need){ NEED_NETWORK, .name = json_text(name, "a model") });
    if (json_get_text(config, "model") && !json_get(config, "price"))
        need_add_for(needs, node, json_get(config, "model"),
                     (struct need){ NEED_PRICE, .name = json_get_text(config, "model"),
                                    .detail = json_digits(json_get(node->config, "budget_usd")) });
    for (const char *const *known = chat_provider_names; *known; known++)
        if (!provider || text_equal(*known, provider->name))
            provider_needs(node, config, chat_provider_find(*known), provider, needs);
}
