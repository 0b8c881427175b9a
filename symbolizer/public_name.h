/* Finds the name under which a library offers one of its functions. */
#ifndef IFLAME_SYMBOLIZER_PUBLIC_NAME_H
#define IFLAME_SYMBOLIZER_PUBLIC_NAME_H

#include "symbolizer/symbol_table.h"

/* As symbolizer_public_name(). */
const char *public_name_of(struct symbol_table *table, const struct symbol *function);

/* The most public of the symbols that start at `address`, or NULL. A name that `hint` ends in wins a tie. */
const struct elf_symbol *most_public_alias(const struct symbol_table *table, uint64_t address, uint8_t type,
                                           const char *hint);

#endif
