#include "input.h"

#include <string.h>

#include "weir/base/text.h"

#define ESC '\033'
#define PASTE_END "\033[201~"
#define PASTE_LIMIT (16 * MEGABYTE)
#define SEQUENCE_LIMIT 64

/* What reading from the front of the pending bytes gave. */
enum outcome { INCOMPLETE, SWALLOWED, DECODED };

struct reading {
    const char *bytes;
    size_t size, used;
    struct input_event event;
    bool starts_paste;
};

static enum outcome decoded_key(struct reading *reading, size_t used, uint32_t key)
{
    reading->used = used;
    reading->event = (struct input_event){ .type = EVENT_KEY, .key = key };
    return key ? DECODED : SWALLOWED;
}

static uint32_t key_for_control(unsigned char byte)
{
    switch (byte) {
    case '\r':
    case '\n':
        return KEY_ENTER;
    case '\t':
        return KEY_TAB;
    case '\b':
    case 0x7f:
        return KEY_BACKSPACE;
    case ESC:
        return KEY_ESCAPE;
    case 0:
        return KEY_CTRL | ' ';
    default:
        return KEY_CTRL | (uint32_t)(byte <= 26 ? 'a' + byte - 1 : '@' + byte);
    }
}

static enum outcome read_character(struct reading *reading, size_t at, uint32_t modifiers)
{
    unsigned char lead = (unsigned char)reading->bytes[at];
    if (lead < ' ' || lead == 0x7f)
        return decoded_key(reading, at + 1, key_for_control(lead) | modifiers);
    size_t wanted = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;
    if (reading->size - at < wanted)
        return INCOMPLETE;
    int32_t codepoint;
    size_t size = utf8_next(reading->bytes + at, reading->size - at, &codepoint);
    bool is_usable =
        size == wanted && (codepoint < 0x80 || codepoint >= 0xa0) && (lead < 0x80 || size > 1);
    return decoded_key(reading, at + size, is_usable ? (uint32_t)codepoint | modifiers : KEY_NONE);
}

static uint32_t key_for_letter(char letter)
{
    static const char letters[] = "ABCDHFPQRSMZ";
    static const uint32_t keys[] = {
        KEY_UP, KEY_DOWN,   KEY_RIGHT,  KEY_LEFT,   KEY_HOME,  KEY_END,
        KEY_F1, KEY_F1 + 1, KEY_F1 + 2, KEY_F1 + 3, KEY_ENTER, KEY_SHIFT | KEY_TAB,
    };
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? keys[found - letters] : KEY_NONE;
}

static uint32_t key_for_number(int number)
{
    static const uint32_t keys[] = {
        [1] = KEY_HOME,    [2] = KEY_INSERT,    [3] = KEY_DELETE,   [4] = KEY_END,
        [5] = KEY_PAGE_UP, [6] = KEY_PAGE_DOWN, [7] = KEY_HOME,     [8] = KEY_END,
        [11] = KEY_F1,     [12] = KEY_F1 + 1,   [13] = KEY_F1 + 2,  [14] = KEY_F1 + 3,
        [15] = KEY_F1 + 4, [17] = KEY_F1 + 5,   [18] = KEY_F1 + 6,  [19] = KEY_F1 + 7,
        [20] = KEY_F1 + 8, [21] = KEY_F1 + 9,   [23] = KEY_F1 + 10, [24] = KEY_F1 + 11,
    };
    return (size_t)number < COUNT_OF(keys) ? keys[number] : KEY_NONE;
}

static uint32_t modifiers_from_bits(int bits)
{
    return (bits & 1 ? KEY_SHIFT : 0) | (bits & 2 ? KEY_ALT : 0) | (bits & 4 ? KEY_CTRL : 0);
}

static enum outcome decoded_mouse(struct reading *reading, const int numbers[3], bool is_release)
{
    int code = numbers[0], button = code & 3;
    bool is_wheel = code & 64;
    if (code >= 128 || numbers[1] < 1 || numbers[2] < 1 || (is_wheel ? is_release : button == 3))
        return SWALLOWED;
    reading->event = (struct input_event){
        .type = EVENT_MOUSE,
        .key = modifiers_from_bits(code >> 2),
        .action = is_wheel     ? (enum mouse_action)(MOUSE_WHEEL_UP + button)
                  : is_release ? MOUSE_RELEASE
                  : code & 32  ? MOUSE_DRAG
                               : MOUSE_PRESS,
        .button = is_wheel ? BUTTON_LEFT : (enum mouse_button)button,
        .x = numbers[1] - 1,
        .y = numbers[2] - 1,
    };
    return DECODED;
}

static void read_numbers(const char *bytes, size_t size, int numbers[3])
{
    for (size_t i = 0, slot = 0; i < size && slot < 3; i++) {
        if (bytes[i] == ';')
            slot++;
        else if (bytes[i] >= '0' && bytes[i] <= '9')
            numbers[slot] = MIN_OF(numbers[slot] * 10 + bytes[i] - '0', 99999);
    }
}

/* Two reports do not follow the rules of a control sequence: the Linux console's function keys,
 * and the mouse of a terminal that lacks the SGR mode, whose three raw bytes would act as keys. */
static enum outcome read_irregular_sequence(struct reading *reading)
{
    bool is_mouse = reading->bytes[2] == 'M';
    size_t size = is_mouse ? 6 : 4;
    if (reading->size < size)
        return INCOMPLETE;
    int number = reading->bytes[3] - 'A';
    bool is_key = !is_mouse && number >= 0 && number < 5;
    return decoded_key(reading, size, is_key ? KEY_F1 + (uint32_t)number : KEY_NONE);
}

static enum outcome read_control_sequence(struct reading *reading)
{
    const char *bytes = reading->bytes;
    size_t end = 2;
    while (end < reading->size && end < SEQUENCE_LIMIT && bytes[end] >= ' ' && bytes[end] < '@')
        end++;
    if (end == reading->size)
        return INCOMPLETE;
    if (end == 2 && (bytes[2] == '[' || bytes[2] == 'M'))
        return read_irregular_sequence(reading);
    char final = bytes[end];
    if (final < '@' || final > '~')
        return decoded_key(reading, end, KEY_NONE);

    int numbers[3] = { 0 };
    read_numbers(bytes + 2, end - 2, numbers);
    reading->used = end + 1;
    if (bytes[2] == '<' && (final == 'M' || final == 'm'))
        return decoded_mouse(reading, numbers, final == 'm');
    reading->starts_paste = final == '~' && numbers[0] == 200;
    uint32_t key = final == '~' ? key_for_number(numbers[0]) : key_for_letter(final);
    if (!key || key == KEY_ENTER)
        return SWALLOWED;
    return decoded_key(reading, end + 1, key | modifiers_from_bits(MAX_OF(numbers[1] - 1, 0)));
}

static enum outcome read_event(struct reading *reading)
{
    const char *bytes = reading->bytes;
    if (bytes[0] != ESC)
        return read_character(reading, 0, 0);
    if (reading->size == 1)
        return INCOMPLETE;
    if (bytes[1] == ESC)
        return decoded_key(reading, 1, KEY_ESCAPE);
    if (bytes[1] == '[')
        return read_control_sequence(reading);
    if (bytes[1] != 'O')
        return read_character(reading, 1, KEY_ALT);
    return reading->size == 2 ? INCOMPLETE : decoded_key(reading, 3, key_for_letter(bytes[2]));
}

static void paste_clean(struct buffer *paste)
{
    struct buffer clean = { 0 };
    for (size_t i = 0; i < paste->size;) {
        int32_t codepoint;
        i += utf8_next(paste->bytes + i, paste->size - i, &codepoint);
        if (codepoint == '\r' && paste->bytes[i] == '\n')
            continue;
        if (codepoint == '\r' || codepoint == '\n')
            buffer_add_byte(&clean, '\n');
        else if (codepoint == '\t' || codepoint >= 0xa0 || (codepoint >= ' ' && codepoint < 0x7f))
            buffer_add_codepoint(&clean, codepoint);
    }
    buffer_free(paste);
    *paste = clean;
}

static bool read_paste(struct input_decoder *decoder, struct input_event *event)
{
    const size_t marker_size = strlen(PASTE_END);
    const char *bytes = decoder->pending.bytes + decoder->offset;
    size_t size = decoder->pending.size - decoder->offset;
    const char *end = memmem(bytes, size, PASTE_END, marker_size);
    /* Without the marker, the last bytes may be its start. */
    size_t taken = end ? (size_t)(end - bytes) : size - MIN_OF(size, marker_size - 1);
    buffer_add(&decoder->paste, bytes, MIN_OF(taken, PASTE_LIMIT - decoder->paste.size));
    decoder->offset += taken;
    if (!end)
        return false;
    decoder->offset += marker_size;
    decoder->is_in_paste = false;
    paste_clean(&decoder->paste);
    *event = (struct input_event){ .type = EVENT_PASTE, .text = buffer_text(&decoder->paste) };
    return true;
}

void input_decoder_feed(struct input_decoder *decoder, const char *bytes, size_t size)
{
    if (decoder->offset)
        buffer_splice(&decoder->pending, 0, decoder->offset, "", 0);
    decoder->offset = 0;
    buffer_add(&decoder->pending, bytes, size);
}

bool input_decoder_next(struct input_decoder *decoder, bool is_quiet, struct input_event *event)
{
    while (decoder->offset < decoder->pending.size) {
        if (decoder->is_in_paste)
            return read_paste(decoder, event);
        struct reading reading = { .bytes = decoder->pending.bytes + decoder->offset,
                                   .size = decoder->pending.size - decoder->offset };
        enum outcome outcome = read_event(&reading);
        /* A sequence that has begun is worth waiting for: its rest would act as keys. */
        bool has_begun = reading.size > 2 && reading.bytes[0] == ESC && reading.bytes[1] == '[';
        if (outcome == INCOMPLETE && (!is_quiet || has_begun))
            return false;
        if (outcome == INCOMPLETE)
            outcome = decoded_key(&reading, 1, reading.bytes[0] == ESC ? KEY_ESCAPE : KEY_NONE);
        decoder->offset += reading.used;
        if (reading.starts_paste) {
            decoder->is_in_paste = true;
            buffer_free(&decoder->paste);
        }
        if (outcome == DECODED) {
            *event = reading.event;
            return true;
        }
    }
    return false;
}

bool input_decoder_is_waiting(const struct input_decoder *decoder)
{
    return !decoder->is_in_paste && decoder->offset < decoder->pending.size;
}

void input_decoder_free(struct input_decoder *decoder)
{
    buffer_free(&decoder->pending);
    buffer_free(&decoder->paste);
    *decoder = (struct input_decoder){ 0 };
}
