#include "wrapper/pass/selection.h"

#include <string.h>

#include "wrapper/exclusions.h"
#include "wrapper/link_guard_text.h"

static struct settings settings;
static struct words system_folders, users_folders;
static struct exclusions exclusions;
static bool keeps_hooks;

bool selection_take_option(const char *name, const char *value)
{
    struct words *list = equal(name, PASS_EXCLUDE)         ? &settings.excluded_names
                         : equal(name, PASS_EXCLUDE_FILE)  ? &settings.excluded_files
                         : equal(name, PASS_SYSTEM_FOLDER) ? &system_folders
                         : equal(name, PASS_USERS_FOLDER)  ? &users_folders
                                                           : NULL;
    if (list && value)
        add(list, value);
    else if (equal(name, PASS_COUNT_SYSTEM_HEADERS))
        settings.system_headers = true;
    else if (equal(name, PASS_TIME_ALL))
        settings.time_all = true;
    else if (equal(name, PASS_KEEP_HOOKS))
        keeps_hooks = true;
    else
        return false;
    return true;
}

/* A folder may lie in a sysroot, or be spelled in a way that the wrapper could not see. */
bool selection_is_system_header(const char *path, bool is_flagged)
{
    FOR_EACH (folder, system_folders)
        if (is_flagged ? strstr(path, folder) != NULL : starts_with(path, folder))
            return true;
    return false;
}

bool selection_is_in_users_folder(const char *path)
{
    FOR_EACH (folder, users_folders)
        if (starts_with(path, folder))
            return true;
    return false;
}

bool selection_counts_system_headers(void)
{
    return settings.system_headers;
}

bool selection_keeps_hooks(void)
{
    return keeps_hooks;
}

bool selection_times_all(void)
{
    return settings.time_all;
}

static struct exclusions *all_exclusions(void)
{
    if (!exclusions.settings)
        exclusions = make_exclusions(&settings);
    return &exclusions;
}

bool selection_excludes_file(const char *path)
{
    return excludes_file(all_exclusions(), path);
}

bool selection_excludes_name(const char *linkage_name)
{
    return excludes_function(all_exclusions(), linkage_name);
}

const char *selection_notes(void)
{
    return exclusions.applied.count ? format("%s; %s", LINK_GUARD, exclusion_notes(&exclusions)) : LINK_GUARD;
}
