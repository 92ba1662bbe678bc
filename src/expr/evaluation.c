/* The failure and the limits of one evaluation. */
#include "value.h"

#define MAX_STEPS ((size_t)100 * 1000 * 1000)
#define MAX_MEMORY (1024 * MEGABYTE)
#define BYTES_PER_STEP 64

struct value evaluation_fail_with(struct evaluation *evaluation, struct error *error)
{
    /* The scope's own place, such as a line of some JSON, would mislead. */
    if (!evaluation->failed)
        error_at(evaluation->error, error->code ? error->code : ERROR_INVALID,
                 source_place(evaluation->source, evaluation->focus), "%s",
                 error->message ? error->message : "this cannot be read");
    evaluation->failed = true;
    error_clear(error);
    return MISSING;
}

struct value evaluation_fail(struct evaluation *evaluation, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error error = { .code = ERROR_INVALID, .message = text_vformat(format, arguments) };
    va_end(arguments);
    return evaluation_fail_with(evaluation, &error);
}

static bool fail_limit(struct evaluation *evaluation, const char *message)
{
    struct error error = { 0 };
    error_set(&error, ERROR_LIMIT, "%s", message);
    evaluation_fail_with(evaluation, &error);
    return false;
}

bool evaluation_spend(struct evaluation *evaluation, size_t steps)
{
    if (steps > MAX_STEPS - evaluation->steps)
        return fail_limit(evaluation, "this takes more than the limit of 100 million steps");
    evaluation->steps += steps;
    return !evaluation->failed;
}

bool evaluation_reserve(struct evaluation *evaluation, size_t count, size_t size)
{
    if (size > 0 && count > (MAX_MEMORY - evaluation->memory) / size)
        return fail_limit(evaluation, "this needs more than the limit of 1 GB of memory");
    evaluation->memory += count * size;
    return evaluation_spend(evaluation, count * size / BYTES_PER_STEP);
}

bool evaluation_allows_text(struct evaluation *evaluation, size_t size)
{
    if (size > MAX_TEXT_SIZE)
        return fail_limit(evaluation, "this makes a text over the limit of 64 MB");
    return !evaluation->failed;
}

struct value *evaluation_values(struct evaluation *evaluation, size_t count)
{
    if (!evaluation_reserve(evaluation, count, sizeof(struct value)))
        return NULL;
    return ARENA_ARRAY(evaluation->scratch, struct value, MAX_OF(count, 1));
}

bool evaluation_end(struct evaluation *evaluation)
{
    arena_clear(evaluation->scratch);
    regex_free(evaluation->regex);
    free(evaluation->pattern);
    return !evaluation->failed;
}
