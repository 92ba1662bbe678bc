/* The input as a bundle, and as the path and text of a file in one. What loads must carry no path
 * that leaves its folder, and must export to bytes that export to themselves. */
#include <string.h>

#include "weir/format/bundle.h"
#include "weir/format/dotenv.h"
#include "weir/format/load.h"
#include "weir/nodes/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool export_text(struct buffer *out, const char *bytes, size_t size)
{
    struct problems problems = { 0 };
    struct workflow *root =
        workflow_load_text(bytes, size, "/nonexistent/b.json",
                           &(struct load_options){ .kinds = &node_registry }, &problems);
    for (size_t i = 0; root && i < root->file_count; i++) {
        char *framed = text_format("/%s/", root->files[i].path);
        if (strstr(framed, "//") || strstr(framed, "/../") || strstr(framed, "/.env/"))
            abort();
        free(framed);
    }
    bool is_written = !problems_error_count(&problems) && bundle_write(out, root, &problems);
    workflow_free(root);
    problems_free(&problems);
    return is_written;
}

static void check_stable(const char *bytes, size_t size)
{
    struct buffer first = { 0 }, second = { 0 };
    if (export_text(&first, bytes, size) &&
        !(export_text(&second, first.bytes, first.size) && text_equal(first.bytes, second.bytes)))
        abort();
    buffer_free(&first);
    buffer_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes, *line_end = memchr(text, '\n', size);
    size_t path_size = line_end ? (size_t)(line_end - text) : size;
    struct buffer bundle = { 0 };
    buffer_add_text(&bundle, "{\"format\": \"weir-bundle/1\", \"workflow\": {\"nodes\": [{\"id\": "
                             "\"a\", \"type\": \"passthrough\"}]}, \"files\": {");
    json_write_text(&bundle, text, path_size);
    buffer_add_text(&bundle, ": {\"text\": ");
    json_write_text(&bundle, text + path_size, size - path_size);
    buffer_add_text(&bundle, "}}}");
    check_stable(bundle.bytes, bundle.size);
    check_stable(text, size);
    json_free(dotenv_parse(text, size));
    buffer_free(&bundle);
    return 0;
}
