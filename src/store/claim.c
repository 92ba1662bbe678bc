/* Who the executor is. The lock keeps two from running at once; the door, which only the lock's
 * holder opens, is how others see it, wake it and notice its death without touching the lock. */
#include <poll.h>
#include <unistd.h>

#include "layout.h"
#include "parts.h"
#include "weir/os/fifo.h"
#include "weir/os/files.h"
#include "weir/os/lock.h"

enum { CLAIM_PATIENCE_MS = 10000 };

static int claim_open(const char *run_folder, struct error *error)
{
    char *path = path_join(run_folder, CLAIM_FILE);
    int fd = lock_open(path, error);
    free(path);
    return fd;
}

int claim_take_when_free(const char *run_folder)
{
    int fd = claim_open(run_folder, NULL);
    for (int waited_ms = 0; fd >= 0 && !lock_try(fd); waited_ms++) {
        if (waited_ms == CLAIM_PATIENCE_MS) {
            close(fd);
            return -1;
        }
        poll(NULL, 0, 1);
    }
    return fd;
}

/* A lock without a door is held by someone who is arriving, leaving or tidying up. */
static bool claim_wait(const struct store *store, int fd, struct error *error)
{
    for (int waited_ms = 0; !lock_try(fd); waited_ms++) {
        if (store_has_executor(store) || waited_ms == CLAIM_PATIENCE_MS)
            return error_set(error, ERROR_CONFLICT, "run %s has an executor already",
                             store->id.text);
        poll(NULL, 0, 1);
    }
    return true;
}

bool store_claim(struct store *store, struct error *error)
{
    int fd = claim_open(store->folder, error);
    if (fd < 0)
        return false;
    if (!claim_wait(store, fd, error) ||
        (store->door_fd = door_open(store->door_path, error)) < 0) {
        close(fd);
        return false;
    }
    store->claim_fd = fd;
    store->was_claimed = true;
    if (store->database.connection) {
        index_forget(store->id.text);
        bell_ring(store->bell_path);
    }
    return true;
}

/* Needs the claim's lock, so that the next executor's word comes after this one. */
static void store_tell_index(struct store *store, bool only_if_left_running)
{
    struct arena arena = { 0 };
    struct run_header header;
    if (store_read_header(store, &arena, &header, NULL) &&
        (header.status == RUN_RUNNING || !only_if_left_running)) {
        header.status = header.status == RUN_RUNNING ? RUN_INTERRUPTED : header.status;
        index_remember(&header);
    }
    arena_clear(&arena);
}

void store_release(struct store *store)
{
    if (store->claim_fd < 0)
        return;
    if (store->database.connection && store_sync(store, NULL))
        store_tell_index(store, false);
    log_writer_free(store->log);
    store->log = NULL;
    close(store->door_fd);
    lock_release(store->claim_fd);
    close(store->claim_fd);
    store->claim_fd = store->door_fd = -1;
}

bool store_has_executor(const struct store *store)
{
    return door_has_owner(store->door_path);
}

void store_tidy_abandoned(struct store *store, void (*tidy)(const struct store *store))
{
    int fd = claim_open(store->folder, NULL);
    if (fd < 0)
        return;
    if (claim_wait(store, fd, NULL)) {
        tidy(store);
        store_tell_index(store, true);
    }
    close(fd);
}

int store_wake_fd(const struct store *store)
{
    return store->door_fd;
}

bool store_drain_wake(struct store *store)
{
    return door_drain(store->door_fd);
}

bool store_wake(const struct store *store)
{
    return door_knock(store->door_path, KNOCK_PLAIN);
}

bool store_halt(const struct store *store)
{
    return door_knock(store->door_path, KNOCK_BANG);
}
