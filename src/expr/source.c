#include "source.h"

struct source_pos source_advance(const struct source *source, struct source_pos pos, size_t from,
                                 size_t to)
{
    if (pos.line == 0)
        return pos;
    for (size_t i = from; i < to; i++) {
        if (source->text[i] == '\n') {
            pos.line++;
            pos.column = source->pos.column;
        } else if ((source->text[i] & 0xC0) != 0x80) {
            pos.column++;
        }
    }
    return pos;
}

struct source_pos source_place(const struct source *source, size_t offset)
{
    return source_advance(source, source->pos, 0, offset);
}

const char *expr_source(const struct expr *expr)
{
    return expr->source.text;
}

struct source_pos expr_pos(const struct expr *expr)
{
    return expr->source.pos;
}

struct expr_references expr_references(const struct expr *expr)
{
    return expr->source.references;
}

const struct term *expr_root(const struct expr *expr)
{
    return expr->root;
}

const char *template_source(const struct template *template)
{
    return template->source.text;
}

struct expr_references template_references(const struct template *template)
{
    return template->source.references;
}

const struct statement *template_statements(const struct template *template)
{
    return template->statements;
}

struct source_pos template_pos_at(const struct template *template, size_t offset)
{
    return source_place(&template->source, offset);
}
