#include "code_sandbox_rows.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "results.h"
#include "weir/base/dataset.h"
#include "weir/os/files.h"
#include "weir/os/host.h"
#include "weir/services/sandbox.h"

enum {
    CLUSTER_WIDTH = 32,
    SPARE_DESCRIPTORS = 256,
    FLUSH_SIZE = 256 * 1024,
    MOST_COLUMNS_NAMED = 30
};

const struct json *row_find_cell(const struct json *row, const char *column)
{
    char *wanted = text_trimmed(column);
    const struct json *exact = json_get(row, wanted), *alike = NULL;
    int alike_count = 0;
    JSON_EACH (cell, exact || json_type(row) != JSON_OBJECT ? NULL : row) {
        if (strcasecmp(json_key(cell), wanted) == 0) {
            alike = cell;
            alike_count++;
        }
    }
    free(wanted);
    return alike_count == 1 ? alike : exact;
}

int sandbox_local_width(const struct task *task)
{
    return task->jobs ? task->jobs : MAX_OF(task->node->parallel, sysconf(_SC_NPROCESSORS_ONLN));
}

/* Adds the row's keys to an object that stands for all rows. */
static void columns_add(struct json *columns, const struct json *row)
{
    const struct json *known = json_first(columns);
    JSON_EACH (cell, row) {
        if (!text_equal(json_key(known), json_key(cell)))
            known = json_set(columns, json_key(cell), NULL);
        known = json_next(known);
    }
}

static bool read_columns(const char *path, const char *name, struct json *columns,
                         struct error *error)
{
    struct dataset *dataset = dataset_open(path, name, error);
    if (!dataset)
        return false;
    VECTOR_EACH (column, dataset_columns(dataset))
        json_add(columns, *column, NULL);
    for (struct json *row; !error->code && (row = dataset_next(dataset, error)); json_free(row)) {
        if (json_type(row) == JSON_OBJECT)
            columns_add(columns, row);
        else
            error_at(error, ERROR_INVALID,
                     (struct source_pos){ name, dataset_line(dataset), .column = 1 },
                     "a row must be an object with columns, not %s", json_type_name(row));
    }
    dataset_close(dataset);
    return !error->code;
}

static bool refuse_missing_column(const struct json *columns, const char *dataset,
                                  const char *column, struct error *error)
{
    struct suggestion suggestion = { .wanted = column };
    struct buffer names = { 0 };
    size_t count = 0;
    JSON_EACH (known, columns) {
        suggestion_offer(&suggestion, json_key(known));
        if (++count <= MOST_COLUMNS_NAMED)
            buffer_format(&names, "%s\"%s\"", count > 1 ? ", " : "", json_key(known));
    }
    if (count > MOST_COLUMNS_NAMED)
        buffer_format(&names, " and %zu more", count - MOST_COLUMNS_NAMED);
    suggestion_write_hint(&names, &suggestion);
    error_set(error, ERROR_INVALID, "%s has no column \"%s\"; its columns are %s", dataset, column,
              names.bytes);
    buffer_free(&names);
    return false;
}

static bool check_output(const struct json *config, const char *folder, struct error *error)
{
    const char *output = json_get_text(config, "output");
    if (!output)
        return true;
    char *path = path_join(folder, output), *parent = path_folder(path);
    while (!folder_exists(parent) && !file_exists(parent) && strcmp(parent, "/") != 0) {
        char *above = path_folder(parent);
        free(parent);
        parent = above;
    }
    bool is_writable = folder_exists(parent) && !folder_exists(path) &&
                       access(file_exists(path) ? path : parent, W_OK) == 0;
    free(parent);
    free(path);
    return is_writable || error_set(error, ERROR_INVALID, "cannot write the file %s", output);
}

bool sandbox_dataset_check(const struct json *config, const char *folder, struct error *error)
{
    const char *name = json_get_text(config, "dataset"), *added = json_get_text(config, "name");
    const char *column = json_get_text(config, "target_column");
    char *path = path_join(folder, name);
    struct json *columns = json_new_object();
    bool is_fit = read_columns(path, name, columns, error);
    if (is_fit && json_first(columns) && !row_find_cell(columns, column))
        is_fit = refuse_missing_column(columns, name, column, error);
    if (is_fit && json_get(columns, added))
        is_fit =
            error_set(error, ERROR_INVALID,
                      "%s has a column \"%s\" already; give the new one another name", name, added);
    json_free(columns);
    free(path);
    return is_fit && check_output(config, folder, error);
}

static bool rows_apply(const struct node *node)
{
    return json_get(node->config, "target_column") != NULL;
}

static bool rows_plan(struct task *task, struct item_plan *plan, struct error *error)
{
    int sockets = CLAMP(host_most_open_files() - SPARE_DESCRIPTORS, 1, PISTON_MOST_IN_FLIGHT);
    int width = sandbox_local_width(task);
    if (!task->jobs && task->node->runs_on)
        width = CLUSTER_WIDTH;
    else if (!task->jobs && !text_is_blank(json_get_text(task->config, "sandbox_url")))
        width = sockets;
    plan->path = json_get_text(task->config, "dataset");
    plan->parallel = task->node->parallel ? task->node->parallel : width;
    plan->max_failures = INT32_MAX;
    return sandbox_dataset_check(task->config, task->folder, error);
}

/* Writes the rows, with their new column, to the visit's output and to the output file. */
struct row_writer {
    struct task *task;
    const char *column;
    enum dataset_format format;
    char separator; /* 0 unless it is a table. */
    struct json *columns;
    struct replacement file;
    struct buffer pending, entry;
    size_t row_count, passed_count, unrun_count;
    char *first_fault;
};

static bool gather_columns(void *columns, const struct item_outcome *outcome,
                           struct error *error UNUSED)
{
    columns_add(columns, outcome->item);
    return true;
}

static void write_table_line(struct row_writer *writer, const struct json *row)
{
    JSON_EACH (column, writer->columns) {
        const struct json *cell = json_get(row, json_key(column));
        const char *text = row ? json_text(cell, NULL) : json_key(column);
        char *printed = !text && json_type(cell) > JSON_NULL ? json_print(cell, JSON_SPACED) : NULL;
        /* A result is JSON, so it never starts a formula. A spreadsheet that splits at semicolons
         * would find new cells in it, so those are escaped. */
        char *safe = printed && !json_next(column) ? text_replaced(printed, ";", "\\u003b") : NULL;
        dataset_write_cell(&writer->pending,
                           safe      ? safe
                           : printed ? printed
                           : text    ? text
                                     : "",
                           writer->separator);
        buffer_add_byte(&writer->pending, json_next(column) ? writer->separator : '\n');
        free(safe);
        free(printed);
    }
}

static bool writer_flush(struct row_writer *writer, struct error *error)
{
    bool is_written = fd_write_all(writer->file.fd, writer->pending.bytes, writer->pending.size);
    buffer_truncate(&writer->pending, 0);
    return is_written || error_from_errno(error, "cannot write %s", writer->file.path);
}

static bool write_row(void *context, const struct item_outcome *outcome, struct error *error)
{
    struct row_writer *writer = context;
    struct json *row = json_copy(outcome->item);
    json_set(row, writer->column, json_copy(outcome->data));
    writer->passed_count += json_integer(json_get(outcome->data, "exit_code"), 1) == 0;
    if (outcome->status != NODE_SUCCEEDED && !writer->unrun_count++)
        writer->first_fault = text_format("row %d: %s", outcome->index + 1,
                                          outcome->error ? outcome->error : "it did not run");
    struct buffer *entry = &writer->entry;
    buffer_truncate(entry, 0);
    buffer_add_text(entry, writer->row_count++ ? ",\n" : "[\n");
    json_write(entry, row, JSON_SPACED);
    writer->task->host->add_output(writer->task, entry->bytes, entry->size);
    if (writer->separator)
        write_table_line(writer, row);
    else if (writer->format == DATASET_JSON)
        buffer_add(&writer->pending, entry->bytes, entry->size);
    else if (writer->file.path)
        buffer_format(&writer->pending, "%s\n", entry->bytes + 2);
    json_free(row);
    return writer->pending.size < FLUSH_SIZE || writer_flush(writer, error);
}

static bool writer_open_file(struct row_writer *writer, const char *output, struct error *error)
{
    struct task *task = writer->task;
    char *path = path_join(task->folder, output), *folder = path_folder(path);
    bool is_open =
        folder_make(folder, 0777, error) && replacement_begin(&writer->file, path, 0666, error);
    free(folder);
    free(path);
    writer->format = dataset_format_of(output);
    writer->separator = writer->format == DATASET_CSV   ? ','
                        : writer->format == DATASET_TSV ? '\t'
                                                        : 0;
    if (!is_open || !writer->separator)
        return is_open;
    if (!task->host->each_item(task, gather_columns, writer->columns, error))
        return false;
    json_set(writer->columns, writer->column, NULL);
    write_table_line(writer, NULL);
    return true;
}

static bool writer_run(struct row_writer *writer, struct error *error)
{
    struct task *task = writer->task;
    const char *output = json_get_text(task->config, "output");
    if ((output && !writer_open_file(writer, output, error)) ||
        !task->host->each_item(task, write_row, writer, error))
        return false;
    const char *ending = writer->row_count ? "\n]\n" : "[]\n";
    task->host->add_output(task, ending, strlen(ending));
    if (writer->format == DATASET_JSON)
        buffer_add_text(&writer->pending, ending);
    return !output || (writer_flush(writer, error) && replacement_commit(&writer->file, error));
}

static void writer_log_summary(const struct row_writer *writer)
{
    task_note(writer->task, "%zu row%s: %zu exited 0, %zu did not, %zu could not run",
              writer->row_count, writer->row_count == 1 ? "" : "s", writer->passed_count,
              writer->row_count - writer->passed_count - writer->unrun_count, writer->unrun_count);
}

static void rows_collect(struct task *task)
{
    struct row_writer writer = { .task = task,
                                 .column = json_get_text(task->config, "name"),
                                 .columns = json_new_object() };
    struct error error = { 0 };
    struct task_result result = TASK_RESULT_EMPTY;
    if (!writer_run(&writer, &error))
        result.error = error_describe(&error);
    else if (writer.unrun_count)
        result.error = text_format("the sandbox could not run %zu of %zu rows; %s",
                                   writer.unrun_count, writer.row_count, writer.first_fault);
    result.failed = result.error != NULL;
    writer_log_summary(&writer);
    replacement_abandon(&writer.file);
    buffer_free(&writer.pending);
    buffer_free(&writer.entry);
    json_free(writer.columns);
    free(writer.first_fault);
    error_clear(&error);
    task->host->finish(task, &result);
}

const struct kind_items code_sandbox_rows = {
    .applies = rows_apply,
    .plan = rows_plan,
    .collect = rows_collect,
};
