#include "runtime/store/naming.h"

#include "runtime/settings/settings.h"
#include "runtime/system/kernel.h"
#include "runtime/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

static char wanted[PATH_MAX];
static char scratch[PATH_MAX];
static enum { SHARED_NAME, NAME_WITH_PID, IN_FOLDER } kind;

static void append_field(struct text *path, char field, uint32_t pid)
{
    static struct utsname system;
    switch (field) {
    case 'p':
        iflame_append_number(path, pid);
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
static struct fields expand_pattern(struct text *path, uint32_t pid)
{
    struct fields has = {0};
    if (iflame_settings.output[0] != '/')
        iflame_append(path, iflame_settings.folder);
    for (const char *at = iflame_settings.output; *at; at++) {
        if (*at == '%') {
            append_field(path, *++at, pid);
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

int iflame_naming_choose(void)
{
    struct text path = TEXT_IN(wanted);
    struct fields has = expand_pattern(&path, iflame_pid());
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
        iflame_append(&path, ends_in_slash ? DEFAULT_OUTPUT : "/" DEFAULT_OUTPUT);
    else if (exists && !S_ISREG(status.mode))
        return -EINVAL;
    if (iflame_settings.job.has_others && !has.rank && !has.pid && !path.overflowed)
        add_rank(&path);
    kind = is_folder ? IN_FOLDER : has.pid ? NAME_WITH_PID : SHARED_NAME;
    return path.overflowed ? -ENAMETOOLONG : 0;
}

const char *iflame_naming_wanted(void)
{
    return wanted;
}

bool iflame_naming_is_shared(void)
{
    return kind == SHARED_NAME;
}

bool iflame_naming_own(struct text *path, uint32_t pid, unsigned attempt)
{
    if (kind == NAME_WITH_PID && attempt-- == 0) {
        expand_pattern(path, pid);
        return !path->overflowed;
    }
    const char *extension = append_stem(path);
    iflame_append(path, ".");
    iflame_append_number(path, pid);
    if (attempt) {
        iflame_append(path, ".");
        iflame_append_number(path, attempt);
    }
    iflame_append(path, extension);
    return !path->overflowed;
}

void iflame_append_folder(struct text *text, const char *path)
{
    iflame_append_bytes(text, path, (size_t)(iflame_base_name(path) - path));
}

const char *iflame_folder_of(const char *path)
{
    static char folder[PATH_MAX];
    struct text text = TEXT_IN(folder);
    iflame_append_folder(&text, path);
    if (text.length > 1)
        folder[text.length - 1] = '\0';
    return text.length ? folder : ".";
}
