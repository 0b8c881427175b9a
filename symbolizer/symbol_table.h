/* The functions in a module's ELF symbol tables. Strings belong to the files that were added. */
#ifndef IFLAME_SYMBOLIZER_SYMBOL_TABLE_H
#define IFLAME_SYMBOLIZER_SYMBOL_TABLE_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

struct elf_symbol {
    const char *name;
    size_t name_length;    /* without its suffix */
    const char *unit_name; /* its STT_FILE symbol, if it is local and that names a source file */
    uint64_t address;
    uint8_t binding;
    uint8_t type;
    bool hidden;
};

/* Starts all zero. */
struct symbol_table {
    struct range_table functions; /* of struct elf_symbol */
    struct range_table imports;   /* of names */
    struct elf_symbol *by_name;   /* made on first use */
};

/* Adds the file's table of a type, SHT_SYMTAB or SHT_DYNSYM. Returns whether there is one. */
bool symbol_table_add(struct symbol_table *table, const struct elf_file *file, uint32_t type);
void symbol_table_deinit(struct symbol_table *table);

/* The function that holds `address`, or NULL. Among aliases it is the one called `preferred_name`,
 * which may be NULL, and otherwise the first of the most public, as in the names that a trace stores. */
const struct elf_symbol *symbol_table_at(const struct symbol_table *table, uint64_t address,
                                         const char *preferred_name);

/* Gives in turn the symbols that start at `address`, and then NULL. `position` starts at 0. */
const struct elf_symbol *symbol_table_next_alias(const struct symbol_table *table, uint64_t address,
                                                 size_t *position);

/* Returns how many functions have `name`, suffixes aside, and points `first` at them. */
size_t symbol_table_named(struct symbol_table *table, const char *name, const struct elf_symbol **first);

const char *symbol_table_import_at(const struct symbol_table *table, uint64_t address);

#endif
