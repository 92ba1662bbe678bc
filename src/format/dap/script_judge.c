/* Which words of a command are run as code. */
#include <ctype.h>
#include <string.h>

#include "script.h"
#include "weir/os/files.h"

/* Words after which the name of the command is still to come. */
static const char *const leaders[] = { "if",    "then",   "else",   "elif",    "do",      "while",
                                       "until", "!",      "{",      "time",    "command", "builtin",
                                       "exec",  "env",    "sudo",   "doas",    "nohup",   "nice",
                                       "xargs", "setsid", "stdbuf", "timeout", "coproc",  NULL };
/* Their options whose value is a word of its own. */
static const char *const valued_options[] = { "-u", "-g",     "-s",       "-a", "-C",
                                              "-I", "--user", "--signal", NULL };
/* Builtins that run their arguments, or take them as names of variables, which may hold code. */
static const char *const evaluators[] = { "eval",    "trap",     "alias",   "let",
                                          "declare", "typeset",  "local",   "unset",
                                          "read",    "readonly", "mapfile", "readarray",
                                          "compgen", "getopts",  "wait",    NULL };
/* Programs that run their arguments or their input, wherever they stand in a command. */
static const char *const remote_runners[] = { "ssh",    "su",    "watch",   "parallel",
                                              "at",     "tmux",  "psql",    "mysql",
                                              "script", "flock", "sqlite3", NULL };
/* Programs whose arguments are code, but whose input is data. */
static const char *const filters[] = { "awk", "gawk", "mawk", "sed", NULL };
/* Programs that run their first operand, the text after -c or -e, or else their input. */
static const char *const interpreters[] = { "sh",     "bash",    "dash", "zsh",  "ksh",    "fish",
                                            "python", "perl",    "ruby", "node", "php",    "lua",
                                            "pwsh",   "Rscript", "jq",   ".",    "source", NULL };
static const char *const active_variables[] = { "BASH_ENV", "ENV",    "PS4",     "PROMPT_COMMAND",
                                                "RANDOM",   "OPTIND", "SECONDS", "GIT_SSH_COMMAND",
                                                NULL };

void script_note_code(struct script_verdict *verdict, bool has_value, const char *reason)
{
    const char **slot = has_value ? &verdict->refusal : &verdict->if_stored;
    *slot = *slot ? *slot : reason;
}

static void note_word(struct script_verdict *verdict, const struct script_word *word,
                      const char *program)
{
    if (word->has_value || word->has_expansion)
        script_note_code(verdict, word->has_value,
                         program ? arena_format(verdict->arena, "%s would run it as code", program)
                                 : "it would be the name of the command");
}

static bool is_one_of(const struct script_word *word, const char *const *names)
{
    const char *name = path_name(word->text);
    size_t size = strlen(name);
    /* python3.12 is python. */
    while (size > 1 && strchr("0123456789.", name[size - 1]))
        size--;
    for (; *names; names++)
        if (text_equal(*names, name) || (strlen(*names) == size && text_starts_with(name, *names)))
            return true;
    return false;
}

/* The size of the NAME in NAME=VALUE, or 0. */
static size_t assigned_size(const char *text)
{
    size_t size = text_name_size(text);
    return text[size] == '=' || text_starts_with(text + size, "+=") ? size : 0;
}

static void judge_assignment(struct script_verdict *verdict, const struct script_word *word)
{
    const char *name = arena_copy(verdict->arena, word->text, assigned_size(word->text));
    verdict->stores_value |= word->has_value;
    if (text_index_in(name, active_variables) >= 0)
        note_word(verdict, word, "the shell");
}

/* Returns the index of the command's name. */
static size_t skip_leaders(struct script_verdict *verdict, const struct script_command *command)
{
    size_t at = 0;
    for (bool is_option_value = false; at < command->words.count; at++) {
        const struct script_word *word = &command->words.items[at];
        bool is_option = at > 0 && *word->text == '-';
        if (assigned_size(word->text) > 0)
            judge_assignment(verdict, word);
        else if (is_option || is_option_value || (at > 0 && isdigit((unsigned char)*word->text)))
            note_word(verdict, word, NULL);
        else if (word->has_value || !is_one_of(word, leaders))
            break;
        is_option_value = is_option && text_index_in(word->text, valued_options) >= 0;
    }
    return at;
}

static bool introduces_code(const char *option)
{
    static const char *const long_options[] = { "--eval", "--command", "--print", "-Command",
                                                NULL };
    return text_index_in(option, long_options) >= 0 ||
           (option[1] != '-' && strpbrk(option, "ceEpr"));
}

/* The word after such an option is its value, not the program. */
static bool takes_value(const char *option)
{
    return *option == '-' && strchr("oOWXI", option[strlen(option) - 1]);
}

static void judge_interpreter(struct script_verdict *verdict, const struct script_command *command,
                              size_t at)
{
    const char *name = path_name(command->words.items[at].text);
    bool has_program = false, awaits_code = false, reads_stdin = false;
    bool takes_options = !text_equal(name, "jq");
    for (at++; at < command->words.count; at++) {
        const struct script_word *word = &command->words.items[at];
        bool is_option = word->text[0] == '-' && word->text[1];
        bool is_code_option = is_option && takes_options && introduces_code(word->text);
        note_word(verdict, word, name);
        reads_stdin |= text_equal(word->text, "-") || text_equal(word->text, "-s") ||
                       text_starts_with(word->text, "/dev/");
        has_program |= !is_option && !takes_value(word[-1].text);
        if (has_program && !awaits_code)
            text_list_add(&verdict->run, path_name(word->text));
        /* Perl and its like go on reading options after the text of -e. */
        if (has_program && !(awaits_code && at + 1 < command->words.count && *word[1].text == '-'))
            break;
        awaits_code |= is_code_option;
    }
    if (command->reads_script_data && takes_options && (reads_stdin || !has_program))
        script_note_code(verdict, true,
                         arena_format(verdict->arena, "%s would run its input as code", name));
}

static void note_rest(struct script_verdict *verdict, const struct script_command *command,
                      size_t at)
{
    for (size_t i = at + 1; i < command->words.count; i++)
        note_word(verdict, &command->words.items[i], path_name(command->words.items[at].text));
}

static bool has_word(const struct script_command *command, const char *const *names)
{
    VECTOR_EACH (word, &command->words)
        if (text_index_in(word->text, names) >= 0)
            return true;
    return false;
}

/* Programs such as docker, find and uv go on to run one that is named further along. */
static void judge_programs(struct script_verdict *verdict, const struct script_command *command,
                           size_t first)
{
    static const char *const inert[] = { "echo", "printf", "git", "gh", "grep", "test", "[", NULL };
    static const char *const launching_options[] = { "-exec", "-execdir", "-ok", NULL };
    static const char *const feeders[] = { "xargs", NULL };
    size_t end = is_one_of(&command->words.items[first], inert) ? first : command->words.count;
    for (size_t at = first; at < end; at++) {
        const struct script_word *word = &command->words.items[at];
        if (text_index_in(word[at > 0 ? -1 : 0].text, launching_options) >= 0)
            note_word(verdict, word, NULL);
        bool is_remote = is_one_of(word, remote_runners);
        bool is_interpreter =
            is_one_of(word, interpreters) && (at == first || *word->text != '.' || word->text[1]);
        if (is_remote || is_one_of(word, filters))
            note_rest(verdict, command, at);
        else if (is_interpreter)
            judge_interpreter(verdict, command, at);
        if (command->reads_script_data &&
            (is_remote || (is_interpreter && has_word(command, feeders))))
            script_note_code(
                verdict, true,
                arena_format(verdict->arena, "%s would run its input as code", word->text));
    }
}

static void judge_builtin_argument(struct script_verdict *verdict, const char *name,
                                   const struct script_word *word, bool is_first)
{
    static const char *const binders[] = { "for", "select", "set", "export", NULL };
    verdict->stores_value |= word->has_value && text_index_in(name, binders) >= 0;
    if (text_equal(name, "export") && assigned_size(word->text) > 0)
        judge_assignment(verdict, word);
    else if (text_equal(name, "export"))
        note_word(verdict, word, name);
    else if (text_equal(name, "printf") && is_first &&
             (word->has_value || *word->text == SCRIPT_MARK))
        script_note_code(verdict, word->has_value, "printf would take it as its format");
    else if (text_equal(name, "tee"))
        text_list_add(&verdict->written, path_name(word->text));
}

static void judge_builtin(struct script_verdict *verdict, const struct script_command *command,
                          size_t at)
{
    static const char *const arithmetic[] = {
        "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v", NULL
    };
    static const char *const by_name[] = { "-v", NULL };
    static const char *const readers[] = { "read", "mapfile", "readarray", "function", NULL };
    const struct script_word *words = command->words.items;
    const char *name = words[at].text;
    bool names_variable =
        (text_equal(name, "[") || text_equal(name, "test") || text_equal(name, "printf")) &&
        has_word(command, by_name);
    bool calculates = text_equal(name, "[[") && has_word(command, arithmetic);
    if (text_index_in(name, evaluators) >= 0 || names_variable || calculates)
        note_rest(verdict, command, at);
    if (calculates || text_equal(name, "let") || text_equal(name, "declare") ||
        text_equal(name, "typeset"))
        script_note_code(verdict, false, "the shell's arithmetic would run it as code");
    verdict->stores_value |= text_index_in(name, readers) >= 0;
    for (size_t i = at + 1; i < command->words.count; i++)
        judge_builtin_argument(verdict, name, &words[i], i == at + 1);
}

void script_judge_command(struct script_verdict *verdict, const struct script_command *command)
{
    size_t at = skip_leaders(verdict, command);
    if (at == command->words.count)
        return;
    const struct script_word *name = &command->words.items[at];
    note_word(verdict, name, NULL);
    /* Nobody can tell what a program named by a variable does with its arguments. */
    if (name->has_expansion && strchr(path_name(name->text), SCRIPT_MARK))
        for (size_t i = at + 1; i < command->words.count; i++)
            note_word(verdict, &command->words.items[i], "a program named by a variable");
    if (strchr(name->text, '/'))
        text_list_add(&verdict->run, path_name(name->text));
    judge_builtin(verdict, command, at);
    judge_programs(verdict, command, at);
}
