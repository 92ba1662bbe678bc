#include "weir/os/signals.h"

#include "weir/base/memory.h"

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

const sigset_t *signals_in_use(void)
{
    /* Those that weir or ncurses may ignore or catch at any time. */
    static const int changing[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGTERM,
                                    SIGCHLD, SIGCONT, SIGTSTP, SIGXFSZ, SIGWINCH };
    static sigset_t in_use;
    if (sigismember(&in_use, changing[0]))
        return &in_use;
    for (size_t i = 0; i < COUNT_OF(changing); i++)
        sigaddset(&in_use, changing[i]);
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            sigaddset(&in_use, number);
    return &in_use;
}

void signals_make_fresh(const sigset_t *signals)
{
    static const struct sigaction usual = { .sa_handler = SIG_DFL };
    static const sigset_t none;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(signals, number))
            sigaction(number, &usual, NULL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}
