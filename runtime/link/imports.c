#include "runtime/link/imports.h"

#include "runtime/openmp/entries.h"
#include "runtime/settings/settings.h"
#include "runtime/state/phase.h"
#include "runtime/support/text.h"
#include "runtime/system/arch.h"
#include "runtime/system/kernel.h"
#include "runtime/trace/modules.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(ARCH_X86_64) || defined(ARCH_AARCH64)

#ifdef ARCH_X86_64
enum { FOR_CALLS = R_X86_64_JUMP_SLOT, FOR_ADDRESS = R_X86_64_GLOB_DAT };
#else
enum { FOR_CALLS = R_AARCH64_JUMP_SLOT, FOR_ADDRESS = R_AARCH64_GLOB_DAT };
#endif

struct search {
    const struct redirections *table;
    uint64_t loads;          /* how many modules the loader has ever added */
    uint64_t finished_loads; /* a count at which none was being loaded any more, or 0 */
};

static const Elf64_Phdr *segment_at(const struct dl_phdr_info *module, uint32_t type, uintptr_t address)
{
    for (const Elf64_Phdr *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum;
         segment++)
        if (segment->p_type == type && address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

/* The loader has made the RELRO segment read-only, but for a last page that it fills only in part. */
static void store(const struct dl_phdr_info *module, uintptr_t *entry, uintptr_t value)
{
    uintptr_t page_size = getauxval(AT_PAGESZ), page = (uintptr_t)entry & -page_size;
    const Elf64_Phdr *relro = segment_at(module, PT_GNU_RELRO, (uintptr_t)entry);
    bool is_protected = relro && page + page_size <= module->dlpi_addr + relro->p_vaddr + relro->p_memsz;
    if (is_protected && SYSCALL(mprotect, page, page_size, PROT_READ | PROT_WRITE))
        return;
    __atomic_store_n(entry, value, __ATOMIC_RELAXED);
    if (is_protected)
        SYSCALL(mprotect, page, page_size, PROT_READ);
}

/* Until its first call, an entry may lead to the module's own code, which asks the loader. */
static void redirect_entry(const struct dl_phdr_info *module, uintptr_t *entry, const struct redirection *row,
                           bool is_first)
{
    const Elf64_Phdr *segment = segment_at(module, PT_LOAD, (uintptr_t)entry);
    if (segment && segment->p_flags & PF_W &&
        (*entry == row->original || segment_at(module, PT_LOAD, *entry)) &&
        (is_first || iflame_export_count(row->name) == 1))
        store(module, entry, row->replacement);
}

static void redirect_relocations(const struct dl_phdr_info *module, const struct search *search,
                                 int64_t start_tag, int64_t size_tag, size_t first)
{
    const Elf64_Sym *symbols = iflame_dynamic_table(module, DT_SYMTAB);
    const char *strings = iflame_dynamic_table(module, DT_STRTAB);
    const Elf64_Rela *relocations = iflame_dynamic_table(module, start_tag);
    size_t count =
        symbols && strings && relocations ? iflame_dynamic_value(module, size_tag) / sizeof *relocations : 0;
    for (size_t i = first; i < count; i++) {
        uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if ((type != FOR_CALLS && type != FOR_ADDRESS) || symbol->st_shndx != SHN_UNDEF)
            continue;
        const struct redirections *table = search->table;
        for (const struct redirection *row = table->rows; row < table->rows + table->count; row++)
            if (row->original && iflame_equal(strings + symbol->st_name, row->name))
                redirect_entry(module, (uintptr_t *)(module->dlpi_addr + relocations[i].r_offset), row,
                               table->are_first);
    }
}

/* Another thread may be loading a module still. Only the loader's lock-free look-up leaves that one out. */
static bool is_relocated(const struct dl_phdr_info *module)
{
    struct module_image image;
    return iflame_module_image_if_relocated((uintptr_t)module->dlpi_phdr, &image);
}

static int count_loads_without_look_up(struct dl_phdr_info *executable, size_t size, void *loads)
{
    (void)size;
    *(uint64_t *)loads = is_relocated(executable) ? 0 : executable->dlpi_adds;
    return 1;
}

/* Before glibc 2.35 there is no such look-up. dladdr then serves to wait for any dlopen of another thread. */
#pragma weak dladdr
static uint64_t finish_loads(void)
{
    uint64_t loads = 0;
    if (dladdr)
        dl_iterate_phdr(count_loads_without_look_up, &loads);
    if (loads)
        dladdr(&loads, &(Dl_info){0});
    return loads;
}

static int redirect_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->loads = module->dlpi_adds;
    if (search->loads != search->table->loads_seen &&
        (search->table->are_first || search->loads == search->finished_loads || is_relocated(module))) {
        redirect_relocations(module, search, DT_JMPREL, DT_PLTRELSZ, 0);
        redirect_relocations(module, search, DT_RELA, DT_RELASZ, iflame_dynamic_value(module, DT_RELACOUNT));
    }
    return 0;
}

void iflame_imports_redirect(struct redirections *table)
{
    struct search search = {table, 0, table->are_first ? 0 : finish_loads()};
    dl_iterate_phdr(redirect_module, &search);
    table->loads_seen = search.loads;
}

void iflame_imports_redirect_openmp(bool is_start)
{
    static struct redirections table;
    if (!iflame_process_records(false) || iflame_settings.without_hooks || !iflame_openmp_find())
        return;
    table = (struct redirections){iflame_openmp.entries, ENTRY_COUNT, is_start, table.loads_seen};
    iflame_imports_redirect(&table);
}

#else

void iflame_imports_redirect(struct redirections *table)
{
    (void)table;
}

void iflame_imports_redirect_openmp(bool is_start)
{
    (void)is_start;
}

#endif
