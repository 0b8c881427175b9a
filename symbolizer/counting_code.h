/* Finds the instructions that iflame's compiler pass has put in among the program's own. */
#ifndef IFLAME_SYMBOLIZER_COUNTING_CODE_H
#define IFLAME_SYMBOLIZER_COUNTING_CODE_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

/* The section is not loaded. It has an address of 8 bytes and a length of 1 for each run of instructions. */
#define COUNTING_CODE_SECTION ".iflame.counting"

/* Adds the addresses at which a sample counts as taken in those instructions, and sorts the table. */
void list_counting_code(struct range_table *table, const struct elf_file *file);

#endif
