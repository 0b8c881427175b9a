/* The variables in a module's ELF symbol tables. Strings belong to the file. */
#ifndef IFLAME_SYMBOLIZER_VARIABLES_H
#define IFLAME_SYMBOLIZER_VARIABLES_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

/* Adds a struct variable for each in the file's table of a type, and returns whether there is such a table.
 */
bool list_variables(struct range_table *variables, const struct elf_file *file, uint32_t type);

#endif
