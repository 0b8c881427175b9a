/* Finds the files that describe one build of a module. Each function leaves `found` closed unless
 * it finds a file that is proved to match. `folders` is as for symbolizer_open(). */
#ifndef IFLAME_SYMBOLIZER_DEBUG_FILE_H
#define IFLAME_SYMBOLIZER_DEBUG_FILE_H

#include "symbolizer/elf_file.h"

#include <elfutils/libdw.h>

/* The module itself, or a copy in one of the folders. A failure describes the module's own path. */
enum module_status find_module_file(struct elf_file *found, const struct module_identity *module,
                                    const char *folders);

/* Its separate debug file, by build ID or debuglink. `binary` may be closed. */
void find_debug_file(struct elf_file *found, const struct module_identity *module,
                     const struct elf_file *binary, const char *folders);

/* The file into which dwz moved what `dwarf`, read from `owner`, shares with other modules.
 * Returns false if one is needed and there is none. */
bool find_shared_debug_file(struct elf_file *found, Dwarf *dwarf, const struct elf_file *owner,
                            const char *folders);

/* The name that a skeleton unit gives its .dwo file, or NULL. */
const char *split_file_name(Dwarf_Die *skeleton);

/* Whether libdw can look for a skeleton unit's .dwo file without opening a FIFO or a device. */
bool split_file_is_safe(Dwarf_Die *skeleton, const struct elf_file *owner);

#endif
