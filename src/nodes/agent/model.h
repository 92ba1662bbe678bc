/* How a config names a model, for an agent and for its memories' embeddings alike. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/chat.h"

#define PROVIDER_FIELD(fallback)                                                                   \
    {                                                                                              \
        .key = "provider", .type = FIELD_TEXT, .choices = chat_provider_names,                     \
        .default_text = (fallback),                                                                \
        .help = "Whose API to speak. openai with base_url serves any compatible server."           \
    }
#define BASE_URL_FIELD                                                                             \
    {                                                                                              \
        .key = "base_url", .type = FIELD_TEXT,                                                     \
        .help = "The API's address, in place of the provider's own."                               \
    }
#define API_KEY_FIELD                                                                              \
    {                                                                                              \
        .key = "api_key", .type = FIELD_TEXT, .is_credential = true,                               \
        .help = "By default the provider's variable, such as OPENAI_API_KEY, unless base_url is "  \
                "another host."                                                                    \
    }
#define PARAMS_FIELD                                                                               \
    {                                                                                              \
        .key = "params", .type = FIELD_JSON_TEMPLATE,                                              \
        .help = "Merged into the request, such as temperature and max_tokens."                     \
    }

extern const struct field retry_fields[8];

/* Fills what config says about the model, with the patience of the task's own config. What the
 * request points to lies in those configs. */
bool model_request_prepare(struct chat_request *request, struct task *task,
                           const struct json *config, struct error *error);
/* Adds a reply's tokens and cost. */
void model_add_usage(struct task *task, struct task_result *result, const struct json *config,
                     const struct chat_reply *reply);

void model_validate(const struct node *node, const struct json *config, struct problems *problems);
void model_needs(const struct node *node, const struct json *config, struct need_list *needs);
