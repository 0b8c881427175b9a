#include "runtime/trace/snapshot.h"

#include "runtime/store/home.h"
#include "runtime/store/live.h"
#include "runtime/store/room.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>

static int write_copy(int descriptor, uint64_t end_ticks)
{
    static struct trace_header header;
    iflame_copy(&header, iflame_header, sizeof header);
    header.state = TRACE_STATE_SNAPSHOT;
    header.file_size = header.used;
    header.places = 0;
    header.end_ticks = end_ticks;
    header.ticks_per_second = iflame_ticks_per_second();
    int error = iflame_check_file_size(header.used);
    if (!error)
        error = iflame_spans_write(descriptor);
    return error ? error : iflame_write_at(descriptor, &header, sizeof header, 0);
}

int iflame_snapshot_write(const char *path, uint64_t end_ticks)
{
    struct file_status existing;
    if (!path || !*path)
        return -EINVAL;
    if (!iflame_status_of_path(path, AT_SYMLINK_NOFOLLOW, &existing) &&
        (!S_ISREG(existing.mode) || iflame_home_is(&existing) ||
         iflame_same_file(&existing, &iflame_live.identity)))
        return -EEXIST;

    static char draft[PATH_MAX];
    struct text text = TEXT_IN(draft);
    iflame_append(&text, path);
    iflame_append(&text, ".part");
    iflame_append_number(&text, iflame_header->pid);
    int descriptor = text.overflowed ? -ENAMETOOLONG : iflame_open(draft, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return descriptor;
    int error = write_copy(descriptor, end_ticks);
    iflame_close(descriptor);
    if (!error)
        error = iflame_rename(draft, path, 0);
    if (error)
        iflame_unlink(draft);
    return error;
}
