#include "wrapper/settings/exclusions.h"

#include <string.h>

#include "symbolizer/names/demangle.h"
#include "symbolizer/names/fortran.h"
#include "symbolizer/names/name_key.h"
#include "wrapper/support/path.h"

#define NOTE_OWNER "iflame"
enum { BUILD_NOTE_TYPE = 2 };

const char *function_name(const char *linkage_name)
{
#if IFLAME_CAN_DEMANGLE
    const char *name = demangle_name(linkage_name);
    if (!name)
        fail("out of memory");
    return name;
#else
    if (starts_with(linkage_name, "_Z"))
        fail("cannot exclude C++ functions by name; build iflame again with libiberty installed");
    return linkage_name;
#endif
}

static const char *key_of(const char *name)
{
    char *key = format("%s", name);
    name_key_write(key, name);
    return key;
}

struct exclusions make_exclusions(const struct settings *settings)
{
    struct exclusions exclusions = {.settings = settings};
    FOR_EACH (name, settings->excluded_names)
        add(&exclusions.keys, key_of(name));
    return exclusions;
}

static void note_applied(struct exclusions *exclusions, size_t index)
{
    add_once(&exclusions->applied, format("exclude=%s", exclusions->settings->excluded_names.items[index]));
}

bool excludes_function(struct exclusions *exclusions, const char *linkage_name)
{
    const char *key = exclusions->keys.count ? key_of(function_name(linkage_name)) : NULL;
    bool excluded = false;
    for (size_t i = 0; i < exclusions->keys.count; i++) {
        if (equal(key, exclusions->keys.items[i])) {
            note_applied(exclusions, i);
            excluded = true;
        }
    }
    return excluded;
}

/* "grid [copy]" is a procedure by itself, unlike a part of a coroutine. "grid" takes all with a label. */
static bool fits_label(const char *entry, const char *name)
{
    const char *wanted = strchr(entry, '['), *label = strchr(name, '[');
    return !wanted || (label && strcasecmp(wanted, label) == 0);
}

bool excludes_procedure(struct exclusions *exclusions, const char *linkage_name, const char *source_name)
{
    if (!exclusions->keys.count)
        return false;
    const char *declared = fortran_declared_name(linkage_name, source_name);
    const char *name = declared ? declared : function_name(linkage_name), *own_key = key_of(name);
    bool excluded = false;
    for (size_t i = 0; i < exclusions->keys.count; i++) {
        const char *key = exclusions->keys.items[i];
        if ((strcasecmp(key, own_key) == 0 || strcasecmp(key, linkage_name) == 0) &&
            fits_label(exclusions->settings->excluded_names.items[i], name)) {
            note_applied(exclusions, i);
            excluded = true;
        }
    }
    return excluded;
}

/* The name of the working folder, or of one above it, must not exclude a whole project by chance. */
static bool path_contains(const char *path, const char *text)
{
    const char *absolute = absolute_path(path);
    const char *relative = path_below(absolute, absolute_path("."));
    return strstr(relative && text[0] != '/' ? relative : absolute, text) ||
           (path[0] != '/' && text[0] == '.' && strstr(path, text));
}

bool excludes_file(struct exclusions *exclusions, const char *path)
{
    bool excluded = false;
    FOR_EACH (text, exclusions->settings->excluded_files) {
        if (path_contains(path, text)) {
            add_once(&exclusions->applied, format("exclude-file=%s", text));
            excluded = true;
        }
    }
    return excluded;
}

static const char *as_bytes(const char *string)
{
    const char *line = ".byte ";
    for (; *string; string++)
        line = format("%s%d,", line, (unsigned char)*string);
    return format("%s0; .balign 4", line);
}

const char *exclusion_notes(const struct exclusions *exclusions)
{
    const char *notes = "";
    FOR_EACH (entry, exclusions->applied)
        notes = format("%s.long %zu, %zu, %d; %s; %s; ", notes, sizeof NOTE_OWNER, strlen(entry) + 1,
                       BUILD_NOTE_TYPE, as_bytes(NOTE_OWNER), as_bytes(entry));
    return format(".pushsection .note.iflame.build,\"a\",%%note; .balign 4; %s.popsection", notes);
}
