/* Shell completion. The scripts know nothing of the commands: they ask weir for the candidates, and
 * get a line for each with a tab and a description, after a first line that says "files" if file
 * names fit too. */
#include <string.h>

#include "commands.h"
#include "print.h"
#include "weir/client/runs.h"

enum { MOST_RUNS = 50 };

static const char *const shells[] = { "bash", "zsh", "fish", NULL };
static const char *const scripts[] = {
    "_weir() {\n"
    "    local word words=() lines current=${COMP_WORDS[COMP_CWORD]#=}\n"
    "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
    "        [[ $word == = ]] || words+=(\"$word\")\n"
    "    done\n"
    "    mapfile -t lines < <(\"$1\" completions bash -- \"${words[@]}\" \"$current\" "
    "2>/dev/null)\n"
    "    COMPREPLY=()\n"
    "    for word in \"${lines[@]:1}\"; do\n"
    "        COMPREPLY+=(\"${word%%$'\\t'*}\")\n"
    "    done\n"
    "    if [[ ${lines[0]-} == files ]]; then\n"
    "        mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -f -- \"$current\")\n"
    "    fi\n"
    "}\n"
    "complete -o filenames -F _weir weir\n",

    "#compdef weir\n"
    "_weir() {\n"
    "    local -a lines candidates\n"
    "    lines=(\"${(@f)$($words[1] completions zsh -- \"${(@Q)words[2,CURRENT]}\" "
    "2>/dev/null)}\")\n"
    "    candidates=(\"${(@)${(@)lines[2,-1]//:/\\\\:}/$'\\t'/:}\")\n"
    "    _describe -V weir candidates\n"
    "    [[ $lines[1] != files ]] || _files\n"
    "}\n"
    "if [[ $funcstack[1] == _weir ]]; then _weir \"$@\"; else compdef _weir weir; fi\n",

    "function __weir_candidates\n"
    "    set -l words (commandline -opc)\n"
    "    set -l current (commandline -ct)\n"
    "    set -l lines (weir completions fish -- $words[2..] \"$current\" 2>/dev/null)\n"
    "    string join -- \\n $lines[2..]\n"
    "    test \"$lines[1]\" = files; and __fish_complete_path \"$current\"\n"
    "end\n"
    "complete -c weir -f -k -a '(__weir_candidates)'\n",
};

struct completion {
    const char *start; /* What has been typed of the word. */
    bool takes_files;
    struct printer out;
};

static void completion_offer(struct completion *completion, const char *word, const char *summary)
{
    if (!text_starts_with(word, completion->start) || strpbrk(word, "\t\n"))
        return;
    print(&completion->out, INK_PLAIN, "%s\t", word);
    print_cell(&completion->out, INK_PLAIN, summary, 0);
    print(&completion->out, INK_PLAIN, "\n");
}

static void completion_offer_runs(struct completion *completion, bool needs_prompt)
{
    struct arena arena = { 0 };
    struct run_entries entries = { 0 };
    runs_list(&arena, &entries, NULL);
    if (!needs_prompt)
        completion_offer(completion, "last", "the newest run");
    size_t count = 0;
    VECTOR_EACH (entry, &entries) {
        const struct run_header *run = &entry->header;
        if (!entry->damage && (run->has_open_prompts || !needs_prompt) &&
            text_starts_with(run->id.text, completion->start) && count++ < MOST_RUNS)
            completion_offer(
                completion, run->id.text,
                arena_format(&arena, "%s, %s", run->name, run_status_name(run->status)));
    }
    VECTOR_FREE(&entries);
    arena_clear(&arena);
}

static void completion_offer_nodes(struct completion *completion, const struct invocation *typed)
{
    const char *run = invocation_operand(typed, 0);
    struct run_view *view = run ? runs_open(run, NULL) : NULL;
    if (view && typed->command->operands[0].type == ARGUMENT_ASKING_RUN) {
        VECTOR_EACH (prompt, &view->open_prompts)
            completion_offer(completion, (*prompt)->node, (*prompt)->text);
    } else {
        for (size_t i = 0; view && i < view->workflow->node_count; i++)
            completion_offer(completion, view->workflow->nodes[i].id,
                             node_status_name(view->top->nodes[i].status));
    }
    run_view_close(view);
}

static void completion_offer_values(struct completion *completion, const struct invocation *typed,
                                    enum argument_type type, const char *const *choices)
{
    completion->takes_files = type == ARGUMENT_FILE;
    for (; choices && *choices; choices++)
        completion_offer(completion, *choices, "");
    if (type == ARGUMENT_RUN || type == ARGUMENT_ASKING_RUN)
        completion_offer_runs(completion, type == ARGUMENT_ASKING_RUN);
    if (type == ARGUMENT_NODE)
        completion_offer_nodes(completion, typed);
}

static void completion_offer_options(struct completion *completion, const struct command *command)
{
    OPTION_EACH (option, command) {
        char *spelling = text_format("--%s", option->name);
        completion_offer(completion, spelling, option->help);
        free(spelling);
    }
}

/* typed ends with the word, so that is its last option's value or else its last operand. */
static void completion_offer_arguments(struct completion *completion,
                                       const struct invocation *typed)
{
    VECTOR_EACH (given, &typed->options) {
        if (given->value == completion->start) {
            completion_offer_values(completion, typed, given->option->type, given->option->choices);
            return;
        }
    }
    if (*completion->start == '-') {
        completion_offer_options(completion, typed->command);
        return;
    }
    size_t place = 0;
    OPERAND_EACH (operand, typed->command) {
        if (++place == typed->operands.count || (operand->repeats && place < typed->operands.count))
            completion_offer_values(completion, typed, operand->type, operand->choices);
    }
}

/* words are those after "weir", the last of them unfinished. */
static void candidates_print(const char *const *words, size_t count)
{
    struct text_list copies = { 0 };
    for (size_t i = 0; i < count; i++)
        text_list_add(&copies, words[i]);
    struct completion completion = { .start = copies.items[count - 1], .out.stream = stdout };
    struct invocation typed = { .command = command_find(words[0]) };
    if (count == 1 || (count == 2 && text_equal(words[0], "help"))) {
        completion.takes_files = count == 1 && *completion.start;
        for (const struct command *const *command = commands; *command; command++)
            completion_offer(&completion, (*command)->name, (*command)->summary);
    } else if (typed.command) {
        invocation_parse(&typed, copies.items + 1, NULL);
        completion_offer_arguments(&completion, &typed);
    }
    puts(completion.takes_files ? "files" : "words");
    printer_flush(&completion.out);
    invocation_free(&typed);
    text_list_free(&copies);
}

static int completions(const struct invocation *invocation)
{
    size_t word_count = invocation->operands.count - 1;
    if (word_count)
        candidates_print(invocation->operands.items + 1, word_count);
    else
        fputs(scripts[text_index_in(invocation_operand(invocation, 0), shells)], stdout);
    return EXIT_OK;
}

const struct command completions_command = {
    .name = "completions",
    .group = GROUP_OTHER,
    .summary = "Print the completion script for bash, zsh or fish",
    .description = "It completes commands, options, run ids and node names. The script itself "
                   "gives the WORDs, to ask what may come next.",
    .examples = "source <(weir completions bash)",
    .operands = { { .name = "SHELL", .choices = shells },
                  { .name = "WORD", .is_optional = true, .repeats = true } },
    .run = completions,
};
