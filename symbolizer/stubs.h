/* Finds the functions that the entries of a procedure linkage table lead to, on x86-64 and AArch64. */
#ifndef IFLAME_SYMBOLIZER_STUBS_H
#define IFLAME_SYMBOLIZER_STUBS_H

#include "symbolizer/symbol_table.h"

bool section_holds_stubs(const char *section_name);

/* Fills an empty table with linkage names, which belong to the files. `file` may be closed. */
void list_stubs(struct range_table *stubs, const struct elf_file *file, const struct symbol_table *symbols);

#endif
