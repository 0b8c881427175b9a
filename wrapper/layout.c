#include "wrapper/layout.h"

#include "wrapper/support/path.h"
#include "wrapper/support/text.h"

static const char *beside_wrapper(const char *path)
{
    return absolute_path(format("%s/%s", folder_of(own_path()), path));
}

static bool is_in_build_folder(void)
{
    return path_exists(beside_wrapper("link_guard.s"));
}

static const char *library_folder(void)
{
    return beside_wrapper(is_in_build_folder() ? "../runtime" : IFLAME_RUNTIME_FROM_BINDIR);
}

const char *runtime_folder(const char *cpu)
{
    /* A wrapper that was itself cross-built finds its own CPU's runtime in a subfolder too. */
    const char *subfolder = format("%s/%s", library_folder(), cpu);
    return equal(cpu, IFLAME_CPU) && !path_exists(subfolder) ? library_folder() : subfolder;
}

const char *pass_folder(void)
{
    return is_in_build_folder() ? beside_wrapper("pass") : format("%s/pass", library_folder());
}

const char *added_pass_folder(void)
{
    const char *data = getenv("XDG_DATA_HOME");
    if (data && data[0] == '/')
        return format("%s/iflame/passes", data);
    return getenv("HOME") ? format("%s/.local/share/iflame/passes", getenv("HOME")) : NULL;
}

const char *header_folder(void)
{
    return format("%s/include", library_folder());
}

const char *support_file(const char *name)
{
    const char *path = is_in_build_folder() ? beside_wrapper(name) : format("%s/%s", library_folder(), name);
    if (!path_exists(path))
        fail("%s is missing; install iflame again, and move or link its commands only with the rest", path);
    return path;
}
