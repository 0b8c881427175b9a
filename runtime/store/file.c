#include "runtime/store/file.h"

#include "runtime/support/text.h"
#include "runtime/system/arch.h"
#include "runtime/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>

enum { MOST_KEPT_DESCRIPTORS = 3 };

void iflame_set_path(char path[PATH_MAX], const char *text)
{
    iflame_copy(path, text, iflame_length(text) + 1);
}

bool iflame_lock_file(int descriptor, short type)
{
    struct flock lock = {.l_type = type, .l_len = 1};
    return SYSCALL(fcntl64, descriptor, F_OFD_SETLK, &lock) == 0;
}

bool iflame_is_locked(int descriptor)
{
    struct flock lock = {.l_type = F_WRLCK};
    return SYSCALL(fcntl64, descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* The lock lasts as long as its open file description, which a mapping holds as well as a descriptor does.
 * The page is never touched, so it is safe on any file system. */
void iflame_file_hold(struct own_file *file, int descriptor)
{
    size_t page = getauxval(AT_PAGESZ);
    iflame_status_of_descriptor(descriptor, &file->identity);
    iflame_lock_file(descriptor, F_WRLCK);
    file->lock_page = iflame_map(page, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (file->lock_page)
        SYSCALL(madvise, file->lock_page, page, MADV_DONTFORK);
}

/* Returns 0 if the descriptor is the file's, and otherwise a negated errno: ESTALE if it is another's. */
static int identify(const struct own_file *file, int descriptor)
{
    struct file_status status;
    int error = iflame_status_of_descriptor(descriptor, &status);
    return error ? error : iflame_same_file(&status, &file->identity) ? 0 : -ESTALE;
}

static bool is_still_kept(const struct own_file *file)
{
    return file->kept && identify(file, file->kept) == 0;
}

void iflame_file_forget(struct own_file *file)
{
    if (is_still_kept(file))
        iflame_close(file->kept);
    file->kept = 0;
    file->lock_page = NULL;
    file->path[0] = '\0';
}

void iflame_file_let_go(struct own_file *file)
{
    if (file->lock_page)
        SYSCALL(munmap, file->lock_page, getauxval(AT_PAGESZ));
    iflame_file_forget(file);
}

static int open_as(const struct own_file *file, const char *path)
{
    int descriptor = iflame_open(path, O_RDWR | O_NOFOLLOW);
    if (descriptor < 0)
        return descriptor == -ENOENT || descriptor == -ELOOP || descriptor == -EISDIR ? -ESTALE : descriptor;
    int error = identify(file, descriptor);
    if (error)
        iflame_close(descriptor);
    return error ? error : descriptor;
}

int iflame_file_acquire(struct own_file *file)
{
    static char moved[PATH_MAX];
    if (!iflame_file_exists(file))
        return -ESTALE;
    if (is_still_kept(file))
        return file->kept;
    file->kept = 0;
    int descriptor = open_as(file, file->path);
    if (descriptor != -ESTALE || !file->lock_page ||
        !iflame_mapped_path(file->lock_page, getauxval(AT_PAGESZ), moved, sizeof moved))
        return descriptor;
    descriptor = open_as(file, moved);
    if (descriptor >= 0)
        iflame_set_path(file->path, moved);
    return descriptor;
}

void iflame_file_release(const struct own_file *file, int descriptor)
{
    if (descriptor >= 0 && (!file->kept || descriptor != file->kept))
        iflame_close(descriptor);
}

void iflame_file_keep_descriptor(struct own_file *file, int descriptor)
{
    if (descriptor < 0 || file->kept)
        return;
    uint64_t end = iflame_smaller(iflame_limit(RLIMIT_NOFILE), FD_SETSIZE);
    long high = SYSCALL(fcntl, descriptor, F_DUPFD_CLOEXEC, end - MOST_KEPT_DESCRIPTORS);
    file->kept = high < 0 ? 0 : (int)high;
}

void iflame_file_keep_open(struct own_file *file)
{
    int descriptor = iflame_file_acquire(file);
    iflame_file_keep_descriptor(file, descriptor);
    iflame_file_release(file, descriptor);
}
