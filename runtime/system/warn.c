#include "runtime/system/warn.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/trace_format.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static struct file_status first_stderr;

void iflame_warnings_start(void)
{
    iflame_status_of_descriptor(STDERR_FILENO, &first_stderr);
}

static bool can_print(void)
{
    struct file_status now;
    if (iflame_status_of_descriptor(STDERR_FILENO, &now) || !iflame_same_file(&now, &first_stderr))
        return false;
    struct pollfd ready = {.fd = STDERR_FILENO, .events = POLLOUT};
    uint64_t no_wait[2] = {0, 0};
    return SYSCALL(ppoll, &ready, 1, no_wait) == 1 && ready.revents == POLLOUT;
}

static void print_quietly(const struct text *line)
{
    struct signal_set mask;
    iflame_block_signals(&mask);
    bool had_pipe = iflame_signal_pending(SIGPIPE);
    bool had_size = iflame_signal_pending(SIGXFSZ);
    long written = SYSCALL(write, STDERR_FILENO, line->start, line->length);
    if (written == -EPIPE && !had_pipe)
        iflame_discard_signal(SIGPIPE);
    if (written == -EFBIG && !had_size)
        iflame_discard_signal(SIGXFSZ);
    iflame_restore_signals(&mask);
}

void iflame_warn_parts(const char *const *parts)
{
    static char buffer[1024];
    struct text line = iflame_text(buffer, sizeof buffer - 1);
    iflame_append(&line, "iflame: ");
    for (; *parts; parts++)
        iflame_append(&line, *parts);
    for (size_t i = 0; i < line.length; i++)
        if ((unsigned char)buffer[i] < ' ' || buffer[i] == '\177')
            buffer[i] = '?';
    buffer[line.length++] = '\n';
    if (can_print())
        print_quietly(&line);
}

/* strerror may allocate and reads the locale. */
const char *iflame_describe_error(int error)
{
    static const struct {
        int number;
        const char *text;
    } causes[] = {
        {EACCES, "permission denied"},
        {EPERM, "operation not permitted"},
        {ENOENT, "no such file or folder"},
        {ENOTDIR, "part of the path is not a folder"},
        {ENOSPC, "the disk is full"},
        {TRACE_DISK_RESERVED, "the rest of the disk is kept free for other files"},
        {EDQUOT, "the disk quota is used up"},
        {EFBIG, "the file size limit is reached"},
        {EROFS, "the file system is read-only"},
        {ENOMEM, "out of memory"},
        {EMFILE, "too many open files"},
        {ENAMETOOLONG, "the name is too long"},
        {ESTALE, "it was deleted or replaced"},
        {ELOOP, "it is a link that cannot safely be followed"},
        {EINVAL, "it is not a regular file"},
    };
    for (size_t i = 0; i < sizeof causes / sizeof causes[0]; i++)
        if (causes[i].number == -error)
            return causes[i].text;
    static char buffer[32];
    struct text other = TEXT_IN(buffer);
    iflame_append(&other, "error ");
    iflame_append_number(&other, (uint64_t)-error);
    return buffer;
}

void iflame_warn_failure(const char *action, const char *path, int error, const char *consequence)
{
    static bool warned;
    if (!warned)
        WARN("cannot ", action, " ", path, ": ", iflame_describe_error(error), "; ", consequence);
    warned = true;
}
