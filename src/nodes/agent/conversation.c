#include "conversation.h"

#include <string.h>

#include "weir/services/chat.h"

static bool message_is_own(const struct task *task, const struct message *message)
{
    return text_equal(message->source, task->node->id);
}

/* Where the messages start that came after the node last spoke. */
static size_t task_first_new_message(const struct task *task)
{
    size_t first = task->inputs.count;
    while (first && !(message_is_own(task, &task->inputs.items[first - 1]) &&
                      task->inputs.items[first - 1].role == ROLE_ASSISTANT))
        first--;
    return first;
}

static bool messages_write(struct buffer *out, const struct message_list *messages, size_t first,
                           struct error *error)
{
    for (size_t i = first; i < messages->count; i++) {
        size_t size;
        const char *bytes = payload_bytes(messages->items[i].body, &size, error);
        if (!bytes)
            return false;
        buffer_add_text(out, out->size && size ? "\n\n" : "");
        utf8_repair(out, bytes, size);
    }
    return true;
}

static bool conversation_add_message(struct conversation *conversation,
                                     const struct message *message, struct error *error)
{
    size_t size;
    const char *bytes = payload_bytes(message->body, &size, error);
    if (bytes)
        json_set(
            json_append(conversation->turns, chat_turn_new(message_role_name(message->role), "")),
            "text", json_new_bytes(bytes, size));
    return bytes;
}

/* The prompt stands in for the messages, so only the node's own past is sent before it. A prompt
 * that was said already and quotes nothing new would tell the model nothing; then the new messages
 * are its turn. */
static bool conversation_from_prompt(struct conversation *conversation, const struct task *task,
                                     const char *prompt, struct error *error)
{
    bool was_said = false;
    VECTOR_EACH (message, &task->inputs) {
        if (!message_is_own(task, message) || task->item)
            continue;
        if (!conversation_add_message(conversation, message, error))
            return false;
        was_said |= message->role == ROLE_USER &&
                    text_equal(payload_bytes(message->body, NULL, NULL), prompt);
    }
    if (was_said &&
        !messages_write(&conversation->news, &task->inputs, task_first_new_message(task), error))
        return false;
    char *heard = text_trimmed(buffer_text(&conversation->news));
    if (strstr(prompt, heard)) {
        buffer_truncate(&conversation->news, 0);
        buffer_add_text(&conversation->news, prompt);
    }
    free(heard);
    const char *news = buffer_text(&conversation->news);
    buffer_add_text(&conversation->labelled, news);
    json_append(conversation->turns, chat_turn_new("user", news));
    message_list_add_text(&conversation->history, news, ROLE_USER);
    conversation->history.items[0].fixed_role = true;
    return true;
}

static bool task_folds_messages(const struct task *task)
{
    return text_equal(json_get_text(task->config, "input_mode"), "prompt");
}

static bool conversation_from_messages(struct conversation *conversation, const struct task *task,
                                       struct error *error)
{
    if (!message_list_write_labelled(&conversation->labelled, &task->inputs, error) ||
        !messages_write(&conversation->news, &task->inputs, task_first_new_message(task), error))
        return false;
    if (task_folds_messages(task)) {
        json_append(conversation->turns,
                    chat_turn_new("user", buffer_text(&conversation->labelled)));
        return true;
    }
    VECTOR_EACH (message, &task->inputs)
        if (!conversation_add_message(conversation, message, error))
            return false;
    if (!task->inputs.count)
        json_append(conversation->turns, chat_turn_new("user", ""));
    if (json_get(task->config, "thinking"))
        json_append(conversation->turns,
                    chat_turn_new("user", buffer_text(&conversation->labelled)));
    return true;
}

bool conversation_begin(struct conversation *conversation, const struct task *task,
                        struct error *error)
{
    const char *prompt = json_get_text(task->config, "prompt");
    *conversation = (struct conversation){ .turns = json_new_array() };
    if (!prompt && !task->item)
        return conversation_from_messages(conversation, task, error);
    struct buffer item = { 0 };
    json_write_bare(&item, task->item, JSON_SPACED);
    bool has_begun =
        conversation_from_prompt(conversation, task, prompt ? prompt : buffer_text(&item), error);
    buffer_free(&item);
    return has_begun;
}

void conversation_add_memory(struct conversation *conversation, const struct task *task,
                             const char *memory)
{
    struct json *last_said = NULL;
    JSON_EACH (turn, conversation->turns)
        if (text_equal(json_get_text(turn, "role"), "user"))
            last_said = turn;
    if (last_said && task_folds_messages(task)) {
        char *text = text_format("%s\n\n%s", memory, json_get_text(last_said, "text"));
        json_set_text(last_said, "text", text);
        free(text);
        return;
    }
    struct json *turns = json_new_array();
    JSON_EACH (turn, conversation->turns) {
        if (turn == last_said)
            json_append(turns, chat_turn_new("user", memory));
        json_append(turns, json_copy(turn));
    }
    if (!last_said)
        json_append(turns, chat_turn_new("user", memory));
    json_replace(conversation->turns, turns);
}

void conversation_free(struct conversation *conversation)
{
    json_free(conversation->turns);
    message_list_free(&conversation->history);
    buffer_free(&conversation->labelled);
    buffer_free(&conversation->news);
}

char *task_request_text(const struct task *task, struct error *error)
{
    const char *role = json_get_text(task->config, "role");
    const struct json *prompt = json_get(task->config, "prompt");
    struct buffer text = { 0 }, request = { 0 };
    json_write_bare(&request, prompt ? prompt : task->item, JSON_SPACED);
    bool is_read = prompt || task->item || messages_write(&request, &task->inputs, 0, error);
    if (!text_is_blank(role))
        buffer_format(&text, "%s%s", role, request.size ? "\n\n" : "");
    buffer_add_text(&text, buffer_text(&request));
    buffer_free(&request);
    if (!is_read)
        buffer_free(&text);
    return is_read ? buffer_take(&text) : NULL;
}
