#include "choices.h"

const char *const boolean_choices[] = { "false", "true", NULL };

static int choices_count(const char *const *choices)
{
    int count = 0;
    while (choices[count])
        count++;
    return count;
}

static bool choices_fit(const char *const *choices, int width)
{
    for (; *choices; choices++)
        width -= text_width(*choices) + 2;
    return width >= 0;
}

const char *choices_handle_key(const char *const *choices, const char *current, uint32_t key)
{
    int count = choices_count(choices), at = current ? text_index_in(current, choices) : -1;
    if (count && (key == KEY_RIGHT || key == ' '))
        return choices[(at + 1) % count];
    if (count && key == KEY_LEFT)
        return choices[(MAX_OF(at, 0) + count - 1) % count];
    for (int step = 1; key && step <= count; step++)
        if ((unsigned char)choices[(at + step) % count][0] == key)
            return choices[(at + step) % count];
    return NULL;
}

void choices_draw(struct area row, const char *const *choices, const char *current)
{
    struct style chosen = STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD);
    if (!choices_fit(choices, row.width)) {
        area_put_glyph(row, 0, 0, GLYPH_ARROW_LEFT, STYLE(ROLE_MUTED));
        int x = area_text_fitted(row, 2, 0, row.width - 4, current, chosen);
        area_put_glyph(row, x + 1, 0, GLYPH_ARROW_RIGHT, STYLE(ROLE_MUTED));
        return;
    }
    for (int x = 0; *choices; choices++)
        x = text_equal(*choices, current)
                ? area_format(row, x, 0, chosen, "[%s]", *choices)
                : area_format(row, x, 0, STYLE(ROLE_MUTED), " %s ", *choices);
}

const char *choices_at(const char *const *choices, const char *current, int width, int x)
{
    if (x < 0)
        return NULL;
    if (!choices_fit(choices, width))
        return choices_handle_key(choices, current, x < 2 ? KEY_LEFT : KEY_RIGHT);
    for (; *choices; choices++)
        if ((x -= text_width(*choices) + 2) < 0)
            break;
    return *choices;
}
