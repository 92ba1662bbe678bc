/* Reads a script as the shell does, far enough to know the quoting at each mark. */
#include "script.h"

#include <ctype.h>
#include <string.h>

#include "weir/os/files.h"

#define MAX_NESTING 32
#define WORD_ENDS " \t\n;&|<>()"
#define ARITHMETIC "the shell's arithmetic would run it as code"

struct here_document {
    const char *delimiter;
    bool strips_tabs, is_literal;
};

struct scanner {
    struct arena *arena;
    const char *at;
    struct buffer *out;
    struct script_value *values;
    size_t used, culprit;
    int nesting;
    struct script_verdict verdict;
    VECTOR(struct here_document) pending; /* Their bodies start on the next line. */
};

struct word {
    struct buffer text;
    bool has_value, has_expansion, has_quotes;
};

static void scan_commands(struct scanner *scanner, bool is_nested);

static void refuse(struct scanner *scanner, const char *reason)
{
    script_note_code(&scanner->verdict, true, reason);
}

static bool accept(struct scanner *scanner, const char *text)
{
    if (!text_starts_with(scanner->at, text))
        return false;
    buffer_add_text(scanner->out, text);
    scanner->at += strlen(text);
    return true;
}

static void copy_byte(struct scanner *scanner, struct word *word)
{
    if (word)
        buffer_add_byte(&word->text, *scanner->at);
    buffer_add_byte(scanner->out, *scanner->at++);
}

/* Replaces the mark with the value's variable, between the given quotes. */
static void put_value(struct scanner *scanner, struct word *word, const char *before,
                      const char *after)
{
    if (!scanner->verdict.refusal)
        scanner->culprit = scanner->used;
    buffer_format(scanner->out, "%s${%s%s", before, scanner->values[scanner->used++].variable,
                  after);
    scanner->at++;
    buffer_add_byte(&word->text, SCRIPT_MARK);
    word->has_value = true;
    scanner->verdict.stores_value |= scanner->nesting > 0;
}

static void refuse_value(struct scanner *scanner, struct word *word, const char *reason)
{
    put_value(scanner, word, "", "}");
    refuse(scanner, reason);
}

static void scan_escape(struct scanner *scanner, struct word *word)
{
    copy_byte(scanner, NULL);
    if (*scanner->at == SCRIPT_MARK)
        refuse_value(scanner, word, "it follows a backslash");
    else if (*scanner->at)
        copy_byte(scanner, *scanner->at == '\n' ? NULL : word);
}

/* Copies a part in which no value may stand, up to its closer. */
static void scan_closed(struct scanner *scanner, struct word *word, const char *brackets, int depth,
                        const char *reason)
{
    while (*scanner->at && depth > 0) {
        if (*scanner->at == SCRIPT_MARK) {
            refuse_value(scanner, word, reason);
            continue;
        }
        if (*scanner->at == '\\' && scanner->at[1] && scanner->at[1] != SCRIPT_MARK)
            copy_byte(scanner, NULL);
        else
            depth += *scanner->at == brackets[1] ? -1 : *scanner->at == brackets[0];
        copy_byte(scanner, NULL);
    }
}

static void scan_arithmetic(struct scanner *scanner, struct word *word, const char *brackets,
                            int depth)
{
    script_note_code(&scanner->verdict, false, ARITHMETIC);
    scan_closed(scanner, word, brackets, depth, ARITHMETIC);
}

/* An offset and a subscript are arithmetic, and ${!x} and ${x@P} read a value as code. */
static void scan_parameter(struct scanner *scanner, struct word *word)
{
    const char *after = scanner->at + (*scanner->at == '#');
    after += text_name_size(after);
    after += text_starts_with(after, "[@]") ? strlen("[@]") : 0;
    after += *after == ':' && after[1] && strchr("-=+?", after[1]);
    bool is_plain = *after && strchr("}-=+?#%/^,", *after) && after[strcspn(after, "}$`")] == '}';
    if (!is_plain)
        script_note_code(&scanner->verdict, false, "a ${ } expansion could run it as code");
    scan_closed(scanner, word, "{}", 1, "it stands within ${ }");
}

static void scan_substitution(struct scanner *scanner)
{
    if (++scanner->nesting > MAX_NESTING)
        refuse(scanner, "the command is nested too deeply to judge");
    else
        scan_commands(scanner, true);
    scanner->nesting--;
}

/* At a dollar sign or a backquote. */
static void scan_expansion(struct scanner *scanner, struct word *word)
{
    word->has_expansion = true;
    buffer_add_byte(&word->text, SCRIPT_MARK);
    if (accept(scanner, "`")) {
        script_note_code(&scanner->verdict, false, "the command uses backquotes");
        scan_closed(scanner, word, "``", 1, "it stands within backquotes; use $( ) there");
    } else if (accept(scanner, "$((")) {
        scan_arithmetic(scanner, word, "()", 2);
    } else if (accept(scanner, "$[")) {
        scan_arithmetic(scanner, word, "[]", 1);
    } else if (accept(scanner, "$(")) {
        scan_substitution(scanner);
    } else if (accept(scanner, "${")) {
        scan_parameter(scanner, word);
    } else if (!accept(scanner, "$$")) {
        copy_byte(scanner, NULL);
        scanner->verdict.stores_value |= *scanner->at == '_';
        while (isalnum((unsigned char)*scanner->at) || *scanner->at == '_')
            copy_byte(scanner, NULL);
        if (*scanner->at == SCRIPT_MARK && scanner->at[-1] == '$')
            refuse_value(scanner, word, "it would be the name of a variable");
    }
}

/* Within double quotes, or one line of a here-document. */
static void scan_expanding(struct scanner *scanner, struct word *word, char closer)
{
    while (*scanner->at && *scanner->at != closer) {
        if (*scanner->at == SCRIPT_MARK)
            put_value(scanner, word, "", "}");
        else if (*scanner->at == '\\')
            scan_escape(scanner, word);
        else if (*scanner->at == '$' || *scanner->at == '`')
            scan_expansion(scanner, word);
        else
            copy_byte(scanner, word);
    }
    if (*scanner->at)
        copy_byte(scanner, NULL);
}

static void scan_single_quoted(struct scanner *scanner, struct word *word, bool has_escapes)
{
    while (*scanner->at && !accept(scanner, "'")) {
        if (*scanner->at == SCRIPT_MARK) {
            scanner->values[scanner->used].is_single_quoted = !has_escapes;
            put_value(scanner, word, "'\"", has_escapes ? "}\"$'" : "}\"'");
        } else if (*scanner->at == '\\' && has_escapes) {
            scan_escape(scanner, word);
        } else {
            copy_byte(scanner, word);
        }
    }
}

static void put_bare_value(struct scanner *scanner, struct word *word, bool is_first)
{
    struct script_value *value = &scanner->values[scanner->used];
    value->is_spread = value->is_list && is_first && strchr(WORD_ENDS, scanner->at[1]);
    put_value(scanner, word, "\"", value->is_spread ? "[@]}\"" : "}\"");
}

static struct script_word scan_word(struct scanner *scanner, bool *has_quotes)
{
    struct word word = { 0 };
    const char *start = scanner->at;
    while (!strchr(WORD_ENDS, *scanner->at)) {
        word.has_quotes |= strchr("'\"\\", *scanner->at) != NULL;
        if (*scanner->at == SCRIPT_MARK)
            put_bare_value(scanner, &word, scanner->at == start);
        else if (accept(scanner, "$'"))
            scan_single_quoted(scanner, &word, true);
        else if (accept(scanner, "'"))
            scan_single_quoted(scanner, &word, false);
        else if (accept(scanner, "\""))
            scan_expanding(scanner, &word, '"');
        else if (*scanner->at == '\\')
            scan_escape(scanner, &word);
        else if (*scanner->at == '$' || *scanner->at == '`')
            scan_expansion(scanner, &word);
        else
            copy_byte(scanner, &word);
    }
    const char *text = arena_copy(scanner->arena, buffer_text(&word.text), word.text.size);
    buffer_free(&word.text);
    *has_quotes = word.has_quotes;
    return (struct script_word){ text, word.has_value, word.has_expansion };
}

static struct script_word scan_operand(struct scanner *scanner, bool *has_quotes)
{
    while (accept(scanner, " ") || accept(scanner, "\t"))
        continue;
    return scan_word(scanner, has_quotes);
}

static bool ends_document(const char *line, struct here_document document)
{
    line += document.strips_tabs ? strspn(line, "\t") : 0;
    return strcspn(line, "\n") == strlen(document.delimiter) &&
           text_starts_with(line, document.delimiter);
}

/* Whether the body, which starts on the next line, is all the author's own text. */
static bool is_constant(const struct scanner *scanner, struct here_document document)
{
    const char *at = scanner->at + strcspn(scanner->at, "\n'\"\\");
    if (*at != '\n' || scanner->pending.count > 0)
        return false;
    while (*at == '\n' && !ends_document(at + 1, document))
        at += 1 + strcspn(at + 1, document.is_literal ? "\n\001" : "\n\001$`\\");
    return *at == '\n';
}

/* A quoted delimiter would keep variables from being read, so it loses its quotes, and the body is
 * escaped instead. Returns whether a value may get into the body. */
static bool scan_here_operator(struct scanner *scanner)
{
    struct here_document document = { .strips_tabs = accept(scanner, "-") };
    size_t start = scanner->out->size;
    struct script_word word = scan_operand(scanner, &document.is_literal);
    document.delimiter = word.text;
    if (!*word.text || strpbrk(word.text, WORD_ENDS "'\"\\$`#\001"))
        refuse(scanner, "a here-document has an unusual delimiter");
    buffer_truncate(scanner->out, start);
    buffer_format(scanner->out, "%s%s", *word.text == '-' ? " " : "", word.text);
    bool may_vary = !is_constant(scanner, document);
    VECTOR_PUSH(&scanner->pending, document);
    return may_vary;
}

static void scan_here_body(struct scanner *scanner, struct here_document document)
{
    struct word word = { 0 };
    for (bool is_over = false; *scanner->at && !is_over;) {
        is_over = ends_document(scanner->at, document);
        if (!document.is_literal) {
            scan_expanding(scanner, &word, '\n');
            continue;
        }
        while (*scanner->at && !accept(scanner, "\n")) {
            buffer_add_text(scanner->out, strchr("\\$`", *scanner->at) ? "\\" : "");
            if (*scanner->at == SCRIPT_MARK)
                put_value(scanner, &word, "", "}");
            else
                copy_byte(scanner, NULL);
        }
    }
    buffer_free(&word.text);
}

static void scan_here_bodies(struct scanner *scanner)
{
    size_t count = scanner->pending.count;
    struct here_document *documents = scanner->pending.items;
    scanner->pending.items = NULL;
    scanner->pending.count = scanner->pending.capacity = 0;
    for (size_t i = 0; i < count; i++)
        scan_here_body(scanner, documents[i]);
    free(documents);
}

static void scan_redirection(struct scanner *scanner, struct script_command *command)
{
    bool has_quotes;
    if (accept(scanner, "<(") || accept(scanner, ">(")) {
        scan_substitution(scanner);
        VECTOR_PUSH(&command->words, (struct script_word){ .text = "/dev/fd/N" });
        command->reads_script_data = true;
    } else if (accept(scanner, "<<<")) {
        scan_operand(scanner, &has_quotes);
        command->reads_script_data = true;
    } else if (accept(scanner, "<<")) {
        bool is_stdin = scanner->out->size < 3 || !isdigit((unsigned char)scanner->at[-3]);
        bool may_vary = scan_here_operator(scanner);
        command->reads_script_data = may_vary || (command->reads_script_data && !is_stdin);
    } else if (accept(scanner, ">&") || accept(scanner, "<&")) {
        struct script_word target = scan_operand(scanner, &has_quotes);
        if (target.has_value || target.has_expansion)
            script_note_code(&scanner->verdict, target.has_value,
                             "the shell expands it twice after >&");
    } else {
        bool writes = accept(scanner, ">>") || accept(scanner, ">|") || accept(scanner, ">");
        if (!writes)
            copy_byte(scanner, NULL);
        const char *name = path_name(scan_operand(scanner, &has_quotes).text);
        if (writes)
            text_list_add(&scanner->verdict.written, name);
        else
            command->reads_script_data = true;
    }
}

static void scan_comment(struct scanner *scanner)
{
    struct word word = { 0 };
    while (*scanner->at && *scanner->at != '\n') {
        if (*scanner->at == SCRIPT_MARK)
            put_value(scanner, &word, "", "}");
        else
            copy_byte(scanner, NULL);
    }
    buffer_free(&word.text);
}

static void add_word(struct scanner *scanner, struct script_command *command, bool is_nested)
{
    bool has_quotes;
    struct script_word word = scan_word(scanner, &has_quotes);
    bool is_descriptor = isdigit((unsigned char)*word.text) && !word.text[1] && *scanner->at &&
                         strchr("<>", *scanner->at);
    /* The unpaired parentheses of a case would be taken for the end of the substitution. */
    if (is_nested && text_equal(word.text, "case") && !has_quotes)
        refuse(scanner, "a case within $( ) is too hard to judge");
    if (!is_descriptor && (*word.text || has_quotes))
        VECTOR_PUSH(&command->words, word);
}

/* Between [[ and ]], the usual separators are operators. */
static bool is_in_test(const struct script_command *command)
{
    for (size_t i = command->words.count; i-- > 0;)
        if (text_equal(command->words.items[i].text, "[[") ||
            text_equal(command->words.items[i].text, "]]"))
            return *command->words.items[i].text == '[';
    return false;
}

static void scan_command(struct scanner *scanner, struct script_command *command, bool is_nested)
{
    while (*scanner->at) {
        struct word unused = { 0 };
        if (*scanner->at == '#')
            scan_comment(scanner);
        else if (!strchr(WORD_ENDS, *scanner->at))
            add_word(scanner, command, is_nested);
        else if (*scanner->at == ' ' || *scanner->at == '\t' ||
                 (*scanner->at != ';' && is_in_test(command)))
            copy_byte(scanner, NULL);
        else if (*scanner->at == '<' || *scanner->at == '>')
            scan_redirection(scanner, command);
        else if (accept(scanner, "(("))
            scan_arithmetic(scanner, &unused, "()", 2);
        else
            return;
        buffer_free(&unused.text);
    }
}

static void scan_commands(struct scanner *scanner, bool is_nested)
{
    /* Once there has been a pipe, a group of several commands may be reading it. */
    bool follows_pipe = is_nested;
    for (int depth = 0; *scanner->at && depth >= 0;) {
        struct script_command command = { .reads_script_data = follows_pipe };
        scan_command(scanner, &command, is_nested);
        script_judge_command(&scanner->verdict, &command);
        VECTOR_FREE(&command.words);
        if (accept(scanner, "\n")) {
            scan_here_bodies(scanner);
        } else if (accept(scanner, "()")) {
            scanner->verdict.stores_value = true;
        } else if (*scanner->at && !accept(scanner, "||")) {
            follows_pipe |= *scanner->at == '|';
            depth += is_nested ? (*scanner->at == '(') - (*scanner->at == ')') : 0;
            copy_byte(scanner, NULL);
        }
    }
}

const char *script_embed(struct arena *arena, struct buffer *out, const char *script,
                         struct script_value *values, size_t *culprit)
{
    struct scanner scanner = { arena, script, out, values, .verdict = { .arena = arena } };
    struct script_verdict *verdict = &scanner.verdict;
    scan_commands(&scanner, false);
    VECTOR_EACH (name, &verdict->written)
        if (**name && text_list_has(&verdict->run, *name))
            refuse(&scanner, "the command runs a file that it writes");
    text_list_free(&verdict->written);
    text_list_free(&verdict->run);
    VECTOR_FREE(&scanner.pending);
    *culprit = scanner.culprit;
    return verdict->refusal ? verdict->refusal : verdict->stores_value ? verdict->if_stored : NULL;
}
