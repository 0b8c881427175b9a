/* Unpacks debug sections that were compressed with zstd, which libelf 0.188 cannot. */
#ifndef IFLAME_SYMBOLIZER_ZSTD_SECTIONS_H
#define IFLAME_SYMBOLIZER_ZSTD_SECTIONS_H

#include "symbolizer/elf_file.h"

struct objalloc;

/* Makes each such section of `file` look to libdw as if it had never been compressed. Its data then lives in
 * `memory`. Returns false if one is damaged or does not fit in memory. */
bool unpack_zstd_sections(const struct elf_file *file, struct objalloc *memory);

#endif
