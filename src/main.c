#include <signal.h>

#include "weir/base/text.h"
#include "weir/cli/cli.h"
#include "weir/runner/run.h"
#include "weir/services/launcher.h"
#include "weir/tui/tui.h"

int main(int count, char **arguments)
{
    /* Inherited as ignored, it would have the system throw away our children's exit codes. */
    signal(SIGCHLD, SIG_DFL);
    if (count == 3 && text_equal(arguments[1], EXECUTOR_COMMAND))
        return executor_main(arguments[2]);
    if (count == 2 && text_equal(arguments[1], DELEGATE_COMMAND))
        return delegate_main();
    return cli_main(arguments + (count > 0), tui_run);
}
