/* What the executor and weir on a node say to each other. Slurm passes stdout on by lines, so a
 * frame is a line: a mark, its type, and its words in base64. A job does one errand at a time. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/base/vector.h"

enum { BEAT_MS = 5000 };

enum frame_type {
    /* To the node. The first two begin an errand, and have the words listed below. */
    FRAME_PROCESS = 'P',
    FRAME_SANDBOX = 'S',
    FRAME_INPUT = 'I', /* Bytes for stdin. */
    FRAME_CLOSE = 'C', /* Of stdin. */
    FRAME_CANCEL = 'K',
    /* From the node. */
    FRAME_HELLO = 'H',   /* weir's version, the job's number and the node's name. */
    FRAME_BEAT = 'B',    /* Every BEAT_MS. */
    FRAME_OUTPUT = 'O',  /* The stream and its bytes. */
    FRAME_DRAINED = 'D', /* stdin has taken all so far. */
    /* Each of these ends the errand. */
    FRAME_EXIT = 'X',   /* The code, the signal, timed out, cancelled. */
    FRAME_RESULT = 'R', /* The sandbox's result as JSON, and whether it could not run. */
    FRAME_FAULT = 'F',  /* Why there is neither. */
};

/* After these come words whose first byte is an enum process_part. */
enum process_word {
    WORD_FOLDER,
    WORD_TIMEOUT_MS,
    WORD_HAS_INPUT,
    WORD_FIRST_INPUT,
    WORD_IS_DIALOGUE,
    WORD_FIRST_PART,
};

enum process_part {
    PART_ARGUMENT = 'a',
    PART_VARIABLE = 'v', /* NAME=VALUE to set, or NAME to unset, in the job's environment. */
    PART_FILE = 'f',     /* A path, a NUL, and the contents. */
};

enum sandbox_word { WORD_CONFIG, WORD_CODE, WORD_STDIN, WORD_STREAMS_OUTPUT };

struct frame {
    enum frame_type type;
    VECTOR(struct buffer) words;
};

/* Returns the new word, which is good until the next is added. */
struct buffer *frame_add(struct frame *frame, const void *bytes, size_t size);
struct buffer *frame_add_text(struct frame *frame, const char *text);
void frame_add_number(struct frame *frame, int64_t number);
/* A missing word is empty, or 0. */
const struct buffer *frame_word(const struct frame *frame, size_t index);
const char *frame_text(const struct frame *frame, size_t index);
int64_t frame_number(const struct frame *frame, size_t index);
/* Of a FRAME_OUTPUT: 1 or 2. */
int frame_output_stream(const struct frame *frame);
bool frame_ends_errand(const struct frame *frame);
void frame_free(struct frame *frame);

/* One end of a channel. A zeroed one is ready. */
struct wire {
    struct buffer unsent, unread;
    size_t line_start, scanned;
    /* The last that began an errand. A word that the next shares with it is not sent again, since
     * Slurm cuts a stream into small packets and the second of two may be held back. */
    struct frame request;
};

/* Appends the frame to unsent, and takes it over. */
void wire_send(struct wire *wire, struct frame *frame);
void wire_receive(struct wire *wire, const char *bytes, size_t size);
/* Fills frame, for the caller to free; false until one is whole. Other lines are passed over. */
bool wire_next(struct wire *wire, struct frame *frame);
void wire_free(struct wire *wire);
