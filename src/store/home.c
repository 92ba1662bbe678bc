#include "weir/store/home.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "weir/os/clock.h"
#include "weir/os/files.h"
#include "weir/os/user.h"

/* Without the characters that are mistaken for each other, so no id starts like "last" either. */
static const char id_characters[] = "23456789abcdefghjkmnpqrstuvwxyz";
enum { ID_DIGIT_COUNT = 8 };

char *home_path(const char *name)
{
    char *home = user_weir_home(), *path = path_join(home, name);
    free(home);
    return path;
}

bool home_make(struct error *error)
{
    char *runs = home_path("runs");
    bool ok = folder_make(runs, 0700, error);
    free(runs);
    return ok;
}

char *home_run_folder(const char *run_id)
{
    char *runs = home_path("runs");
    char *folder = path_join(runs, run_id);
    free(runs);
    return folder;
}

/* It starts with a letter, so that nothing reads it as a number. */
static struct run_id run_id_draw(void)
{
    struct run_id id = { 0 };
    unsigned char chance[RUN_ID_LENGTH];
    random_fill(chance, sizeof chance);
    for (size_t i = 0; i < RUN_ID_LENGTH; i++) {
        const char *choices = id_characters + (i == 0 ? ID_DIGIT_COUNT : 0);
        id.text[i] = choices[chance[i] % strlen(choices)];
    }
    return id;
}

bool home_reserve_run(struct run_id *id, struct error *error)
{
    if (!home_make(error))
        return false;
    for (;;) {
        *id = run_id_draw();
        char *folder = home_run_folder(id->text);
        bool is_made = mkdir(folder, 0700) == 0;
        bool is_taken = !is_made && errno == EEXIST;
        if (!is_made && !is_taken)
            error_from_errno(error, "cannot make %s", folder);
        free(folder);
        if (!is_taken)
            return is_made;
    }
}

bool run_id_is_valid(const char *text)
{
    return strlen(text) == RUN_ID_LENGTH &&
           strspn(text, "0123456789abcdefghijklmnopqrstuvwxyz") == RUN_ID_LENGTH;
}
