#include "source.h"

struct source_pos source_place(const struct source *source, size_t offset)
{
    return source_pos_after(source->pos, source->pos.column, source->text, offset);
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
