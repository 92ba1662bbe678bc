#include "process_fields.h"

#include <string.h>

static const char *code_next_statement(const char *code)
{
    for (;;) {
        code += strspn(code, " \t\r\n");
        if (*code != '#')
            return code;
        code += strcspn(code, "\n");
    }
}

void code_describe(struct buffer *out, const char *code)
{
    const char *line = code_next_statement(code);
    size_t size = strcspn(line, "\r\n");
    buffer_add(out, line, size);
    if (*code_next_statement(line + size))
        buffer_add_text(out, " …");
}
