/* Reads where functions start and end from .eh_frame. */
#ifndef IFLAME_SYMBOLIZER_FUNCTION_BOUNDS_H
#define IFLAME_SYMBOLIZER_FUNCTION_BOUNDS_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

/* Fills an empty table with ranges whose values mean nothing. The file may be closed. */
void list_function_bounds(struct range_table *bounds, const struct elf_file *file);

#endif
