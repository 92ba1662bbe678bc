#include "../unit.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "weir/base/text.h"
#include "weir/os/files.h"
#include "weir/os/process.h"
#include "weir/os/watchdog.h"

#define SHELL(script) ((const char *const[]){ "sh", "-c", script, NULL })

struct ran {
    struct buffer out, err;
    struct process_exit exit;
    bool is_over;
};

static struct ran run(struct process_options options, const char *input)
{
    struct ran ran = { 0 };
    assert_true(process_run(&options, input, &ran.out, &ran.err, &ran.exit, NULL));
    return ran;
}

static void ran_free(struct ran *ran)
{
    buffer_free(&ran->out);
    buffer_free(&ran->err);
}

static bool is_alive(long pid)
{
    char *path = text_format("/proc/%ld/stat", pid);
    struct buffer stat = { 0 };
    bool alive = file_read(path, MEGABYTE, &stat, NULL) && !strstr(stat.bytes, ") Z");
    buffer_free(&stat);
    free(path);
    return alive;
}

TEST(gives_streams_environment_folder_and_exit_code)
{
    struct ran ran = run((struct process_options){ .argv = SHELL("cat; pwd; echo $A >&2; exit 3"),
                                                   .env = (const char *const[]){ "A=b", NULL },
                                                   .folder = "/usr" },
                         "in\n");
    assert_string_equal(ran.out.bytes, "in\n/usr\n");
    assert_string_equal(ran.err.bytes, "b\n");
    assert_int_equal(ran.exit.code, 3);
    ran_free(&ran);
}

TEST(large_input_passes_through_or_is_dropped)
{
    struct buffer input = { 0 };
    buffer_add_repeated(&input, 'x', 3 * MEGABYTE);
    struct ran ran = run((struct process_options){ .argv = SHELL("cat") }, input.bytes);
    assert_int_equal(ran.out.size, input.size);
    ran_free(&ran);
    ran = run((struct process_options){ .argv = SHELL("exit 0") }, input.bytes);
    assert_int_equal(ran.exit.code, 0);
    buffer_free(&input);
}

TEST(a_child_gets_default_signals_and_no_stray_descriptor)
{
    int stray = open("/dev/null", O_RDONLY), zero = open("/dev/zero", O_RDONLY);
    struct process_options options = {
        .argv = SHELL("yes | head -1; head -c2 <&4 | wc -c; cd /proc/self/fd; echo *"),
        .streams[4] = { PROCESS_FD, zero },
    };
    struct ran ran = run(options, NULL);
    /* 3 is the shell's own, for reading the folder. */
    assert_string_equal(ran.out.bytes, "y\n2\n0 1 2 3 4\n");
    assert_int_equal(ran.err.size, 0);
    ran_free(&ran);
    close(stray);
    close(zero);
}

TEST(a_missing_program_or_folder_is_named)
{
    struct error error = { 0 };
    struct ran ran = { 0 };
    struct process_options options = { .argv = (const char *const[]){ "no-such-program", NULL } };
    assert_false(process_run(&options, NULL, &ran.out, &ran.err, &ran.exit, &error));
    assert_int_equal(error.code, ERROR_NOT_FOUND);
    error_clear(&error);
    options = (struct process_options){ .argv = SHELL("true"), .folder = "/no/such/folder" };
    assert_false(process_run(&options, NULL, &ran.out, &ran.err, &ran.exit, &error));
    assert_contains(error.message, "no folder /no/such/folder");
    error_clear(&error);
}

static void collect(void *context, int stream UNUSED, const char *bytes, size_t size)
{
    buffer_add(&((struct ran *)context)->out, bytes, size);
}

static void note_exit(void *context, const struct process_exit *exit)
{
    ((struct ran *)context)->exit = *exit;
    ((struct ran *)context)->is_over = true;
}

/* Runs a script that prints the pids of its children and then a dot, up to that dot. */
static struct process *start_family(struct loop *loop, struct watchdog *watchdog,
                                    const char *script, struct ran *ran)
{
    struct process_options options = { .argv = SHELL(script),
                                       .streams[1].type = PROCESS_OUTPUT,
                                       .grace_ms = 50,
                                       .watchdog = watchdog,
                                       .on_output = collect,
                                       .on_exit = note_exit,
                                       .context = ran };
    struct process *process = process_start(loop, &options, NULL);
    while (!strchr(buffer_text(&ran->out), '.'))
        loop_turn(loop, -1);
    return process;
}

static size_t count_living(struct ran *ran)
{
    size_t count = 0;
    char *rest = ran->out.bytes;
    for (long pid; (pid = strtol(rest, &rest, 10)) > 0;)
        count += is_alive(pid);
    return count;
}

TEST(cancel_ends_every_descendant_and_no_neighbour)
{
    const char *script = "trap '' TERM; (setsid sleep 600 & echo $!); (env -i sleep 600 & echo $!);"
                         "env -i setsid sleep 600 & echo $! .; wait";
    struct loop *loop = loop_new();
    struct watchdog *watchdog = watchdog_start(loop, "test", NULL);
    struct ran first = { 0 }, second = { 0 };
    struct process *cancelled = start_family(loop, watchdog, script, &first);
    struct process *neighbour = start_family(loop, watchdog, script, &second);
    process_cancel(cancelled);
    while (!first.is_over)
        loop_turn(loop, -1);
    assert_true(first.exit.was_cancelled);
    assert_int_equal(count_living(&first), 0);
    assert_int_equal(count_living(&second), 3);
    process_destroy(neighbour);
    assert_int_equal(count_living(&second), 0);
    assert_false(second.is_over);
    watchdog_stop(watchdog);
    loop_free(loop);
    ran_free(&first);
    ran_free(&second);
}

TEST(a_background_child_delays_nothing_and_ends_with_the_watchdog)
{
    struct loop *loop = loop_new();
    struct watchdog *watchdog = watchdog_start(loop, "test", NULL);
    struct ran ran = { 0 };
    start_family(loop, watchdog, "env -i setsid sleep 600 & echo $! .", &ran);
    while (!ran.is_over)
        loop_turn(loop, -1);
    assert_int_equal(count_living(&ran), 1);
    watchdog_stop(watchdog);
    assert_int_equal(count_living(&ran), 0);
    loop_free(loop);
    ran_free(&ran);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_streams_environment_folder_and_exit_code),
        cmocka_unit_test(large_input_passes_through_or_is_dropped),
        cmocka_unit_test(a_child_gets_default_signals_and_no_stray_descriptor),
        cmocka_unit_test(a_missing_program_or_folder_is_named),
        cmocka_unit_test(cancel_ends_every_descendant_and_no_neighbour),
        cmocka_unit_test(a_background_child_delays_nothing_and_ends_with_the_watchdog),
    };
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
