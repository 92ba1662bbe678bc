#include "theme.h"

#include <string.h>

#include "colour.h"
#include "weir/base/arena.h"
#include "weir/base/embedded.h"
#include "weir/os/files.h"

#define THEME_FOLDER "themes/"
#define THEME_ENDING ".theme"

struct wording {
    const char *text;
    struct source_pos pos;
    bool is_being_read;
};

struct theme_source {
    struct arena arena;
    struct wording roles[ROLE_COUNT];
};

/* Attributes are in the order of their bits, and colours in that of their numbers. */
static const char *const attribute_names[] = {
    "bold", "dim", "italic", "underline", "reverse", NULL
};
static const char *const colour_names[] = { "black",   "red",  "green", "yellow", "blue",
                                            "magenta", "cyan", "white", NULL };

static int role_find(const char *name)
{
    for (int role = 0; role < ROLE_COUNT; role++)
        if (text_equal(role_name(role), name))
            return role;
    return -1;
}

static bool colour_parse(const char *word, uint16_t *colour)
{
    bool is_bright = text_starts_with(word, "bright-");
    int64_t index = text_index_in(is_bright ? word + strlen("bright-") : word, colour_names);
    if (index >= 0)
        index += is_bright ? 8 : 0;
    else if (word[0] == '#' && strlen(word) == 7 && strspn(word + 1, "0123456789abcdefABCDEF") == 6)
        index = colour_from_rgb((uint32_t)strtoul(word + 1, NULL, 16));
    else if (!text_to_integer(word, &index) || index < 0 || index > 255)
        return false;
    *colour = COLOUR_INDEXED(index);
    return true;
}

static void look_lay_over(struct look *look, struct look above)
{
    look->foreground = above.foreground ? above.foreground : look->foreground;
    look->background = above.background ? above.background : look->background;
    look->attributes |= above.attributes;
}

static bool source_read_line(struct theme_source *source, const char *line, struct source_pos pos,
                             struct error *error)
{
    line += strspn(line, " \t\r");
    if (!*line || *line == '#')
        return true;
    const char *equals = strchr(line, '=');
    if (!equals)
        return error_at(error, ERROR_INVALID, pos, "expected a line such as \"error = bold red\"");
    const char *name = arena_copy(&source->arena, line, strcspn(line, " \t="));
    int role = role_find(name);
    if (role >= 0) {
        source->roles[role] =
            (struct wording){ arena_text(&source->arena, equals + 1), pos, false };
        return true;
    }
    struct suggestion nearest = { .wanted = name };
    for (role = 0; role < ROLE_COUNT; role++)
        suggestion_offer(&nearest, role_name(role));
    error_unknown_name(error, "role", &nearest);
    return error_place(error, pos);
}

static bool source_read(struct theme_source *source, const char *text, const char *file,
                        struct error *error)
{
    struct text_list lines = { 0 };
    text_list_split(&lines, text + utf8_bom_size(text, strlen(text)), '\n');
    bool ok = true;
    for (size_t i = 0; ok && i < lines.count; i++)
        ok = source_read_line(source, lines.items[i],
                              (struct source_pos){ file, (int)i + 1, .column = 1 }, error);
    text_list_free(&lines);
    return ok;
}

static bool source_look(struct theme_source *source, int role, struct look *look,
                        struct error *error)
{
    struct wording *wording = &source->roles[role];
    if (wording->is_being_read)
        return error_at(error, ERROR_INVALID, wording->pos, "\"%s\" is defined by itself",
                        role_name(role));
    wording->is_being_read = true;
    char *rest = arena_text(&source->arena, wording->text ? wording->text : "");
    uint16_t *colour = &look->foreground;
    for (char *word; (word = strtok_r(rest, " \t\r", &rest));) {
        int attribute = text_index_in(word, attribute_names), other = role_find(word);
        if (attribute >= 0)
            look->attributes |= 1 << attribute;
        else if (text_equal(word, "on"))
            colour = &look->background;
        else if (other >= 0 ? !source_look(source, other, look, error)
                            : !colour_parse(word, colour))
            return error_at(error, ERROR_INVALID, wording->pos,
                            "\"%s\" is not a colour, an attribute or a role", word);
    }
    wording->is_being_read = false;
    return true;
}

bool theme_parse(struct theme *theme, const char *text, const char *file, struct error *error)
{
    const struct embedded_file *base = embedded_find(THEME_FOLDER "default" THEME_ENDING);
    struct theme_source source = { 0 };
    struct theme parsed = { .is_colourless = theme->is_colourless };
    bool ok = source_read(&source, base->bytes, base->path, error) &&
              source_read(&source, text, file, error);
    for (int role = 0; ok && role < ROLE_COUNT; role++)
        ok = source_look(&source, role, &parsed.looks[role], error);
    if (ok)
        *theme = parsed;
    arena_clear(&source.arena);
    return ok;
}

static bool report_unknown_theme(const char *name, const char *user_folder, struct error *error)
{
    struct text_list names = { 0 };
    theme_list(&names, user_folder);
    char *known = text_list_join(&names, ", ");
    error_set(error, ERROR_NOT_FOUND, "no theme named \"%s\"; there are %s", name, known);
    free(known);
    text_list_free(&names);
    return false;
}

bool theme_load(struct theme *theme, const char *name, const char *user_folder, struct error *error)
{
    char *relative = text_format(THEME_FOLDER "%s" THEME_ENDING, name);
    char *path = path_join(user_folder, relative);
    const struct embedded_file *built_in = embedded_find(relative);
    struct buffer text = { 0 };
    bool ok;
    if (file_exists(path))
        ok = file_read(path, MEGABYTE, &text, error) &&
             theme_parse(theme, buffer_text(&text), path, error);
    else if (built_in)
        ok = theme_parse(theme, built_in->bytes, built_in->path, error);
    else
        ok = report_unknown_theme(name, user_folder, error);
    buffer_free(&text);
    free(path);
    free(relative);
    return ok;
}

static void add_theme_name(struct text_list *names, const char *file)
{
    if (text_ends_with(file, THEME_ENDING))
        text_list_give(names, text_copy_bytes(file, strlen(file) - strlen(THEME_ENDING)));
}

void theme_list(struct text_list *names, const char *user_folder)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts_with(file->path, THEME_FOLDER))
            add_theme_name(names, path_name(file->path));
    char *folder = path_join(user_folder, THEME_FOLDER);
    struct text_list files = { 0 };
    folder_list(folder, &files, NULL);
    VECTOR_EACH (file, &files)
        add_theme_name(names, *file);
    text_list_sort_unique(names);
    text_list_free(&files);
    free(folder);
}

struct look theme_resolve(const struct theme *theme, struct style style)
{
    struct look look = theme->looks[ROLE_TEXT];
    struct look role = style.role == ROLE_TEXT ? (struct look){ 0 } : theme->looks[style.role];
    look_lay_over(&look, theme->looks[style.ground]);
    look_lay_over(&role, (struct look){ style.foreground, style.background, style.attributes });
    /* On a reversed ground, each colour of text would become a patch of background. */
    if (look.attributes & ATTRIBUTE_REVERSE)
        role = (struct look){ .attributes = role.attributes & ~ATTRIBUTE_DIM };
    look_lay_over(&look, role);
    if (theme->is_colourless)
        look.foreground = look.background = 0;
    return look;
}
