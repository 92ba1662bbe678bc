#include "weir/model/edge_functions.h"

#include "weir/base/text.h"
#include "weir/model/user_functions.h"

const char *edge_processor_name(const struct json *process)
{
    bool is_function = text_equal(json_get_text(process, "type"), "function");
    return is_function ? json_get_text(json_get(process, "config"), "name") : NULL;
}

bool edge_processor_is_users(const char *name)
{
    return !text_equal(name, PROCESSOR_UPPERCASE) && !text_equal(name, PROCESSOR_SAVE_AND_RUN);
}

char *edge_condition_find(const char *workflow_folder, const char *name)
{
    return user_function_find(workflow_folder, "edge", getenv("MAC_EDGE_FUNCTIONS_DIR"), name);
}

char *edge_processor_find(const char *workflow_folder, const char *name)
{
    return user_function_find(workflow_folder, "edge_processor",
                              getenv("MAC_EDGE_PROCESSOR_FUNCTIONS_DIR"), name);
}

/* Takes file over. Without one, the need is for the file where the function would be at home. */
static void add_function_needs(struct need_list *needs, char *file, const char *group,
                               const char *name, const struct tree *source)
{
    const char *path = file ? file : arena_format(needs->arena, "functions/%s/%s.py", group, name);
    user_function_add_needs(needs, path, source->pos);
    free(file);
}

void edge_add_needs(const struct workflow *workflow, const struct edge *edge,
                    struct need_list *needs)
{
    const char *processor = edge_processor_name(edge->process);
    const struct tree *process = tree_get(edge->source, "process");
    if (edge->when_function)
        add_function_needs(needs, edge_condition_find(workflow->folder, edge->when_function),
                           "edge", edge->when_function, tree_get(edge->source, "when_function"));
    if (processor && edge_processor_is_users(processor))
        add_function_needs(needs, edge_processor_find(workflow->folder, processor),
                           "edge_processor", processor, process);
    if (text_equal(processor, PROCESSOR_SAVE_AND_RUN)) {
        VECTOR_PUSH(needs, (struct need){ NEED_HOST_CODE, .name = "the Python files in a message",
                                          .pos = process->pos });
        VECTOR_PUSH(needs, (struct need){ NEED_PYTHON, .pos = process->pos });
    }
}
