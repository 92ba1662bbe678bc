#include "weir/format/dotenv.h"

#include <string.h>

#include "source.h"
#include "weir/os/files.h"

#define BLANKS " \t"

static bool ends_line(const char *at)
{
    at += strspn(at, BLANKS);
    return !*at || *at == '\n' || *at == '#';
}

/* The quote that closes the value, or NULL. One on a later line must end that line. */
static const char *find_closing_quote(const char *opening)
{
    bool is_first_line = true;
    for (const char *at = opening + 1; *at; at++) {
        if (*at == '\\' && *opening == '"' && at[1])
            at++;
        else if (*at == '\n')
            is_first_line = false;
        else if (*at == *opening && ends_line(at + 1))
            return at;
        else if (*at == *opening && !is_first_line)
            break;
    }
    return NULL;
}

static void add_quoted(struct buffer *value, const char *opening, const char *closing)
{
    static const char escapes[] = "n\"\\$", meanings[] = "\n\"\\$";
    for (const char *at = opening + 1; at < closing; at++) {
        const char *escape = *at == '\\' && *opening == '"' ? strchr(escapes, at[1]) : NULL;
        buffer_add_byte(value, escape ? meanings[escape - escapes] : *at);
        at += escape != NULL;
    }
}

/* Returns where the value ends. */
static const char *read_value(struct buffer *value, const char *after_equals)
{
    const char *start = after_equals + strspn(after_equals, BLANKS);
    const char *closing = *start == '"' || *start == '\'' ? find_closing_quote(start) : NULL;
    if (closing) {
        add_quoted(value, start, closing);
        return closing;
    }
    const char *end = start;
    while (*end && *end != '\n' && !(*end == '#' && strchr(BLANKS, end[-1])))
        end++;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    buffer_add(value, start, (size_t)(end - start));
    return end;
}

/* Returns a place on the last line that it read. */
static const char *read_assignment(struct map *values, const char *line)
{
    const char *name = line + strspn(line, BLANKS);
    if (text_starts_with(name, "export ") || text_starts_with(name, "export\t"))
        name += strlen("export") + strspn(name + strlen("export"), BLANKS);
    size_t name_size = strcspn(name, BLANKS "=#\n");
    const char *equals = name + name_size + strspn(name + name_size, BLANKS);
    if (!name_size || *equals != '=')
        return line;
    struct buffer value = { 0 };
    const char *end = read_value(&value, equals + 1);
    char *key = text_copy_bytes(name, name_size);
    free(map_put(values, key, buffer_take(&value)));
    free(key);
    return end;
}

struct json *dotenv_parse(const char *bytes, size_t size)
{
    struct buffer repaired = { 0 };
    size_t bom_size = utf8_bom_size(bytes, size);
    utf8_repair(&repaired, bytes + bom_size, size - bom_size);
    char *text = text_replaced(buffer_text(&repaired), "\r\n", "\n");
    for (char *at = text; (at = strchr(at, '\r'));)
        *at = '\n';

    struct map values = { 0 };
    for (const char *line = text; *line; line += *line == '\n')
        line = strchrnul(read_assignment(&values, line), '\n');
    struct json *object = json_new_object();
    MAP_EACH (entry, &values)
        json_add(object, map_key(entry), json_new_text(map_value(entry)));
    map_free(&values, free);
    free(text);
    buffer_free(&repaired);
    return object;
}

struct json *dotenv_load(const char *folder, struct error *error)
{
    char *path = path_join(folder, ".env");
    struct buffer text = { 0 };
    /* Some people keep a virtual environment under that name. */
    bool is_absent = !file_exists(path) || folder_exists(path);
    struct json *values = is_absent || source_read(path, &text, error)
                              ? dotenv_parse(buffer_text(&text), text.size)
                              : NULL;
    buffer_free(&text);
    free(path);
    return values;
}
