#include "runtime/store/rotation.h"

#include "runtime/settings/settings.h"
#include "runtime/store/file.h"
#include "runtime/store/heading.h"
#include "runtime/store/naming.h"
#include "runtime/system/clock.h"
#include "runtime/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

enum { OLD_NAME_ATTEMPTS = 100 };

/* Nobody has looked at a trace that is replaced this soon. */
#define LONGEST_GAP_IN_BURST_NS (UINT64_C(2) * NS_PER_SECOND)

int iflame_rename_unless_taken(const char *from, const char *to)
{
    int error = iflame_rename(from, to, RENAME_NOREPLACE);
    if (error != -EINVAL && error != -ENOSYS && error != -EOPNOTSUPP)
        return error;
    /* NFS and the shared folders of virtual machines lack that flag. */
    int descriptor = iflame_open(to, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return descriptor;
    iflame_close(descriptor);
    error = iflame_rename(from, to, 0);
    if (error)
        iflame_unlink(to);
    return error;
}

/* Someone may have taken a pointer for a file of theirs, and added to it. */
static bool is_only_a_trace(int descriptor, struct trace_header *header)
{
    struct file_status status;
    return iflame_heading_read(descriptor, header) && !iflame_status_of_descriptor(descriptor, &status) &&
           !(header->trace_id && header->flags & TRACE_FLAG_NOT_LIVE && status.size != header->file_size);
}

static bool may_replace(const char *path)
{
    struct trace_header header;
    int descriptor = iflame_open(path, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool is_trace = is_only_a_trace(descriptor, &header);
    iflame_close(descriptor);
    return is_trace;
}

/* To NAME.old, or if the user has a file of that name, to NAME.1.old and so on. */
static int rename_to_old(const char *wanted)
{
    static char old[PATH_MAX];
    int error = -EEXIST;
    for (unsigned attempt = 0; error == -EEXIST && attempt < OLD_NAME_ATTEMPTS; attempt++) {
        struct text name = TEXT_IN(old);
        iflame_append(&name, wanted);
        if (attempt) {
            iflame_append(&name, ".");
            iflame_append_number(&name, attempt);
        }
        iflame_append(&name, ".old");
        error = name.overflowed    ? -ENAMETOOLONG
                : may_replace(old) ? iflame_rename(wanted, old, 0)
                                   : iflame_rename_unless_taken(wanted, old);
    }
    return error;
}

/* A process gives up its lock at an exec, but lives on. */
static bool is_in_use(int descriptor, const struct trace_header *other)
{
    return iflame_is_locked(descriptor) ||
           (other->process_start && iflame_process_facts(other->pid).start == other->process_start);
}

static enum occupant move_aside(int descriptor, struct trace_header *own)
{
    const char *wanted = iflame_naming_wanted();
    struct trace_header other;
    struct file_status opened, named;
    if (iflame_status_of_descriptor(descriptor, &opened))
        return USERS_FILE;
    if (!is_only_a_trace(descriptor, &other)) {
        /* An empty file that the user has named is meant for the trace, as mktemp's is. */
        bool is_offered = opened.size == 0 && !iflame_equal(iflame_settings.output, DEFAULT_OUTPUT);
        if (is_offered)
            iflame_unlink(wanted);
        return is_offered ? NOBODY : USERS_FILE;
    }
    /* Of several processes that find the same old trace, one may move it; the others must not move the
     * winner's new one in its place. */
    if (is_in_use(descriptor, &other) || SYSCALL(flock, descriptor, LOCK_EX | LOCK_NB) == -EWOULDBLOCK ||
        iflame_status_of_path(wanted, AT_SYMLINK_NOFOLLOW, &named) || !iflame_same_file(&opened, &named))
        return LIVE_RUN;
    if (rename_to_old(wanted))
        return USERS_FILE;
    if (own->start_unix_ns < opened.modified_ns + LONGEST_GAP_IN_BURST_NS)
        own->burst = other.burst + 1;
    return NOBODY;
}

static enum occupant clear_name(struct trace_header *own)
{
    int descriptor = iflame_open(iflame_naming_wanted(), O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return descriptor == -ENOENT ? NOBODY : USERS_FILE;
    enum occupant occupant = move_aside(descriptor, own);
    iflame_close(descriptor);
    return occupant;
}

enum occupant iflame_rotation_claim(struct trace_header *own, const char *from)
{
    const char *wanted = iflame_naming_wanted();
    enum occupant occupant = clear_name(own);
    if (occupant == NOBODY && iflame_rename_unless_taken(from, wanted))
        occupant = LIVE_RUN;
    struct trace_header holder;
    if (occupant != LIVE_RUN)
        own->name_holder = own->run_id;
    else if (iflame_heading_read_at(wanted, &holder))
        own->name_holder = holder.run_id;
    return occupant;
}
