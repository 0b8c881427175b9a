#include "wrapper/settings/selection.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/pass_abi.h"
#include "symbolizer/left_out.h"
#include "wrapper/settings/exclusions.h"
#include "wrapper/settings/link_guard_text.h"
#include "wrapper/support/path.h"

static struct settings settings;
static struct words system_folders, users_folders, prefix_maps, left_out;
static struct exclusions exclusions;
static bool keeps_hooks, keeps_late_hooks;

bool selection_take_option(const char *name, const char *value)
{
    struct words *list = equal(name, PASS_EXCLUDE)         ? &settings.excluded_names
                         : equal(name, PASS_EXCLUDE_FILE)  ? &settings.excluded_files
                         : equal(name, PASS_SYSTEM_FOLDER) ? &system_folders
                         : equal(name, PASS_USERS_FOLDER)  ? &users_folders
                         : equal(name, PASS_PREFIX_MAP)    ? &prefix_maps
                                                           : NULL;
    if (list && value)
        add(list, value);
    else if (equal(name, PASS_COUNT_SYSTEM_HEADERS))
        settings.system_headers = true;
    else if (equal(name, PASS_TIME_ALL))
        settings.time_all = true;
    else if (equal(name, PASS_KEEP_HOOKS))
        keeps_hooks = true;
    else if (equal(name, PASS_KEEP_LATE_HOOKS))
        keeps_hooks = keeps_late_hooks = true;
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

static const char *before_prefix_maps(const char *path)
{
    FOR_EACH (map, prefix_maps) {
        size_t old_length = strcspn(map, "=");
        const char *rest = map[old_length] ? after(path, map + old_length + 1) : NULL;
        const char *original = rest ? format("%.*s%s", (int)old_length, map, rest) : NULL;
        if (original && path_exists(original))
            return original;
    }
    return NULL;
}

const char *selection_path_as_opened(const char *name, const char *path)
{
    const char *choices[] = {before_prefix_maps(name), before_prefix_maps(path), name[0] == '.' ? name : NULL,
                             path};
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (choices[i] && path_exists(choices[i]))
            return choices[i];
    return name;
}

bool selection_is_system_header_of(const char *path, const char *source)
{
    const char *absolute = absolute_path(path);
    return selection_is_system_header(absolute, false) && !equal(absolute, absolute_path(source));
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

bool selection_keeps_late_hooks(void)
{
    return keeps_late_hooks;
}

unsigned selection_function_flags(bool is_local, bool is_external, bool is_system)
{
    return (unsigned)(is_local * PASS_FUNCTION_LOCAL | is_external * PASS_FUNCTION_EXTERNAL |
                      is_system * PASS_FUNCTION_SYSTEM | settings.time_all * PASS_FUNCTION_TIMED);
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

bool selection_excludes_procedure(const char *linkage_name, const char *source_name)
{
    return excludes_procedure(all_exclusions(), linkage_name, source_name);
}

void selection_note_left_out(const char *linkage_name, const char *path, unsigned line)
{
    add(&left_out, format(".quad %" PRIu64 "; ", left_out_key(linkage_name, path, line)));
}

const char *selection_notes(void)
{
    size_t size = 1;
    FOR_EACH (key, left_out)
        size += strlen(key);
    char *keys = format("%*s", (int)size, ""), *end = keys;
    FOR_EACH (key, left_out)
        end = stpcpy(end, key);
    const char *notes = LINK_GUARD;
    if (left_out.count)
        notes =
            format("%s; .pushsection " LEFT_OUT_SECTION ",\"M\",%%progbits,8; %s.popsection", notes, keys);
    return exclusions.applied.count ? format("%s; %s", notes, exclusion_notes(&exclusions)) : notes;
}
