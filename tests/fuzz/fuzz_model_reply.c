/* Each line is an event from a model's service, or a path or schema to try on the one before. */
#include "../../src/nodes/agent/schema.h"
#include "../../src/nodes/json_path.h"
#include "../../src/services/chat/protocol.h"
#include "weir/services/jsonrpc.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void read_as(const struct chat_protocol *protocol, const struct json *events)
{
    struct chat_reader reader = { .reply.calls = json_new_array() };
    JSON_EACH (event, events)
        protocol->read(&reader, event);
    if (protocol->finish)
        protocol->finish(&reader);
    reader_clear(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct jsonrpc_reader lines = { 0 };
    struct json *events = json_new_array(), *event, *previous = NULL;
    jsonrpc_reader_add(&lines, (const char *)bytes, size);
    while (jsonrpc_reader_next(&lines, &event, NULL)) {
        if (previous) {
            json_path_find(previous, json_text(event, "$"));
            schema_check(event, previous, NULL);
        }
        previous = json_append(events, event);
    }
    read_as(&openai_protocol, events);
    read_as(&openai_embedding_protocol, events);
    read_as(&anthropic_protocol, events);
    read_as(&gemini_protocol, events);
    json_free(events);
    jsonrpc_reader_free(&lines);
    return 0;
}
