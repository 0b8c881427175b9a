#include "symbolizer/debug_file.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define SYSTEM_FOLDER "/usr/lib/debug"

enum { LONGEST_BUILD_ID = 64 };

struct search {
    struct elf_file *found;
    struct module_identity wanted;
    bool (*matches)(const struct search *search);
    uint32_t checksum;
    const char *folders;
};

static bool matches_identity(const struct search *search)
{
    const struct module_identity *wanted = &search->wanted;
    if (wanted->build_id_size > 0)
        return elf_file_has_build_id(search->found, wanted->build_id, wanted->build_id_size);
    return search->found->size == wanted->size && search->found->modified_ns == wanted->modified_ns;
}

static bool matches_checksum(const struct search *search)
{
    size_t size;
    const char *bytes = elf_rawfile(search->found->elf, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == search->checksum;
}

/* A debuglink can name a file that is called like the stripped module, which has the same ID. */
static bool matches_debug_file(const struct search *search)
{
    if (!elf_file_has_dwarf(search->found) && !elf_file_section_of_type(search->found, SHT_SYMTAB))
        return false;
    return search->wanted.build_id_size > 0 ? matches_identity(search) : matches_checksum(search);
}

/* Does nothing once a file has been found. */
__attribute__((format(printf, 2, 3))) static enum module_status try_path(struct search *search,
                                                                         const char *format, ...)
{
    if (search->found->elf)
        return MODULE_FOUND;
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        return MODULE_MISSING;
    enum module_status status = elf_file_open(search->found, path);
    if (status != MODULE_FOUND || search->matches(search))
        return status;
    elf_file_close(search->found);
    return MODULE_CHANGED;
}

static void try_folders(struct search *search, const char *subfolder, const char *name)
{
    for (const char *folder = search->folders; folder && *folder;) {
        int length = (int)strcspn(folder, ":");
        if (length > 0)
            try_path(search, "%.*s/%s/%s", length, folder, subfolder, name);
        folder += length + (folder[length] == ':');
    }
    try_path(search, SYSTEM_FOLDER "/%s/%s", subfolder, name);
}

static void try_build_id(struct search *search)
{
    size_t size = search->wanted.build_id_size;
    if (size < 2 || size > LONGEST_BUILD_ID)
        return;
    char digits[2 * LONGEST_BUILD_ID + 1];
    for (size_t i = 0; i < size; i++)
        snprintf(digits + 2 * i, 3, "%02x", search->wanted.build_id[i]);
    char name[sizeof digits + sizeof "/.debug"];
    snprintf(name, sizeof name, "%.2s/%s.debug", digits, digits + 2);
    try_folders(search, ".build-id", name);
}

enum module_status find_module_file(struct elf_file *found, const struct module_identity *module,
                                    const char *folders)
{
    *found = (struct elf_file){0};
    struct search search = {found, *module, matches_identity, .folders = folders};
    enum module_status status = try_path(&search, "%s", module->path);
    try_folders(&search, ".", basename(module->path));
    return found->elf ? MODULE_FOUND : status;
}

void find_debug_file(struct elf_file *found, const struct module_identity *module,
                     const struct elf_file *binary, const char *folders)
{
    *found = (struct elf_file){0};
    struct search search = {found, *module, matches_debug_file, .folders = folders};
    try_build_id(&search);

    const char *link = binary->elf ? dwelf_elf_gnu_debuglink(binary->elf, &search.checksum) : NULL;
    if (link) {
        try_path(&search, "%s/%s", binary->folder, link);
        try_path(&search, "%s/.debug/%s", binary->folder, link);
        try_folders(&search, binary->folder, link);
        try_folders(&search, ".", link);
    }
    if (module->build_id_size > 0) {
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%s.debug", basename(module->path));
        try_path(&search, "%s.debug", module->path);
        try_folders(&search, ".", name);
        try_folders(&search, ".", basename(module->path));
    }
}

bool find_shared_debug_file(struct elf_file *found, Dwarf *dwarf, const struct elf_file *owner,
                            const char *folders)
{
    *found = (struct elf_file){0};
    const char *link;
    const void *build_id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &build_id);
    if (size <= 0)
        return size == 0;

    struct module_identity wanted = {.build_id = build_id, .build_id_size = (size_t)size};
    struct search search = {found, wanted, matches_identity, .folders = folders};
    try_path(&search, "%s/%s", link[0] == '/' ? "" : owner->folder, link);
    try_build_id(&search);
    if (strncmp(link, SYSTEM_FOLDER, strlen(SYSTEM_FOLDER)) == 0)
        try_folders(&search, ".", link + strlen(SYSTEM_FOLDER));
    try_folders(&search, ".", basename(link));
    return found->elf != NULL;
}

static bool is_special_file(const char *root, const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s/%s", root, folder, name);
    struct stat status;
    return length >= PATH_MAX || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

const char *split_file_name(Dwarf_Die *skeleton)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    return name ? name : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
}

/* libdw 0.188 opens these paths itself, without O_NONBLOCK. It does check the unit's ID. */
bool split_file_is_safe(Dwarf_Die *skeleton, const struct elf_file *owner)
{
    Dwarf_Attribute attribute;
    const char *name = split_file_name(skeleton);
    if (!name)
        return false;
    if (name[0] == '/')
        return !is_special_file("", "", name);
    const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
    if (folder && is_special_file(folder[0] == '/' ? "" : owner->folder, folder, name))
        return false;
    return !is_special_file(owner->folder, "", name);
}
