#include "symbolizer/zstd_sections.h"

#include <libiberty/objalloc.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

static bool unpack(const struct elf_file *file, Elf_Scn *section, size_t size, struct objalloc *memory)
{
    size_t skipped = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    Elf_Data *data = elf_getdata(section, NULL);
    void *bytes = _objalloc_alloc(memory, size);
    GElf_Shdr header;
    if (!data || !bytes || !gelf_getshdr(section, &header) ||
        ZSTD_decompress(bytes, size, (const char *)data->d_buf + skipped, data->d_size - skipped) != size)
        return false;
    data->d_buf = bytes;
    data->d_size = header.sh_size = size;
    data->d_type = ELF_T_BYTE;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    return gelf_update_shdr(section, &header);
}

bool unpack_zstd_sections(const struct elf_file *file, struct objalloc *memory)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Chdr packing;
        if (gelf_getchdr(section, &packing) && packing.ch_type == ELFCOMPRESS_ZSTD &&
            !unpack(file, section, packing.ch_size, memory))
            return false;
    }
    return true;
}
