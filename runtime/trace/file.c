#include "runtime/trace/file.h"

#include "runtime/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/system/proc.h"
#include "runtime/trace/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statfs.h>

enum { NO_DESCRIPTOR = -1, HIGH_DESCRIPTOR = 1023, POPULATE_WRITE = 23 /* since Linux 5.14 */ };

static struct trace_file {
    struct file_status identity;
    uint64_t size, room;
    const void *lock_page;
    int kept;
    bool live;
} file = {.kept = NO_DESCRIPTOR};

static uint64_t soft_limit(int resource)
{
    uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
    SYSCALL(prlimit64, 0, resource, NULL, limits);
    return limits[0];
}

bool iflame_file_size_is_allowed(uint64_t size)
{
    return size <= soft_limit(RLIMIT_FSIZE);
}

bool iflame_file_is(const struct file_status *status)
{
    return iflame_same_file(status, &file.identity);
}

static bool is_trace(int descriptor)
{
    struct file_status status;
    return descriptor >= 0 && !iflame_status_of_descriptor(descriptor, &status) && iflame_file_is(&status);
}

static int open_as_trace(const char *path)
{
    int descriptor = iflame_open(path, O_RDWR | O_NOFOLLOW);
    if (is_trace(descriptor))
        return descriptor;
    if (descriptor >= 0)
        iflame_close(descriptor);
    return descriptor >= 0 || descriptor == -ENOENT || descriptor == -ELOOP ? -ESTALE : descriptor;
}

int iflame_file_acquire(void)
{
    if (is_trace(file.kept))
        return file.kept;
    file.kept = NO_DESCRIPTOR;
    static char moved[PATH_MAX];
    int descriptor = open_as_trace(iflame_naming_path());
    if (descriptor == -ESTALE &&
        iflame_mapped_path(file.lock_page, getauxval(AT_PAGESZ), moved, sizeof moved))
        descriptor = open_as_trace(moved);
    return descriptor;
}

void iflame_file_release(int descriptor)
{
    if (descriptor >= 0 && descriptor != file.kept)
        iflame_close(descriptor);
}

/* On these, a store to a mapped page can wait for a server or end in SIGBUS. */
static bool is_remote(int descriptor)
{
    static const uint32_t types[] = {
        NFS_SUPER_MAGIC, 0xFF534D42 /* CIFS */,   0xFE534D42 /* SMB2 */, 0x65735546 /* FUSE */,
        V9FS_MAGIC,      0x00C36400 /* Ceph */,   AFS_FS_MAGIC,          AFS_SUPER_MAGIC,
        SMB_SUPER_MAGIC, 0x0BD00BD0 /* Lustre */, 0x47504653 /* GPFS */,
    };
    struct statfs status = {0};
    SYSCALL(fstatfs, descriptor, &status);
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++)
        if ((uint32_t)status.f_type == types[i])
            return true;
    return false;
}

static uint64_t room_for(int descriptor)
{
    struct statfs status = {0};
    SYSCALL(fstatfs, descriptor, &status);
    /* Some file systems have no size to tell. */
    uint64_t room = status.f_blocks ? (uint64_t)status.f_bavail * (uint64_t)status.f_bsize : UINT64_MAX;
    uint64_t limit = soft_limit(RLIMIT_FSIZE);
    return room < limit ? room : limit;
}

/* The lock lasts as long as its open file description, which a mapping holds as well as a
 * descriptor does. Children do not inherit this one, so it ends with the process. */
static void mark_in_use(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK};
    SYSCALL(fcntl64, descriptor, F_OFD_SETLK, &lock);
    size_t page = getauxval(AT_PAGESZ);
    file.lock_page = iflame_map(page, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (file.lock_page)
        SYSCALL(madvise, file.lock_page, page, MADV_DONTFORK);
}

int iflame_file_create(void)
{
    if (is_trace(file.kept)) /* the parent's */
        iflame_close(file.kept);
    file = (struct trace_file){.kept = NO_DESCRIPTOR};
    int descriptor = iflame_naming_create();
    if (descriptor < 0)
        return descriptor;
    iflame_status_of_descriptor(descriptor, &file.identity);
    file.live = iflame_settings.live && !is_remote(descriptor);
    file.room = room_for(descriptor);
    mark_in_use(descriptor);
    iflame_close(descriptor);
    return 0;
}

int iflame_file_check(void)
{
    int descriptor = iflame_file_acquire();
    iflame_file_release(descriptor);
    return descriptor < 0 ? descriptor : 0;
}

static char *map_range(int descriptor, uint64_t start, size_t size)
{
    if (file.live) {
        char *memory = iflame_map(size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);
        /* One call costs less than a fault for each page. The first range is mostly not needed. */
        if (memory && file.size > 0)
            SYSCALL(madvise, memory, size, POPULATE_WRITE);
        if (memory || file.size > 0)
            return memory;
        file.live = false;
    }
    return iflame_map_zeros(size);
}

int iflame_file_extend(uint64_t start, uint64_t end, char **memory)
{
    if (!iflame_file_size_is_allowed(end))
        return -EFBIG;
    int descriptor = iflame_file_acquire();
    if (descriptor < 0)
        return descriptor;
    int error = iflame_reserve_blocks(descriptor, file.size, end - file.size);
    if (!error && !(*memory = map_range(descriptor, start, (size_t)(end - start))))
        error = -ENOMEM;
    if (!error)
        file.size = end;
    iflame_file_release(descriptor);
    return error;
}

/* Someone may have truncated the file, and a reader takes a short one for a cut copy. */
static void restore_size(int descriptor)
{
    struct file_status status;
    if (!iflame_status_of_descriptor(descriptor, &status) && status.size < file.size &&
        iflame_file_size_is_allowed(file.size))
        iflame_write_at(descriptor, "", 1, file.size - 1);
}

int iflame_file_write(const void *bytes, size_t size, uint64_t offset)
{
    if (!iflame_file_size_is_allowed(offset + size))
        return -EFBIG;
    int descriptor = iflame_file_acquire();
    if (descriptor < 0)
        return descriptor;
    restore_size(descriptor);
    int error = iflame_write_at(descriptor, bytes, size, offset);
    iflame_file_release(descriptor);
    return error;
}

bool iflame_file_is_live(void)
{
    return file.live;
}

uint64_t iflame_file_room(void)
{
    return file.room;
}

void iflame_file_keep_open(void)
{
    int descriptor = iflame_file_acquire();
    if (descriptor < 0 || descriptor == file.kept)
        return;
    uint64_t limit = soft_limit(RLIMIT_NOFILE);
    long high =
        SYSCALL(fcntl, descriptor, F_DUPFD_CLOEXEC, limit > HIGH_DESCRIPTOR ? HIGH_DESCRIPTOR : limit - 1);
    iflame_close(descriptor);
    file.kept = high < 0 ? NO_DESCRIPTOR : (int)high;
}

void iflame_file_discard(void)
{
    SYSCALL(unlinkat, AT_FDCWD, iflame_naming_path(), 0);
}
