/* The loop_timer kind: stays silent until enough time has passed since its first visit. */
#include "weir/model/task.h"
#include "weir/nodes/registry.h"
#include "weir/os/clock.h"

static const char *const units[] = { "seconds", "minutes", "hours", NULL };
static const double unit_us[] = { 1e6, 60 * 1e6, 60 * 60 * 1e6 };

static const struct field loop_timer_fields[] = {
    { .key = "max_duration",
      .type = FIELD_NUMBER,
      .default_text = "60",
      .help = "How long after its first visit it gives its message. It looks only when visited." },
    { .key = "duration_unit",
      .type = FIELD_CHOICE,
      .choices = units,
      .default_text = "seconds",
      .help = "The unit of max_duration." },
    { .key = "message",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "What it outputs then; by default a line that names the limit." },
    { .key = "reset_on_emit",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .is_advanced = true,
      .help = "Start the clock again after the first message." },
    { .key = "passthrough",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .is_advanced = true,
      .help = "Give the message only once, and hand the inputs on at every other visit." },
};

static void loop_timer_describe(const struct node *node, struct buffer *out)
{
    buffer_add_text(out, "after ");
    json_write_bare(out, json_get(node->config, "max_duration"), JSON_COMPACT);
    buffer_format(out, " %s", json_text(json_get(node->config, "duration_unit"), ""));
}

static void add_message(struct message_list *outputs, const struct json *config)
{
    struct json *limit = json_new_double(json_double(json_get(config, "max_duration"), 0));
    char *standard = text_format("Time limit reached (%s %s)", json_digits(limit),
                                 json_get_text(config, "duration_unit"));
    message_list_add_text(outputs, json_text(json_get(config, "message"), standard),
                          ROLE_ASSISTANT);
    free(standard);
    json_free(limit);
}

static void loop_timer_start(struct task *task)
{
    const struct json *config = task->config;
    int64_t now_us = clock_wall_us();
    int64_t started_us = json_integer(json_get(task->memo, "started_us"), now_us);
    bool has_emitted = json_boolean(json_get(task->memo, "has_emitted"), false);
    bool passes_through = json_boolean(json_get(config, "passthrough"), false);
    double limit_us = json_double(json_get(config, "max_duration"), 0) *
                      unit_us[text_index_in(json_get_text(config, "duration_unit"), units)];

    struct task_result result = TASK_RESULT_EMPTY;
    if ((double)(now_us - started_us) >= limit_us && !(passes_through && has_emitted)) {
        add_message(&result.outputs, config);
        if (!has_emitted && json_boolean(json_get(config, "reset_on_emit"), true))
            started_us = now_us;
        has_emitted = true;
    } else if (passes_through) {
        VECTOR_EACH (message, &task->inputs)
            message_list_add(&result.outputs, *message);
    }
    result.memo = json_new_object();
    json_set_integer(result.memo, "started_us", started_us);
    json_set_boolean(result.memo, "has_emitted", has_emitted);
    task->host->finish(task, &result);
}

const struct node_kind loop_timer_kind = {
    .name = "loop_timer",
    .summary = "Give a message once a loop has run for long enough.",
    .fields = loop_timer_fields,
    .field_count = COUNT_OF(loop_timer_fields),
    .keeps_memo = true,
    .describe = loop_timer_describe,
    .start = loop_timer_start,
};
