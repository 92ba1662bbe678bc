#include "language.h"

#include <string.h>
#include <strings.h>

#include "keeper/protocol.h"
#include "weir/os/files.h"

enum { RUN_MEMORY_MB = 512, COMPILE_MEMORY_MB = 2048 };

#define SOURCE CODE_FOLDER "/main"
#define BINARY_PATH CODE_FOLDER "/" BINARY_NAME
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct language languages[] = {
    { .names = NAMES("python", "py", "py3", "python3"),
      .program = "python3",
      .package = "python3",
      .source_path = SOURCE ".py",
      .run = "python3 -I -u " SOURCE ".py",
      .print_version = "import sys; print('%d.%d.%d' % sys.version_info[:3])" },
    { .names = NAMES("bash", "sh", "shell"),
      .program = "bash",
      .package = "bash",
      .source_path = SOURCE ".sh",
      .run = "bash " SOURCE ".sh",
      .print_version = "echo \"${BASH_VERSION%%[!0-9.]*}\"" },
    { .names = NAMES("javascript", "js", "node", "node-js", "node-javascript"),
      .program = "node",
      .package = "nodejs",
      .source_path = SOURCE ".js",
      .run = "node " SOURCE ".js",
      .print_version = "console.log(process.versions.node)",
      .reserves_addresses = true },
    { .names = NAMES("c", "gcc"),
      .program = "gcc",
      .package = "gcc",
      .source_path = SOURCE ".c",
      .compile = "gcc -O2 -pipe -o " BINARY_NAME " " SOURCE ".c -lm",
      .run = BINARY_PATH,
      .print_version = "#include <stdio.h>\nint main(void) { puts(__VERSION__); }" },
    { .names = NAMES("c++", "cpp", "g++"),
      .program = "g++",
      .package = "g++",
      .source_path = SOURCE ".cpp",
      .compile = "g++ -O2 -pipe -o " BINARY_NAME " " SOURCE ".cpp",
      .run = BINARY_PATH,
      .print_version = "#include <stdio.h>\nint main(void) { puts(__VERSION__); }" },
};

const struct language *language_find(const char *name, struct error *error)
{
    const struct language *found = NULL;
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        for (const char *const *known = languages[i].names; *known; known++)
            found = strcasecmp(*known, name) == 0 ? &languages[i] : found;
    char *program = found ? path_find_program(found->program, INSIDE_PATH, "/") : NULL;
    if (!found)
        error_set(error, ERROR_UNSUPPORTED,
                  "the local sandbox runs python, bash, javascript, c and c++; for \"%s\" set "
                  "sandbox_url to a Piston server",
                  name);
    else if (!program)
        error_set(error, ERROR_NOT_FOUND, "the sandbox needs /usr/bin/%s: apt install %s",
                  found->program, found->package);
    free(program);
    return program ? found : NULL;
}

struct stage stage_of(const struct sandbox_job *job, const struct language *language, bool compiles)
{
    struct stage stage = { language, compiles, compiles ? job->compile : job->run };
    if (stage.limits.memory_bytes <= 0)
        stage.limits.memory_bytes = (compiles ? COMPILE_MEMORY_MB : RUN_MEMORY_MB) * MEGABYTE;
    return stage;
}

static struct text_list stage_words(const struct stage *stage, const struct sandbox_job *job)
{
    const struct language *language = stage->language;
    bool is_binary = language->compile && !stage->compiles;
    struct text_list words = { 0 };
    text_list_add(&words, is_binary ? BINARY_PATH : language->source_path);
    text_list_split(&words, stage->compiles ? language->compile : language->run, ' ');
    JSON_EACH (argument, stage->compiles ? NULL : job->args)
        text_list_add(&words, json_text(argument, ""));
    return words;
}

void stage_write_request(struct buffer *out, const struct stage *stage,
                         const struct sandbox_job *job, const char *program, size_t size)
{
    struct keeper_request request = {
        .program_size = (int64_t)size,
        .input_size = stage->compiles ? 0 : (int64_t)job->input_size,
        .cpu_seconds = (stage->limits.cpu_ms + 999) / 1000,
        .memory_bytes = stage->limits.memory_bytes,
        .processes = job->processes,
        .caps_data_only = stage->language->reserves_addresses,
        .compiles = stage->compiles,
    };
    struct text_list words = stage_words(stage, job);
    VECTOR_EACH (word, &words)
        request.words_size += (int64_t)strlen(*word) + 1;
    buffer_add(out, &request, sizeof request);
    VECTOR_EACH (word, &words)
        buffer_add(out, *word, strlen(*word) + 1);
    buffer_add(out, program, size);
    buffer_add(out, job->input, (size_t)request.input_size);
    text_list_free(&words);
}
