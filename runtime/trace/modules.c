#include "runtime/trace/modules.h"

#include "runtime/support/text.h"
#include "runtime/system/exports.h"
#include "runtime/system/lock.h"
#include "runtime/system/memory.h"
#include "runtime/system/notes.h"
#include "runtime/trace/compilers.h"
#include "runtime/trace/records.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <sys/auxv.h>

static struct module *modules;
static bool any_replaced;

/* Of the segments that have all of `flags`. */
static void find_extent(const struct module_image *image, uint32_t flags, uintptr_t *low, uintptr_t *high)
{
    *low = UINTPTR_MAX;
    *high = 0;
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        uintptr_t start = image->bias + segment->p_vaddr;
        if (segment->p_type != PT_LOAD || (segment->p_flags & flags) != flags)
            continue;
        if (start < *low)
            *low = start;
        if (start + segment->p_memsz > *high)
            *high = start + segment->p_memsz;
    }
}

/* The kernel may leave a gap between the loader's segments, and whole libraries are then mapped into it. */
static bool holds_address(const struct module_image *image, uintptr_t address)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && address - image->bias - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

struct search {
    uintptr_t address;
    struct module_image *image;
};

static int match_image(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    const struct search *search = data;
    *search->image =
        (struct module_image){info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    return !search->address || holds_address(search->image, search->address);
}

bool iflame_module_image_of(uintptr_t address, struct module_image *image)
{
    return dl_iterate_phdr(match_image, &(struct search){address, image});
}

static bool describe_loaded(const struct link_map *map, const ElfW(Ehdr) * header, struct module_image *image)
{
    if (!iflame_same_bytes(header->e_ident, ELFMAG, SELFMAG))
        return false;
    *image = (struct module_image){map->l_name, map->l_addr,
                                   (const void *)((const char *)header + header->e_phoff), header->e_phnum};
    return true;
}

#ifdef DLFO_EH_SEGMENT_TYPE
#define HAS_FIND_OBJECT (iflame_find_object != NULL)
bool iflame_module_image_if_relocated(uintptr_t address, struct module_image *image)
{
    struct dl_find_object found;
    return HAS_FIND_OBJECT && !iflame_find_object((void *)address, &found) &&
           describe_loaded(found.dlfo_link_map, found.dlfo_map_start, image);
}
#else
#define HAS_FIND_OBJECT false
bool iflame_module_image_if_relocated(uintptr_t address, struct module_image *image)
{
    (void)address;
    (void)image;
    return false;
}
#endif

/* Reads the list that the loader keeps for debuggers. Another thread may free an entry meanwhile, so no
 * pointer is trusted. */
static bool find_in_link_maps(uintptr_t address, struct module_image *image)
{
    enum { MOST_MAPS = 1 << 14 };
    const struct module *program = iflame_modules();
    while (program && !program->is_main)
        program = program->next;
    if (!program)
        return false;
    *image = (struct module_image){"", program->bias, program->segments, program->segment_count};
    if (holds_address(image, address))
        return true;
    const struct dl_phdr_info info = {.dlpi_addr = image->bias,
                                      .dlpi_phdr = image->segments,
                                      .dlpi_phnum = (ElfW(Half))image->segment_count};
    const struct r_debug *list = (const void *)iflame_dynamic_value(&info, DT_DEBUG);
    const struct link_map *map = list ? list->r_map : NULL;
    for (int i = 0;
         map && i < MOST_MAPS && iflame_word_is_readable(map) && iflame_word_is_readable(&map->l_next);
         i++, map = map->l_next) {
        const ElfW(Ehdr) *header = (const void *)map->l_addr;
        if (address >= map->l_addr && iflame_word_is_readable(header) &&
            describe_loaded(map, header, image) && holds_address(image, address))
            return true;
    }
    return false;
}

/* For a module with no stub: one linked without the wrapper, or one whose copy of an inline function has won.
 */
bool iflame_module_image_without_lock(uintptr_t address, struct module_image *image)
{
    return HAS_FIND_OBJECT ? iflame_module_image_if_relocated(address, image)
                           : find_in_link_maps(address, image);
}

/* After `ld.so PROGRAM`, /proc/self/exe is the loader. */
static bool started_through_loader(const struct module_image *image)
{
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_INTERP)
            return getauxval(AT_BASE) == 0;
    return false;
}

static void find_path(const struct module_image *image, char *path, size_t size)
{
    const char *name = image->name;
    if (!*name) {
        long length = started_through_loader(image)
                          ? 0
                          : SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", path, size - 1);
        if (length > 0) {
            path[length] = '\0';
            return;
        }
        name = (const char *)getauxval(AT_EXECFN);
    }
    struct text text = iflame_text(path, size);
    if (name && *name != '/' && SYSCALL(getcwd, path, size) > 0) {
        text.length = iflame_length(path);
        iflame_append(&text, "/");
    }
    if (name)
        iflame_append(&text, iflame_after(name, "./") ? name + 2 : name);
}

/* `notes_bias` leads to where the notes can be read. */
static void describe_contents(const struct module_image *image, uintptr_t notes_bias, struct module *module)
{
    module->bias = image->bias;
    find_extent(image, 0, &module->low, &module->high);
    find_extent(image, PF_X, &module->code_low, &module->code_high);
    iflame_status_of_path(module->path, 0, &module->file);
    module->build_id_size = 0;
    struct note_cursor cursor = iflame_notes(notes_bias, image->segments, image->segment_count);
    if (iflame_next_note(&cursor, "GNU", NT_GNU_BUILD_ID) && cursor.size <= sizeof module->build_id) {
        module->build_id_size = cursor.size;
        iflame_copy(module->build_id, cursor.content, cursor.size);
    }
}

static bool is_vdso(const struct module_image *image)
{
    return holds_address(image, getauxval(AT_SYSINFO_EHDR));
}

static void describe(const struct module_image *image, struct module *module)
{
    static char path[PATH_MAX];
    find_path(image, path, sizeof path);
    module->path = is_vdso(image) ? VDSO_PATH : path;
    module->segments = image->segments;
    module->segment_count = image->segment_count;
    module->is_main = !*image->name && !is_vdso(image);
    describe_contents(image, image->bias, module);
}

bool iflame_module_describe_copy(struct module *module, ElfW(Ehdr) * copy, size_t size, uintptr_t start)
{
    if (size < sizeof *copy || !iflame_same_bytes(copy->e_ident, ELFMAG, SELFMAG) || copy->e_phoff > size ||
        copy->e_phoff % sizeof(uintptr_t) || copy->e_phnum * sizeof(ElfW(Phdr)) > size - copy->e_phoff)
        return false;
    ElfW(Phdr) *segments = (void *)((char *)copy + copy->e_phoff);
    struct module_image image = {module->path, 0, segments, copy->e_phnum};
    uintptr_t first, end;
    find_extent(&image, 0, &first, &end);
    for (ElfW(Phdr) *segment = segments; segment < segments + copy->e_phnum; segment++) {
        uintptr_t at = segment->p_vaddr - first;
        if (segment->p_type == PT_NOTE &&
            (at > size || at % sizeof(uint32_t) || segment->p_memsz > size - at))
            segment->p_type = PT_NULL;
    }
    image.bias = start - first;
    describe_contents(&image, (uintptr_t)copy - first, module);
    return first < end;
}

bool iflame_same_module(const struct module *one, const struct module *other)
{
    if (one->bias != other->bias || one->build_id_size != other->build_id_size ||
        !iflame_equal(iflame_base_name(one->path), iflame_base_name(other->path)))
        return false;
    if (one->build_id_size)
        return iflame_same_bytes(one->build_id, other->build_id, one->build_id_size);
    return iflame_same_file(&one->file, &other->file) && one->file.modified_ns == other->file.modified_ns;
}

static struct module *add_copy(const struct module *model)
{
    size_t path_size = iflame_length(model->path) + 1;
    struct module *module = iflame_allocate(sizeof *module + path_size);
    if (!module)
        return NULL;
    iflame_copy(module, model, sizeof *module);
    iflame_copy(module + 1, model->path, path_size);
    module->path = (const char *)(module + 1);
    module->next = modules;
    /* A fork by another thread may copy the list at any moment. */
    __atomic_store_n(&modules, module, __ATOMIC_RELEASE);
    return module;
}

/* A library that comes back to its old address is the same module again, with the same nodes. */
static struct module *adopt(const struct module_image *image, bool *replaced_another)
{
    static struct module found;
    describe(image, &found);
    struct module *known = NULL;
    for (struct module *module = modules; module; module = module->next) {
        if (iflame_same_module(module, &found)) {
            known = module;
        } else if (!module->replaced && !module->permanent && module->low < found.high &&
                   found.low < module->high) {
            module->replaced = any_replaced = *replaced_another = true;
            module->announced = false;
        }
    }
    if (!known)
        return add_copy(&found);
    known->replaced = false;
    known->segments = image->segments;
    return known;
}

static bool noted_earlier(const struct module *module, const char *entry)
{
    struct note_cursor cursor = iflame_notes(module->bias, module->segments, module->segment_count);
    for (const char *other = NULL; (other = iflame_next_build_entry(&cursor, other)) != entry;)
        if (iflame_equal(other, entry))
            return true;
    return false;
}

static void record_module(struct module *module)
{
    size_t path_size = iflame_length(module->path) + 1;
    struct trace_module *record = iflame_records_reserve(TRACE_RECORD_MODULE, sizeof *record + path_size,
                                                         NEEDED_FOR_COUNTS, &module->ref);
    if (!record)
        return;
    record->flags = module->is_main ? TRACE_MODULE_MAIN : 0;
    record->text_at = sizeof *record;
    record->bias = module->bias;
    record->file_size = module->file.size;
    record->modified_ns = module->file.modified_ns;
    record->build_id_size = module->build_id_size;
    iflame_copy(record->build_id, module->build_id, module->build_id_size);
    iflame_copy(record + 1, module->path, path_size);
    iflame_records_publish();

    struct note_cursor cursor = iflame_notes(module->bias, module->segments, module->segment_count);
    for (const char *entry = NULL; (entry = iflame_next_build_entry(&cursor, entry));)
        if (!noted_earlier(module, entry))
            iflame_records_add_property(module->ref, "build", entry);
    if (module->announced)
        iflame_store_compilers(module->ref, module->path, &module->file);
}

trace_ref iflame_module_record(struct module *module)
{
    if (!module->ref)
        record_module(module);
    return module->ref;
}

static bool is_permanent(const struct module_image *image)
{
#ifdef IFLAME_IN_EXECUTABLE
    (void)image;
    return true; /* no code of the program has run yet, to open a library */
#else
    /* libiflame.so is never unloaded, and so neither is libc. */
    return !*image->name || is_vdso(image) || holds_address(image, getauxval(AT_BASE)) ||
           holds_address(image, (uintptr_t)is_permanent) ||
           iflame_equal(iflame_base_name(image->name), "libc.so.6");
#endif
}

static int note_if_permanent(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    struct module_image image = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum};
    if (!is_permanent(&image))
        return 0;
    bool replaced_another;
    iflame_lock();
    struct module *module = adopt(&image, &replaced_another);
    if (module)
        module->permanent = true;
    iflame_unlock();
    return 0;
}

void iflame_modules_note_permanent(void)
{
    dl_iterate_phdr(note_if_permanent, NULL);
}

bool iflame_module_announce(const struct module_image *image)
{
    bool replaced_another = false;
    struct module *module = adopt(image, &replaced_another);
    if (module) {
        module->announced = true;
        iflame_module_record(module);
    }
    return replaced_another;
}

static struct module *announced_at(uintptr_t address)
{
    struct module *module = modules;
    while (module && !(module->announced && address >= module->low && address < module->high))
        module = module->next;
    return module;
}

struct module *iflame_module_withdraw(uintptr_t address)
{
    struct module *module = announced_at(address);
    if (module && !module->is_main)
        module->announced = false;
    return module;
}

struct module *iflame_module_at(uintptr_t address)
{
    struct module *module = announced_at(address);
    struct module_image image;
    bool replaced_another;
    if (!module && iflame_module_image_without_lock(address, &image))
        module = adopt(&image, &replaced_another);
    return module && iflame_module_record(module) ? module : NULL;
}

struct module *iflame_modules(void)
{
    return __atomic_load_n(&modules, __ATOMIC_ACQUIRE); /* pairs with the release in add_copy */
}

bool iflame_any_module_replaced(void)
{
    return any_replaced;
}

void iflame_modules_restart(void)
{
    for (struct module *module = modules; module; module = module->next) {
        module->ref = 0;
        module->unnamed = NULL;
    }
}

bool iflame_is_constant_text(uintptr_t address)
{
    const struct module *module = iflame_module_at(address);
    for (size_t i = 0; module && i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD && address - module->bias - segment->p_vaddr < segment->p_memsz)
            return !(segment->p_flags & PF_W);
    }
    return false;
}
