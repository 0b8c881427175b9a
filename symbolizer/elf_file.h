/* Opens ELF files whose names come from untrusted input, and tells which build they are. */
#ifndef IFLAME_SYMBOLIZER_ELF_FILE_H
#define IFLAME_SYMBOLIZER_ELF_FILE_H

#include "symbolizer/symbolizer.h"

#include <gelf.h>

/* All zero when closed. */
struct elf_file {
    Elf *elf;
    int descriptor;
    char *folder; /* with links resolved */
    uint64_t size;
    uint64_t modified_ns;
};

/* Never waits on a FIFO or opens a device. Leaves `file` closed unless it returns MODULE_FOUND. */
enum module_status elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* Gives up the descriptor, of which a program with many libraries would need too many. Call it
 * once libdw has seen the file, which finds the file's folder through it. */
void elf_file_release_descriptor(struct elf_file *file);

bool elf_file_has_build_id(const struct elf_file *file, const void *build_id, size_t size);

/* The first section of a type, or NULL, as also for a closed file. */
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, uint32_t type);

/* The name of a section, or "". */
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *section);

bool elf_file_has_dwarf(const struct elf_file *file);

#endif
