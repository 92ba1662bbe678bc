#include "weir/model/shell_words.h"

#include <string.h>

#define BLANKS " \t\r"
#define OPERATORS ";&|()<>`\n"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"
#define MOST_USES 256

/* After one of these a command still follows. */
static const char *const lead_ins[] = { "if", "then", "else", "elif", "while", "until", "do",
                                        "!",  "{",    "time", "exec", "nohup", NULL };
static const char *const builtins[] = {
    ".",        "break", "case",  "cd",      "command", "continue", "declare", "done",     "echo",
    "esac",     "eval",  "exit",  "export",  "false",   "fi",       "for",     "kill",     "let",
    "function", "local", "popd",  "printf",  "pushd",   "pwd",      "read",    "readonly", "return",
    "set",      "shift", "shopt", "source",  "test",    "trap",     "true",    "type",     "ulimit",
    "umask",    "unset", "wait",  "mapfile", "getopts", "select",   NULL
};
static const char *const script_endings[] = { ".sh", ".bash", ".py", ".js",  ".mjs", ".rb",
                                              ".pl", ".awk",  ".jq", ".sql", ".R" };

struct reading {
    const char *at;
    bool expects_command, expects_target;
    char *heredoc_end; /* The line that ends a here-document which starts after this line. */
    struct text_list functions;
    struct text_list *programs, *files;
};

/* Reads one word, less its quotes. */
static char *reading_word(struct reading *reading)
{
    struct buffer word = { 0 };
    char quote = 0;
    for (; *reading->at && (quote || !strchr(BLANKS OPERATORS, *reading->at)); reading->at++) {
        char byte = *reading->at;
        if (byte == '\\' && quote != '\'' && reading->at[1])
            buffer_add_byte(&word, *++reading->at);
        else if (byte == quote)
            quote = 0;
        else if (!quote && (byte == '\'' || byte == '"'))
            quote = byte;
        else
            buffer_add_byte(&word, byte);
    }
    return buffer_take(&word);
}

static void list_add_once(struct text_list *list, const char *text)
{
    if (list->count < MOST_USES && !text_list_has(list, text))
        text_list_add(list, text);
}

static bool word_is_script(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(script_endings); i++)
        if (text_ends_with(word, script_endings[i]))
            return true;
    return false;
}

static void reading_take_word(struct reading *reading, const char *word)
{
    bool is_command = reading->expects_command, is_target = reading->expects_target;
    char next = reading->at[strspn(reading->at, BLANKS)];
    reading->expects_target = false;
    if (is_target || (is_command && (strchr(word, '=') || text_index_in(word, lead_ins) >= 0)))
        return;
    reading->expects_command = false;
    if (!*word || word[strspn(word, PLAIN_CHARACTERS)] || strchr("/-0123456789", *word))
        return;
    if (is_command && next == '(')
        list_add_once(&reading->functions, word);
    else if (word_is_script(word) || (is_command && strchr(word, '/')))
        list_add_once(reading->files, word + (text_starts_with(word, "./") ? 2 : 0));
    else if (is_command && next != ')' && text_index_in(word, builtins) < 0 &&
             !text_list_has(&reading->functions, word))
        list_add_once(reading->programs, word);
}

static void reading_skip_heredoc(struct reading *reading)
{
    while (reading->heredoc_end && *reading->at) {
        const char *line = reading->at + strspn(reading->at, "\t");
        size_t size = strcspn(line, "\n");
        reading->at = line + size + (line[size] != 0);
        if (size == strlen(reading->heredoc_end) && text_starts_with(line, reading->heredoc_end))
            break;
    }
    free(reading->heredoc_end);
    reading->heredoc_end = NULL;
}

static void reading_take_operator(struct reading *reading)
{
    const char *start = reading->at++;
    if (text_starts_with(start, "((")) {
        const char *end = strstr(start, "))");
        reading->at = end ? end + 2 : start + strlen(start);
    } else if (text_starts_with(start, "<<") && start[2] != '<') {
        reading->at += 1 + strspn(start + 2, "-" BLANKS);
        free(reading->heredoc_end);
        reading->heredoc_end = reading_word(reading);
    } else if (*start == '<' || *start == '>') {
        reading->at += strspn(reading->at, "<>&");
        reading->expects_target = true;
    } else {
        reading->expects_command = *start != ')' && *start != '`';
        reading->expects_target = false;
        if (*start == '\n')
            reading_skip_heredoc(reading);
    }
}

void shell_list_uses(const char *script, struct text_list *programs, struct text_list *files)
{
    struct reading reading = {
        .at = script, .expects_command = true, .programs = programs, .files = files
    };
    while (*(reading.at += strspn(reading.at, BLANKS))) {
        if (*reading.at == '#') {
            reading.at += strcspn(reading.at, "\n");
        } else if (text_starts_with(reading.at, "\\\n")) {
            reading.at += 2;
        } else if (strchr(OPERATORS, *reading.at)) {
            reading_take_operator(&reading);
        } else {
            char *word = reading_word(&reading);
            reading_take_word(&reading, word);
            free(word);
        }
    }
    free(reading.heredoc_end);
    text_list_free(&reading.functions);
}
