#include "skills.h"

#include <string.h>

#include "../config_checks.h"
#include "weir/os/files.h"
#include "workspace.h"

enum { DEEPEST = 16 };

static const struct field allowed_fields[] = {
    { .key = "name", .required = true, .help = "A skill's name." },
};

const struct field skill_fields[] = {
    { .key = "enabled",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .help = "Offer the skills." },
    { .key = "allow",
      .type = FIELD_OBJECT,
      .shape = FIELD_LIST,
      .fields = allowed_fields,
      .field_count = COUNT_OF(allowed_fields),
      .short_key = "name",
      .help = "Only these." },
    { .key = "path",
      .default_text = ".agents/skills",
      .help = "The folder that holds them, beside the workflow or one folder up." },
};

struct skill {
    const char *name, *description;
    const char *folder; /* From the workflow's. */
};

struct skills {
    struct arena *arena;
    VECTOR_OF(struct skill);
};

/* A key of the YAML front matter, on one line or folded over several; NULL if it is missing. */
static const char *front_matter_value(struct arena *arena, const char *text, const char *key)
{
    struct text_list lines = { 0 };
    struct buffer value = { 0 };
    lines_split(&lines, text_starts_with(text, "---") ? text : "");
    bool is_within = false;
    for (size_t i = 1; i < lines.count && !text_starts_with(lines.items[i], "---"); i++) {
        const char *line = lines.items[i];
        if (!strchr(" \t\r\n", line[0])) {
            is_within = text_starts_with(line, key) && line[strlen(key)] == ':';
            line += is_within ? strlen(key) + 1 : 0;
        }
        const char *words = arena_adopt(arena, text_trimmed(line), free);
        if (is_within && words[strspn(words, "|>+-")])
            buffer_format(&value, "%s%s", value.size ? " " : "", words);
    }
    size_t quotes = value.size > 1 && strchr("\"'", value.bytes[0]) &&
                    value.bytes[value.size - 1] == value.bytes[0];
    const char *kept =
        value.size ? arena_copy(arena, value.bytes + quotes, value.size - 2 * quotes) : NULL;
    buffer_free(&value);
    text_list_free(&lines);
    return kept;
}

static const char *joined(struct arena *arena, const char *folder, const char *name)
{
    return arena_adopt(arena, path_join(folder, name), free);
}

/* A file within the skill's folder, symlinks included; NULL on failure. */
static const char *skill_read(struct arena *arena, const char *workflow_folder,
                              const char *skill_folder, const char *name, struct error *error)
{
    const char *folder = joined(arena, workflow_folder, skill_folder);
    const char *path = joined(arena, folder, name), *text = NULL;
    struct buffer bytes = { 0 };
    if (!path_is_inside(folder, path) || !file_is_regular(path))
        error_set(error, ERROR_NOT_FOUND, "the skill has no file %s", name);
    else if (file_read(path, TOOL_FILE_LIMIT, &bytes, error))
        text =
            arena_text(arena, buffer_text(&bytes) + utf8_bom_size(buffer_text(&bytes), bytes.size));
    buffer_free(&bytes);
    return text;
}

static bool skill_is_allowed(const struct json *config, const char *name)
{
    JSON_EACH (entry, json_get(config, "allow"))
        if (text_equal(json_get_text(entry, "name"), name))
            return true;
    return !json_first(json_get(config, "allow"));
}

static void skills_find(struct skills *skills, const char *workflow_folder,
                        const struct json *config)
{
    if (!json_boolean(json_get(config, "enabled"), false))
        return;
    struct arena *arena = skills->arena;
    const char *root = json_get_text(config, "path");
    if (!folder_exists(joined(arena, workflow_folder, root)))
        root = joined(arena, "..", root);
    struct text_list names = { 0 };
    folder_list(joined(arena, workflow_folder, root), &names, NULL);
    VECTOR_EACH (entry, &names) {
        const char *folder = joined(arena, root, *entry);
        const char *text = skill_read(arena, workflow_folder, folder, "SKILL.md", NULL);
        if (!text)
            continue;
        const char *name = front_matter_value(arena, text, "name");
        struct skill skill = { name ? name : path_name(folder),
                               front_matter_value(arena, text, "description"), folder };
        if (skill_is_allowed(config, skill.name))
            VECTOR_PUSH(skills, skill);
    }
    text_list_free(&names);
    arena_adopt(arena, skills->items, free);
}

static const struct skill *skills_get(const struct skills *skills, const char *name)
{
    VECTOR_EACH (skill, skills)
        if (text_equal(skill->name, name))
            return skill;
    return NULL;
}

bool skills_write_list(struct buffer *out, const struct task *task)
{
    struct arena arena = { 0 };
    struct skills skills = { .arena = &arena };
    skills_find(&skills, task->folder, json_get(task->config, "skills"));
    if (skills.count)
        buffer_format(out,
                      "%sYou have these skills. Where one fits the task, call activate_skill "
                      "for its instructions, and read_skill_file for the files that they name.",
                      out->size ? "\n\n" : "");
    VECTOR_EACH (skill, &skills)
        buffer_format(out, "\n- %s: %s", skill->name, skill->description ? skill->description : "");
    arena_clear(&arena);
    return skills.count > 0;
}

static struct json *read_skill_file(struct tool_call *call)
{
    const char *name = argument_text(call, "skill_name"), *text = NULL;
    const char *file = json_text(json_get(call->arguments, "relative_path"), "SKILL.md");
    struct skills skills = { .arena = &call->arena };
    skills_find(&skills, call->task->folder, json_get(call->task->config, "skills"));
    const struct skill *skill = skills_get(&skills, name);
    if (skill)
        text = skill_read(&call->arena, call->task->folder, skill->folder, file, &call->error);
    else
        error_set(&call->error, ERROR_NOT_FOUND, "there is no skill named \"%s\"", name);
    return text ? json_new_text(text) : NULL;
}

#define SKILL_NAME REQUIRED("skill_name", FIELD_NAME, "The skill.")

const struct builtin_tool skill_tools[] = {
    { .name = "activate_skill",
      .description = "Read a skill's instructions.",
      .parameters = PARAMETERS(SKILL_NAME),
      .run = read_skill_file },
    {
        .name = "read_skill_file",
        .description = "Read a file that belongs to a skill.",
        .parameters = PARAMETERS(SKILL_NAME,
                                 REQUIRED("relative_path", FIELD_NAME, "From the skill's folder.")),
        .run = read_skill_file,
    },
    { 0 },
};

struct gathering {
    struct need_list *needs;
    struct source_pos pos;
    size_t prefix_size;
};

static bool gathering_visit(struct walk *walk, const char *path, const struct stat *facts,
                            int depth UNUSED)
{
    struct gathering *gathering = walk->context;
    struct need_list *needs = gathering->needs;
    if (!S_ISDIR(facts->st_mode) && file_is_regular(path))
        VECTOR_PUSH(needs, (struct need){
                               NEED_FILE, .pos = gathering->pos,
                               .name = arena_text(needs->arena, path + gathering->prefix_size) });
    return true;
}

void skills_needs(const struct workflow *workflow, const struct node *node, struct need_list *needs)
{
    const struct json *config = json_get(node->config, "skills");
    if (!json_boolean(json_get(config, "enabled"), false))
        return;
    struct skills skills = { .arena = needs->arena };
    skills_find(&skills, workflow->folder, config);
    VECTOR_EACH (skill, &skills) {
        const char *folder = joined(needs->arena, workflow->folder, skill->folder);
        struct gathering gathering = { needs, node_config_pos(node, "skills"),
                                       strlen(folder) - strlen(skill->folder) };
        workspace_walk(&(struct walk){ DEEPEST, true, gathering_visit, &gathering }, folder, 1);
    }
    JSON_EACH (entry, json_get(config, "allow")) {
        const char *name = json_get_text(entry, "name");
        if (name && !skills_get(&skills, name))
            need_add_for(
                needs, node, json_get(entry, "name"),
                (struct need){ NEED_UNSUPPORTED, .is_optional = true,
                               .name = arena_format(
                                   needs->arena,
                                   "no skill named \"%s\" in %s, so the model goes without it",
                                   name, json_get_text(config, "path")) });
    }
}
