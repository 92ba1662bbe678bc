/* The script in a prompt's <command>. DAP pastes values into it; here each travels in a variable.
 * An {% if %} may change the script's very words, so each way through gets a script of its own. */
#include <string.h>

#include "import.h"
#include "script.h"
#include "weir/os/files.h"

#define OPENER "<command>"
#define CLOSER "</command>"
#define MAX_VARIANTS 16
#define MAX_VALUES 1000
/* Unlike the other control characters, this one is allowed in the XML of an exported prompt. */
#define ITEM_SEPARATOR "\\x7f"

/* A condition that a variant takes to be true or false. */
struct choice {
    const char *test;
    bool holds;
    const struct choice *earlier;
};

/* One way through the template's ifs, as far as it has been read. */
struct variant {
    const struct choice *choices;
    const char *condition; /* The choices as one expression; NULL if there are none. */
    struct buffer text;
    VECTOR(const struct term *) values;
    bool is_open, is_closed;
};

/* The statements that follow the block being read. */
struct continuation {
    const struct statement *statement;
    const struct continuation *outer;
};

struct command {
    struct dap *dap;
    struct source_pos pos;
    const char *template, *shell;
    struct tree *env;
    struct buffer prelude; /* The {% set %} tags that values may rely on. */
    struct buffer selector;
    struct text_list scripts;
    size_t fork_count;
    bool is_refused;
};

static void refuse(struct command *command, const char *message)
{
    if (!command->is_refused)
        problems_add(command->dap->problems, ERROR_UNSUPPORTED, command->pos, "%s", message);
    command->is_refused = true;
}

static const char *source_of(const struct command *command, const struct term *term)
{
    return arena_copy(command->dap->arena, command->template + term->start,
                      term->end - term->start);
}

/* Reads the entity at text, if it is one. Returns the size read. */
static size_t decode_entity(struct buffer *out, const char *text)
{
    static const char *const named[][2] = {
        { "&amp;", "&" }, { "&lt;", "<" }, { "&gt;", ">" }, { "&quot;", "\"" }, { "&apos;", "'" }
    };
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        if (text_starts_with(text, named[i][0])) {
            buffer_add_text(out, named[i][1]);
            return strlen(named[i][0]);
        }
    }
    bool is_hex = text_starts_with(text, "&#x") || text_starts_with(text, "&#X");
    char *end = NULL;
    long code =
        text_starts_with(text, "&#") ? strtol(text + 2 + is_hex, &end, is_hex ? 16 : 10) : 0;
    if (code <= SCRIPT_MARK || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ||
        *end != ';') {
        buffer_add_byte(out, *text);
        return 1;
    }
    buffer_add_codepoint(out, (int32_t)code);
    return (size_t)(end + 1 - text);
}

static void read_text(struct command *command, struct variant *variant, const char *escaped)
{
    const char *text = dap_unescaped(command->dap->arena, escaped);
    if (!text || strchr(text, SCRIPT_MARK)) {
        refuse(command, "this prompt holds a control character");
        return;
    }
    if (!variant->is_open) {
        text = strstr(text, OPENER);
        variant->is_open = text != NULL;
        text = text ? text + strlen(OPENER) : "";
    }
    while (*text && !text_starts_with(text, CLOSER))
        text += decode_entity(&variant->text, text);
    variant->is_closed = *text != '\0';
}

/* DAP decodes the entities again, so `| e` changes nothing. */
static const struct term *unescaped_term(const struct term *term)
{
    while (term->type == TERM_CALL && text_equal(term->name, "escape"))
        term = term->parts[0];
    return term;
}

/* A careful author escapes the quotes of a value within quotes, which the shell then undoes. */
static bool escapes_single_quotes(const struct term *term)
{
    static const char *const escapes[] = { DAP_QUOTE_IN_QUOTES, "'\"'\"'", NULL };
    return term->type == TERM_CALL && text_equal(term->name, "replace") && !term->parts[3] &&
           text_equal(json_text(term->parts[1]->literal, NULL), "'") &&
           text_index_in(json_text(term->parts[2]->literal, ""), escapes) >= 0;
}

static bool is_spaced_list(const struct term *term)
{
    return term->type == TERM_CALL && text_equal(term->name, "join") && term->parts[1] &&
           text_equal(json_text(term->parts[1]->literal, NULL), " ") && !term->parts[2];
}

/* Such as VALUE_REPO for state.repo. */
static const char *name_variable(struct command *command, const struct term *term)
{
    struct dap *dap = command->dap;
    while (term->count > 0 && term->type != TERM_INDEX)
        term = term->parts[0];
    const char *key = term->type == TERM_INDEX ? json_text(term->parts[1]->literal, "") : "";
    const char *stem = dap_variable_name(dap, arena_format(dap->arena, "VALUE_%s", key));
    const char *name = tree_get(command->env, stem)
                           ? arena_format(dap->arena, "%s_%zu", stem, command->env->count + 1)
                           : stem;
    dap_set_text(dap, command->env, name, "");
    return name;
}

static void set_variable(struct command *command, const struct variant *variant,
                         const struct term *term, const struct script_value *value)
{
    struct dap *dap = command->dap;
    if (value->is_single_quoted && escapes_single_quotes(term))
        term = term->parts[0];
    const char *tag = value->is_spread
                          ? arena_format(dap->arena, "{{ %s | join(\"" ITEM_SEPARATOR "\") }}",
                                         source_of(command, term->parts[0]))
                          : arena_format(dap->arena, "{{ %s }}", source_of(command, term));
    if (variant->condition)
        tag = arena_format(dap->arena, "{%% if %s %%}%s{%% endif %%}", variant->condition, tag);
    tag = arena_format(dap->arena, "%s%s", buffer_text(&command->prelude), tag);
    tree_set(command->env, value->variable, dap_new_text(dap, command->pos, dap_spelled(dap, tag)));
}

static void embed_values(struct command *command, const struct variant *variant, const char *script,
                         struct buffer *out)
{
    static const char *const shells[] = { "bash", "sh", "dash", "ash", NULL };
    struct arena *arena = command->dap->arena;
    size_t count = variant->values.count, culprit = 0;
    struct script_value *values = ARENA_ARRAY(arena, struct script_value, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (struct script_value){ name_variable(command, variant->values.items[i]),
                                           .is_list = is_spaced_list(variant->values.items[i]) };
    const char *reason = text_index_in(path_name(command->shell), shells) < 0
                             ? "weir knows the quoting of bash and sh only"
                             : script_embed(arena, out, script, values, &culprit);
    for (size_t i = 0; i < count; i++) {
        const char *name = values[i].variable;
        set_variable(command, variant, variant->values.items[i], &values[i]);
        if (!values[i].is_spread)
            continue;
        const char *split = arena_format(
            arena, "IFS=$'" ITEM_SEPARATOR "' read -r -d '' -a %s < <(printf %%s \"$%s\")\n", name,
            name);
        buffer_splice(out, 0, 0, split, strlen(split));
        if (!reason && !text_equal(path_name(command->shell), "bash"))
            reason = "only bash can take a list as separate words";
    }
    if (reason)
        refuse(command,
               arena_format(arena,
                            "in this <command>, {{ %s }} cannot be kept as data: %s; hand it "
                            "to a program as an argument or on stdin",
                            source_of(command, variant->values.items[culprit]), reason));
}

static void finish_variant(struct command *command, const struct variant *variant)
{
    char *script = text_trimmed(buffer_text(&variant->text));
    struct buffer out = { 0 };
    if (!variant->is_closed || !*script) {
        if (!variant->condition)
            refuse(command, "a bash agent needs a command in its runtime_config, or a <command> in "
                            "its prompt");
        buffer_add_text(&out, "echo 'The prompt holds no command.' >&2; exit 1");
    } else if (variant->values.count > 0) {
        embed_values(command, variant, script, &out);
    } else {
        buffer_add_text(&out, script);
    }
    text_list_give(&command->scripts, buffer_take(&out));
    if (variant->condition)
        buffer_format(&command->selector, "{%% if %s %%}%zu{%% endif %%}", variant->condition,
                      command->scripts.count);
    free(script);
}

static void note_command_part(void *matters, const struct statement *statement)
{
    if (statement->type == STATEMENT_SET || (statement->text && strstr(statement->text, OPENER)))
        *(bool *)matters = true;
}

/* Whether a block before the command has any bearing on it. */
static bool block_matters(const struct statement *statement)
{
    bool matters = false;
    dap_walk_statements(statement->body, note_command_part, &matters);
    dap_walk_statements(statement->otherwise, note_command_part, &matters);
    return matters;
}

static void read_block(struct command *command, struct variant *variant, struct continuation next);

static void read_branch(struct command *command, const struct variant *variant,
                        struct choice choice, struct continuation next)
{
    struct variant branch = { .choices = &choice, .is_open = variant->is_open };
    branch.condition = arena_format(
        command->dap->arena, "%s%s%s(%s)", variant->condition ? variant->condition : "",
        variant->condition ? " and " : "", choice.holds ? "" : "not ", choice.test);
    buffer_add_text(&branch.text, buffer_text(&variant->text));
    VECTOR_EACH (value, &variant->values)
        VECTOR_PUSH(&branch.values, *value);
    read_block(command, &branch, next);
}

/* Returns false once both branches have been read to the end. If the variant has already made this
 * choice, it only moves next into the branch. */
static bool read_if(struct command *command, const struct variant *variant,
                    const struct statement *statement, struct continuation *next)
{
    const char *test = source_of(command, statement->condition);
    const struct continuation *rest = arena_copy(command->dap->arena, next, sizeof *next);
    struct continuation branches[] = { { statement->otherwise, rest }, { statement->body, rest } };
    for (const struct choice *choice = variant->choices; choice; choice = choice->earlier) {
        if (text_equal(choice->test, test)) {
            *next = branches[choice->holds];
            return true;
        }
    }
    if (++command->fork_count >= MAX_VARIANTS)
        refuse(command,
               "this <command> has too many {% if %} tags to judge each script it can give");
    read_branch(command, variant, (struct choice){ test, true, variant->choices }, branches[true]);
    read_branch(command, variant, (struct choice){ test, false, variant->choices },
                branches[false]);
    return false;
}

static void read_statement(struct command *command, struct variant *variant,
                           const struct statement *statement)
{
    if (statement->type == STATEMENT_TEXT) {
        read_text(command, variant, statement->text);
    } else if (statement->type == STATEMENT_SET && statement->value && !variant->condition &&
               variant->values.count == 0) {
        buffer_add(&command->prelude, command->template + statement->start,
                   statement->end - statement->start);
    } else if (statement->type == STATEMENT_PRINT && variant->is_open) {
        buffer_add_byte(&variant->text, SCRIPT_MARK);
        VECTOR_PUSH(&variant->values, unescaped_term(statement->value));
        if (variant->values.count > MAX_VALUES)
            refuse(command, "this <command> has more than the limit of 1000 values");
    } else if (variant->is_open || statement->type == STATEMENT_SET || block_matters(statement)) {
        refuse(command, "a <command> that is built by {% for %} or {% set %} cannot be kept apart "
                        "from its values; loop in the script instead");
    }
}

/* Reads to the end of the command, and frees the variant. */
static void read_block(struct command *command, struct variant *variant, struct continuation next)
{
    bool is_forked = false;
    while (!variant->is_closed && !command->is_refused && !is_forked &&
           (next.statement || next.outer)) {
        const struct statement *statement = next.statement;
        if (!statement) {
            next = *next.outer;
            continue;
        }
        next.statement = statement->next;
        if (statement->type == STATEMENT_IF && (variant->is_open || block_matters(statement)))
            is_forked = !read_if(command, variant, statement, &next);
        else
            read_statement(command, variant, statement);
    }
    if (!is_forked && !command->is_refused)
        finish_variant(command, variant);
    buffer_free(&variant->text);
    VECTOR_FREE(&variant->values);
}

static const char *join_scripts(struct command *command)
{
    struct dap *dap = command->dap;
    struct buffer out = { 0 };
    if (command->scripts.count <= 1)
        return command->scripts.count == 1 ? arena_text(dap->arena, command->scripts.items[0]) : "";
    dap_set_text(
        dap, command->env, "COMMAND_VARIANT",
        arena_format(dap->arena, "%s%s", buffer_text(&command->prelude), command->selector.bytes));
    buffer_add_text(&out, "case $COMMAND_VARIANT in\n");
    for (size_t i = 0; i < command->scripts.count; i++)
        buffer_format(&out, "%zu)\n%s\n;;\n", i + 1, command->scripts.items[i]);
    buffer_add_text(&out, "esac");
    return dap_take(dap->arena, &out);
}

const char *dap_command(const struct dap_step *step, const char *shell, struct tree *config)
{
    struct dap *dap = step->dap;
    struct command command = { dap, tree_get(config, "run")->pos, dap_prompt(step), shell,
                               .env = dap_map_at(dap, config, "env") };
    struct arena scratch = { 0 };
    const struct template *parsed = template_parse(&scratch, command.template, NOWHERE, NULL);
    read_block(&command, &(struct variant){ 0 },
               (struct continuation){ parsed ? template_statements(parsed) : NULL, NULL });
    const char *script = command.is_refused ? "exit 1" : join_scripts(&command);
    if (command.env->count == 0)
        tree_detach(config, "env");
    arena_clear(&scratch);
    buffer_free(&command.prelude);
    buffer_free(&command.selector);
    text_list_free(&command.scripts);
    return script;
}
