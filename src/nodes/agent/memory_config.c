/* What a config may say about memories, and what they need. */
#include "../config_checks.h"
#include "memory.h"
#include "memory_store.h"
#include "model.h"

static const struct field embedding_fields[] = {
    PROVIDER_FIELD("openai"),
    { .key = "model",
      .type = FIELD_TEXT,
      .default_text = "text-embedding-3-small",
      .help = "The embedding model." },
    BASE_URL_FIELD,
    API_KEY_FIELD,
    PARAMS_FIELD,
};

static const struct field source_fields[] = {
    { .key = "path",
      .type = FIELD_TEXT,
      .required = true,
      .help = "A file or folder, from the workflow's." },
    { .key = "file_types",
      .shape = FIELD_LIST,
      .help = "Only names with these endings, such as .md." },
    { .key = "recursive", .type = FIELD_BOOLEAN, .default_text = "true", .help = "Enter folders." },
    { .key = "encoding", .default_text = "utf-8", .help = "The files' encoding." },
};

#define MEM0_FIELD(name, is_secret)                                                                \
    {                                                                                              \
        .key = (name), .type = FIELD_TEXT, .is_credential = (is_secret), .is_advanced = true,      \
        .help = "For mem0, which weir does not support."                                           \
    }

static const struct field store_fields[] = {
    { .key = "memory_path",
      .alias = "index_path",
      .type = FIELD_TEXT,
      .help = "A JSON file that keeps it from run to run." },
    { .key = "max_items",
      .type = FIELD_INTEGER,
      .minimum = 1,
      .help = "The oldest beyond this many are dropped; 1000 by default." },
    { .key = "embedding",
      .type = FIELD_OBJECT,
      .fields = embedding_fields,
      .field_count = COUNT_OF(embedding_fields),
      .help = "The model that finds similar texts." },
    { .key = "file_sources",
      .type = FIELD_OBJECT,
      .shape = FIELD_LIST,
      .fields = source_fields,
      .field_count = COUNT_OF(source_fields),
      .short_key = "path",
      .help = "What a file memory reads." },
    MEM0_FIELD("api_key", true),
    MEM0_FIELD("user_id", false),
    MEM0_FIELD("agent_id", false),
    MEM0_FIELD("org_id", false),
    MEM0_FIELD("project_id", false),
};

static const char *const store_types[] = { "blackboard", "simple", "file", "mem0", NULL };
static const char *const stages[] = { "pre_gen_thinking", "gen", "post_gen_thinking", "finished",
                                      NULL };

const struct field memory_fields[] = {
    { .key = "name", .required = true, .help = "Agents that give the same name share the memory." },
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = store_types,
      .default_text = "blackboard",
      .help = "The newest replies, similar exchanges, or similar parts of files." },
    { .key = "config",
      .type = FIELD_OBJECT,
      .fields = store_fields,
      .field_count = COUNT_OF(store_fields),
      .help = "The store's settings." },
    { .key = "read", .type = FIELD_BOOLEAN, .default_text = "true", .help = "Recall from it." },
    { .key = "write", .type = FIELD_BOOLEAN, .default_text = "true", .help = "Store each reply." },
    { .key = "top_k",
      .type = FIELD_INTEGER,
      .default_text = "3",
      .help = "The most items to recall." },
    { .key = "similarity_threshold",
      .type = FIELD_NUMBER,
      .default_text = "-1",
      .minimum = -1,
      .help = "Recall nothing less similar." },
    { .key = "retrieve_stage",
      .type = FIELD_CHOICE,
      .shape = FIELD_LIST,
      .choices = stages,
      .is_advanced = true,
      .help = "gen feeds the answer and post_gen_thinking the reflection; both by default." },
};

void memories_validate(const struct node *node, struct problems *problems)
{
    JSON_EACH (entry, json_get(node->config, "memories")) {
        const char *type = json_get_text(entry, "type");
        const struct json *embedding = json_get_path(entry, "config.embedding");
        const struct chat_provider *provider =
            chat_provider_find(json_get_text(embedding, "provider"));
        struct source_pos pos = node_value_pos(node, json_get(entry, "name"));
        if (text_equal(type, "mem0"))
            problems_add(problems, ERROR_UNSUPPORTED, pos,
                         "weir does not support mem0 memory; it has blackboard, simple and file");
        else if (text_equal(type, "simple") && !embedding)
            problems_add(problems, ERROR_WARNING, pos,
                         "a simple memory does nothing without an \"embedding\"");
        else if (text_equal(type, "file") &&
                 !json_first(json_get_path(entry, "config.file_sources")))
            problems_add(problems, ERROR_INVALID, pos, "a file memory needs \"file_sources\"");
        if (provider && !provider->has_embeddings)
            problems_add(problems, ERROR_UNSUPPORTED, pos,
                         "weir gets no embeddings from %s; name an OpenAI-compatible server",
                         provider->name);
        if (embedding)
            model_validate(node, embedding, problems);
    }
}

void memories_needs(const struct node *node, struct need_list *needs)
{
    JSON_EACH (entry, json_get(node->config, "memories")) {
        const struct json *config = json_get(entry, "config");
        if (json_get(config, "embedding"))
            model_needs(node, json_get(config, "embedding"), needs);
        if (memory_entry_path(entry))
            need_add_for(needs, node, json_get(config, "memory_path"),
                         (struct need){ NEED_OUTPUT_FILE, .name = memory_entry_path(entry) });
        JSON_EACH (source, json_get(config, "file_sources"))
            if (json_get_text(source, "path"))
                need_add_for(
                    needs, node, json_get(source, "path"),
                    (struct need){ NEED_DATA_FILE, .name = json_get_text(source, "path") });
    }
}
