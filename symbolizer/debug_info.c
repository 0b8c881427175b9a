/* This uses libdw and not libdwfl, which may ask a debuginfod server for files and which finds
 * nothing without .debug_aranges, a section that clang leaves out. */
#include "symbolizer/debug_info.h"

#include "symbolizer/debug_file.h"
#include "symbolizer/names/demangle.h"
#include "symbolizer/names/fortran.h"
#include "symbolizer/source_path.h"
#include "symbolizer/zstd_sections.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <libiberty/hashtab.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 256 };

struct unit {
    struct unit *next;
    Dwarf_Die root; /* of the skeleton, if the unit is split */
    bool indexed;
    bool lacks_split_file;
    struct range_table functions; /* of Dwarf_Die */
    struct range_table copies;    /* from a function's origin to the address of an outlined copy */
};

struct inlined_function {
    const void *entry; /* that its calls refer to */
    struct symbol symbol;
};

struct debug_info {
    const struct elf_file *file;
    const struct range_table *code;
    Dwarf *dwarf;
    struct elf_file shared_file;
    Dwarf *shared_dwarf;
    struct objalloc *memory;
    struct unit *units;
    struct range_table unit_ranges; /* of struct unit pointers */
    htab_t inlined;                 /* of struct inlined_function */
    struct debug_gap gap;
};

/* Linkers move the ranges of code that they dropped to 0 or near it, where they can cover others. */
static void add_ranges(const struct debug_info *info, struct range_table *table, Dwarf_Die *entry,
                       const void *value, size_t size)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (range_table_find(info->code, start))
            range_table_add(table, start, end, value, size);
    }
}

static void list_units(struct debug_info *info)
{
    uint8_t type;
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL; dwarf_get_units(info->dwarf, at, &at, NULL, &type, &root, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        struct unit *unit = _objalloc_alloc(info->memory, sizeof *unit);
        if (!unit)
            break;
        *unit = (struct unit){.next = info->units, .root = root};
        info->units = unit;
        add_ranges(info, &info->unit_ranges, &root, &unit, sizeof(struct unit *));
    }
    range_table_sort(&info->unit_ranges);
}

static Dwarf *begin_dwarf(const struct debug_info *info, const struct elf_file *file)
{
    return unpack_zstd_sections(file, info->memory) ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
}

/* Left to itself, libdw would open the shared file without checking what it is. */
static bool attach_shared_file(struct debug_info *info, const char *debug_folders)
{
    if (!find_shared_debug_file(&info->shared_file, info->dwarf, info->file, debug_folders))
        return false;
    if (!info->shared_file.elf)
        return true;
    info->shared_dwarf = begin_dwarf(info, &info->shared_file);
    dwarf_setalt(info->dwarf, info->shared_dwarf);
    elf_file_release_descriptor(&info->shared_file);
    return info->shared_dwarf != NULL;
}

static struct debug_gap read_units(struct debug_info *info, const char *debug_folders)
{
    info->dwarf = begin_dwarf(info, info->file);
    if (!info->dwarf)
        return (struct debug_gap){.kind = GAP_UNREADABLE};
    if (!attach_shared_file(info, debug_folders)) {
        const char *name = NULL;
        const void *build_id;
        bool has_name = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id) > 0;
        return (struct debug_gap){has_name ? GAP_SHARED_FILE : GAP_UNREADABLE, name};
    }
    list_units(info);
    return (struct debug_gap){.kind = info->units ? GAP_NONE : GAP_UNREADABLE};
}

static hashval_t hash_inlined(const void *inlined)
{
    return htab_hash_pointer(((const struct inlined_function *)inlined)->entry);
}

static int same_inlined(const void *one, const void *other)
{
    return ((const struct inlined_function *)one)->entry == ((const struct inlined_function *)other)->entry;
}

struct debug_info *debug_info_open(const struct elf_file *file, const struct range_table *code,
                                   const char *debug_folders)
{
    struct debug_info *info = elf_file_has_dwarf(file) ? malloc(sizeof *info) : NULL;
    if (!info)
        return NULL;
    *info = (struct debug_info){
        .file = file,
        .code = code,
        .memory = objalloc_create(),
        .inlined = htab_try_create(1, hash_inlined, same_inlined, NULL),
    };
    if (!info->memory || !info->inlined) {
        debug_info_close(info);
        return NULL;
    }
    info->gap = read_units(info, debug_folders);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    for (struct unit *unit = info->units; unit; unit = unit->next) {
        range_table_deinit(&unit->functions);
        range_table_deinit(&unit->copies);
    }
    range_table_deinit(&info->unit_ranges);
    if (info->memory)
        objalloc_free(info->memory);
    if (info->inlined)
        htab_delete(info->inlined);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_file_close(&info->shared_file);
    free(info);
}

/* gcc nests the code of lambdas and local classes in their types, and those in their functions. */
static bool may_hold_functions(Dwarf_Die *entry, int tag)
{
    if (tag == DW_TAG_subprogram)
        return !dwarf_hasattr(entry, DW_AT_declaration);
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool step_to_origin(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), entry) != NULL;
}

/* The variants of a constructor or destructor have one in common. */
static const void *origin_of(Dwarf_Die entry)
{
    for (int step = 0; step < DEEPEST_NESTING && step_to_origin(&entry);)
        step++;
    return entry.addr;
}

static uint64_t start_of(Dwarf_Die *entry)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    return dwarf_ranges(entry, 0, &base, &start, &end) > 0 ? start : 0;
}

static void index_function(const struct debug_info *info, struct unit *unit, Dwarf_Die *entry)
{
    size_t count = unit->functions.count;
    add_ranges(info, &unit->functions, entry, entry, sizeof *entry);
    if (unit->functions.count == count || !dwarf_hasattr(entry, DW_AT_abstract_origin))
        return;
    uintptr_t origin = (uintptr_t)origin_of(*entry);
    uint64_t start = start_of(entry);
    range_table_add(&unit->copies, origin, origin + 1, &start, sizeof start);
}

/* The entry that holds a unit's functions, which may be in a .dwo file. */
static Dwarf_Die full_root(struct debug_info *info, struct unit *unit)
{
    Dwarf_Die root = unit->root;
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) != 0 || type != DW_UT_skeleton)
        return root;
    if (split_file_is_safe(&root, info->file) &&
        dwarf_cu_info(root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 && split.addr)
        return split;
    /* With -fsplit-dwarf-inlining, clang keeps the inlined calls in the skeleton too. */
    unit->lacks_split_file = dwarf_child(&root, &split) != 0;
    const char *name = split_file_name(&root);
    if (unit->lacks_split_file)
        info->gap = (struct debug_gap){name ? GAP_SPLIT_FILE : GAP_UNREADABLE, name};
    return root;
}

static void index_functions(struct debug_info *info, struct unit *unit)
{
    Dwarf_Die root = full_root(info, unit);
    Dwarf_Die path[DEEPEST_NESTING];
    int depth = dwarf_child(&root, &path[0]) == 0 ? 0 : -1;
    while (depth >= 0) {
        Dwarf_Die *entry = &path[depth];
        int tag = dwarf_tag(entry);
        if (tag == DW_TAG_subprogram)
            index_function(info, unit, entry);
        if (depth + 1 < DEEPEST_NESTING && may_hold_functions(entry, tag) &&
            dwarf_child(entry, entry + 1) == 0) {
            depth++;
            continue;
        }
        while (depth >= 0 && dwarf_siblingof(&path[depth], &path[depth]) != 0)
            depth--;
    }
    range_table_sort(&unit->functions);
    range_table_sort(&unit->copies);
    unit->indexed = true;
}

static struct unit *unit_at(const struct debug_info *info, uint64_t address)
{
    const struct range *range = info ? range_table_find(&info->unit_ranges, address) : NULL;
    return range ? *(struct unit **)range_table_value(&info->unit_ranges, range) : NULL;
}

static Dwarf_Die *function_at(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    if (!unit)
        return NULL;
    if (!unit->indexed)
        index_functions(info, unit);
    const struct range *range = range_table_find(&unit->functions, address);
    return range ? range_table_value(&unit->functions, range) : NULL;
}

bool debug_info_knows_inlining(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    if (unit && !unit->indexed)
        index_functions(info, unit);
    return unit && !unit->lacks_split_file;
}

struct debug_gap debug_info_gap(const struct debug_info *info)
{
    return info ? info->gap : (struct debug_gap){.kind = GAP_NONE};
}

static const char *string_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static uint32_t number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &number) == 0 ? (uint32_t)number
                                                                                        : 0;
}

/* dwarf_decl_file() of libdw 0.188 takes file 0 for none, but in DWARF 5 it is the main source. */
static const char *file_of(struct debug_info *info, Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die root;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&root, &files, NULL) != 0)
        return NULL;
    const char *file = dwarf_filesrc(files, index, NULL, NULL);
    return file ? source_path(info->memory, string_of(&root, DW_AT_comp_dir), file) : NULL;
}

/* Under link-time optimization, a function's unit is not that of its code. Returns the unit's language. */
static int find_declaring_unit(Dwarf_Die *entry, Dwarf_Die *root)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr_integrate(entry, DW_AT_name, &attribute) ||
        !dwarf_cu_die(attribute.cu, root, NULL, NULL, NULL, NULL, NULL, NULL))
        return -1;
    return dwarf_srclang(root);
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

/* gfortran declares the body of an OpenMP construct under the symbol of its procedure, with a suffix. This
 * finds the name that the procedure was declared with, or else returns `outlined`. */
static const char *name_of_opener(Dwarf_Die *root, const char *outlined)
{
    Dwarf_Die child;
    for (int end = dwarf_child(root, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        const char *symbol = dwarf_hasattr(&child, DW_AT_main_subprogram)
                                 ? FORTRAN_MAIN_PROGRAM
                                 : string_of(&child, DW_AT_linkage_name);
        if (symbol && strncmp(outlined, symbol, strlen(symbol)) == 0 && outlined[strlen(symbol)] == '.')
            return string_of(&child, DW_AT_name);
    }
    return outlined;
}

static struct symbol describe(struct debug_info *info, Dwarf_Die *entry)
{
    struct symbol function = {
        .linkage_name = string_of(entry, DW_AT_linkage_name),
        .file = file_of(info, entry, DW_AT_decl_file),
        .line = number_of(entry, DW_AT_decl_line),
        .local = !dwarf_hasattr_integrate(entry, DW_AT_external),
        .source_name = string_of(entry, DW_AT_name),
        .column = number_of(entry, DW_AT_decl_column),
        .origin = origin_of(*entry),
    };
    if (!function.linkage_name)
        function.linkage_name = string_of(entry, DW_AT_MIPS_linkage_name);
    Dwarf_Die root;
    int language = function.local ? find_declaring_unit(entry, &root) : -1;
    if (!function.linkage_name) {
        function.linkage_name = function.source_name;
        function.lacks_linkage_name = is_cxx(language) || is_fortran(language);
    }
    if (is_fortran(language) && function.source_name && linkage_name_is_outlined(function.source_name))
        function.source_name = name_of_opener(&root, function.source_name);
    return function;
}

/* A function is described once, however often it was inlined. */
static struct symbol describe_inlined(struct debug_info *info, Dwarf_Die *call)
{
    Dwarf_Die entry = *call;
    step_to_origin(&entry);
    struct inlined_function function = {.entry = entry.addr};
    const struct inlined_function *known = htab_find(info->inlined, &function);
    if (known)
        return known->symbol;
    function.symbol = describe(info, call);
    const char *name = function.symbol.linkage_name;
    size_t name_size = name ? strlen(name) + 1 : 0;
    struct inlined_function *copy = _objalloc_alloc(info->memory, sizeof *copy + name_size);
    void **slot = copy ? htab_find_slot(info->inlined, &function, INSERT) : NULL;
    if (!slot)
        return function.symbol;
    if (name) {
        function.symbol.linkage_name = memcpy(copy + 1, name, name_size);
        linkage_name_choose_variant((char *)(copy + 1));
    }
    *copy = function;
    *slot = copy;
    return function.symbol;
}

bool debug_info_function(struct debug_info *info, uint64_t address, struct symbol *function)
{
    *function = (struct symbol){0};
    Dwarf_Die *entry = function_at(info, address);
    if (!entry)
        return false;
    *function = describe(info, entry);
    function->address = start_of(entry);
    return function->file != NULL;
}

struct search {
    struct debug_info *info;
    const char *word;
    symbol_test *test;
    const void *context;
    struct symbol *function;
};

static int try_function(Dwarf_Die *entry, void *argument)
{
    const struct search *search = argument;
    const char *name = string_of(entry, DW_AT_name);
    if (!name || !strstr(name, search->word))
        return DWARF_CB_OK;
    *search->function = describe(search->info, entry);
    return search->test(search->function, search->context) ? DWARF_CB_ABORT : DWARF_CB_OK;
}

bool debug_info_search(struct debug_info *info, const char *word, symbol_test *test, const void *context,
                       struct symbol *function)
{
    struct search search = {info, word, test, context, function};
    for (struct unit *unit = info ? info->units : NULL; unit; unit = unit->next) {
        Dwarf_Die root = full_root(info, unit);
        if (dwarf_getfuncs(&root, try_function, &search, 0) > 0)
            return true;
    }
    return false;
}

uint64_t debug_info_outlined_copy(struct debug_info *info, uint64_t address, const void *origin,
                                  size_t number)
{
    const struct unit *unit = unit_at(info, address);
    const struct range *last = unit ? range_table_find(&unit->copies, (uintptr_t)origin) : NULL;
    if (!last || number > (size_t)(last - unit->copies.ranges) || (last - number)->start != last->start)
        return 0;
    return *(uint64_t *)range_table_value(&unit->copies, last - number);
}

const char *debug_info_unit_name(struct debug_info *info, uint64_t address)
{
    struct unit *unit = unit_at(info, address);
    const char *name = unit ? string_of(&unit->root, DW_AT_name) : NULL;
    return name && unit_name_is_source(name) ? basename(name) : NULL;
}

void debug_info_line(struct debug_info *info, uint64_t address, const char **file, uint32_t *line)
{
    struct unit *unit = unit_at(info, address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->root, address) : NULL;
    const char *name = dwarf_linesrc(row, NULL, NULL);
    int number;
    if (!name || dwarf_lineno(row, &number) != 0)
        return;
    *file = source_path(info->memory, string_of(&unit->root, DW_AT_comp_dir), name);
    *line = (uint32_t)number;
}

/* Replaces `scope` by the block or inlined call in it that holds `address`. */
static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

/* Where gcc has split a function and inlined one half into the other, it shows a call from the function's
 * own declaration. */
static bool joins_split_halves(Dwarf_Die *caller, Dwarf_Die *call)
{
    return origin_of(*caller) == origin_of(*call) &&
           number_of(call, DW_AT_call_line) == number_of(call, DW_AT_decl_line) &&
           number_of(call, DW_AT_call_column) == number_of(call, DW_AT_decl_column);
}

size_t debug_info_inlined_calls(struct debug_info *info, uint64_t address, struct inline_frame *frames,
                                size_t capacity, struct inline_frame *host)
{
    *host = (struct inline_frame){0};
    debug_info_line(info, address, &host->file, &host->line);
    Dwarf_Die *function = function_at(info, address);
    if (!function)
        return 0;

    Dwarf_Die calls[DEEPEST_NESTING];
    size_t depth = 0;
    for (Dwarf_Die scope = *function; depth < DEEPEST_NESTING && enter_scope(&scope, address);) {
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine &&
            !joins_split_halves(depth > 0 ? &calls[depth - 1] : function, &scope))
            calls[depth++] = scope;
    }
    size_t count = 0;
    while (depth > 0) {
        Dwarf_Die *call = &calls[--depth];
        if (count < capacity)
            frames[count++] =
                (struct inline_frame){describe_inlined(info, call), host->file, host->line, false};
        host->file = file_of(info, call, DW_AT_call_file);
        host->line = number_of(call, DW_AT_call_line);
    }
    return count;
}
