#include "symbolizer/symbolizer.h"

#include "symbolizer/debug_file.h"
#include "symbolizer/debug_info.h"
#include "symbolizer/demangle.h"
#include "symbolizer/symbol_table.h"

#include <stdlib.h>
#include <string.h>

struct symbolizer {
    struct elf_file binary; /* one of these two may be closed */
    struct elf_file debug_file;
    struct range_table code; /* executable sections, each with whether it holds stubs */
    struct symbol_table symbols;
    struct debug_info *debug_info;
};

static void list_code(struct range_table *code, const struct elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_file_section_name(file, &header);
        bool stubs = strncmp(name, ".plt", strlen(".plt")) == 0 || strcmp(name, ".iplt") == 0;
        range_table_add(code, header.sh_addr, header.sh_addr + header.sh_size, &stubs, sizeof stubs);
    }
    range_table_sort(code);
}

struct symbolizer *symbolizer_open(const struct module_identity *module, const char *debug_folders,
                                   enum module_status *status)
{
    struct symbolizer *symbolizer = calloc(1, sizeof *symbolizer);
    *status = MODULE_UNREADABLE;
    if (!symbolizer)
        return NULL;
    struct elf_file *binary = &symbolizer->binary;
    struct elf_file *debug_file = &symbolizer->debug_file;
    *status = find_module_file(binary, module, debug_folders);
    if (!elf_file_has_dwarf(binary))
        find_debug_file(debug_file, module, binary, debug_folders);
    if (!binary->elf && !debug_file->elf) {
        free(symbolizer);
        return NULL;
    }
    *status = MODULE_FOUND;

    const struct elf_file *fullest = debug_file->elf ? debug_file : binary;
    list_code(&symbolizer->code, fullest);
    if (!symbol_table_add(&symbolizer->symbols, debug_file, SHT_SYMTAB))
        symbol_table_add(&symbolizer->symbols, binary, SHT_SYMTAB);
    symbol_table_add(&symbolizer->symbols, binary, SHT_DYNSYM);
    symbolizer->debug_info = debug_info_open(fullest, &symbolizer->code, debug_folders);
    elf_file_release_descriptor(binary);
    elf_file_release_descriptor(debug_file);
    return symbolizer;
}

void symbolizer_close(struct symbolizer *symbolizer)
{
    if (!symbolizer)
        return;
    debug_info_close(symbolizer->debug_info);
    symbol_table_deinit(&symbolizer->symbols);
    range_table_deinit(&symbolizer->code);
    elf_file_close(&symbolizer->debug_file);
    elf_file_close(&symbolizer->binary);
    free(symbolizer);
}

static bool is_mangled(const char *name)
{
    return name && name[0] == '_' && name[1] == 'Z';
}

/* Linkers make hidden and unexported functions local too, so the binding alone does not tell.
 * `declared` is what DWARF says, or NULL. Clang calls every member function external there. */
static bool is_local(const struct elf_symbol *symbol, const struct symbol *declared)
{
    if (linkage_name_is_private(symbol->name))
        return true;
    if (symbol->binding != STB_LOCAL || symbol->hidden)
        return false;
    if (!declared)
        return true;
    return declared->local || (is_mangled(symbol->name) && symbol->unit_name);
}

bool symbolizer_function_at(struct symbolizer *symbolizer, uint64_t address, struct symbol *function)
{
    bool declared = debug_info_function(symbolizer->debug_info, address, function);
    /* DWARF picks the name in the source from among C aliases. Those of C++ are variants of one
     * constructor or destructor, and the choice must not depend on there being DWARF. */
    const char *preferred_name = is_mangled(function->linkage_name) ? NULL : function->linkage_name;
    const struct elf_symbol *symbol = symbol_table_at(&symbolizer->symbols, address, preferred_name);
    if (symbol) {
        function->local = is_local(symbol, declared ? function : NULL);
        function->linkage_name = symbol->name;
        function->unit_name = function->local ? symbol->unit_name : NULL;
        function->address = symbol->address;
    }
    if (!function->linkage_name)
        return false;
    if (!declared)
        debug_info_line(symbolizer->debug_info, function->address, &function->file, &function->line);
    return true;
}

size_t symbolizer_inline_chain(struct symbolizer *symbolizer, uint64_t address, struct inline_frame *frames,
                               size_t capacity)
{
    struct inline_frame host;
    size_t count = debug_info_inlined_calls(symbolizer->debug_info, address, frames, capacity, &host);
    if (count < capacity && symbolizer_function_at(symbolizer, address, &host.function))
        frames[count++] = host;
    return count;
}

bool symbolizer_function_named(struct symbolizer *symbolizer, const char *linkage_name,
                               struct symbol *function)
{
    const struct elf_symbol *symbols;
    size_t count = symbol_table_named(&symbolizer->symbols, linkage_name, &symbols);
    for (size_t i = 0; i < count; i++) {
        const struct elf_symbol *symbol = &symbols[i];
        if (symbol->binding == STB_LOCAL || symbol->name[symbol->name_length] == '.')
            continue;
        if (symbol->type == STT_FUNC)
            return symbolizer_function_at(symbolizer, symbol->address, function);
        *function = (struct symbol){.linkage_name = symbol->name, .address = symbol->address};
        return true;
    }
    return false;
}

static bool same_unit_name(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

size_t symbolizer_namesakes(struct symbolizer *symbolizer, const struct symbol *function,
                            struct symbol *namesakes, size_t capacity)
{
    const struct elf_symbol *symbols;
    size_t candidates = symbol_table_named(&symbolizer->symbols, function->linkage_name, &symbols);
    size_t count = 0;
    for (size_t i = 0; i < candidates && count < capacity; i++) {
        const struct elf_symbol *symbol = &symbols[i];
        if (symbol->address == function->address || linkage_name_is_clone(symbol->name) ||
            !same_unit_name(symbol->unit_name, function->unit_name))
            continue;
        if (symbolizer_function_at(symbolizer, symbol->address, &namesakes[count]) && namesakes[count].local)
            count++;
    }
    return count;
}

bool symbolizer_is_stub(const struct symbolizer *symbolizer, uint64_t address)
{
    const struct range *section = range_table_find(&symbolizer->code, address);
    return section && *(const bool *)range_table_value(&symbolizer->code, section);
}

const char *symbolizer_import_at(const struct symbolizer *symbolizer, uint64_t address)
{
    return symbol_table_import_at(&symbolizer->symbols, address);
}
