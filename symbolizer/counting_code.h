/* Finds the instructions that iflame's compiler pass has put in among the program's own, and the
 * functions that it has left out. */
#ifndef IFLAME_SYMBOLIZER_COUNTING_CODE_H
#define IFLAME_SYMBOLIZER_COUNTING_CODE_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

/* The section is not loaded. It has an address of 8 bytes and a length of 1 for each run of instructions.
 * Linkers take a name that starts with ".line" for debug information, which may refer to code that they drop.
 * So does strip. One that starts with ".debug" would stop dwz. */
#define COUNTING_CODE_SECTION ".line.iflame"

/* Adds the addresses at which a sample counts as taken in those instructions, from the first of the two files
 * that has them, and sorts the table. */
void list_counting_code(struct range_table *table, const struct elf_file *binary,
                        const struct elf_file *debug_file);

/* Adds a range for each key in the file's LEFT_OUT_SECTION, and sorts the table. */
void list_left_out(struct range_table *table, const struct elf_file *binary);

#endif
