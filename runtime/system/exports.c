#include "runtime/system/exports.h"

#include "runtime/support/text.h"

struct search {
    const char *name;
    struct export found;
    unsigned definitions;
    bool has_ifunc;
    /* Of the module in hand: */
    uintptr_t bias;
    const ElfW(Sym) * symbols;
    const char *strings;
    const ElfW(Versym) * versions;
};

uintptr_t iflame_dynamic_value(const struct dl_phdr_info *module, int64_t tag)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag)
                return entry->d_un.d_val;
    }
    return 0;
}

/* The loader adds the bias to the dynamic section where that is writable. */
const void *iflame_dynamic_table(const struct dl_phdr_info *module, int64_t tag)
{
    uintptr_t address = iflame_dynamic_value(module, tag);
    return address ? (const void *)(address + (address < module->dlpi_addr ? module->dlpi_addr : 0)) : NULL;
}

static void consider(struct search *search, uint32_t index)
{
    const ElfW(Sym) *symbol = &search->symbols[index];
    if (!symbol->st_value || !iflame_equal(search->strings + symbol->st_name, search->name))
        return;
    enum { NOT_DEFAULT = 0x8000 };
    if (search->found.address && search->versions && search->versions[index] & NOT_DEFAULT)
        return;
    search->has_ifunc |= ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
        *(symbol->st_shndx == SHN_UNDEF ? &search->found.stand_in : &search->found.address) =
            search->bias + symbol->st_value;
}

static void search_gnu_table(struct search *search, const uint32_t *table)
{
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + filter_words * (sizeof(uintptr_t) / sizeof *table);
    const uint32_t *hashes = buckets + bucket_count;
    uint32_t hash = 5381;
    for (const char *at = search->name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        if ((hashes[index - first_hashed] ^ hash) <= 1)
            consider(search, index);
        if (hashes[index - first_hashed] & 1)
            break;
    }
}

static bool search_in(struct search *search, const struct dl_phdr_info *module)
{
    search->bias = module->dlpi_addr;
    search->symbols = iflame_dynamic_table(module, DT_SYMTAB);
    search->strings = iflame_dynamic_table(module, DT_STRTAB);
    search->versions = iflame_dynamic_table(module, DT_VERSYM);
    if (!search->symbols || !search->strings)
        return false;
    const uint32_t *gnu_table = iflame_dynamic_table(module, DT_GNU_HASH);
    const uint32_t *old_table = iflame_dynamic_table(module, DT_HASH);
    if (gnu_table)
        search_gnu_table(search, gnu_table);
    else if (old_table)
        for (uint32_t index = 0; index < old_table[1]; index++)
            consider(search, index);
    return search->found.address != 0;
}

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    return search_in(context, module);
}

bool iflame_module_exports(const struct dl_phdr_info *module, const char *name)
{
    struct search search = {.name = name};
    return search_in(&search, module) || search.has_ifunc;
}

static int count_in_module(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *search = context;
    search->found.address = 0;
    search->definitions += (unsigned)search_module(module, size, search);
    return 0;
}

unsigned iflame_export_count(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(count_in_module, &search);
    return search.definitions;
}

static int search_beside(struct dl_phdr_info *module, size_t size, void *context)
{
    struct search *searches = context;
    if (!search_module(module, size, &searches[0]))
        return 0;
    search_module(module, size, &searches[1]);
    return 1;
}

uintptr_t iflame_export_beside(const char *neighbour, const char *name)
{
    struct search searches[] = {{.name = neighbour}, {.name = name}};
    dl_iterate_phdr(search_beside, searches);
    return searches[1].found.address;
}

struct export iflame_export_find(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(search_module, &search);
    return search.found;
}

int (*iflame_find_object)(void *address, struct dl_find_object *found);

void iflame_exports_start(void)
{
    if (!iflame_find_object)
        iflame_find_object = (__typeof__(iflame_find_object))iflame_export_find("_dl_find_object").address;
}

static int search_library(struct dl_phdr_info *module, size_t size, void *context)
{
    return *module->dlpi_name && search_module(module, size, context);
}

uintptr_t iflame_export_of_library(const char *name)
{
    struct search search = {.name = name};
    dl_iterate_phdr(search_library, &search);
    return search.found.address;
}
