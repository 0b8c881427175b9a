#include "runtime/store/home.h"

#include "runtime/store/heading.h"
#include "runtime/store/naming.h"
#include "runtime/store/rotation.h"
#include "runtime/system/warn.h"

#include <errno.h>
#include <fcntl.h>

enum { NAME_ATTEMPTS = 100000 };

static struct own_file home;

const char *iflame_home_path(void)
{
    return iflame_home_exists() ? home.path : iflame_naming_wanted();
}

struct disk iflame_home_disk(void)
{
    return iflame_disk_of_path(iflame_folder_of(iflame_home_path()));
}

bool iflame_home_exists(void)
{
    return iflame_file_exists(&home);
}

bool iflame_home_is(const struct file_status *status)
{
    return iflame_home_exists() && iflame_same_file(status, &home.identity);
}

/* A file keeps its identity when someone writes over it or appends to it. */
static bool is_untouched(int descriptor, const struct trace_header *own)
{
    struct trace_header header;
    struct file_status status;
    return iflame_heading_read(descriptor, &header) && header.trace_id == own->trace_id &&
           !iflame_status_of_descriptor(descriptor, &status) && status.size == header.file_size;
}

/* A descriptor of the home as this process left it, or a negated errno: ESTALE if there is none. */
static int acquire(const struct trace_header *own)
{
    int descriptor = iflame_file_acquire(&home);
    if (descriptor < 0 || is_untouched(descriptor, own))
        return descriptor;
    iflame_file_release(&home, descriptor);
    return -ESTALE;
}

static int move_to_own_name(const char *from, uint32_t pid, char to[PATH_MAX])
{
    int error = -EEXIST;
    for (unsigned attempt = 0; error == -EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        struct text name = iflame_text(to, PATH_MAX);
        error = iflame_naming_own(&name, pid, attempt) ? iflame_rename_unless_taken(from, to) : -ENAMETOOLONG;
    }
    return error;
}

static int move_to_first_name(struct trace_header *own, const char *from, char to[PATH_MAX])
{
    const char *wanted = iflame_naming_wanted();
    bool may_claim = iflame_naming_is_shared() && !trace_is_child(own);
    enum occupant occupant = may_claim ? iflame_rotation_claim(own, from) : LIVE_RUN;
    if (occupant == NOBODY) {
        iflame_set_path(to, wanted);
        return 0;
    }
    int error = move_to_own_name(from, own->pid, to);
    if (!error && occupant == USERS_FILE)
        WARN("will not replace ", wanted, ", which is a link or no trace of yours; this run's trace is ", to);
    return error;
}

static int move_past_lost_home(const struct trace_header *own, const char *from, char to[PATH_MAX])
{
    int error = iflame_rename_unless_taken(from, to);
    if (error != -EEXIST)
        return error;
    error = move_to_own_name(from, own->pid, to);
    if (!error)
        WARN("something else was written to ", home.path, "; this run's trace is ", to);
    return error;
}

/* Leaves the new path in `to`. The caller makes that file the home. */
static int move_in(struct trace_header *own, const char *from, char to[PATH_MAX])
{
    if (!iflame_home_exists())
        return move_to_first_name(own, from, to);
    int descriptor = acquire(own);
    iflame_file_release(&home, descriptor);
    iflame_set_path(to, home.path);
    if (descriptor < 0)
        return descriptor == -ESTALE ? move_past_lost_home(own, from, to) : descriptor;
    return iflame_rename(from, to, 0);
}

int iflame_home_take(struct trace_header *own, struct own_file *file)
{
    static char path[PATH_MAX];
    int error = move_in(own, file->path, path);
    if (error)
        return error;
    iflame_file_let_go(&home);
    iflame_set_path(file->path, path);
    iflame_set_path(home.path, path);
    home.identity = file->identity;
    return 0;
}

static int create_draft(const struct trace_header *own, struct own_file *draft)
{
    iflame_file_release(&home, iflame_file_acquire(&home)); /* its folder may have been moved */
    struct text path = TEXT_IN(draft->path);
    iflame_append_folder(&path, iflame_home_path());
    iflame_append(&path, ".iflame-");
    iflame_append_hexadecimal(&path, own->trace_id);
    iflame_append(&path, ".part");
    int descriptor = path.overflowed ? -ENAMETOOLONG : iflame_open(draft->path, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor >= 0)
        iflame_file_hold(draft, descriptor);
    return descriptor;
}

/* What the claim of a name has added to the header. */
static void write_claim(const struct trace_header *own)
{
    size_t first = offsetof(struct trace_header, name_holder);
    int descriptor = iflame_file_acquire(&home);
    if (descriptor >= 0)
        iflame_write_at(descriptor, (const char *)own + first, offsetof(struct trace_header, places) - first,
                        first);
    iflame_file_release(&home, descriptor);
}

int iflame_home_write(struct trace_header *own, home_writer *write)
{
    static struct own_file draft;
    int descriptor = create_draft(own, &draft);
    if (descriptor < 0)
        return descriptor;
    int error = write(descriptor);
    /* A network file system may tell of a failed write only now. */
    int closing_error = (int)SYSCALL(close, descriptor);
    bool is_first = !iflame_home_exists();
    error = error ? error : closing_error ? closing_error : iflame_home_take(own, &draft);
    if (error) {
        iflame_unlink(draft.path);
        iflame_file_let_go(&draft);
        return error;
    }
    home.lock_page = draft.lock_page;
    if (is_first && !trace_is_child(own) && own->name_holder)
        write_claim(own);
    return 0;
}

int iflame_home_overwrite(const struct trace_header *own, home_writer *write)
{
    int descriptor = acquire(own);
    /* A write that changes nothing comes first, since a filter may allow the file to grow and nothing more.
     */
    int error = descriptor < 0 ? descriptor : iflame_write_at(descriptor, own->magic, sizeof own->magic, 0);
    if (!error)
        error = write(descriptor);
    iflame_file_release(&home, descriptor);
    return error;
}

void iflame_home_keep_open(void)
{
    iflame_file_keep_open(&home);
}

void iflame_home_forget(void)
{
    iflame_file_forget(&home);
}

bool iflame_home_may_be(const char *path)
{
    return iflame_equal(iflame_base_name(path), iflame_base_name(iflame_naming_wanted()));
}

bool iflame_home_give_way(const struct trace_header *own, int folder, const char *path)
{
    static char moved[PATH_MAX];
    const char *wanted = iflame_naming_wanted();
    struct file_status asked, ours;
    struct trace_header header;
    if (iflame_status_at(folder, path, 0, &asked) || iflame_status_of_path(wanted, 0, &ours) ||
        !iflame_same_file(&asked, &ours) || !iflame_heading_read_at(wanted, &header) ||
        header.run_id != own->run_id || move_to_own_name(wanted, header.pid, moved))
        return false;
    if (header.trace_id == own->trace_id)
        iflame_set_path(home.path, moved);
    WARN("this program uses ", wanted, " itself; this run's trace is ", moved);
    return true;
}
