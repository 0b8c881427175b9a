#include "symbolizer/counting_code.h"

#include <string.h>

/* A timer interrupts when an instruction has ended, and gives the address of the next. */
static void add_runs(struct range_table *table, const Elf_Data *data)
{
    const unsigned char *entry = data->d_buf;
    uint64_t start;
    for (size_t left = data->d_size / (sizeof start + 1); left > 0; left--, entry += sizeof start + 1) {
        memcpy(&start, entry, sizeof start);
        if (start) /* or else the linker has dropped its function */
            range_table_add(table, start + 1, start + 1 + entry[sizeof start], "", 1);
    }
}

static bool add_from(struct range_table *table, const struct elf_file *file)
{
    bool has_any = false;
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            strcmp(elf_file_section_name(file, &header), COUNTING_CODE_SECTION) != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf) {
            add_runs(table, data);
            has_any = true;
        }
    }
    return has_any;
}

void list_counting_code(struct range_table *table, const struct elf_file *binary,
                        const struct elf_file *debug_file)
{
    if (!add_from(table, binary))
        add_from(table, debug_file);
    range_table_sort(table);
}
