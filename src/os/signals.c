#include "weir/os/signals.h"

#include <stddef.h>

struct sigaction sigpipe_ignore(void)
{
    struct sigaction earlier;
    sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = SIG_IGN }, &earlier);
    return earlier;
}

void sigpipe_restore(const struct sigaction *earlier)
{
    sigaction(SIGPIPE, earlier, NULL);
}
