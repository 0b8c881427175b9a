#include "runtime/store/confinement.h"

#include "runtime/store/naming.h"
#include "runtime/system/kernel.h"

#include <fcntl.h>

static struct {
    bool is_known;
    uint32_t user;
    struct file_status folder;
} before;

static int find_folder(struct file_status *status)
{
    return iflame_status_of_path(iflame_folder_of(iflame_naming_wanted()), 0, status);
}

void iflame_confinement_expect(void)
{
    if (before.is_known || find_folder(&before.folder))
        return;
    before.is_known = true;
    before.user = (uint32_t)SYSCALL(geteuid);
}

static bool may_handle_files(void)
{
    static const long calls[] = {SYS_close,     SYS_mkdirat,    SYS_pread64, SYS_pwrite64,
                                 SYS_renameat2, SYS_newfstatat, SYS_unlinkat};
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        if (!iflame_may_call(calls[i], (const long[SYSCALL_ARGUMENTS]){0}))
            return false;
    return iflame_may_call(SYS_openat,
                           (const long[SYSCALL_ARGUMENTS]){AT_FDCWD, 0, O_RDWR | O_CREAT | O_EXCL});
}

bool iflame_folder_is_in_reach(void)
{
    struct file_status folder;
    return may_handle_files() &&
           (!before.is_known || (!find_folder(&folder) && iflame_same_file(&folder, &before.folder)));
}

bool iflame_is_confined(void)
{
    return !iflame_folder_is_in_reach() || (before.is_known && before.user != (uint32_t)SYSCALL(geteuid));
}
