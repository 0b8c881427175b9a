#include "runtime/system/kernel.h"

#include "runtime/system/arch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum { SIGNAL_SET_BYTES = _NSIG / CHAR_BIT, WORD_BITS = sizeof(long) * CHAR_BIT };

/* No true mask holds SIGKILL. */
enum { NOT_BLOCKED = 1 << (SIGKILL - 1) };

/* Turns a libc call into the kernel's convention, leaving errno as it was. */
#define THROUGH_LIBC(call)                                                                                   \
    __extension__({                                                                                          \
        int saved_errno = errno;                                                                             \
        long outcome = (long)(call);                                                                         \
        outcome = outcome == -1 ? -errno : outcome;                                                          \
        errno = saved_errno;                                                                                 \
        outcome;                                                                                             \
    })

/* Each of the other ABIs passes file offsets in a way of its own, which libc knows. */
#if defined(ARCH_X86_64) || defined(ARCH_AARCH64)
#define OFFSET_CALL(name, ...) SYSCALL(name, __VA_ARGS__)
#else
#define OFFSET_CALL(name, ...) THROUGH_LIBC(name(__VA_ARGS__))
#endif

bool (*volatile iflame_syscall_guard)(long number, const long arguments[SYSCALL_ARGUMENTS]);

long iflame_unfiltered_syscall(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(ARCH_X86_64)
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(ARCH_AARCH64)
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#else
    return THROUGH_LIBC(syscall(number, a, b, c, d, e, f));
#endif
}

bool iflame_may_call(long number, const long arguments[SYSCALL_ARGUMENTS])
{
    return !iflame_syscall_guard || iflame_syscall_guard(number, arguments);
}

long iflame_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (!iflame_may_call(number, (const long[]){a, b, c, d, e, f}))
        return -EPERM;
    return iflame_unfiltered_syscall(number, a, b, c, d, e, f);
}

int iflame_open_at(int folder, const char *path, int flags)
{
    return (int)SYSCALL(openat, folder, path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_LARGEFILE,
                        S_IRUSR | S_IWUSR);
}

int iflame_open(const char *path, int flags)
{
    return iflame_open_at(AT_FDCWD, path, flags);
}

void iflame_close(int descriptor)
{
    SYSCALL(close, descriptor);
}

int iflame_rename(const char *from, const char *to, int flags)
{
    int error = (int)SYSCALL(renameat2, AT_FDCWD, from, AT_FDCWD, to, flags);
#ifdef SYS_renameat
    if (error == -ENOSYS && !flags)
        error = (int)SYSCALL(renameat, AT_FDCWD, from, AT_FDCWD, to);
#endif
    return error;
}

void iflame_unlink(const char *path)
{
    SYSCALL(unlinkat, AT_FDCWD, path, 0);
}

static struct disk disk_from(const struct statfs *found)
{
    uint64_t unit = (uint64_t)found->f_frsize;
    return (struct disk){found->f_blocks * unit, found->f_bavail * unit, found->f_files,
                         (uint32_t)found->f_type};
}

struct disk iflame_disk_of_path(const char *path)
{
    struct statfs found = {0};
    (void)OFFSET_CALL(statfs, path, &found);
    return disk_from(&found);
}

struct disk iflame_disk_of_descriptor(int descriptor)
{
    struct statfs found = {0};
    (void)OFFSET_CALL(fstatfs, descriptor, &found);
    return disk_from(&found);
}

/* Not statx, which some containers and emulators lack. On other processors, only libc knows the struct. */
int iflame_status_at(int folder, const char *path, int flags, struct file_status *status)
{
    struct stat found = {0};
#if defined(ARCH_X86_64) || defined(ARCH_AARCH64)
    int error = (int)SYSCALL(newfstatat, folder, path, &found, flags);
#else
    int error = (int)THROUGH_LIBC(fstatat(folder, path, &found, flags));
#endif
    *status = (struct file_status){
        .device = found.st_dev,
        .inode = found.st_ino,
        .size = (uint64_t)found.st_size,
        .modified_ns = (uint64_t)found.st_mtim.tv_sec * 1000000000 + (uint64_t)found.st_mtim.tv_nsec,
        .mode = found.st_mode,
        .owner = found.st_uid,
    };
    return error;
}

int iflame_status_of_path(const char *path, int flags, struct file_status *status)
{
    return iflame_status_at(AT_FDCWD, path, flags, status);
}

int iflame_status_of_descriptor(int descriptor, struct file_status *status)
{
    return iflame_status_at(descriptor, "", AT_EMPTY_PATH, status);
}

bool iflame_same_file(const struct file_status *one, const struct file_status *other)
{
    return one->device == other->device && one->inode == other->inode;
}

long iflame_read_at(int descriptor, void *buffer, size_t size, uint64_t offset)
{
    return OFFSET_CALL(pread64, descriptor, buffer, size, (off64_t)offset);
}

int iflame_write_at(int descriptor, const void *buffer, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        long written = OFFSET_CALL(pwrite64, descriptor, (const char *)buffer + done, size - done,
                                   (off64_t)(offset + done));
        if (written <= 0)
            return written ? (int)written : -ENOSPC;
        done += (size_t)written;
    }
    return 0;
}

bool iflame_read_text(const char *path, char *buffer, size_t size)
{
    int descriptor = iflame_open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    long length = iflame_read_at(descriptor, buffer, size - 1, 0);
    iflame_close(descriptor);
    buffer[length > 0 ? length : 0] = '\0';
    return length > 0;
}

int iflame_reserve_blocks(int descriptor, uint64_t offset, uint64_t size)
{
    int error = (int)OFFSET_CALL(fallocate, descriptor, 0, (off_t)offset, (off_t)size);
    if (error != -EOPNOTSUPP && error != -ENOSYS && error != -EPERM)
        return error;
    static char zeros[4096];
    error = 0;
    for (uint64_t done = 0; done < size && !error; done += sizeof zeros)
        error = iflame_write_at(descriptor, zeros, (size_t)iflame_smaller(sizeof zeros, size - done),
                                offset + done);
    return error;
}

int iflame_truncate(int descriptor, uint64_t size)
{
    return (int)OFFSET_CALL(ftruncate, descriptor, (off_t)size);
}

uint64_t iflame_limit(int resource)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
    SYSCALL(prlimit64, 0, resource, NULL, limits);
    return limits[0];
}

void *iflame_map_at(void *place, size_t size, int protection, int flags, int descriptor, uint64_t offset)
{
    long address = OFFSET_CALL(mmap, place, size, protection, flags, descriptor, (off_t)offset);
    return address < 0 && address >= -LARGEST_ERRNO ? NULL : (void *)address;
}

void *iflame_map(size_t size, int protection, int flags, int descriptor, uint64_t offset)
{
    return iflame_map_at(NULL, size, protection, flags, descriptor, offset);
}

void *iflame_map_zeros(size_t size)
{
    return iflame_map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* The kernel reads the set before it finds that the request is none. */
bool iflame_word_is_readable(const void *address)
{
    return SYSCALL(rt_sigprocmask, -1, address, NULL, SIGNAL_SET_BYTES) == -EINVAL;
}

bool iflame_can_tell_readable(void)
{
    return !iflame_word_is_readable((const void *)-(uintptr_t)ARCH_LARGEST_PAGE);
}

void iflame_block_signals(struct signal_set *previous)
{
    struct signal_set all;
    for (size_t i = 0; i < sizeof all.words / sizeof all.words[0]; i++)
        all.words[i] = ULONG_MAX;
    const long undoing[SYSCALL_ARGUMENTS] = {SIG_SETMASK, (long)previous, 0, SIGNAL_SET_BYTES};
    if (!iflame_may_call(SYS_rt_sigprocmask, undoing) ||
        SYSCALL(rt_sigprocmask, SIG_BLOCK, &all, previous, SIGNAL_SET_BYTES))
        previous->words[0] = NOT_BLOCKED;
}

void iflame_restore_signals(const struct signal_set *previous)
{
    if (!(previous->words[0] & NOT_BLOCKED))
        SYSCALL(rt_sigprocmask, SIG_SETMASK, previous, NULL, SIGNAL_SET_BYTES);
}

bool iflame_signal_pending(int number)
{
    struct signal_set pending = {0};
    SYSCALL(rt_sigpending, &pending, SIGNAL_SET_BYTES);
    return pending.words[(number - 1) / WORD_BITS] >> ((number - 1) % WORD_BITS) & 1;
}

void iflame_discard_signal(int number)
{
    struct signal_set one = {0};
    one.words[(number - 1) / WORD_BITS] = 1UL << ((number - 1) % WORD_BITS);
    const uint64_t no_wait[2] = {0, 0};
    SYSCALL(rt_sigtimedwait, &one, NULL, no_wait, SIGNAL_SET_BYTES);
}

int iflame_check_file_size(uint64_t size)
{
    return size <= iflame_limit(RLIMIT_FSIZE) ? 0 : -EFBIG;
}
