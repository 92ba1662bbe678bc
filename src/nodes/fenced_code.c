#include "fenced_code.h"

#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"

#define FENCE "```"

static char *block_find(const char *text)
{
    for (const char *fence = strstr(text, FENCE); fence; fence = strstr(fence + 1, FENCE)) {
        const char *at = fence + strlen(FENCE);
        while (isalnum((unsigned char)*at) || (*at && strchr("_+-", *at)))
            at++;
        at += strspn(at, " \t\r");
        if (*at != '\n')
            continue;
        const char *end = strstr(at, FENCE);
        return end ? text_copy_bytes(at + 1, (size_t)(end - at - 1)) : NULL;
    }
    return NULL;
}

/* How much leading white space all lines that are not blank have in common. */
static size_t lines_common_indent(const struct text_list *lines)
{
    const char *first = NULL;
    size_t common = 0;
    VECTOR_EACH (line, lines) {
        if (text_is_blank(*line))
            continue;
        if (!first) {
            first = *line;
            common = strspn(first, " \t");
        }
        size_t same = 0;
        while (same < common && (*line)[same] == first[same])
            same++;
        common = same;
    }
    return common;
}

char *fenced_code_extract(const char *text)
{
    char *block = block_find(text);
    struct text_list lines = { 0 };
    struct buffer dedented = { 0 };
    text_list_split(&lines, block ? block : text, '\n');
    size_t indent = lines_common_indent(&lines);
    VECTOR_EACH (line, &lines)
        buffer_format(&dedented, "%s\n", text_is_blank(*line) ? "" : *line + indent);
    char *trimmed = text_trimmed(buffer_text(&dedented));
    char *code = *trimmed ? text_format("%s\n", trimmed) : NULL;
    free(trimmed);
    buffer_free(&dedented);
    text_list_free(&lines);
    free(block);
    return code;
}
