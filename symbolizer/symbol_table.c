#include "symbolizer/symbol_table.h"

#include "symbolizer/names/demangle.h"

#include <stdlib.h>
#include <string.h>

static void add_function(struct symbol_table *table, const GElf_Sym *entry, const char *name,
                         const char *unit_name)
{
    uint64_t address = entry->st_value;
    if (entry->st_shndx == SHN_UNDEF) {
        if (address != 0)
            range_table_add(&table->imports, address, address + 1, &name, sizeof name);
        return;
    }
    struct elf_symbol symbol = {
        .name = name,
        .name_length = linkage_name_length(name),
        .unit_name = GELF_ST_BIND(entry->st_info) == STB_LOCAL ? unit_name : NULL,
        .address = address,
        .binding = GELF_ST_BIND(entry->st_info),
        .type = GELF_ST_TYPE(entry->st_info),
        .hidden = GELF_ST_VISIBILITY(entry->st_other) != STV_DEFAULT,
    };
    uint64_t size = entry->st_size ? entry->st_size : 1;
    range_table_add(&table->functions, address, address + size, &symbol, sizeof symbol);
}

bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, uint32_t type)
{
    Elf_Scn *section = elf_file_section_of_type(file, type);
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    if (!data)
        return false;

    const char *unit_name = NULL;
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(data, i, &entry); i++) {
        int kind = GELF_ST_TYPE(entry.st_info);
        if (kind != STT_FILE && kind != STT_FUNC && kind != STT_GNU_IFUNC)
            continue;
        const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);
        if (kind == STT_FILE)
            unit_name = name && unit_name_is_source(name) ? name : NULL;
        else if (name && name[0])
            add_function(table, &entry, name, unit_name);
    }
    range_table_sort(&table->functions);
    range_table_sort(&table->imports);
    return true;
}

void symbol_table_deinit(struct symbol_table *table)
{
    range_table_deinit(&table->functions);
    range_table_deinit(&table->imports);
    free(table->by_name);
    table->by_name = NULL;
}

/* An ifunc symbol lies on its resolver, but names the function that the resolver picks. */
static int alias_rank(const struct elf_symbol *symbol, const char *preferred_name)
{
    if (preferred_name && strcmp(symbol->name, preferred_name) == 0)
        return 4;
    if (symbol->type == STT_GNU_IFUNC)
        return 0;
    return symbol->binding == STB_LOCAL ? 1 : symbol->binding == STB_WEAK ? 2 : 3;
}

/* The order of a table changes from build to build, so among equals the name decides. The later one is
 * the base-object variant of a constructor or destructor, which is the one that clang keeps. */
static bool is_better_alias(const struct elf_symbol *alias, const struct elf_symbol *best,
                            const char *preferred_name)
{
    int order = alias_rank(alias, preferred_name) - alias_rank(best, preferred_name);
    return order ? order > 0 : strcmp(alias->name, best->name) > 0;
}

const struct elf_symbol *symbol_table_at(const struct symbol_table *table, uint64_t address,
                                         const char *preferred_name)
{
    const struct range_table *functions = &table->functions;
    const struct range *range = range_table_find(functions, address);
    if (!range)
        return NULL;
    const struct elf_symbol *best = range_table_value(functions, range);
    while (range > functions->ranges && (--range)->start == best->address) {
        const struct elf_symbol *alias = range_table_value(functions, range);
        if (is_better_alias(alias, best, preferred_name))
            best = alias;
    }
    return best;
}

const struct elf_symbol *symbol_table_next_alias(const struct symbol_table *table, uint64_t address,
                                                 size_t *position)
{
    const struct range_table *functions = &table->functions;
    const struct range *last = range_table_find(functions, address);
    if (!last || *position > (size_t)(last - functions->ranges))
        return NULL;
    const struct range *range = last - (*position)++;
    return range->start == address ? range_table_value(functions, range) : NULL;
}

static int compare_names(const void *left_pointer, const void *right_pointer)
{
    const struct elf_symbol *left = left_pointer;
    const struct elf_symbol *right = right_pointer;
    if (left->name_length != right->name_length)
        return left->name_length < right->name_length ? -1 : 1;
    return memcmp(left->name, right->name, left->name_length);
}

size_t symbol_table_named(struct symbol_table *table, const char *name, const struct elf_symbol **first)
{
    size_t count = table->functions.count;
    if (!table->by_name) {
        table->by_name = count ? calloc(count, sizeof *table->by_name) : NULL;
        if (!table->by_name)
            return 0;
        memcpy(table->by_name, table->functions.values, count * sizeof *table->by_name);
        qsort(table->by_name, count, sizeof *table->by_name, compare_names);
    }
    struct elf_symbol key = {.name = name, .name_length = linkage_name_length(name)};
    const struct elf_symbol *start = bsearch(&key, table->by_name, count, sizeof key, compare_names);
    if (!start)
        return 0;
    const struct elf_symbol *end = start;
    while (start > table->by_name && compare_names(start - 1, &key) == 0)
        start--;
    while (end < table->by_name + count && compare_names(end, &key) == 0)
        end++;
    *first = start;
    return (size_t)(end - start);
}

const char *symbol_table_import_at(const struct symbol_table *table, uint64_t address)
{
    const struct range *range = range_table_find(&table->imports, address);
    return range ? *(const char **)range_table_value(&table->imports, range) : NULL;
}
