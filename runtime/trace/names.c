#include "runtime/trace/names.h"

#include "runtime/support/text.h"
#include "runtime/trace/functions.h"
#include "runtime/trace/records.h"

#include <fcntl.h>

enum { SYMBOL_BATCH = 512, NAME_LIMIT = 1 << 15, FILE_NAME_LIMIT = 512, NAME_STEP = 256 };

/* Of several symbols for one address, the highest rank wins. */
enum { RANK_NONE, RANK_LOCAL, RANK_WEAK, RANK_GLOBAL };

/* A module's file. It is read and not mapped, since a build may truncate it at any moment. */
struct elf_file {
    int descriptor;
    struct module *module;
    ElfW(Ehdr) header;
    uint64_t strings_at; /* of the symbol table being read */
};

static bool read_section(const struct elf_file *file, size_t index, ElfW(Shdr) * section)
{
    return iflame_read_at(file->descriptor, section, sizeof *section,
                          file->header.e_shoff + index * sizeof *section) == sizeof *section;
}

/* Returns the string's size with its zero byte. One that cannot be read, or is too long, is empty. */
static size_t read_string(const struct elf_file *file, uint64_t offset, char *buffer, size_t size)
{
    for (size_t done = 0; done + NAME_STEP <= size; done += NAME_STEP) {
        long length = iflame_read_at(file->descriptor, buffer + done, NAME_STEP, offset + done);
        for (long i = 0; i < length; i++)
            if (!buffer[done + (size_t)i])
                return done + (size_t)i + 1;
        if (length < NAME_STEP)
            break;
    }
    buffer[0] = '\0';
    return 1;
}

static bool sorts_after(const struct elf_file *file, uint32_t name, uint32_t other_name)
{
    static char one[NAME_LIMIT], other[NAME_LIMIT];
    read_string(file, file->strings_at + name, one, sizeof one);
    read_string(file, file->strings_at + other_name, other, sizeof other);
    size_t i = 0;
    while (one[i] && one[i] == other[i])
        i++;
    return (unsigned char)one[i] > (unsigned char)other[i];
}

/* Chooses among aliases as the symbolizer does, so that a function is the same with its module gone. */
static void offer(const struct elf_file *file, struct function *function, const ElfW(Sym) * symbol,
                  uint32_t source_file)
{
    unsigned binding = ELF32_ST_BIND(symbol->st_info);
    uint32_t rank = binding == STB_LOCAL ? RANK_LOCAL : binding == STB_WEAK ? RANK_WEAK : RANK_GLOBAL;
    if (!function || rank < function->symbol_rank)
        return;
    if (rank > function->symbol_rank || sorts_after(file, symbol->st_name, function->symbol_name)) {
        function->symbol_rank = rank;
        function->symbol_name = symbol->st_name;
        function->symbol_file = source_file;
    }
}

/* Offers each symbol to the function at its address, or with `by_site` to that one function if the
 * symbol holds its code. */
static void scan_symbols(const struct elf_file *file, const ElfW(Shdr) * table, struct function *by_site)
{
    static ElfW(Sym) batch[SYMBOL_BATCH];
    uint32_t source_file = 0;
    for (uint64_t done = 0; done < table->sh_size; done += sizeof batch) {
        size_t wanted = table->sh_size - done < sizeof batch ? (size_t)(table->sh_size - done) : sizeof batch;
        if (iflame_read_at(file->descriptor, batch, wanted, table->sh_offset + done) != (long)wanted)
            return;
        for (const ElfW(Sym) *symbol = batch; symbol < batch + wanted / sizeof *batch; symbol++) {
            unsigned type = ELF32_ST_TYPE(symbol->st_info);
            if (type == STT_FILE)
                source_file = symbol->st_name;
            if ((type != STT_FUNC && type != STT_GNU_IFUNC) || !symbol->st_value)
                continue;
            if (by_site && by_site->record->site - 1 - symbol->st_value < symbol->st_size)
                offer(file, by_site, symbol, source_file);
            else if (!by_site && type == STT_FUNC)
                offer(file, iflame_function_in(file->module, file->module->bias + symbol->st_value), symbol,
                      source_file);
        }
    }
}

/* An ifunc's address can be a PLT slot, which has no symbol. */
static bool is_plt_slot(const struct elf_file *file, const struct function *function)
{
    ElfW(Shdr) names, section;
    if (function->record->site_module != function->record->module ||
        !read_section(file, file->header.e_shstrndx, &names))
        return false;
    for (size_t i = 0; i < file->header.e_shnum && read_section(file, i, &section); i++) {
        if ((section.sh_flags & SHF_EXECINSTR) &&
            function->record->address - section.sh_addr < section.sh_size) {
            char name[NAME_STEP];
            read_string(file, names.sh_offset + section.sh_name, name, sizeof name);
            return iflame_after(name, ".plt") || iflame_after(name, ".iplt");
        }
    }
    return false;
}

static void store_name(const struct elf_file *file, const struct function *function)
{
    static char text[NAME_LIMIT + FILE_NAME_LIMIT];
    bool local = function->symbol_rank == RANK_LOCAL;
    size_t size = read_string(file, file->strings_at + function->symbol_name, text, NAME_LIMIT);
    if (size == 1)
        return;
    size += read_string(file, file->strings_at + (local ? function->symbol_file : 0), text + size,
                        FILE_NAME_LIMIT);
    struct trace_name *record =
        iflame_records_reserve(TRACE_RECORD_NAME, sizeof *record + size, NEEDED_FOR_COUNTS, NULL);
    if (!record)
        return;
    record->function = function->ref;
    record->flags = local ? TRACE_NAME_LOCAL : 0;
    record->text_at = sizeof *record;
    iflame_copy(record + 1, text, size);
    iflame_records_publish();
}

static void name_from_table(struct elf_file *file, const ElfW(Shdr) * table)
{
    ElfW(Shdr) strings;
    if (!read_section(file, table->sh_link, &strings))
        return;
    file->strings_at = strings.sh_offset;
    scan_symbols(file, table, NULL);
    for (struct function **link = &file->module->unnamed; *link;) {
        struct function *function = *link;
        if (!function->symbol_rank && table->sh_type == SHT_SYMTAB && is_plt_slot(file, function))
            scan_symbols(file, table, function);
        if (function->symbol_rank) {
            store_name(file, function);
            *link = function->next_unnamed;
        } else {
            link = &function->next_unnamed;
        }
    }
}

static void name_from_file(struct elf_file *file)
{
    if (iflame_read_at(file->descriptor, &file->header, sizeof file->header, 0) != sizeof file->header)
        return;
    static const uint32_t best_first[] = {SHT_SYMTAB, SHT_DYNSYM};
    ElfW(Shdr) section;
    for (size_t pass = 0; pass < 2 && file->module->unnamed; pass++)
        for (size_t i = 0; i < file->header.e_shnum && read_section(file, i, &section); i++)
            if (section.sh_type == best_first[pass])
                name_from_table(file, &section);
}

/* Does nothing unless `path` is still the file that was loaded. */
static bool name_from_path(struct module *module, const char *path)
{
    struct elf_file file = {.descriptor = iflame_open(path, O_RDONLY), .module = module};
    if (file.descriptor < 0)
        return false;
    struct file_status status;
    bool unchanged = !iflame_status_of_descriptor(file.descriptor, &status) &&
                     iflame_same_file(&status, &module->file) && status.size == module->file.size &&
                     status.modified_ns == module->file.modified_ns;
    if (unchanged)
        name_from_file(&file);
    iflame_close(file.descriptor);
    return unchanged;
}

void iflame_store_names_of(struct module *module)
{
    if (module->unnamed && !name_from_path(module, module->path) && module->is_main)
        name_from_path(module, "/proc/self/exe");
    module->unnamed = NULL;
}

void iflame_store_names(void)
{
    for (struct module *module = iflame_modules(); module; module = module->next)
        iflame_store_names_of(module);
}
