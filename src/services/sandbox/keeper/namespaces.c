#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "keeper.h"

pid_t namespaces_fork(void)
{
    long flags = CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWIPC |
                 CLONE_NEWUTS | CLONE_NEWCGROUP | SIGCHLD;
    return (pid_t)require(syscall(SYS_clone, flags, NULL, NULL, NULL, NULL), "make namespaces");
}

static void setting_write(const char *path, const char *value)
{
    int fd = (int)require(open(path, O_WRONLY), "set up a user namespace");
    fd_write_whole(fd, value, strlen(value));
    close(fd);
}

static void loopback_raise(void)
{
    struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
    int fd = (int)require(socket(AF_INET, SOCK_DGRAM, 0), "open a socket");
    require(ioctl(fd, SIOCSIFFLAGS, &request), "raise the loopback");
    close(fd);
}

void namespaces_furnish(void)
{
    const char *same_id = QUOTE_VALUE(INSIDE_ID) " " QUOTE_VALUE(INSIDE_ID) " 1";
    const unsigned long flags = MS_NOSUID | MS_NODEV;
    setting_write("/proc/self/uid_map", same_id);
    setting_write("/proc/self/gid_map", same_id);
    /* In a user namespace of its own, a program would have privileges again. */
    setting_write("/proc/sys/user/max_user_namespaces", "0");
    require(mount("proc", "/proc", "proc", flags | MS_NOEXEC, NULL), "mount /proc");
    require(mount("tmpfs", "/tmp", "tmpfs", flags, "mode=755,size=" QUOTE_VALUE(SCRATCH_BYTES)),
            "mount /tmp");
    require(mount("tmpfs", CODE_FOLDER, "tmpfs", flags, "mode=755"), "mount " CODE_FOLDER);
    require(chdir("/tmp"), "enter /tmp");
    require(setsid(), "start a session");
    loopback_raise();
}

void namespaces_seal_code(void)
{
    require(mount(NULL, CODE_FOLDER, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV,
                  NULL),
            "seal " CODE_FOLDER);
}

void keyring_renew(void)
{
    /* The keyrings of earlier stages count against a quota until the kernel collects them. */
    enum { ATTEMPTS = 100, PAUSE_US = 10000 };
    long result;
    for (int attempt = 1; (result = syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL)) < 0 &&
                          errno == EDQUOT && attempt < ATTEMPTS;
         attempt++)
        usleep(PAUSE_US);
    /* Where keyrings are absent or forbidden, they are so for the program too. */
    if (result < 0 && errno != ENOSYS && errno != EPERM)
        require(result, "leave weir's keyring");
}

void privileges_drop(void)
{
    struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };
    for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0; capability++)
        continue;
    require(syscall(SYS_capset, &header, none), "drop privileges");
    /* Or the program could trace us, or reach weir's pipes through /proc/1/fd. */
    require(prctl(PR_SET_DUMPABLE, 0UL), "hide from the program");
}
