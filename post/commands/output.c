#include "post/commands/output.h"

#include "post/formats/saved/saved.h"
#include "post/read/read.h"
#include "post/read/stored.h"
#include "post/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LINKS_MAX = 40, DEFAULT_COLUMNS = 80, NEW_FILE_MODE = 0666 };

/* The unfinished file, where a signal handler can find it. */
static char temporary_path[PATH_MAX];
static volatile sig_atomic_t temporary_exists;

static void remove_temporary(void)
{
    if (temporary_exists)
        unlink(temporary_path);
    temporary_exists = false;
}

static void remove_temporary_and_die(int signal_number)
{
    remove_temporary();
    raise(signal_number);
}

static void remove_temporary_at_any_end(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    const struct sigaction action = {.sa_handler = remove_temporary_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction old;
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
    atexit(remove_temporary);
}

static bool cannot_write(const struct output *output, int cause, struct error *error)
{
    bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return fail(error,
                is_full ? "Make room, or choose another place with -o FILE."
                        : "Choose another place with -o FILE.",
                "%s: cannot write: %s", output->name, strerror(cause));
}

bool output_check_spares(const char *path, const char *input, struct error *error)
{
    struct stat written;
    struct stat read;
    if ((path ? stat(path, &written) : fstat(STDOUT_FILENO, &written)) != 0 || stat(input, &read) != 0)
        return true;
    if (S_ISREG(read.st_mode) && is_same_file(&written, &read))
        return fail(error, "Choose another output with -o FILE.",
                    "%s: writing there would destroy the input %s", path ? path : "standard output", input);
    return true;
}

bool output_check_spares_trace(const char *path, bool may_replace_saved, struct error *error)
{
    /* Opening a FIFO to look would release whoever waits to write to it. */
    struct stat status;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !file_is_trace(path) ||
        (may_replace_saved && file_is_saved_trace(path)))
        return true;
    return fail(error, "Choose another output with -o FILE, or delete this one first.",
                "%s: writing there would destroy a trace", path);
}

static bool is_in_proc(const char *path)
{
    struct statfs system;
    SCOPED_FREE char *folder = allocate_text("%.*s.", folder_length(path), path);
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Returns the name that the path's links end at, which need not exist yet. Returns NULL for /dev/stdout and
 * its like: they stand for an open file, which a new one of the same name would not be. */
static char *follow_links(const char *path)
{
    char *current = allocate_text("%s", path);
    for (int i = 0; i < LINKS_MAX; i++) {
        char link[PATH_MAX];
        ssize_t length = readlink(current, link, sizeof(link));
        if (length <= 0)
            break;
        char *next = NULL;
        if (!is_in_proc(current))
            next = allocate_text("%.*s%.*s", *link == '/' ? 0 : folder_length(current), current, (int)length,
                                 link);
        free(current);
        current = next;
        if (!current)
            break;
    }
    return current;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return NEW_FILE_MODE & ~mask;
}

/* Opens a new file beside the target, like `old` if there is one. Returns -1 and sets errno on failure. */
static int open_temporary(const char *target, const struct stat *old)
{
    if (old && access(target, W_OK) != 0)
        return -1;
    if (snprintf(temporary_path, sizeof(temporary_path), "%.*s.iflame-XXXXXX", folder_length(target),
                 target) >= (int)sizeof(temporary_path)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    remove_temporary_at_any_end();
    int descriptor = mkostemp(temporary_path, O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    temporary_exists = true;

    mode_t mode = old ? old->st_mode & ACCESSPERMS : default_mode();
    /* What the old file's group was allowed must not pass to another group. */
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= default_mode();
    fchmod(descriptor, mode);
    return descriptor;
}

static int open_path(struct output *output, const char *path)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (!exists || S_ISREG(old.st_mode))
        output->target = follow_links(path);
    if (output->target)
        return open_temporary(output->target, exists ? &old : NULL);

    /* Share standard output's position in its file, as the shell's other commands do. */
    struct stat standard;
    if (exists && fstat(STDOUT_FILENO, &standard) == 0 && is_same_file(&standard, &old))
        return dup(STDOUT_FILENO);
    return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
}

static void discard(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    remove_temporary();
    free(output->target);
    *output = (struct output){.name = output->name};
}

bool output_open(struct output *output, const char *path, struct error *error)
{
    /* A file size limit then fails the write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);

    *output = (struct output){.name = path ? path : "standard output"};
    int descriptor = path ? open_path(output, path) : dup(STDOUT_FILENO);
    if (descriptor >= 0)
        output->stream = fdopen(descriptor, "w");
    if (output->stream)
        return true;

    cannot_write(output, errno, error);
    if (descriptor >= 0)
        close(descriptor);
    discard(output);
    return false;
}

/* Returns 0, or the errno of the first step that failed. */
static int finish(struct output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return errno ? errno : EIO;
    if (output->target && fsync(fileno(output->stream)) != 0 && errno != EINVAL)
        return errno;
    FILE *stream = output->stream;
    output->stream = NULL;
    if (fclose(stream) != 0 || (output->target && rename(temporary_path, output->target) != 0))
        return errno;
    temporary_exists = false;
    return 0;
}

bool output_close(struct output *output, bool written, struct error *error)
{
    int cause = written ? finish(output) : 0;
    discard(output);
    return cause ? cannot_write(output, cause, error) : written;
}

size_t terminal_columns(FILE *stream)
{
    if (!isatty(fileno(stream)))
        return 0;
    const char *setting = getenv("COLUMNS");
    long columns = setting ? strtol(setting, NULL, 10) : 0;
    if (columns > 0 && columns <= USHRT_MAX)
        return (size_t)columns;
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}
