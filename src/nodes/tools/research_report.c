/* The tools that write a Markdown report in the workspace, chapter by chapter. */
#include <string.h>

#include "weir/os/files.h"
#include "workspace.h"

#define REPORT_FILE "deep_research/report.md"
enum { DEEPEST_HEADING = 6, EXPORT_TIMEOUT_SECONDS = 300 };

/* Offsets into the report. A chapter runs to its end, over its subchapters; its own text stops at
 * the first of them. */
struct chapter {
    const char *title;
    int level;
    size_t start, text_start, text_end, end;
};

struct report {
    struct tool_call *call;
    const char *text;
    struct chapter *chapters;
    size_t count;
};

static const char *trimmed_in(struct arena *arena, const char *text, size_t size)
{
    return arena_adopt(arena, text_trimmed(arena_copy(arena, text, size)), free);
}

static void report_find_headings(struct report *report)
{
    struct arena *arena = &report->call->arena;
    VECTOR(struct chapter) chapters = { 0 };
    bool is_fenced = false;
    for (size_t start = 0, end; report->text[start]; start = end) {
        const char *line = report->text + start;
        size_t size = strcspn(line, "\n"), level = strspn(line, "#");
        end = start + size + (line[size] == '\n');
        is_fenced ^= text_starts_with(line, "```");
        if (!is_fenced && level >= 1 && level <= DEEPEST_HEADING && line[level] == ' ')
            VECTOR_PUSH(&chapters,
                        (struct chapter){ .title = trimmed_in(arena, line + level, size - level),
                                          .level = (int)level,
                                          .start = start,
                                          .text_start = end });
    }
    report->chapters = arena_adopt(arena, chapters.items, free);
    report->count = chapters.count;
}

static bool report_load(struct report *report, struct tool_call *call)
{
    const char *path = workspace_path(call, REPORT_FILE, PATH_READ);
    const char *text = !path ? NULL : file_exists(path) ? workspace_read(call, path, NULL) : "";
    *report = (struct report){ .call = call, .text = text };
    if (!text)
        return false;
    report_find_headings(report);
    size_t size = strlen(text);
    for (size_t i = 0; i < report->count; i++) {
        struct chapter *chapter = &report->chapters[i];
        size_t next = i + 1;
        chapter->text_end = next < report->count ? report->chapters[next].start : size;
        while (next < report->count && report->chapters[next].level > chapter->level)
            next++;
        chapter->end = next < report->count ? report->chapters[next].start : size;
    }
    return true;
}

/* title is a heading, or a path of them such as "Parent/Child"; a heading may hold slashes too. */
static const struct chapter *report_find_within(const struct report *report, const char *title,
                                                size_t start, size_t end)
{
    for (size_t i = 0; i < report->count; i++) {
        const struct chapter *chapter = &report->chapters[i], *found = NULL;
        if (chapter->start < start || chapter->start >= end ||
            !text_starts_with(title, chapter->title))
            continue;
        const char *rest = title + strlen(chapter->title);
        if (*rest == '/')
            found = report_find_within(report, rest + 1, chapter->text_start, chapter->end);
        if (!*rest || found)
            return found ? found : chapter;
    }
    return NULL;
}

static const struct chapter *report_find(const struct report *report, const char *title)
{
    const struct chapter *chapter = report_find_within(report, title, 0, SIZE_MAX);
    if (!chapter)
        error_set(&report->call->error, ERROR_NOT_FOUND, "there is no chapter \"%s\"", title);
    return chapter;
}

static const struct chapter *report_open_chapter(struct report *report, struct tool_call *call)
{
    return report_load(report, call) ? report_find(report, argument_text(call, "title")) : NULL;
}

/* Appends the text, then exactly one blank line. */
static void write_block(struct buffer *out, const char *text, size_t size)
{
    while (size && strchr(" \r\n", text[size - 1]))
        size--;
    buffer_add(out, text, size);
    buffer_add_text(out, size ? "\n\n" : "");
}

static struct json *report_splice(const struct report *report, size_t start, size_t end,
                                  const char *text)
{
    struct buffer out = { 0 };
    write_block(&out, report->text, start);
    write_block(&out, text, strlen(text));
    write_block(&out, report->text + end, strlen(report->text + end));
    buffer_truncate(&out, out.size - (out.size > 0));
    const char *path = workspace_path(report->call, REPORT_FILE, PATH_WRITE);
    bool is_saved = path && workspace_write(report->call, path, buffer_text(&out), NULL);
    buffer_free(&out);
    return is_saved ? json_new_text("Saved.") : NULL;
}

static struct json *report_read(struct tool_call *call)
{
    struct report report;
    if (!report_load(&report, call))
        return NULL;
    return json_new_text(*report.text ? report.text : "The report is empty.");
}

static struct json *report_outline(struct tool_call *call)
{
    struct report report;
    if (!report_load(&report, call))
        return NULL;
    struct buffer out = { 0 };
    for (size_t i = 0; i < report.count; i++) {
        buffer_add_repeated(&out, '#', (size_t)report.chapters[i].level);
        buffer_format(&out, " %s\n", report.chapters[i].title);
    }
    struct json *outline = json_new_text(out.size ? out.bytes : "The report has no chapters.");
    buffer_free(&out);
    return outline;
}

static struct json *report_read_chapter(struct tool_call *call)
{
    struct report report;
    const struct chapter *chapter = report_open_chapter(&report, call);
    if (!chapter)
        return NULL;
    return json_new_text(trimmed_in(&call->arena, report.text + chapter->text_start,
                                    chapter->end - chapter->text_start));
}

static struct json *report_create_chapter(struct tool_call *call)
{
    struct report report;
    if (!report_load(&report, call))
        return NULL;
    const char *title = argument_text(call, "title"), *slash = strrchr(title, '/');
    if (report_find_within(&report, title, 0, SIZE_MAX)) {
        error_set(&call->error, ERROR_CONFLICT, "there is a chapter \"%s\" already", title);
        return NULL;
    }
    const struct chapter *parent =
        slash ? report_find_within(
                    &report, arena_copy(&call->arena, title, (size_t)(slash - title)), 0, SIZE_MAX)
              : NULL;
    int64_t level =
        CLAMP(argument_integer(call, "level"), parent ? parent->level + 1 : 1, DEEPEST_HEADING);
    size_t place = parent ? parent->end : strlen(report.text);
    return report_splice(&report, place, place,
                         arena_format(&call->arena, "%.*s %s\n\n%s", (int)level, "######",
                                      parent ? slash + 1 : title, argument_text(call, "content")));
}

static struct json *report_rewrite_chapter(struct tool_call *call)
{
    struct report report;
    const struct chapter *chapter = report_open_chapter(&report, call);
    return chapter ? report_splice(&report, chapter->text_start, chapter->end,
                                   argument_text(call, "content"))
                   : NULL;
}

static struct json *report_continue_chapter(struct tool_call *call)
{
    struct report report;
    const struct chapter *chapter = report_open_chapter(&report, call);
    return chapter ? report_splice(&report, chapter->text_end, chapter->text_end,
                                   argument_text(call, "content"))
                   : NULL;
}

static struct json *report_del_chapter(struct tool_call *call)
{
    struct report report;
    const struct chapter *chapter = report_open_chapter(&report, call);
    return chapter ? report_splice(&report, chapter->start, chapter->end, "") : NULL;
}

static int chapter_compare(const void *a, const void *b)
{
    const struct chapter *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

/* The named chapters take each other's places, and everything else stays where it is. */
static struct json *report_reorder_chapters(struct tool_call *call)
{
    struct report report;
    if (!report_load(&report, call))
        return NULL;
    const struct json *titles = json_get(call->arguments, "new_order");
    struct chapter *wanted = ARENA_ARRAY(&call->arena, struct chapter, json_count(titles) + 1);
    size_t count = 0;
    JSON_EACH (title, titles) {
        const struct chapter *chapter = report_find(&report, json_text(title, ""));
        if (!chapter)
            return NULL;
        wanted[count++] = *chapter;
    }
    struct chapter *places = arena_copy(&call->arena, wanted, count * sizeof *wanted);
    qsort(places, count, sizeof *places, chapter_compare);
    struct buffer out = { 0 };
    size_t done = 0;
    for (size_t i = 0; i < count; done = places[i++].end) {
        if (places[i].start < done) {
            error_set(&call->error, ERROR_INVALID, "\"%s\" is named twice, or with its parent",
                      places[i].title);
            break;
        }
        write_block(&out, report.text + done, places[i].start - done);
        write_block(&out, report.text + wanted[i].start, wanted[i].end - wanted[i].start);
    }
    struct json *result =
        call->error.code ? NULL : report_splice(&report, 0, done, buffer_text(&out));
    buffer_free(&out);
    return result;
}

static void report_export_pdf(struct tool_call *call)
{
    struct json *commands = json_in_arena(&call->arena, json_new_array());
    struct json *command = commands_add(commands, "pandoc --sandbox --from=gfm --output");
    json_append(command,
                json_new_text(workspace_path(call, "deep_research/report.pdf", PATH_WRITE)));
    json_append(command, json_new_text(workspace_path(call, REPORT_FILE, PATH_READ)));
    tool_run_commands(call, commands, EXPORT_TIMEOUT_SECONDS);
}

#define TITLE REQUIRED("title", FIELD_NAME, "A heading, or a path such as Parent/Child.")
#define CONTENT REQUIRED("content", FIELD_CODE, "Markdown, without the heading.")

const struct builtin_tool report_tools[] = {
    { .name = "report_read",
      .description = "Read the whole report.",
      .parameters = NO_PARAMETERS,
      .run = report_read },
    { .name = "report_outline",
      .description = "List the report's headings.",
      .parameters = NO_PARAMETERS,
      .run = report_outline },
    { .name = "report_read_chapter",
      .description = "Read one chapter of the report.",
      .parameters = PARAMETERS(TITLE),
      .run = report_read_chapter },
    {
        .name = "report_create_chapter",
        .description = "Add a chapter at the end of the report, or of its parent.",
        .parameters = PARAMETERS(
            TITLE, REQUIRED("level", FIELD_INTEGER, "The heading's level, 1 to 6."), CONTENT),
        .run = report_create_chapter,
    },
    { .name = "report_rewrite_chapter",
      .description = "Replace all that is under a heading.",
      .parameters = PARAMETERS(TITLE, CONTENT),
      .run = report_rewrite_chapter },
    { .name = "report_continue_chapter",
      .description = "Add to a chapter's own text.",
      .parameters = PARAMETERS(TITLE, CONTENT),
      .run = report_continue_chapter },
    { .name = "report_del_chapter",
      .description = "Delete a chapter and its subchapters.",
      .parameters = PARAMETERS(TITLE),
      .run = report_del_chapter },
    {
        .name = "report_reorder_chapters",
        .description = "Put chapters in another order.",
        .parameters = PARAMETERS(TEXTS("new_order", true, "Their titles, in the new order.")),
        .run = report_reorder_chapters,
    },
    {
        .name = "report_export_pdf",
        .description = "Write the report as deep_research/report.pdf.",
        .parameters = NO_PARAMETERS,
        .start = report_export_pdf,
        .need = TOOL_NEEDS_PROGRAM,
        .needed = "pandoc",
    },
    { 0 },
};
