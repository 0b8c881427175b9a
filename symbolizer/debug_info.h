/* What a module's DWARF says about an address. Strings live until debug_info_close(). */
#ifndef IFLAME_SYMBOLIZER_DEBUG_INFO_H
#define IFLAME_SYMBOLIZER_DEBUG_INFO_H

#include "symbolizer/elf_file.h"
#include "symbolizer/range_table.h"

struct debug_info;

/* Returns NULL if the file has no DWARF. `code` holds the module's executable
 * sections. It and `file` must outlive the result. The other functions accept NULL. */
struct debug_info *debug_info_open(const struct elf_file *file, const struct range_table *code,
                                   const char *debug_folders);
void debug_info_close(struct debug_info *info);

/* See the symbolizer's functions of these names. */
bool debug_info_knows_inlining(struct debug_info *info, uint64_t address);
struct debug_gap debug_info_gap(const struct debug_info *info);

/* Describes the function that holds `address`, as far as it is known. Returns whether its
 * declaration was found, without which `local` means nothing. */
bool debug_info_function(struct debug_info *info, uint64_t address, struct symbol *function);

/* As symbolizer_search(), among the functions that the debug information defines. */
bool debug_info_search(struct debug_info *info, const char *word, symbol_test *test, const void *context,
                       struct symbol *function);

/* Where an outlined copy of the function with this origin starts; 0 once `number` is past the last.
 * `address` is that of an inlined copy that debug_info_inlined_calls() has found. */
uint64_t debug_info_outlined_copy(struct debug_info *info, uint64_t address, const void *origin,
                                  size_t number);

/* What the symbol table calls the source of the code at `address`, or NULL. */
const char *debug_info_unit_name(struct debug_info *info, uint64_t address);

/* Stores the line table's entry for `address`, if there is one. */
void debug_info_line(struct debug_info *info, uint64_t address, const char **file, uint32_t *line);

/* Stores the inlined calls that are open at `address`, innermost first, and returns their number.
 * `host` gets the place that is being run in the function that holds them. */
size_t debug_info_inlined_calls(struct debug_info *info, uint64_t address, struct inline_frame *frames,
                                size_t capacity, struct inline_frame *host);

#endif
