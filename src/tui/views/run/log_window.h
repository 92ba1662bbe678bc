/* The lines of a log around the place that is looked at, and scrolling among them. Memory does not
 * depend on the log's size, and no call takes much longer than a frame: one that has not finished
 * says so, and the next goes on. */
#pragma once

#include "weir/client/log.h"

struct log_search {
    const char *text; /* Borrowed; NULL while none is going on. */
    struct log_place place;
    bool goes_back, has_wrapped;
};

/* Zero it, set log, and call log_window_go_to_end. */
struct log_window {
    struct run_log *log;
    VECTOR(struct log_line) lines;  /* With no gap between them. */
    struct log_place before, after; /* How far the log has been read, each way. */
    struct log_place end;
    size_t top;  /* The line at the top of the view, */
    int top_row; /* and which of its rows. */
    long rows_to_scroll;
    bool follows;
    int wrap_width; /* 0: a line is one row. */
    struct log_search search;
    bool has_match;
    struct log_place match, after_match;
    int64_t deadline_ms;
};

enum window_state { WINDOW_READY, WINDOW_BUSY, WINDOW_NOT_FOUND };

/* Takes in what was written since. */
void log_window_refresh(struct log_window *window);
/* Each forgets the lines, as a new filter requires. The second also follows the log. */
void log_window_go_to_start(struct log_window *window);
void log_window_go_to_end(struct log_window *window);
/* From the last match, else from the view; it goes on at the other end of the log. */
void log_window_search(struct log_window *window, const char *text, bool goes_back);
/* Searches, scrolls and reads until a view of this height is filled. */
enum window_state log_window_settle(struct log_window *window, int height);
/* The size of the row of a line that starts at this byte. */
size_t log_window_row_size(const struct log_window *window, const struct log_line *line,
                           size_t start);
int log_window_line_rows(const struct log_window *window, size_t index);
void log_window_free(struct log_window *window);
