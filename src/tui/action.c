#include "action.h"

#include <string.h>

char *arguments_take(const char **arguments)
{
    const char *at = *arguments + strspn(*arguments, " ");
    if (!*at)
        return NULL;
    struct buffer word = { 0 };
    char quote = *at == '"' || *at == '\'' ? *at++ : ' ';
    for (; *at && *at != quote; at++) {
        if (quote == '"' && *at == '\\' && (at[1] == '"' || at[1] == '\\'))
            at++;
        buffer_add_byte(&word, *at);
    }
    at += *at != '\0';
    *arguments = at + strspn(at, " ");
    return buffer_take(&word);
}

void arguments_quote(struct buffer *out, const char *word)
{
    if (*word && !strpbrk(word, " \"'")) {
        buffer_add_text(out, word);
        return;
    }
    buffer_add_byte(out, '"');
    for (; *word; word++) {
        if (*word == '"' || *word == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *word);
    }
    buffer_add_byte(out, '"');
}
