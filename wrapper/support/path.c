#include "wrapper/support/path.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrapper/support/text.h"

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : copy(path, (size_t)(slash - path));
}

static const char *working_folder(void)
{
    static const char *folder;
    if (!folder)
        folder = get_current_dir_name();
    return folder ? folder : "/";
}

const char *absolute_path(const char *path)
{
    char *result = format("%s/%s", path[0] == '/' ? "" : working_folder(), path);
    struct words parts = split(result, "/");
    char *end = result;
    FOR_EACH (part, parts) {
        if (equal(part, "..")) {
            while (end > result && *--end != '/')
                continue;
        } else if (!equal(part, ".")) {
            end = stpcpy(stpcpy(end, "/"), part);
        }
    }
    *end = '\0';
    return end == result ? "/" : result;
}

const char *path_below(const char *path, const char *folder)
{
    const char *rest = after(path, equal(folder, "/") ? "" : folder);
    if (!rest || (*rest && *rest != '/'))
        return NULL;
    return *rest ? rest + 1 : rest;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *resolve_links(const char *path)
{
    const char *resolved = realpath(path, NULL);
    return resolved ? resolved : path;
}

const char *own_path(void)
{
    const char *link = "/proc/self/exe";
    return resolve_links(path_exists(link) ? link : (const char *)getauxval(AT_EXECFN));
}
