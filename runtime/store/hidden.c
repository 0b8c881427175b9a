#include "runtime/store/hidden.h"

#include "runtime/store/naming.h"
#include "runtime/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <sys/stat.h>

/* Another process may remove the folder, which it has found empty, before the file is in it. */
enum { CREATION_ATTEMPTS = 8 };

/* Those that outlast a reboot come first. */
static const char *const spare_places[] = {"/var/tmp/", "/tmp/", "/dev/shm/"};

static bool may_be_safe(const struct disk *disk)
{
    /* An overlay shows its upper layer's figures, and Btrfs has no count of inodes. */
    return disk->type == EXT4_SUPER_MAGIC || disk->type == XFS_SUPER_MAGIC || disk->type == TMPFS_MAGIC ||
           disk->type == RAMFS_MAGIC || (disk->type == OVERLAYFS_SUPER_MAGIC && disk->inodes > 0);
}

/* An overlay passes the question on, and neither ZFS nor FUSE has an answer. */
static bool has_extents(int descriptor)
{
    struct fiemap request = {.fm_length = 1};
    return SYSCALL(ioctl, descriptor, FS_IOC_FIEMAP, &request) == 0;
}

int iflame_hidden_open_folder(const char *path)
{
    int descriptor = iflame_open(iflame_folder_of(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    struct file_status status;
    if (descriptor < 0 ||
        (!iflame_status_of_descriptor(descriptor, &status) && status.owner == (uint32_t)SYSCALL(geteuid) &&
         !(status.mode & (S_IWGRP | S_IWOTH))))
        return descriptor;
    iflame_close(descriptor);
    return -EACCES;
}

static int create_with_folder(const char *path, int flags)
{
    int descriptor = -ENOENT;
    for (int i = 0; descriptor == -ENOENT && i < CREATION_ATTEMPTS; i++) {
        int error = (int)SYSCALL(mkdirat, AT_FDCWD, iflame_folder_of(path), S_IRWXU);
        if (error && error != -EEXIST)
            return error;
        int opened = descriptor = iflame_hidden_open_folder(path);
        if (opened < 0)
            continue;
        descriptor = iflame_open_at(opened, iflame_base_name(path), O_RDWR | O_CREAT | O_NOFOLLOW | flags);
        iflame_close(opened);
    }
    return descriptor;
}

/* `place` is a folder with its slash, or a file in it. */
static int create_in(const char *place, char path[PATH_MAX], uint64_t id, const char *suffix, int flags)
{
    struct text text = iflame_text(path, PATH_MAX);
    iflame_append_folder(&text, place);
    struct disk disk = iflame_disk_of_path(iflame_folder_of(place));
    if (!may_be_safe(&disk))
        return -ENODEV;
    iflame_append(&text, ".iflame-");
    iflame_append_number(&text, (uint32_t)SYSCALL(geteuid));
    iflame_append(&text, "/");
    iflame_append_hexadecimal(&text, id);
    iflame_append(&text, suffix);
    int descriptor = text.overflowed ? -ENAMETOOLONG : create_with_folder(path, flags);
    if (descriptor >= 0 && disk.type == OVERLAYFS_SUPER_MAGIC && !has_extents(descriptor)) {
        iflame_close(descriptor);
        iflame_unlink(path);
        descriptor = -ENODEV;
    }
    if (descriptor < 0)
        iflame_hidden_remove_folder(path);
    return descriptor;
}

int iflame_hidden_create(char path[PATH_MAX], uint64_t id, const char *suffix, int flags)
{
    int descriptor = create_in(iflame_naming_wanted(), path, id, suffix, flags);
    int first_error = descriptor;
    for (size_t i = 0; descriptor < 0 && i < sizeof spare_places / sizeof spare_places[0]; i++)
        descriptor = create_in(spare_places[i], path, id, suffix, flags);
    if (descriptor >= 0)
        return descriptor;
    path[0] = '\0';
    return first_error;
}

bool iflame_hidden_is_beside_home(const char *path)
{
    const char *wanted = iflame_naming_wanted();
    const char *hidden = iflame_folder_of(path);
    size_t length = (size_t)(iflame_base_name(hidden) - hidden);
    return length == (size_t)(iflame_base_name(wanted) - wanted) && iflame_same_bytes(hidden, wanted, length);
}

bool iflame_hidden_remove_folder(const char *path)
{
    const char *folder = iflame_folder_of(path);
    return !iflame_after(iflame_base_name(folder), ".iflame-") ||
           SYSCALL(unlinkat, AT_FDCWD, folder, AT_REMOVEDIR) != -ENOTEMPTY;
}
