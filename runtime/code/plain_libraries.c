#include "runtime/code/plain_libraries.h"

#include "runtime/code/lines.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/exports.h"
#include "runtime/system/lock.h"
#include "runtime/system/proc.h"
#include "runtime/trace/modules.h"
#include "runtime/trace/records.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/limits.h>

enum {
    /* A library of the same size can take over everything that the loader says of another, so only the
     * kernel can tell them apart. It is asked about once a sample, and not for every frame. */
    CHECKS_PER_SECOND = 50000,
    /* Where the loader cannot say whether an address is in a library, or reading of one has failed. */
    VAIN_SEARCHES_PER_SECOND = 200,
    HEAD_SIZE = 8 << 10,
};

struct library {
    struct library *next;
    struct module module;     /* in no list, since it must not affect counting */
    size_t head_size;         /* of its first mapping, or 0 if the kernel does not say whose that is */
    uintptr_t loader_summary; /* this and the next change, and are read without the lock */
    uintptr_t checked_at;     /* the low bits of the clock */
    bool replaced;
};

static struct library *libraries;
static uint64_t next_search_at;

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

enum { LOADER_HAS_NONE, LOADER_CANNOT_SAY };

/* One of the above, or a number made of what the loader has at the address. */
#ifdef DLFO_EH_SEGMENT_TYPE
static uintptr_t ask_loader(uintptr_t address)
{
    struct dl_find_object found;
    if (!iflame_find_object)
        return LOADER_CANNOT_SAY;
    if (iflame_find_object((void *)address, &found))
        return LOADER_HAS_NONE;
    uintptr_t summary = (uintptr_t)found.dlfo_map_start * 31 + (uintptr_t)found.dlfo_map_end;
    return ((summary * 31 + (uintptr_t)found.dlfo_link_map) * 31 + (uintptr_t)found.dlfo_eh_frame) | 2;
}
#else
static uintptr_t ask_loader(uintptr_t address)
{
    (void)address;
    return LOADER_CANNOT_SAY;
}
#endif

/* The acquire pairs with the release in add_library. */
static struct library *known_at(uintptr_t address)
{
    struct library *library = __atomic_load_n(&libraries, __ATOMIC_ACQUIRE);
    while (library &&
           (LOAD(library->replaced) || address < library->module.low || address >= library->module.high))
        library = library->next;
    return library;
}

static bool is_still_there(const struct library *library)
{
    static char path[PATH_MAX];
    const struct module *module = &library->module;
    if (library->head_size &&
        !(iflame_mapped_path((const void *)module->low, library->head_size, path, sizeof path) &&
          iflame_equal(path, module->path)))
        return false;
    struct file_status file;
    iflame_status_of_path(module->path, 0, &file);
    return iflame_same_file(&file, &module->file) && file.modified_ns == module->file.modified_ns;
}

/* Finds where the file starts that is mapped at `address`. The result's path lasts until the next call. */
static bool find_head(uintptr_t address, struct mapping *head)
{
    static char path[PATH_MAX];
    struct lines maps = {.descriptor = iflame_open("/proc/self/maps", O_RDONLY)};
    if (maps.descriptor < 0)
        return false;
    struct mapping mapping;
    bool found = false;
    bool in_first_page = false;
    *head = (struct mapping){0};
    while (!found && iflame_next_mapping(&maps, &mapping) && mapping.start <= address) {
        /* lld packs a small library so that several of its segments start in the first page. */
        if (mapping.offset == 0 && mapping.inode && !(in_first_page && mapping.inode == head->inode))
            *head = mapping;
        if (mapping.readable)
            in_first_page = mapping.offset == 0 && mapping.inode;
        found = address < mapping.end;
    }
    iflame_close(maps.descriptor);
    if (!found || !mapping.inode || mapping.inode != head->inode)
        return false;
    struct text text = TEXT_IN(path);
    iflame_append(&text, mapping.path);
    head->path = path;
    return true;
}

static long read_from(const char *path, uint64_t offset, void *buffer, size_t size)
{
    int descriptor = iflame_open(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor;
    long length = iflame_read_at(descriptor, buffer, size, offset);
    iflame_close(descriptor);
    return length;
}

static bool describe(const struct mapping *head, struct module *module)
{
    static union {
        ElfW(Ehdr) header;
        char bytes[HEAD_SIZE];
    } copy;
    /* Memory is right even if the file has been replaced, but a process that changed its user cannot open it.
     */
    long length = read_from("/proc/self/mem", head->start, &copy, sizeof copy);
    if (length <= 0)
        length = read_from(head->path, 0, &copy, sizeof copy);
    module->path = head->path;
    return length > 0 &&
           iflame_module_describe_copy(module, &copy.header, (size_t)length, (uintptr_t)head->start);
}

static struct library *add_library(const struct module *model)
{
    size_t path_size = iflame_length(model->path) + 1;
    struct library *library = iflame_records_allocate_for_paths(sizeof *library + path_size);
    if (!library)
        return NULL;
    iflame_copy(&library->module, model, sizeof *model);
    iflame_copy(library + 1, model->path, path_size);
    library->module.path = (const char *)(library + 1);
    /* It has a record already if it has instrumented functions. */
    for (const struct module *module = iflame_modules(); module; module = module->next)
        if (module->ref && module->bias == model->bias && iflame_same_file(&module->file, &model->file) &&
            module->file.modified_ns == model->file.modified_ns)
            library->module.ref = module->ref;
    iflame_module_record(&library->module);
    library->next = libraries;
    __atomic_store_n(&libraries, library, __ATOMIC_RELEASE);
    return library;
}

static struct library *learn(uintptr_t address)
{
    static struct module found;
    static char path[PATH_MAX];
    struct mapping head;
    if (!find_head(address, &head) || !describe(&head, &found) || address >= found.high)
        return NULL;
    struct library *known = NULL;
    for (struct library *library = libraries; library; library = library->next) {
        const struct module *module = &library->module;
        if (iflame_same_module(module, &found) && iflame_equal(module->path, found.path))
            known = library;
        else if (module->low < found.high && found.low < module->high)
            STORE(library->replaced, true);
    }
    if (!known && !(known = add_library(&found)))
        return NULL;
    size_t head_size = (size_t)(head.end - head.start);
    known->head_size =
        iflame_mapped_path((const void *)found.low, head_size, path, sizeof path) ? head_size : 0;
    known->module.file = found.file;
    STORE(known->replaced, false);
    return known;
}

static struct library *check(uintptr_t address, uintptr_t summary)
{
    struct library *library = known_at(address);
    if (!library || library->loader_summary != summary || !is_still_there(library)) {
        if (!library && iflame_ticks() < next_search_at)
            return NULL;
        bool was_known = library;
        library = learn(address);
        if (!library && !was_known)
            next_search_at = iflame_ticks() + iflame_header->ticks_per_second / VAIN_SEARCHES_PER_SECOND;
        if (!library && was_known && summary == LOADER_CANNOT_SAY &&
            iflame_word_is_readable((const void *)address))
            STORE(known_at(address)->replaced, true); /* by something that is no library */
    }
    if (library) {
        STORE(library->loader_summary, summary);
        STORE(library->checked_at, (uintptr_t)iflame_ticks());
    }
    return library;
}

static bool locate(const struct library *library, uintptr_t address, struct code_address *found)
{
    const struct module *module = library ? &library->module : NULL;
    if (!module || !module->ref || address < module->code_low || address >= module->code_high)
        return false;
    *found = (struct code_address){module->ref, address - module->bias};
    return true;
}

bool iflame_plain_library_at(uintptr_t address, struct code_address *found)
{
    uintptr_t summary = ask_loader(address);
    if (summary == LOADER_HAS_NONE)
        return false;
    const struct library *library = known_at(address);
    if (!library || LOAD(library->loader_summary) != summary ||
        (uintptr_t)iflame_ticks() - LOAD(library->checked_at) >
            iflame_header->ticks_per_second / CHECKS_PER_SECOND) {
        iflame_lock();
        library = check(address, summary);
        iflame_unlock();
    }
    return locate(library, address, found);
}

bool iflame_plain_library_was_at(uintptr_t address, struct code_address *found)
{
    return locate(known_at(address), address, found);
}

void iflame_plain_libraries_restart(void)
{
    libraries = NULL;
    next_search_at = 0;
}
