#include "weir/services/python.h"

#include <string.h>

#include "python_program.h"
#include "weir/base/embedded.h"
#include "weir/os/files.h"
#include "weir/os/process.h"

#define IMPORT_TIMEOUT_MS 120000

/* The current folder leaves sys.path first, or a file there could shadow what the modules import.
 * Reads are unbuffered, so that they take nothing of the first request. */
static const char bootstrap[] =
    "import sys\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "for name, size in zip(sys.argv[2::2], sys.argv[3::2]):\n"
    "    module = sys.modules[name] = type(sys)(name)\n"
    "    source = b''\n"
    "    while len(source) < int(size):\n"
    "        source += sys.stdin.buffer.raw.read(int(size) - len(source)) or sys.exit(1)\n"
    "    exec(compile(source, '<weir>', 'exec'), vars(module))\n"
    "sys.path.insert(0, sys.argv[1])\n"
    "del sys.argv[1:]\n"
    "module.main()\n";

const char *python_module_source(const char *module)
{
    char *path = text_format("src/services/worker/%s.py", module);
    const struct embedded_file *file = embedded_find(path);
    free(path);
    return file->bytes;
}

void python_program_build(const char *interpreter, const char *folder, const char *const *modules,
                          struct text_list *argv, struct buffer *input)
{
    /* No bytecode: it goes by the second, so a quick edit and rerun would run the old code. */
    const char *const words[] = { interpreter, "-Bu", "-c", bootstrap, folder };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_list_add(argv, words[i]);
    for (; *modules; modules++) {
        const char *source = python_module_source(*modules);
        text_list_add(argv, *modules);
        text_list_give(argv, text_format("%zu", strlen(source)));
        buffer_add_text(input, source);
    }
}

static char *prefix_find(const char *prefix, const char *name)
{
    char *path = prefix && *prefix ? path_join(prefix, name) : NULL;
    if (!path || file_exists(path))
        return path;
    free(path);
    return NULL;
}

char *python_choose(const struct workflow *workflow, const char *named,
                    const char *(*variable)(void *context, const char *name), void *context)
{
    if (named && *named && !strchr(named, '/'))
        return text_copy(named);
    if (named && *named) {
        char *carried = prefix_find(workflow->folder, named);
        return carried ? carried : path_join(workflow->home, named);
    }
    char *found = prefix_find(workflow->home, ".venv/bin/python");
    if (!found)
        found = prefix_find(variable(context, "VIRTUAL_ENV"), "bin/python");
    if (!found)
        found = prefix_find(variable(context, "CONDA_PREFIX"), "bin/python");
    return found ? found : text_copy("python3");
}

static char *check_explain_end(const struct process_exit *exit, const struct buffer *err)
{
    if (exit->timed_out)
        return text_format("the import did not finish within %d s", IMPORT_TIMEOUT_MS / 1000);
    char *said = text_trimmed(buffer_text(err));
    const char *last_line = strrchr(said, '\n');
    char *text = text_format("Python exited with code %d%s%s", exit->code, *said ? ": " : "",
                             last_line ? last_line + 1 : said);
    free(said);
    return text;
}

void python_check_callables(const char *interpreter, const char *folder, const char *const *env,
                            const struct text_list *callables, struct text_list *faults)
{
    struct text_list argv = { 0 };
    struct buffer input = { 0 }, out = { 0 }, err = { 0 };
    python_program_build(interpreter, folder, (const char *const[]){ "weir_callables", NULL },
                         &argv, &input);
    VECTOR_EACH (callable, callables)
        buffer_format(&input, "%s%c", *callable, PYTHON_REPLY_MARK);
    struct process_options options = { .argv = (const char *const *)argv.items,
                                       .env = env,
                                       .folder = folder,
                                       .timeout_ms = IMPORT_TIMEOUT_MS };
    struct process_exit exit;
    struct error error = { 0 };
    bool has_run = process_run(&options, input.bytes, &out, &err, &exit, &error);

    const char *at = buffer_text(&out);
    while (faults->count < callables->count && (at = strchr(at, PYTHON_REPLY_MARK))) {
        at++;
        text_list_give(faults, text_copy_bytes(at, strcspn(at, "\n")));
    }
    /* The first without an answer is the one that ended Python. */
    if (faults->count < callables->count)
        text_list_give(faults, has_run ? check_explain_end(&exit, &err) : text_copy(error.message));
    while (faults->count < callables->count)
        text_list_add(faults, "");
    error_clear(&error);
    buffer_free(&input);
    buffer_free(&out);
    buffer_free(&err);
    text_list_free(&argv);
}
