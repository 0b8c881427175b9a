/* System calls, made without libc: its functions set errno, are cancellation points, and may be
 * replaced by a sanitizer or by instrumented code of the program's own.
 * All return a negated errno on failure, and all are safe in a signal handler. */
#ifndef IFLAME_KERNEL_H
#define IFLAME_KERNEL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* The headers may be older than the kernel. Calls this recent have one number on all the usual processors. */
#ifndef SYS_clone3
#define SYS_clone3 435
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

enum { LARGEST_ERRNO = 4095, SYSCALL_ARGUMENTS = 6 };

/* Once this is set, iflame_syscall fails with EPERM for any call that it rejects; see filter.h. */
extern bool (*volatile iflame_syscall_guard)(long number, const long arguments[SYSCALL_ARGUMENTS]);
bool iflame_may_call(long number, const long arguments[SYSCALL_ARGUMENTS]);

long iflame_syscall(long number, long a, long b, long c, long d, long e, long f);
/* For a call that is the program's own. */
long iflame_unfiltered_syscall(long number, long a, long b, long c, long d, long e, long f);

/* Turns the outcome of such a call into what libc would return, and sets errno as it would. */
static inline long iflame_libc_result(long outcome)
{
    if (outcome >= 0 || outcome < -LARGEST_ERRNO)
        return outcome;
    errno = (int)-outcome;
    return -1;
}

#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, f, ...)                                                          \
    iflame_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* On 32-bit processors, only this one takes the locks of an open file description. */
#ifndef SYS_fcntl64
#define SYS_fcntl64 SYS_fcntl
#endif

/* Only for asking a seccomp filter, which the runtime never hears of on such processors. */
#ifndef SYS_newfstatat
#define SYS_newfstatat SYS_statx
#endif

struct file_status {
    uint64_t device, inode, size, modified_ns;
    uint32_t mode, owner;
};

struct disk {
    uint64_t size, free; /* in bytes; the size is 0 if the file system has none to tell */
    uint64_t inodes;
    uint32_t type;
};

/* Never blocks and never leaks into an exec. A file that it creates is for its owner alone. */
int iflame_open(const char *path, int flags);
int iflame_open_at(int folder, const char *path, int flags);
void iflame_close(int descriptor);
int iflame_rename(const char *from, const char *to, int flags);
void iflame_unlink(const char *path);
int iflame_status_at(int folder, const char *path, int flags, struct file_status *status);
int iflame_status_of_path(const char *path, int flags, struct file_status *status);
int iflame_status_of_descriptor(int descriptor, struct file_status *status);
bool iflame_same_file(const struct file_status *one, const struct file_status *other);

/* All 0 if it is out of reach. */
struct disk iflame_disk_of_path(const char *path);
struct disk iflame_disk_of_descriptor(int descriptor);

/* Returns how many bytes there were. */
long iflame_read_at(int descriptor, void *buffer, size_t size, uint64_t offset);
/* Writes everything or fails. */
int iflame_write_at(int descriptor, const void *buffer, size_t size, uint64_t offset);
/* Reads the start of a small file as a string. Returns false if there is nothing to read. */
bool iflame_read_text(const char *path, char *buffer, size_t size);
/* Makes the file reach `offset + size`, with disk blocks behind that range. */
int iflame_reserve_blocks(int descriptor, uint64_t offset, uint64_t size);
int iflame_truncate(int descriptor, uint64_t size);

/* The process's soft limit. */
uint64_t iflame_limit(int resource);

/* Writing past the process's limit would raise SIGXFSZ. Returns 0 or -EFBIG. */
int iflame_check_file_size(uint64_t size);

/* These return NULL on failure. */
void *iflame_map_at(void *place, size_t size, int protection, int flags, int descriptor, uint64_t offset);
void *iflame_map(size_t size, int protection, int flags, int descriptor, uint64_t offset);
void *iflame_map_zeros(size_t size);

bool iflame_word_is_readable(const void *address);
/* An emulator may call every address readable. */
bool iflame_can_tell_readable(void);

/* Signals as the kernel takes them: one bit each. */
struct signal_set {
    unsigned long words[16 / sizeof(long)];
};

/* Both do nothing if a seccomp filter forbids either. */
void iflame_block_signals(struct signal_set *previous);
void iflame_restore_signals(const struct signal_set *previous);
bool iflame_signal_pending(int number);
/* Takes back one pending, blocked signal. */
void iflame_discard_signal(int number);

#endif
