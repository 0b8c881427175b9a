/* libdw splits the section into entries, but tells only the bounds of single rows. */
#include "symbolizer/function_bounds.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

struct unwind_tables {
    const unsigned char *identity; /* the file's e_ident */
    Elf_Data *data;
    uint64_t address;
};

/* Of a number in one of the encodings of fixed size, or else 0. */
static size_t encoded_size(const struct unwind_tables *tables, uint8_t encoding)
{
    const size_t sizes[8] = {
        [DW_EH_PE_absptr] = tables->identity[EI_CLASS] == ELFCLASS64 ? 8 : 4,
        [DW_EH_PE_udata2] = 2,
        [DW_EH_PE_udata4] = 4,
        [DW_EH_PE_udata8] = 8,
    };
    return sizes[encoding & 7];
}

static uint64_t read_number(const struct unwind_tables *tables, const uint8_t *bytes, size_t size,
                            bool is_signed)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[tables->identity[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    return (number ^ sign) - sign;
}

/* How the entries that share the common entry at `offset` encode their addresses. */
static uint8_t address_encoding(const struct unwind_tables *tables, Dwarf_Off offset)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(tables->identity, tables->data, true, offset, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return DW_EH_PE_omit;
    size_t at = 0;
    for (const char *letter = entry.cie.augmentation; *letter && at < entry.cie.augmentation_data_size;
         letter++) {
        if (*letter == 'R')
            return entry.cie.augmentation_data[at];
        if (*letter == 'P')
            at += 1 + encoded_size(tables, entry.cie.augmentation_data[at]);
        at += *letter == 'L';
    }
    return DW_EH_PE_absptr;
}

static void add_bounds(struct range_table *bounds, const struct unwind_tables *tables, const Dwarf_FDE *entry)
{
    uint8_t encoding = address_encoding(tables, entry->CIE_pointer);
    size_t size = encoded_size(tables, encoding);
    if (size == 0 || entry->end - entry->start < (ptrdiff_t)(2 * size))
        return;
    uint64_t start = read_number(tables, entry->start, size, encoding & DW_EH_PE_signed);
    if (encoding & DW_EH_PE_pcrel)
        start += tables->address + (uint64_t)(entry->start - (const uint8_t *)tables->data->d_buf);
    range_table_add(bounds, start, start + read_number(tables, entry->start + size, size, false), "", 1);
}

void list_function_bounds(struct range_table *bounds, const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_nextscn(file->elf, NULL);
    while (section && !(gelf_getshdr(section, &header) &&
                        strcmp(elf_file_section_name(file, &header), ".eh_frame") == 0))
        section = elf_nextscn(file->elf, section);
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!section || !data || !data->d_buf)
        return;

    struct unwind_tables tables = {(const unsigned char *)elf_getident(file->elf, NULL), data,
                                   header.sh_addr};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0; dwarf_next_cfi(tables.identity, data, true, at, &at, &entry) == 0;) {
        if (!dwarf_cfi_cie_p(&entry))
            add_bounds(bounds, &tables, &entry.fde);
    }
    range_table_sort(bounds);
}
