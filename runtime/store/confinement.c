#include "runtime/store/confinement.h"

#include "runtime/store/naming.h"
#include "runtime/system/kernel.h"

static struct {
    bool is_known, is_filtered;
    uint32_t user;
    struct file_status folder;
} before;

static int find_folder(struct file_status *status)
{
    return iflame_status_of_path(iflame_folder_of(iflame_naming_wanted()), 0, status);
}

void iflame_confinement_expect(enum confinement kind)
{
    before.is_filtered |= kind == BY_FILTER;
    if (before.is_known || before.is_filtered || find_folder(&before.folder))
        return;
    before.is_known = true;
    before.user = (uint32_t)SYSCALL(geteuid);
}

bool iflame_folder_is_in_reach(void)
{
    struct file_status folder;
    return !before.is_filtered &&
           (!before.is_known || (!find_folder(&folder) && iflame_same_file(&folder, &before.folder)));
}

bool iflame_is_confined(void)
{
    return !iflame_folder_is_in_reach() || (before.is_known && before.user != (uint32_t)SYSCALL(geteuid));
}
