/* One stage. The program is an ordinary child, as the first process would ignore most signals. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"
#include "weir/os/wait_status.h"

enum { OPEN_FILES = 256 };

/* NULL-ended, and kept until we exit. */
static char **words_read(size_t size)
{
    char *text = malloc(size), **words = calloc(size + 1, sizeof *words);
    if (!text || !words)
        abort();
    request_read(text, size);
    for (size_t at = 0, count = 0; at < size; at += strlen(text + at) + 1)
        words[count++] = text + at;
    return words;
}

static void program_store(const char *path, int64_t size)
{
    int fd = (int)require(open(path, O_WRONLY | O_CREAT | O_EXCL, 0555), "store the program");
    request_copy(fd, size);
    close(fd);
}

static void limit_set(int resource, int64_t soft, int64_t hard)
{
    require(setrlimit(resource, &(struct rlimit){ (rlim_t)soft, (rlim_t)hard }), "set its limits");
}

static void limits_set(const struct keeper_request *request)
{
    /* We count as one of the processes. */
    limit_set(RLIMIT_NPROC, request->processes + 1, request->processes + 1);
    /* The soft limit sends SIGXCPU, which tells weir the cause. */
    limit_set(RLIMIT_CPU, request->cpu_seconds, request->cpu_seconds + 1);
    limit_set(RLIMIT_CORE, 0, 0);
    limit_set(RLIMIT_NOFILE, OPEN_FILES, OPEN_FILES);
    limit_set(RLIMIT_FSIZE, SCRATCH_BYTES, SCRATCH_BYTES);
    limit_set(request->caps_data_only ? RLIMIT_DATA : RLIMIT_AS, request->memory_bytes,
              request->memory_bytes);
}

static void report_send(struct keeper_report report)
{
    fd_write_whole(FD_REPORTS, &report, sizeof report);
}

static _Noreturn void program_become(const struct keeper_request *request, char **command,
                                     const int streams[3])
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    limits_set(request);
    report_send((struct keeper_report){ .news = KEEPER_STARTED });
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        require(dup2(streams[stream], stream), "pass a pipe");
    close(FD_KEEPER);
    closefrom(FD_REPORTS + 1);
    require(fcntl(FD_REPORTS, F_SETFD, FD_CLOEXEC), "hide a pipe");
    execvp(command[0], command);
    report_send((struct keeper_report){ .news = KEEPER_NO_EXEC, .code = errno });
    _exit(1);
}

static pid_t program_start(const struct keeper_request *request, char **command,
                           struct relay *relay)
{
    int streams[3];
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        int ends[2];
        require(pipe(ends), "make a pipe");
        relay->pipes[stream] = ends[stream == STDIN_FILENO];
        streams[stream] = ends[stream != STDIN_FILENO];
        fcntl(relay->pipes[stream], F_SETFL, O_NONBLOCK);
    }
    pid_t program = (pid_t)require(fork(), "start a process");
    if (!program)
        program_become(request, command, streams);
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        close(streams[stream]);
    return program;
}

static int child_signals_open(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return (int)require(signalfd(-1, &signals, 0), "watch the program");
}

static struct keeper_report report_of_exit(int status)
{
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (struct keeper_report){
        .news = KEEPER_ENDED,
        .code = wait_status_code(status),
        .cpu_ms = usage_cpu_ms(&used),
        .peak_bytes = usage_peak_bytes(&used),
    };
}

char **stage_receive(struct keeper_request *request)
{
    request_read(request, sizeof *request);
    char **words = words_read((size_t)request->words_size);
    program_store(words[0], request->program_size);
    return words + 1;
}

void stage_run(const struct keeper_request *request, char **command)
{
    struct relay relay = { .input_left = request->input_size };
    int child_signals = child_signals_open();
    pid_t program = program_start(request, command, &relay);
    struct keeper_report report = report_of_exit(relay_until_exit(&relay, program, child_signals));
    kill(-1, SIGKILL);
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
    relay_finish(&relay);
    if (request->compiles && !report.code)
        fd_pass_rest((int)require(open(BINARY_NAME, O_RDONLY), "read the compiled program"),
                     FD_BINARY);
    report_send(report);
}
