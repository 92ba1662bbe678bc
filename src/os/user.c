#include "weir/os/user.h"

#include <pwd.h>
#include <unistd.h>

#include "weir/os/files.h"

char *user_name(void)
{
    const struct passwd *account = getpwuid(getuid());
    const char *person = getenv("SUDO_USER") ? getenv("SUDO_USER") : getenv("USER");
    if (text_is_blank(person))
        return account ? text_copy(account->pw_name) : text_format("user %u", (unsigned)getuid());
    if (!account || text_equal(person, account->pw_name))
        return text_copy(person);
    return text_format("%s (as %s)", person, account->pw_name);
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

char *user_weir_home(void)
{
    const char *chosen = getenv("WEIR_HOME");
    char *home = chosen && *chosen ? text_copy(chosen)
                                   : user_folder("XDG_STATE_HOME", ".local/state", "weir");
    char *real = path_resolve(home);
    free(home);
    return real;
}
