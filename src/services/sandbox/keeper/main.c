/* bubblewrap shuts out the host, and takes as long to start as a small program takes to run. So
 * one serves many stages in turn, and the keeper parts them from each other: each gets a child in
 * new namespaces, which ends with it. Only that child reads the stage's request. */
#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"
#include "weir/os/wait_status.h"

static _Noreturn void serve_and_exit(bool owns_mounts)
{
    struct keeper_request request;
    char **command = stage_receive(&request);
    if (owns_mounts)
        namespaces_seal_code();
    keyring_renew();
    privileges_drop();
    stage_run(&request, command);
    _exit(0);
}

int main(int count, char **arguments)
{
    /* A stage ends by killing every other process in sight. */
    errno = EPERM;
    require(getpid() == 1 ? 0 : -1, "run outside a sandbox");
    if (count > 1 && strcmp(arguments[1], KEEPER_SINGLE_USE) == 0)
        serve_and_exit(false);
    for (;;) {
        pid_t child = namespaces_fork();
        if (!child) {
            namespaces_furnish();
            serve_and_exit(true);
        }
        int status;
        require(waitpid(child, &status, 0), "wait");
        if (status)
            _exit(wait_status_code(status));
    }
}
