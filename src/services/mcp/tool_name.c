#include <ctype.h>
#include <string.h>

#include "weir/services/mcp.h"

enum { LONGEST_NAME = 64 };

const char *mcp_tool_name(struct arena *arena, const char *name)
{
    char *plain = arena_copy(arena, name, strnlen(name, LONGEST_NAME));
    for (unsigned char *at = (unsigned char *)plain; *at; at++)
        if (*at >= 128 || !(isalnum(*at) || *at == '-'))
            *at = '_';
    return plain;
}
