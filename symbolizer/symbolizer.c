#include "symbolizer/symbolizer.h"

#include "symbolizer/counting_code.h"
#include "symbolizer/debug_file.h"
#include "symbolizer/debug_info.h"
#include "symbolizer/function_bounds.h"
#include "symbolizer/left_out.h"
#include "symbolizer/names/demangle.h"
#include "symbolizer/public_name.h"
#include "symbolizer/stubs.h"
#include "symbolizer/symbol_table.h"
#include "symbolizer/variables.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PROLOGUE = 4096 };

struct symbolizer {
    struct elf_file binary; /* one of these two may be closed */
    struct elf_file debug_file;
    struct range_table code; /* executable sections, each with its name */
    struct symbol_table symbols;
    struct debug_info *debug_info;
    struct range_table bounds; /* this and the next four are made on first use */
    struct range_table stubs;
    struct range_table counting_code;
    struct range_table left_out;
    struct range_table variables;
    bool has_bounds, has_stubs, has_counting_code, has_left_out, has_variables;
};

static void list_code(struct range_table *code, const struct elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        const char *name = elf_file_section_name(file, &header);
        range_table_add(code, header.sh_addr, header.sh_addr + header.sh_size, &name, sizeof name);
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
    range_table_deinit(&symbolizer->bounds);
    range_table_deinit(&symbolizer->stubs);
    range_table_deinit(&symbolizer->counting_code);
    range_table_deinit(&symbolizer->left_out);
    range_table_deinit(&symbolizer->variables);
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
        function->lacks_linkage_name = false;
    }
    if (!function->linkage_name)
        return false;
    if (!declared)
        debug_info_line(symbolizer->debug_info, function->address, &function->file, &function->line);
    return true;
}

static bool same_text(const char *left, const char *right)
{
    return left && right ? strcmp(left, right) == 0 : left == right;
}

/* Whether `whole`, which has the name of `piece`, is what that was made from. */
static bool is_made_from(const struct symbol *piece, const struct symbol *whole)
{
    if (!piece->file || !whole->file || !piece->origin || !whole->origin)
        return piece->local || !whole->local;
    return piece->origin == whole->origin ||
           (piece->line == whole->line && same_text(piece->file, whole->file)) ||
           (!whole->local && (!piece->local || is_mangled(piece->linkage_name)));
}

static bool find_whole(struct symbolizer *symbolizer, struct symbol *piece, const char *unit_name,
                       bool clones)
{
    const struct elf_symbol *symbols;
    size_t count = symbol_table_named(&symbolizer->symbols, piece->linkage_name, &symbols);
    for (const struct elf_symbol *symbol = symbols; count > 0; symbol++, count--) {
        struct symbol whole;
        if (symbol->type == STT_FUNC && linkage_name_is_clone(symbol->name) == clones &&
            same_text(symbol->unit_name, unit_name) &&
            symbolizer_function_at(symbolizer, symbol->address, &whole) && is_made_from(piece, &whole)) {
            *piece = whole;
            return true;
        }
    }
    return false;
}

/* Replaces an inlined copy, a clone or a part by the function that hooks would be told of. */
static void make_whole(struct symbolizer *symbolizer, struct symbol *piece)
{
    if (!piece->linkage_name || piece->lacks_linkage_name ||
        (piece->unit_name && find_whole(symbolizer, piece, piece->unit_name, false)) ||
        find_whole(symbolizer, piece, NULL, false))
        return;
    /* There is none. Without DWARF, only a common address shows that the pieces belong together. */
    if (!piece->origin)
        find_whole(symbolizer, piece, piece->unit_name, true);
    /* A clone's symbol is always local, and clang's line tables call no function external. */
    if (is_mangled(piece->linkage_name))
        piece->local = linkage_name_is_private(piece->linkage_name);
}

/* The destructor that `delete` calls can have the origin of the real one. */
static bool find_outlined(struct symbolizer *symbolizer, uint64_t address, const void *origin,
                          struct symbol *outlined)
{
    uint64_t copy;
    for (size_t i = 0; (copy = debug_info_outlined_copy(symbolizer->debug_info, address, origin, i)); i++) {
        if (symbolizer_function_at(symbolizer, copy, outlined) &&
            !linkage_name_is_deleting(outlined->linkage_name))
            return true;
    }
    return false;
}

static void resolve_inlined(struct symbolizer *symbolizer, uint64_t address, struct symbol *function)
{
    struct symbol outlined;
    if (function->lacks_linkage_name && find_outlined(symbolizer, address, function->origin, &outlined))
        *function = outlined;
    else if (function->local)
        function->unit_name = debug_info_unit_name(symbolizer->debug_info, address);
    if (!function->address || linkage_name_is_clone(function->linkage_name))
        make_whole(symbolizer, function);
}

size_t symbolizer_inline_chain(struct symbolizer *symbolizer, uint64_t address, struct inline_frame *frames,
                               size_t capacity)
{
    struct inline_frame host;
    size_t count = debug_info_inlined_calls(symbolizer->debug_info, address, frames, capacity, &host);
    for (size_t i = 0; i < count; i++)
        resolve_inlined(symbolizer, address, &frames[i].function);
    if (count == capacity || !symbolizer_function_at(symbolizer, address, &host.function))
        return count;
    host.is_split_part = strstr(host.function.linkage_name, ".part.") != NULL;
    if (linkage_name_is_clone(host.function.linkage_name))
        make_whole(symbolizer, &host.function);
    frames[count] = host;
    return count + 1;
}

bool symbolizer_knows_inlining(struct symbolizer *symbolizer, uint64_t address)
{
    return debug_info_knows_inlining(symbolizer->debug_info, address);
}

struct debug_gap symbolizer_debug_gap(const struct symbolizer *symbolizer)
{
    return debug_info_gap(symbolizer->debug_info);
}

bool symbolizer_uses_debug_file(const struct symbolizer *symbolizer)
{
    return symbolizer->debug_file.elf != NULL;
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

static uint64_t distance(uint64_t one, uint64_t other)
{
    return one > other ? one - other : other - one;
}

bool symbolizer_function_called(struct symbolizer *symbolizer, const char *linkage_name, bool is_local,
                                uint64_t caller, struct symbol *function)
{
    const struct elf_symbol *symbols, *nearest = NULL;
    size_t count = symbol_table_named(&symbolizer->symbols, linkage_name, &symbols);
    for (size_t i = 0; i < count; i++) {
        const struct elf_symbol *symbol = &symbols[i];
        bool is_private = symbol->binding == STB_LOCAL && !symbol->hidden && symbol->unit_name;
        if (strcmp(symbol->name, linkage_name) == 0 && (is_local || !is_private) &&
            (!nearest || distance(symbol->address, caller) < distance(nearest->address, caller)))
            nearest = symbol;
    }
    if (!nearest)
        return false;
    if (nearest->type != STT_FUNC || !symbolizer_function_at(symbolizer, nearest->address, function))
        *function = (struct symbol){.linkage_name = nearest->name, .address = nearest->address};
    else if (linkage_name_is_clone(function->linkage_name))
        make_whole(symbolizer, function);
    return true;
}

bool symbolizer_search(struct symbolizer *symbolizer, const char *word, bool inlined_too, symbol_test *test,
                       const void *context, struct symbol *function)
{
    const struct range_table *functions = &symbolizer->symbols.functions;
    for (size_t i = 0; i < functions->count; i++) {
        const struct elf_symbol *symbol = range_table_value(functions, &functions->ranges[i]);
        *function = (struct symbol){.linkage_name = symbol->name};
        if (strstr(symbol->name, word) && test(function, context) &&
            symbolizer_function_at(symbolizer, symbol->address, function)) {
            make_whole(symbolizer, function);
            return true;
        }
    }
    return inlined_too && debug_info_search(symbolizer->debug_info, word, test, context, function);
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
            !same_text(symbol->unit_name, function->unit_name))
            continue;
        if (symbolizer_function_at(symbolizer, symbol->address, &namesakes[count]) && namesakes[count].local)
            count++;
    }
    return count;
}

const char *symbolizer_public_name(struct symbolizer *symbolizer, const struct symbol *function)
{
    return public_name_of(&symbolizer->symbols, function);
}

bool symbolizer_function_start(struct symbolizer *symbolizer, uint64_t address, uint64_t *start)
{
    if (!symbolizer->has_bounds)
        list_function_bounds(&symbolizer->bounds, &symbolizer->binary);
    symbolizer->has_bounds = true;
    const struct range *range = range_table_find(&symbolizer->bounds, address);
    if (range)
        *start = range->start;
    return range != NULL;
}

const struct variable *symbolizer_variable_at(struct symbolizer *symbolizer, uint64_t address)
{
    struct range_table *variables = &symbolizer->variables;
    if (!symbolizer->has_variables && !list_variables(variables, &symbolizer->debug_file, SHT_SYMTAB) &&
        !list_variables(variables, &symbolizer->binary, SHT_SYMTAB))
        list_variables(variables, &symbolizer->binary, SHT_DYNSYM);
    symbolizer->has_variables = true;
    const struct range *range = range_table_find(variables, address);
    return range ? range_table_value(variables, range) : NULL;
}

const char *symbolizer_section_at(const struct symbolizer *symbolizer, uint64_t address)
{
    const struct range *section = range_table_find(&symbolizer->code, address);
    return section ? *(const char **)range_table_value(&symbolizer->code, section) : "";
}

const char *symbolizer_stub_target(struct symbolizer *symbolizer, uint64_t address)
{
    if (!symbolizer->has_stubs)
        list_stubs(&symbolizer->stubs, &symbolizer->binary, &symbolizer->symbols);
    symbolizer->has_stubs = true;
    const struct range *stub = range_table_find(&symbolizer->stubs, address);
    return stub ? *(const char **)range_table_value(&symbolizer->stubs, stub) : NULL;
}

bool symbolizer_lists_counting_code(struct symbolizer *symbolizer)
{
    if (!symbolizer->has_counting_code)
        list_counting_code(&symbolizer->counting_code, &symbolizer->binary, &symbolizer->debug_file);
    symbolizer->has_counting_code = true;
    return symbolizer->counting_code.count > 0;
}

bool symbolizer_is_counting_code(struct symbolizer *symbolizer, uint64_t address)
{
    return symbolizer_lists_counting_code(symbolizer) &&
           range_table_find(&symbolizer->counting_code, address);
}

bool symbolizer_is_left_out(struct symbolizer *symbolizer, const struct symbol *function)
{
    if (!symbolizer->has_left_out)
        list_left_out(&symbolizer->left_out, &symbolizer->binary);
    symbolizer->has_left_out = true;
    return symbolizer->left_out.count > 0 &&
           range_table_find(&symbolizer->left_out,
                            left_out_key(function->linkage_name, function->file, function->line));
}

bool symbolizer_has_uncounted_copy(struct symbolizer *symbolizer, const char *linkage_name)
{
    const struct elf_symbol *symbol;
    size_t count = symbol_table_named(&symbolizer->symbols, linkage_name, &symbol);
    while (count > 0 && (symbol->type != STT_FUNC || symbol->name[symbol->name_length] != '\0'))
        symbol++, count--;
    const struct range *code =
        count ? range_table_find(&symbolizer->symbols.functions, symbol->address) : NULL;
    if (!code)
        return false;
    for (uint64_t at = code->start + 1; at <= code->end && at - code->start <= LONGEST_PROLOGUE; at++)
        if (symbolizer_is_counting_code(symbolizer, at))
            return false;
    return true;
}

bool symbolizer_is_stub(const struct symbolizer *symbolizer, uint64_t address)
{
    return section_holds_stubs(symbolizer_section_at(symbolizer, address));
}

const char *symbolizer_import_at(const struct symbolizer *symbolizer, uint64_t address)
{
    return symbol_table_import_at(&symbolizer->symbols, address);
}
