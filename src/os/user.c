#include "weir/os/user.h"

#include <pwd.h>
#include <unistd.h>

#include "weir/os/files.h"

char *user_name(void)
{
    const struct passwd *account = getpwuid(getuid());
    return account ? text_copy(account->pw_name) : text_format("user %u", (unsigned)getuid());
}

static const char *user_home(void)
{
    const char *home = getenv("HOME");
    if (home && *home)
        return home;
    const struct passwd *account = getpwuid(getuid());
    return account ? account->pw_dir : ".";
}

char *user_folder(const char *variable, const char *fallback, const char *name)
{
    /* The XDG specification has a relative path ignored. */
    const char *base = getenv(variable);
    if (base && *base == '/')
        return path_join(base, name);
    return text_format("%s/%s/%s", user_home(), fallback, name);
}
