#include "wrapper/layout.h"

#include "wrapper/path.h"
#include "wrapper/text.h"

static const char *beside_wrapper(const char *path)
{
    return absolute_path(format("%s/%s", folder_of(own_path()), path));
}

static bool is_in_build_folder(void)
{
    return path_exists(beside_wrapper("link_guard.s"));
}

const char *runtime_folder(const char *cpu)
{
    const char *folder = beside_wrapper(is_in_build_folder() ? "../runtime" : IFLAME_RUNTIME_FROM_BINDIR);
    return equal(cpu, IFLAME_CPU) ? folder : format("%s/%s", folder, cpu);
}

const char *header_folder(void)
{
    return format("%s/include", runtime_folder(IFLAME_CPU));
}

const char *support_file(const char *name)
{
    const char *path =
        is_in_build_folder() ? beside_wrapper(name) : format("%s/%s", runtime_folder(IFLAME_CPU), name);
    if (!path_exists(path))
        fail("%s is missing; install iflame again, and move or link its commands only with the rest", path);
    return path;
}
