#include "setup.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "secrets.h"
#include "stored_workflow.h"
#include "weir/format/bundle.h"
#include "weir/format/dotenv.h"
#include "weir/format/load.h"
#include "weir/nodes/registry.h"
#include "weir/os/clock.h"
#include "weir/os/files.h"
#include "weir/os/host.h"

/* These differ from one terminal or login to the next. */
static const char *const passing_variables[] = {
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "TERM",
    "TERM_*",
    "TERMINFO*",
    "TERMCAP",
    "TERMINAL_*",
    "TERMINATOR_*",
    "COLORTERM",
    "COLORFGBG",
    "COLUMNS",
    "LINES",
    "LS_COLORS",
    "NO_COLOR",
    "TMUX*",
    "STY",
    "WINDOW*",
    "ZELLIJ*",
    "DISPLAY",
    "WAYLAND_*",
    "XAUTHORITY",
    "XTERM_*",
    "VTE_*",
    "KITTY_*",
    "ALACRITTY_*",
    "WEZTERM_*",
    "KONSOLE_*",
    "GNOME_*",
    "GHOSTTY_*",
    "ITERM_*",
    "WT_*",
    "WSL_*",
    "VSCODE_*",
    "SSH_*",
    "GPG_TTY",
    "DBUS_*",
    "XDG_SEAT*",
    "XDG_SESSION*",
    "XDG_VTNR",
    "XDG_RUNTIME_DIR",
    "SESSION_*",
    "DESKTOP_*",
    "SUDO_*",
    "USER",
    "LOGNAME",
    "MAIL",
    "MOTD_*",
    "PS[0-4]",
    "PROMPT_COMMAND",
    "HIST[CFS]*",
    "STARSHIP_*",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "SYSTEMD_EXEC_PID",
    "WEIR_*",
    "MAC_ALLOW_UNSAFE_CODE_EXECUTION",
};

static bool variable_is_passing(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(passing_variables); i++)
        if (fnmatch(passing_variables[i], name, 0) == 0)
            return true;
    return false;
}

static void setup_adopt(struct setup *setup, struct workflow *workflow, const char *const *lines)
{
    setup->workflow = workflow;
    setup->environment = environment_new(workflow, lines);
    setup->needs.arena = &setup->arena;
    workflow_needs(workflow, &setup->needs);
    setup->secrets = secrets_find(setup->environment, workflow, &setup->needs);
    setup->mask = secrets_mask(setup->secrets);
}

void setup_free(struct setup *setup)
{
    environment_free(setup->environment);
    if (setup->owns_workflow)
        workflow_free(setup->workflow);
    mask_free(&setup->mask);
    VECTOR_FREE(&setup->needs);
    json_free(setup->secrets);
    json_free(setup->settings);
    arena_clear(&setup->arena);
    *setup = (struct setup){ 0 };
}

void setup_create(struct setup *setup, const struct run_request *request)
{
    setup_adopt(setup, request->workflow, (const char *const *)environ);
    char salt[16];
    random_fill(salt, sizeof salt);
    setup->settings = json_new_object();
    json_set_text(setup->settings, "salt", hash_bytes(salt, sizeof salt).hex);
    json_set_text(setup->settings, "PATH", getenv("PATH"));
    json_set_integer(setup->settings, "jobs", request->jobs);
    json_set_boolean(setup->settings, "is_trusted", request->is_trusted);
    json_set_text(setup->settings, "on_prompt", request->on_prompt);
    json_set_text(setup->settings, "earlier_run", request->earlier_run);
    json_set_text(setup->settings, "from_node",
                  request->only_node ? request->only_node : request->from_node);
}

static struct json *variable_hash(const char *salt, const char *name, const char *value)
{
    char *salted = text_format("%s%s=%s", salt, name, value);
    struct json *hash = json_new_bytes(hash_bytes(salted, strlen(salted)).hex, 32);
    free(salted);
    return hash;
}

/* A subgraph in another folder has a .env of its own. */
static void hashes_add_env_file(struct json *hashes, const char *salt, const char *folder)
{
    struct json *variables = dotenv_load(folder, NULL);
    JSON_EACH (variable, variables) {
        char *name = text_format("%s in %s/.env", json_key(variable), folder);
        json_set(hashes, name, variable_hash(salt, name, json_text(variable, "")));
        free(name);
    }
    json_free(variables);
}

static struct json *setup_hash_variables(struct setup *setup)
{
    const char *salt = json_text(json_get(setup->settings, "salt"), "");
    const struct text_list *lines = environment_lines(setup->environment, setup->workflow);
    struct json *hashes = json_new_object();
    VECTOR_EACH (line, lines) {
        char *name = environment_line_name(*line);
        if (!variable_is_passing(name))
            json_add(hashes, name, variable_hash(salt, name, *line + strlen(name) + 1));
        free(name);
    }
    JSON_EACH (secret, setup->secrets)
        json_set(hashes, json_key(secret),
                 variable_hash(salt, json_key(secret), json_text(secret, "")));
    for (size_t i = 1; i < setup->workflow->all_count; i++)
        if (!text_equal(setup->workflow->all[i]->home, setup->workflow->home))
            hashes_add_env_file(hashes, salt, setup->workflow->all[i]->home);
    return hashes;
}

static struct json *workflow_hash_files(const struct workflow *workflow)
{
    struct text_list paths = { 0 };
    struct json *hashes = json_new_object();
    bundle_list_files(workflow, &paths);
    VECTOR_EACH (name, &paths) {
        char *path = path_join(workflow->folder, *name);
        struct hash hash;
        if (file_hash(path, &hash, NULL))
            json_add(hashes, *name, json_new_text(hash.hex));
        free(path);
    }
    text_list_free(&paths);
    return hashes;
}

void setup_list_changed_files(const struct json *settings, const struct workflow *workflow,
                              struct text_list *paths)
{
    struct json *now = workflow_hash_files(workflow);
    struct map earlier = { 0 };
    JSON_EACH (file, json_get(settings, "files"))
        map_put(&earlier, json_key(file), json_text(file, ""));
    JSON_EACH (file, now)
        if (!text_equal(map_remove(&earlier, json_key(file)), json_text(file, "")))
            text_list_add(paths, json_key(file));
    MAP_EACH (gone, &earlier)
        text_list_add(paths, map_key(gone));
    text_list_sort_unique(paths);
    map_free(&earlier, NULL);
    json_free(now);
}

void setup_accept_changes(struct setup *setup, struct store *store)
{
    char *boot = host_boot_id();
    json_set_text(setup->settings, "boot", boot);
    json_set(setup->settings, "variables", setup_hash_variables(setup));
    struct json *stored = json_copy(setup->settings);
    json_set(stored, "on_prompt",
             mask_apply_json(&setup->mask, MASK_CUT, json_get(stored, "on_prompt")));
    store_put(store, "settings", stored);
    json_free(stored);
    free(boot);
}

void setup_store(struct setup *setup, struct store *store, const struct json *inputs)
{
    stored_workflow_put(store, setup->workflow, setup->secrets);
    struct json *cut = mask_apply_json(&setup->mask, MASK_CUT, inputs);
    store_put(store, "inputs", cut);
    json_free(cut);
    json_set(setup->settings, "files", workflow_hash_files(setup->workflow));
    setup_accept_changes(setup, store);
}

static struct json *document_read(struct store *store, const char *name, struct error *error)
{
    struct json *document = store_get(store, name, error);
    if (!document)
        error_set(error, ERROR_SYSTEM, "run %s is damaged: it has no stored %s",
                  store_run_id(store), name);
    return document;
}

struct workflow *runner_read_workflow(struct store *store, struct error *error)
{
    struct json *document = document_read(store, WORKFLOW_DOCUMENT, error);
    struct workflow *workflow = stored_workflow_load(document, error);
    json_free(document);
    return workflow;
}

struct json *runner_read_inputs(struct store *store, struct error *error)
{
    return document_read(store, "inputs", error);
}

static void lines_add_recorded(struct text_list *lines, const struct json *settings)
{
    const char *path = json_get_text(settings, "PATH");
    text_list_give(lines, text_format("PATH=%s", path ? path : "/usr/local/bin:/usr/bin:/bin"));
    for (char **line = environ; *line; line++) {
        char *name = environment_line_name(*line);
        if (!text_equal(name, "PATH") &&
            (variable_is_passing(name) || json_get(json_get(settings, "variables"), name)))
            text_list_add(lines, *line);
        free(name);
    }
}

static bool trust_as_at_the_start(void *context UNUSED, const char *identity UNUSED)
{
    return true;
}

/* A secret that stands in the workflow itself, as a var, has to come from the file again. */
static struct workflow *original_load(struct store *store)
{
    struct arena arena = { 0 };
    struct problems problems = { 0 };
    struct run_header header;
    struct load_options options = { .kinds = &node_registry, .is_trusted = trust_as_at_the_start };
    struct workflow *original = store_read_header(store, &arena, &header, NULL) && header.path
                                    ? workflow_load(header.path, &options, &problems)
                                    : NULL;
    problems_free(&problems);
    arena_clear(&arena);
    return original;
}

static struct workflow *snapshot_read_restored(struct store *store, const struct json *document,
                                               const char *const *lines, struct error *error)
{
    struct json *shown = mask_show_json(document);
    bool has_markers = !json_equal(shown, document);
    json_free(shown);
    struct workflow *source = has_markers ? original_load(store) : NULL;
    if (!source)
        source = stored_workflow_load(document, error);
    if (!source || !has_markers)
        return source;

    struct setup knowing = { .owns_workflow = true };
    setup_adopt(&knowing, source, lines);
    struct workflow *workflow = stored_workflow_load_restored(document, &knowing.mask, error);
    setup_free(&knowing);
    return workflow;
}

bool setup_restore(struct setup *setup, struct store *store, struct error *error)
{
    setup->settings = document_read(store, "settings", error);
    struct json *document = setup->settings ? document_read(store, WORKFLOW_DOCUMENT, error) : NULL;
    if (!document)
        return false;
    struct text_list lines = { 0 };
    lines_add_recorded(&lines, setup->settings);
    const char *const *own = (const char *const *)lines.items;
    struct workflow *workflow = snapshot_read_restored(store, document, own, error);
    if (workflow) {
        setup->owns_workflow = true;
        setup_adopt(setup, workflow, own);
        json_set(
            setup->settings, "on_prompt",
            mask_apply_json(&setup->mask, MASK_RESTORE, json_get(setup->settings, "on_prompt")));
    }
    text_list_free(&lines);
    json_free(document);
    return workflow != NULL;
}

bool setup_list_changes(struct setup *setup, struct store *store, struct text_list *sentences,
                        struct error *error)
{
    struct run_header header;
    if (!store_read_header(store, &setup->arena, &header, error))
        return false;
    struct json *now = setup_hash_variables(setup);
    struct map now_by_name = { 0 };
    JSON_EACH (hash, now)
        map_put(&now_by_name, json_key(hash), hash);
    JSON_EACH (recorded, json_get(setup->settings, "variables")) {
        const struct json *current = map_remove(&now_by_name, json_key(recorded));
        if (!json_equal(current, recorded))
            text_list_give(sentences, text_format("%s %s.", json_key(recorded),
                                                  current ? "has changed" : "is no longer set"));
    }
    /* Only a .env can add one: the environment is cut down to those that were recorded. */
    MAP_EACH (added, &now_by_name)
        if (!variable_is_passing(map_key(added)) && !text_equal(map_key(added), "PATH"))
            text_list_give(sentences, text_format("%s is new.", map_key(added)));
    /* A run at rest was synced, and a decision is synced before it takes effect. */
    char *boot = host_boot_id();
    if ((header.status == RUN_RUNNING || header.status == RUN_INTERRUPTED) &&
        !text_equal(boot, json_get_text(setup->settings, "boot")))
        text_list_add(sentences, "The machine has restarted, so the run's last moments may be "
                                 "missing from its record.");
    free(boot);
    map_free(&now_by_name, NULL);
    json_free(now);
    return true;
}

bool runner_list_changes(struct store *store, struct text_list *sentences, struct error *error)
{
    struct setup setup = { 0 };
    bool ok =
        setup_restore(&setup, store, error) && setup_list_changes(&setup, store, sentences, error);
    setup_free(&setup);
    return ok;
}

bool runner_list_changed_files(struct store *store, const struct workflow *workflow,
                               struct text_list *paths, struct error *error)
{
    struct json *settings = document_read(store, "settings", error);
    if (!settings)
        return false;
    setup_list_changed_files(settings, workflow, paths);
    json_free(settings);
    return true;
}

bool runner_was_trusted(struct store *store)
{
    struct json *settings = store_get(store, "settings", NULL);
    bool was_trusted = json_boolean(json_get(settings, "is_trusted"), false);
    json_free(settings);
    return was_trusted;
}

char *runner_cut_secrets(struct store *store, const char *text)
{
    struct setup setup = { 0 };
    if (!text_is_blank(text))
        setup_restore(&setup, store, NULL);
    char *cut = text_masked(&setup.mask, MASK_CUT, text);
    setup_free(&setup);
    return cut;
}
