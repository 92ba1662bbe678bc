/* npm-style version ranges, as Piston takes them. */
#include <ctype.h>
#include <string.h>

#include "backend.h"

enum { PART_COUNT = 3 };

struct version {
    long parts[PART_COUNT];
    int stated; /* Parts before the end, or the first x or *. */
};

static struct version version_read(const char *text)
{
    struct version version = { 0 };
    for (char *end; version.stated < PART_COUNT && isdigit((unsigned char)*text); text = end + 1) {
        version.parts[version.stated++] = strtol(text, &end, 10);
        if (*end != '.')
            break;
    }
    return version;
}

static int version_compare(const struct version *a, const struct version *b, int part_count)
{
    for (int i = 0; i < part_count; i++)
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i] ? -1 : 1;
    return 0;
}

/* How many leading parts ^ and ~ hold fixed. */
static int fixed_part_count(char sign, const struct version *bound)
{
    int fixed = sign == '~' ? 2 : 1;
    while (sign == '^' && fixed < PART_COUNT && bound->parts[fixed - 1] == 0)
        fixed++;
    return MIN_OF(fixed, bound->stated);
}

static bool meets_bound(const struct version *version, const char *sign, const char *text)
{
    struct version bound = version_read(text);
    int order = version_compare(version, &bound, bound.stated);
    if (*sign == '^' || *sign == '~')
        return order >= 0 && !version_compare(version, &bound, fixed_part_count(*sign, &bound));
    if (*sign == '<' || *sign == '>')
        return (*sign == '<' ? order < 0 : order > 0) || (sign[1] == '=' && order == 0);
    return order == 0 && (bound.stated || strchr("*xX", *text));
}

static bool meets_all_bounds(const struct version *version, const char *bounds)
{
    const char *dash = strstr(bounds, " - ");
    bounds += strspn(bounds, " ");
    if (dash)
        return meets_bound(version, ">=", bounds) && meets_bound(version, "<=", dash + 3);
    for (; *bounds; bounds += strspn(bounds, " ")) {
        const char *text = bounds + strspn(bounds, "<>=^~v ");
        if (!meets_bound(version, bounds, text))
            return false;
        bounds = text + strcspn(text, " ");
    }
    return true;
}

bool version_in_range(const char *version_text, const char *range)
{
    struct version version = version_read(version_text);
    struct text_list choices = { 0 };
    text_list_split(&choices, range, '|');
    bool is_in_range = text_is_blank(range);
    VECTOR_EACH (choice, &choices)
        is_in_range |= !text_is_blank(*choice) && meets_all_bounds(&version, *choice);
    text_list_free(&choices);
    return is_in_range;
}
