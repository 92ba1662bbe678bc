#include "weir/base/recode.h"

#include <errno.h>
#include <iconv.h>

#include "weir/base/text.h"

static char *encoding_name(const char *given)
{
    char *upper = text_uppercase(text_unless_blank(given, "UTF-8"));
    char *dashed = text_replaced(upper, "_", "-");
    char *name = text_starts_with(dashed, "UTF-8") || text_equal(dashed, "UTF8")
                     ? text_copy("UTF-8")
                     : text_replaced(dashed, "LATIN-", "LATIN");
    free(dashed);
    free(upper);
    return name;
}

static bool convert(struct buffer *bytes, const char *from, const char *to, struct error *error)
{
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return error_set(error, ERROR_UNSUPPORTED, "cannot convert from %s to %s", from, to);
    struct buffer out = { 0 };
    char *input = bytes->bytes;
    size_t input_left = bytes->size;
    bool is_valid = true;
    while (input_left && is_valid) {
        size_t room = input_left + 16, room_left = room;
        char *output = buffer_reserve(&out, room);
        is_valid = iconv(converter, &input, &input_left, &output, &room_left) != (size_t)-1 ||
                   errno == E2BIG;
        buffer_commit(&out, room - room_left);
    }
    iconv_close(converter);
    buffer_free(is_valid ? bytes : &out);
    if (is_valid)
        *bytes = out;
    return is_valid ||
           error_set(error, ERROR_INVALID, "the text cannot go from %s to %s", from, to);
}

bool buffer_recode(struct buffer *bytes, const char *from, const char *to, struct error *error)
{
    char *from_name = encoding_name(from), *to_name = encoding_name(to);
    bool is_done = text_equal(from_name, to_name) || convert(bytes, from_name, to_name, error);
    free(from_name);
    free(to_name);
    return is_done;
}

struct recoder {
    iconv_t converter;
    const char *replacement;
    struct buffer pending, ready;
};

struct recoder *recoder_new(const char *from, const char *to, struct error *error)
{
    char *from_name = encoding_name(from), *to_name = encoding_name(to);
    iconv_t converter = iconv_open(to_name, from_name);
    struct recoder *recoder = NULL;
    if ((intptr_t)converter == -1) {
        error_set(error, ERROR_UNSUPPORTED, "cannot convert from %s to %s", from_name, to_name);
    } else {
        recoder = NEW(struct recoder);
        recoder->converter = converter;
        recoder->replacement = text_equal(to_name, "UTF-8") ? "\xEF\xBF\xBD" : "?";
    }
    free(from_name);
    free(to_name);
    return recoder;
}

void recoder_free(struct recoder *recoder)
{
    if (!recoder)
        return;
    iconv_close(recoder->converter);
    buffer_free(&recoder->pending);
    buffer_free(&recoder->ready);
    free(recoder);
}

const char *recoder_add(struct recoder *recoder, const char *bytes, size_t *size)
{
    if (!recoder)
        return bytes;
    buffer_add(&recoder->pending, bytes, *size);
    buffer_truncate(&recoder->ready, 0);
    char *input = recoder->pending.bytes;
    size_t input_left = recoder->pending.size;
    for (int fault = 0; input_left && fault != EINVAL;) {
        size_t room = input_left + 16, room_left = room;
        char *output = buffer_reserve(&recoder->ready, room);
        size_t status = iconv(recoder->converter, &input, &input_left, &output, &room_left);
        fault = status == (size_t)-1 ? errno : 0;
        buffer_commit(&recoder->ready, room - room_left);
        if (fault == EILSEQ) {
            buffer_add_text(&recoder->ready, recoder->replacement);
            input++;
            input_left--;
        }
    }
    buffer_splice(&recoder->pending, 0, recoder->pending.size - input_left, "", 0);
    *size = recoder->ready.size;
    return buffer_text(&recoder->ready);
}
