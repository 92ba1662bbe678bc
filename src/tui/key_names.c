#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "input.h"
#include "weir/base/text.h"

struct named_key {
    const char *name;
    uint32_t key;
};

/* The first name of a key is the one shown. */
static const struct named_key named_keys[] = {
    { "Enter", KEY_ENTER },
    { "Esc", KEY_ESCAPE },
    { "Escape", KEY_ESCAPE },
    { "Tab", KEY_TAB },
    { "Backspace", KEY_BACKSPACE },
    { "Delete", KEY_DELETE },
    { "Insert", KEY_INSERT },
    { "Up", KEY_UP },
    { "Down", KEY_DOWN },
    { "Left", KEY_LEFT },
    { "Right", KEY_RIGHT },
    { "Home", KEY_HOME },
    { "End", KEY_END },
    { "PgUp", KEY_PAGE_UP },
    { "PageUp", KEY_PAGE_UP },
    { "PgDn", KEY_PAGE_DOWN },
    { "PageDown", KEY_PAGE_DOWN },
    { "Space", ' ' },
};

static const struct named_key modifiers[] = {
    { "Ctrl-", KEY_CTRL },
    { "Alt-", KEY_ALT },
    { "Shift-", KEY_SHIFT },
};

bool key_is_text(uint32_t key)
{
    return key >= ' ' && key < KEY_ENTER;
}

static uint32_t plain_key_parse(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (strcasecmp(name, named_keys[i].name) == 0)
            return named_keys[i].key;
    int64_t number;
    if (name[0] == 'F' && text_to_integer(name + 1, &number) && number >= 1 && number <= 12)
        return KEY_F1 + (uint32_t)number - 1;
    int32_t codepoint;
    size_t size = strlen(name);
    return size && utf8_next(name, size, &codepoint) == size ? (uint32_t)codepoint : KEY_NONE;
}

uint32_t key_parse(const char *name)
{
    uint32_t held = 0;
    for (size_t i = 0; i < COUNT_OF(modifiers); i++) {
        size_t size = strlen(modifiers[i].name);
        if (strncasecmp(name, modifiers[i].name, size) == 0) {
            held |= modifiers[i].key;
            name += size;
        }
    }
    uint32_t key = plain_key_parse(name);
    if (key && key < 0x80 && held & KEY_CTRL)
        return (uint32_t)tolower((int)key) | (held & ~(uint32_t)KEY_SHIFT);
    if (key && key < 0x80 && held & KEY_SHIFT)
        return (uint32_t)toupper((int)key) | (held & ~(uint32_t)KEY_SHIFT);
    return key ? key | held : KEY_NONE;
}

static void plain_key_describe(struct buffer *out, uint32_t key, bool is_controlled)
{
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].key == key) {
            buffer_add_text(out, named_keys[i].name);
            return;
        }
    }
    if (key >= KEY_F1)
        buffer_format(out, "F%u", key - KEY_F1 + 1);
    else
        buffer_add_codepoint(out, is_controlled && key < 0x80 ? toupper((int)key) : (int32_t)key);
}

struct key_name key_name(uint32_t key)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < COUNT_OF(modifiers); i++)
        if (key & modifiers[i].key)
            buffer_add_text(&text, modifiers[i].name);
    plain_key_describe(&text, key & (KEY_SHIFT - 1), key & KEY_CTRL);
    struct key_name name;
    snprintf(name.text, sizeof name.text, "%s", buffer_text(&text));
    buffer_free(&text);
    return name;
}
