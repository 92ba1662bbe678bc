/* Reading one of weir's own bundles. */
#include "loader.h"

#include <string.h>

#include "carried.h"
#include "weir/base/hash.h"
#include "weir/model/config.h"

static const struct field file_fields[] = {
    { .key = "text", .type = FIELD_JSON, .is_structure = true },
    { .key = "base64", .type = FIELD_JSON, .is_structure = true },
    { .key = "executable", .type = FIELD_BOOLEAN },
};

static const struct field bundle_fields[] = {
    { .key = "format", .type = FIELD_NAME },
    { .key = "workflow", .type = FIELD_WORKFLOW, .required = true },
    { .key = "files", .type = FIELD_JSON, .is_structure = true },
    { .key = "requires", .type = FIELD_JSON },
};

static bool read_contents(const struct import *import, const struct tree *entry,
                          struct carried_file *file)
{
    const struct tree *text = tree_get(entry, "text"), *base64 = tree_get(entry, "base64");
    const struct tree *contents = text ? text : base64;
    if ((text && base64) || tree_json_type(contents) != JSON_TEXT) {
        problems_add(import->problems, ERROR_INVALID, entry->pos,
                     "the file \"%s\" needs either \"text\" or \"base64\"", file->path);
        return false;
    }
    file->bytes = contents->text;
    file->size = strlen(contents->text);
    if (text)
        return true;
    struct buffer decoded = { 0 };
    bool is_valid = base64_read(&decoded, file->bytes, file->size);
    file->size = decoded.size;
    file->bytes = arena_adopt(import->arena, buffer_take(&decoded), free);
    if (!is_valid)
        problems_add(import->problems, ERROR_INVALID, base64->pos,
                     "the file \"%s\" is not valid base64", file->path);
    return is_valid;
}

static bool read_file(const struct import *import, struct tree *entry, struct carried_file *file)
{
    const char *fault = carried_path_fault(entry->key);
    if (fault) {
        problems_add(import->problems, ERROR_INVALID, entry->key_pos,
                     "a bundle cannot hold the file \"%s\": %s", entry->key, fault);
        return false;
    }
    struct config_reading reading = { .table = FIELD_TABLE(file_fields),
                                      .owner = "a bundle's file",
                                      .problems = import->problems };
    struct json *typed = config_read(&reading, entry);
    *file = (struct carried_file){ .path = entry->key,
                                   .is_executable =
                                       json_boolean(json_get(typed, "executable"), false) };
    json_free(typed);
    return read_contents(import, entry, file);
}

static void check_no_file_is_folder(const struct import *import, const struct tree *files)
{
    struct map paths = { 0 };
    TREE_EACH (entry, files)
        map_put(&paths, entry->key, entry);
    TREE_EACH (entry, files) {
        char *folder = carried_path_fault(entry->key) ? text_copy("") : text_copy(entry->key);
        for (char *slash; (slash = strrchr(folder, '/'));) {
            *slash = '\0';
            if (map_has(&paths, folder))
                problems_add(import->problems, ERROR_INVALID, entry->key_pos,
                             "\"%s\" is both a file and a folder in the bundle", folder);
        }
        free(folder);
    }
    map_free(&paths, NULL);
}

static void read_files(const struct import *import, const struct tree *files)
{
    if (tree_is_null(files))
        return;
    if (files->type != TREE_MAP) {
        problems_add(import->problems, ERROR_INVALID, files->pos,
                     "\"files\" must be a map from each path to its contents");
        return;
    }
    struct carried_file *items = ARENA_ARRAY(import->arena, struct carried_file, files->count);
    size_t count = 0;
    TREE_EACH (entry, files)
        count += read_file(import, entry, &items[count]);
    check_no_file_is_folder(import, files);
    import->loader->files = (struct carried_files){ items, count };
}

struct tree *bundle_import(struct import *import)
{
    const struct tree *format = tree_get(import->document, "format");
    const char *name = tree_text(format) ? format->text : "";
    if (!text_equal(name, BUNDLE_FORMAT)) {
        problems_add(import->problems, ERROR_UNSUPPORTED, format->pos,
                     "the format \"%s\" is not \"" BUNDLE_FORMAT "\"%s", name,
                     text_starts_with(name, "weir-bundle/") ? "; this bundle needs a newer weir"
                                                            : "");
        return NULL;
    }
    struct config_reading reading = {
        .table = FIELD_TABLE(bundle_fields),
        .owner = "a bundle",
        .pos = import->document->pos,
        .problems = import->problems,
    };
    struct json *typed = json_in_arena(import->arena, config_read(&reading, import->document));
    read_files(import, tree_get(import->document, "files"));
    return json_get(typed, "workflow") ? tree_get(import->document, "workflow") : NULL;
}
