#include <string.h>

#include "weir/base/text.h"

void text_list_give(struct text_list *list, char *text)
{
    list->items = vector_reserve(list->items, &list->capacity, list->count + 2, sizeof(char *));
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void text_list_add(struct text_list *list, const char *text)
{
    text_list_give(list, text_copy(text));
}

bool text_list_has(const struct text_list *list, const char *text)
{
    VECTOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void text_list_sort_unique(struct text_list *list)
{
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof(char *), compare_texts);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (text_equal(list->items[i], list->items[kept - 1]))
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    list->items[kept] = NULL;
}

void text_list_split(struct text_list *list, const char *text, char separator)
{
    for (const char *end; (end = strchr(text, separator)); text = end + 1)
        text_list_give(list, text_copy_bytes(text, (size_t)(end - text)));
    text_list_add(list, text);
}

char *text_list_join(const struct text_list *list, const char *separator)
{
    struct buffer out = { 0 };
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(&out, i ? separator : "");
        buffer_add_text(&out, list->items[i]);
    }
    return buffer_take(&out);
}

void text_list_free(struct text_list *list)
{
    VECTOR_EACH (item, list)
        free(*item);
    VECTOR_FREE(list);
}
