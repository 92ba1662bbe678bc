#include "weir/base/text.h"
#include "weir/cli/cli.h"
#include "weir/runner/run.h"
#include "weir/services/launcher.h"
#include "weir/tui/tui.h"

int main(int count, char **arguments)
{
    if (count == 3 && text_equal(arguments[1], EXECUTOR_COMMAND))
        return executor_main(arguments[2]);
    if (count == 2 && text_equal(arguments[1], DELEGATE_COMMAND))
        return delegate_main();
    return cli_main(arguments + (count > 0), tui_run);
}
