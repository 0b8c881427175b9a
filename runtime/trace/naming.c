#include "runtime/trace/naming.h"

#include "runtime/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/system/proc.h"
#include "runtime/system/text.h"
#include "runtime/system/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>

enum { NAME_ATTEMPTS = 100000 };

static char wanted[PATH_MAX];
static char current[PATH_MAX];
static char scratch[PATH_MAX];
static bool may_claim;

static void append_field(struct text *path, char field)
{
    static struct utsname system;
    switch (field) {
    case 'p':
        iflame_append_number(path, iflame_pid());
        break;
    case 'h':
        SYSCALL(uname, &system);
        iflame_append(path, system.nodename);
        break;
    case 'e':
        iflame_append(path, iflame_base_name(iflame_settings.arguments));
        break;
    case 'r':
        iflame_append_number(path, iflame_settings.job.rank);
        break;
    default:
        iflame_append(path, "%");
    }
}

struct fields {
    bool pid, rank;
};

/* Returns what the name holds. */
static struct fields expand_pattern(struct text *path)
{
    struct fields has = {0};
    if (iflame_settings.output[0] != '/')
        iflame_append(path, iflame_settings.folder);
    for (const char *at = iflame_settings.output; *at; at++) {
        if (*at == '%') {
            append_field(path, *++at);
            has.pid |= *at == 'p';
            has.rank |= *at == 'r';
        } else {
            iflame_append_bytes(path, at, 1);
        }
    }
    return has;
}

/* Appends the wanted name up to its extension, and returns that. */
static const char *append_stem(struct text *path)
{
    const char *name = iflame_base_name(wanted);
    const char *extension = name + iflame_length(name);
    for (const char *at = name + 1; *at; at++)
        if (*at == '.')
            extension = at;
    iflame_append_bytes(path, wanted, (size_t)(extension - wanted));
    return extension;
}

/* Makes the wanted name NAME.rankRANK.EXTENSION. A rank that shared a name with the others could take it
 * from one that had ended, or that runs on a host whose locks it cannot see. */
static void add_rank(struct text *path)
{
    struct text ranked = TEXT_IN(scratch);
    const char *extension = append_stem(&ranked);
    iflame_append(&ranked, ".rank");
    iflame_append_number(&ranked, iflame_settings.job.rank);
    iflame_append(&ranked, extension);
    *path = TEXT_IN(wanted);
    iflame_append(path, scratch);
    path->overflowed |= ranked.overflowed;
}

/* Makes NAME.PID.EXTENSION from the wanted name, or NAME.PID.ATTEMPT.EXTENSION. */
static bool numbered_name(struct text path, unsigned attempt)
{
    const char *extension = append_stem(&path);
    iflame_append(&path, ".");
    iflame_append_number(&path, iflame_pid());
    if (attempt) {
        iflame_append(&path, ".");
        iflame_append_number(&path, attempt);
    }
    iflame_append(&path, extension);
    return !path.overflowed;
}

static int create_current(void)
{
    return iflame_open(current, O_RDWR | O_CREAT | O_EXCL);
}

/* A link counts as the user's choice only if the user named it, and the user or root made it. */
static bool is_planted_link(void)
{
    size_t length = iflame_length(wanted);
    while (length > 1 && wanted[length - 1] == '/')
        length--;
    struct text name = TEXT_IN(scratch);
    iflame_append_bytes(&name, wanted, length);
    struct file_status link;
    if (iflame_status_of_path(scratch, AT_SYMLINK_NOFOLLOW, &link) || !S_ISLNK(link.mode))
        return false;
    return iflame_equal(iflame_settings.output, DEFAULT_OUTPUT) ||
           (link.owner != 0 && link.owner != (uint32_t)SYSCALL(geteuid));
}

int iflame_naming_create(void)
{
    struct text path = TEXT_IN(wanted);
    struct fields has = expand_pattern(&path);
    iflame_copy(current, wanted, path.length + 1);
    bool ends_in_slash = !*iflame_base_name(wanted);
    bool planted = is_planted_link();
    if (ends_in_slash && planted)
        return -ELOOP;
    if (ends_in_slash)
        SYSCALL(mkdirat, AT_FDCWD, wanted, ACCESSPERMS);
    struct file_status status;
    bool exists = !planted && !iflame_status_of_path(wanted, 0, &status);
    bool is_folder = ends_in_slash || (exists && S_ISDIR(status.mode));
    if (is_folder)
        iflame_append(&path, ends_in_slash ? "trace.bin" : "/trace.bin");
    else if (exists && !S_ISREG(status.mode))
        return -EINVAL;
    if (iflame_settings.job.has_others && !has.rank && !has.pid && !path.overflowed)
        add_rank(&path);
    if (path.overflowed)
        return -ENAMETOOLONG;

    may_claim = !is_folder && !has.pid;
    int descriptor = has.pid && !is_folder ? create_current() : -EEXIST;
    for (unsigned attempt = 0; descriptor == -EEXIST && attempt < NAME_ATTEMPTS; attempt++)
        descriptor = numbered_name(TEXT_IN(current), attempt) ? create_current() : -ENAMETOOLONG;
    if (descriptor < 0)
        iflame_copy(current, wanted, path.length + 1);
    return descriptor;
}

static bool read_header(int descriptor, struct trace_header *header)
{
    return iflame_read_at(descriptor, header, sizeof *header, 0) == sizeof *header &&
           iflame_same_bytes(header->magic, TRACE_MAGIC, sizeof header->magic);
}

/* Whether this process was forked with a trace of its own, and then executed this program. */
static bool had_trace_before(const struct trace_header *own)
{
    numbered_name(TEXT_IN(scratch), 0);
    int descriptor = iflame_equal(scratch, current) ? -1 : iflame_open(scratch, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    struct trace_header other;
    bool same = read_header(descriptor, &other) && other.process_start == own->process_start;
    iflame_close(descriptor);
    return same;
}

/* A child can reach its own start-up after its parent has ended. Start times are too coarse to tell
 * it from the next run, and pids get reused, so both must agree. */
static bool born_during(const struct trace_header *own, const struct trace_header *other)
{
    if (own->pid <= other->pid || own->pid > other->last_pid || !other->ticks_per_second)
        return false;
    uint64_t lifetime = (other->end_ticks - other->start_ticks) / other->ticks_per_second + 2;
    return own->process_start - other->process_start <= lifetime * getauxval(AT_CLKTCK) &&
           own->start_unix_ns >= other->start_unix_ns;
}

static bool in_use(int descriptor, const struct trace_header *own)
{
    struct flock lock = {.l_type = F_WRLCK};
    if (SYSCALL(fcntl64, descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK)
        return true;
    struct trace_header other;
    if (!read_header(descriptor, &other) || !other.process_start)
        return false;
    /* A process gives up its lock at an exec, but lives on. */
    return iflame_process_start(other.pid) == other.process_start || born_during(own, &other);
}

static void rename_to_old(void)
{
    struct text old = TEXT_IN(scratch);
    iflame_append(&old, wanted);
    iflame_append(&old, ".old");
    if (!old.overflowed)
        SYSCALL(renameat2, AT_FDCWD, wanted, AT_FDCWD, scratch, 0);
}

/* Returns false if the name rightly belongs to another process. */
static bool move_previous_aside(const struct trace_header *own)
{
    int descriptor = iflame_open(wanted, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return true;
    /* Of several processes that find the same old trace, one may move it; the others must not
     * move the winner's new one in its place. */
    struct file_status opened, named;
    bool is_free =
        !in_use(descriptor, own) && SYSCALL(flock, descriptor, LOCK_EX | LOCK_NB) != -EWOULDBLOCK &&
        !iflame_status_of_descriptor(descriptor, &opened) &&
        !iflame_status_of_path(wanted, AT_SYMLINK_NOFOLLOW, &named) && iflame_same_file(&opened, &named);
    if (is_free)
        rename_to_old();
    iflame_close(descriptor);
    return is_free;
}

static long rename_unless_taken(void)
{
    long error = SYSCALL(renameat2, AT_FDCWD, current, AT_FDCWD, wanted, RENAME_NOREPLACE);
    if (error == 0 || error == -EEXIST)
        return error;
    error = SYSCALL(linkat, AT_FDCWD, current, AT_FDCWD, wanted, 0); /* as on NFS */
    if (error == 0)
        SYSCALL(unlinkat, AT_FDCWD, current, 0);
    return error;
}

void iflame_naming_claim(const struct trace_header *own)
{
    if (!may_claim || (own->flags & TRACE_FLAG_FORKED) || had_trace_before(own) || !move_previous_aside(own))
        return;
    if (rename_unless_taken() == 0) {
        iflame_copy(current, wanted, iflame_length(wanted) + 1);
        return;
    }
    /* A link, or another user's file, stays where the user will look for this run. */
    int descriptor = iflame_open(wanted, O_RDONLY | O_NOFOLLOW);
    struct trace_header other;
    bool lost_race = descriptor == -ENOENT || (descriptor >= 0 && read_header(descriptor, &other) &&
                                               other.start_unix_ns + 1000000000 > own->start_unix_ns);
    if (descriptor >= 0)
        iflame_close(descriptor);
    if (!lost_race)
        WARN("will not replace ", wanted, ", which is a link or not yours; writing ", current);
}

const char *iflame_naming_path(void)
{
    return current;
}
