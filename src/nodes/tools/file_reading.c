/* The tools that look at the workspace. */
#include <fnmatch.h>
#include <string.h>

#include "weir/base/regex.h"
#include "weir/os/files.h"
#include "workspace.h"

enum { DEEPEST = 64, LONGEST_SHOWN_LINE = 2000 };
#define LOAD_LIMIT (4 * MEGABYTE)

struct listing {
    struct tool_call *call;
    struct json *entries;
    int64_t room;
};

static bool listing_visit(struct walk *walk, const char *path, const struct stat *facts, int depth)
{
    struct listing *listing = walk->context;
    if (listing->room-- <= 0)
        return false;
    struct json *entry = json_append(listing->entries, json_new_object());
    json_set_text(entry, "name", path_name(path));
    json_set_text(entry, "path", workspace_name(listing->call, path));
    json_set_text(entry, "type",
                  S_ISDIR(facts->st_mode)   ? "directory"
                  : S_ISLNK(facts->st_mode) ? "link"
                                            : "file");
    json_set(entry, "size", S_ISREG(facts->st_mode) ? json_new_integer(facts->st_size) : NULL);
    json_set_integer(entry, "depth", depth);
    return true;
}

static struct json *list_folder(struct tool_call *call, const char *name, int max_depth,
                                const char *key)
{
    const char *folder = workspace_path(call, name, PATH_READ);
    if (!folder || !folder_exists(folder)) {
        error_set(&call->error, ERROR_NOT_FOUND, "%s is not a folder", name);
        return NULL;
    }
    struct json *result = json_new_object();
    struct listing listing = { call, json_set(result, key, json_new_array()),
                               argument_integer(call, "limit") };
    struct walk walk = { argument_flag(call, "recursive") ? MIN_OF(max_depth, DEEPEST) : 1,
                         argument_flag(call, "include_hidden"), listing_visit, &listing };
    json_set_boolean(result, "truncated", !workspace_walk(&walk, folder, 1));
    return result;
}

static struct json *describe_available_files(struct tool_call *call)
{
    return list_folder(call, ".", DEEPEST, "files");
}

static struct json *list_directory(struct tool_call *call)
{
    return list_folder(call, argument_text(call, "path"), (int)argument_integer(call, "max_depth"),
                       "entries");
}

static const char *read_argument_file(struct tool_call *call)
{
    const char *path = workspace_path(call, argument_text(call, "path"), PATH_READ);
    return path ? workspace_read(call, path, argument_text(call, "encoding")) : NULL;
}

static struct json *read_text_file_snippet(struct tool_call *call)
{
    const char *text = read_argument_file(call);
    if (!text)
        return NULL;
    size_t size = strlen(text), offset = (size_t)MAX_OF(argument_integer(call, "offset"), 0);
    size_t start = utf8_prefix_size(text, size, offset);
    size_t taken = utf8_prefix_size(text + start, size - start,
                                    (size_t)MAX_OF(argument_integer(call, "limit"), 0));
    struct json *result = json_new_object();
    json_set(result, "snippet", json_new_bytes(text + start, taken));
    json_set_boolean(result, "truncated", start + taken < size);
    json_set_integer(result, "length", (int64_t)utf8_length(text, size));
    json_set_integer(result, "offset", (int64_t)offset);
    return result;
}

static struct json *read_file_segment(struct tool_call *call)
{
    const char *text = read_argument_file(call);
    if (!text)
        return NULL;
    struct text_list lines = { 0 };
    lines_split(&lines, text);
    int64_t total = (int64_t)lines.count, first = MAX_OF(argument_integer(call, "start_line"), 1);
    int64_t last = MIN_OF(first + MAX_OF(argument_integer(call, "line_count"), 1) - 1, total);
    struct buffer snippet = { 0 };
    struct json *offsets = json_in_arena(&call->arena, json_new_array());
    size_t offset = 0;
    for (int64_t number = 1; number <= last; number++) {
        const char *line = lines.items[number - 1];
        if (number >= first) {
            if (argument_flag(call, "inline_line_numbers"))
                buffer_format(&snippet, "%4d| ", (int)number);
            buffer_add_text(&snippet, line);
            json_append(offsets, json_new_integer((int64_t)offset));
        }
        offset += utf8_length(line, strlen(line));
    }
    struct json *result = json_new_object();
    json_set_text(result, "snippet", buffer_text(&snippet));
    json_set_integer(result, "start_line", first);
    json_set_integer(result, "end_line", last);
    json_set_integer(result, "total_lines", total);
    json_set_boolean(result, "truncated", last < total);
    if (argument_flag(call, "include_line_offsets"))
        json_set(result, "line_offsets", json_copy(offsets));
    buffer_free(&snippet);
    text_list_free(&lines);
    return result;
}

static const char *image_media_type(const struct buffer *bytes)
{
    static const struct {
        size_t offset;
        const char *magic, *type;
    } formats[] = {
        { 0, "\x89PNG", "image/png" },
        { 0, "\xff\xd8\xff", "image/jpeg" },
        { 0, "GIF8", "image/gif" },
        { 8, "WEBPVP8", "image/webp" },
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (bytes->size > formats[i].offset &&
            text_starts_with(bytes->bytes + formats[i].offset, formats[i].magic))
            return formats[i].type;
    return NULL;
}

static struct json *present_file(struct tool_call *call, const char *name,
                                 const struct buffer *bytes)
{
    const char *media_type = image_media_type(bytes);
    if (media_type) {
        struct buffer encoded = { 0 };
        base64_write(&encoded, bytes->bytes, bytes->size);
        call->image = json_in_arena(&call->arena, json_new_object());
        json_set_text(call->image, "media_type", media_type);
        json_set_text(call->image, "data", buffer_text(&encoded));
        buffer_free(&encoded);
        return json_new_text(arena_format(&call->arena, "The image %s follows.", name));
    }
    if (!memchr(buffer_text(bytes), '\0', bytes->size))
        return json_new_bytes(buffer_text(bytes), bytes->size);
    error_set(&call->error, ERROR_UNSUPPORTED, "%s is neither text nor an image", name);
    return NULL;
}

static struct json *load_file(struct tool_call *call)
{
    const char *name = argument_text(call, "path_or_id");
    const char *path = workspace_path(call, name, PATH_READ);
    struct buffer bytes = { 0 };
    struct json *result = NULL;
    if (!path || !file_is_regular(path))
        error_set(&call->error, ERROR_NOT_FOUND, "%s is not a file", name);
    else if (file_read(path, LOAD_LIMIT, &bytes, &call->error))
        result = present_file(call, name, &bytes);
    buffer_free(&bytes);
    return result;
}

struct search {
    struct tool_call *call;
    struct regex *regex;
    struct json *matches;
    int64_t room;
};

static bool globs_match(const struct json *globs, const char *name)
{
    JSON_EACH (item, globs) {
        const char *glob = json_text(item, "");
        if (fnmatch(glob + (text_starts_with(glob, "**/") ? 3 : 0), name, 0) == 0 ||
            fnmatch(glob, name, 0) == 0 || fnmatch(glob, path_name(name), 0) == 0)
            return true;
    }
    return false;
}

static struct json *line_shown(const char *line)
{
    return json_new_bytes(line, utf8_prefix_size(line, strcspn(line, "\r\n"), LONGEST_SHOWN_LINE));
}

static struct json *lines_between(const struct text_list *lines, int64_t start, int64_t end)
{
    struct json *list = json_new_array();
    for (int64_t i = MAX_OF(start, 0); i < MIN_OF(end, (int64_t)lines->count); i++)
        json_append(list, line_shown(lines->items[i]));
    return list;
}

static bool search_lines(struct search *search, const char *name, const struct text_list *lines)
{
    struct tool_call *call = search->call;
    for (int64_t i = 0; i < (int64_t)lines->count && !call->error.code; i++) {
        const char *line = lines->items[i];
        size_t offset = 0, start, end;
        if (!regex_next(search->regex, line, strcspn(line, "\r\n"), &offset, &call->error))
            continue;
        if (search->room-- <= 0)
            return false;
        regex_group(search->regex, 0, &start, &end);
        struct json *match = json_append(search->matches, json_new_object());
        json_set_text(match, "file", name);
        json_set_integer(match, "line", i + 1);
        json_set_integer(match, "column", (int64_t)utf8_length(line, start) + 1);
        json_set(match, "line_text", line_shown(line));
        json_set(match, "before",
                 lines_between(lines, i - argument_integer(call, "before_context"), i));
        json_set(match, "after",
                 lines_between(lines, i + 1, i + 1 + argument_integer(call, "after_context")));
    }
    return !call->error.code;
}

static bool search_visit(struct walk *walk, const char *path, const struct stat *facts,
                         int depth UNUSED)
{
    struct search *search = walk->context;
    const char *name = workspace_name(search->call, path);
    const struct json *wanted = json_get(search->call->arguments, "globs");
    if (!S_ISREG(facts->st_mode) || (json_first(wanted) && !globs_match(wanted, name)) ||
        globs_match(json_get(search->call->arguments, "exclude_globs"), name))
        return true;
    struct buffer bytes = { 0 };
    struct text_list lines = { 0 };
    if (file_read(path, TOOL_FILE_LIMIT, &bytes, NULL) && strlen(buffer_text(&bytes)) == bytes.size)
        lines_split(&lines, buffer_text(&bytes));
    bool goes_on = search_lines(search, name, &lines);
    text_list_free(&lines);
    buffer_free(&bytes);
    return goes_on;
}

static struct json *search_in_files(struct tool_call *call)
{
    const char *root = workspace_path(call, ".", PATH_READ);
    const char *pattern = argument_text(call, "pattern");
    if (!argument_flag(call, "use_regex"))
        pattern = arena_format(
            &call->arena, "\\Q%s\\E",
            (char *)arena_adopt(&call->arena, text_replaced(pattern, "\\E", "\\E\\\\E\\Q"), free));
    unsigned flags = argument_flag(call, "case_sensitive") ? 0 : REGEX_IGNORE_CASE;
    struct regex *regex = root ? regex_new(pattern, flags, &call->error) : NULL;
    if (!regex)
        return NULL;
    struct json *result = json_new_object();
    struct search search = { call, regex, json_set(result, "matches", json_new_array()),
                             argument_integer(call, "max_results") };
    struct walk walk = { DEEPEST, argument_flag(call, "include_hidden"), search_visit, &search };
    json_set_boolean(result, "limited", !workspace_walk(&walk, root, 1));
    regex_free(regex);
    return result;
}

#define HIDDEN                                                                                     \
    OPTIONAL("include_hidden", FIELD_BOOLEAN, "false", "Include names that start with a dot.")

const struct builtin_tool file_reading_tools[] = {
    {
        .name = "describe_available_files",
        .description = "List the files in the workspace.",
        .parameters =
            PARAMETERS(OPTIONAL("recursive", FIELD_BOOLEAN, "true", "Enter folders."),
                       OPTIONAL("limit", FIELD_INTEGER, "200", "The most entries."), HIDDEN),
        .run = describe_available_files,
    },
    {
        .name = "list_directory",
        .description = "List one folder of the workspace.",
        .parameters =
            PARAMETERS(OPTIONAL("path", FIELD_NAME, ".", "The folder."),
                       OPTIONAL("recursive", FIELD_BOOLEAN, "false", "Enter folders."),
                       OPTIONAL("max_depth", FIELD_INTEGER, "3", "How deep to go."),
                       OPTIONAL("limit", FIELD_INTEGER, "500", "The most entries."), HIDDEN),
        .run = list_directory,
    },
    {
        .name = "read_text_file_snippet",
        .description = "Read part of a text file, counted in characters.",
        .parameters = PARAMETERS(
            PATH_PARAMETER, OPTIONAL("offset", FIELD_INTEGER, "0", "Characters to skip."),
            OPTIONAL("limit", FIELD_INTEGER, "4000", "The most characters."), ENCODING_PARAMETER),
        .run = read_text_file_snippet,
    },
    {
        .name = "read_file_segment",
        .description = "Read a range of lines from a text file.",
        .parameters = PARAMETERS(
            PATH_PARAMETER, OPTIONAL("start_line", FIELD_INTEGER, "1", "Counted from 1."),
            OPTIONAL("line_count", FIELD_INTEGER, "40", "The most lines."),
            OPTIONAL("inline_line_numbers", FIELD_BOOLEAN, "false", "Number the lines."),
            OPTIONAL("include_line_offsets", FIELD_BOOLEAN, "false", "Say where each starts."),
            ENCODING_PARAMETER),
        .run = read_file_segment,
    },
    {
        .name = "load_file",
        .description = "Look at a whole text file or an image.",
        .parameters = PARAMETERS(REQUIRED("path_or_id", FIELD_NAME, "A path in the workspace.")),
        .run = load_file,
    },
    {
        .name = "search_in_files",
        .description = "Find the lines of the workspace's text files that match a pattern.",
        .parameters = PARAMETERS(
            REQUIRED("pattern", FIELD_NAME, "What to look for."),
            TEXTS("globs", false, "Only files that match one of these."),
            TEXTS("exclude_globs", false, "No files that match one of these."),
            OPTIONAL("use_regex", FIELD_BOOLEAN, "true", "Take it as a regular expression."),
            OPTIONAL("case_sensitive", FIELD_BOOLEAN, "false", "Tell upper from lower case."),
            OPTIONAL("max_results", FIELD_INTEGER, "200", "The most matches."),
            OPTIONAL("before_context", FIELD_INTEGER, "2", "Lines to show before each."),
            OPTIONAL("after_context", FIELD_INTEGER, "2", "Lines to show after each."), HIDDEN),
        .run = search_in_files,
    },
    { 0 },
};
