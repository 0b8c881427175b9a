#include "symbolizer/counting_code.h"

#include "symbolizer/left_out.h"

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

static void add_keys(struct range_table *table, const Elf_Data *data)
{
    uint64_t key;
    for (size_t at = 0; data->d_size - at >= sizeof key; at += sizeof key) {
        memcpy(&key, (const char *)data->d_buf + at, sizeof key);
        range_table_add(table, key, key + 1, "", 1);
    }
}

static bool add_from(struct range_table *table, const struct elf_file *file, const char *name,
                     void (*add)(struct range_table *, const Elf_Data *))
{
    bool has_any = false;
    for (Elf_Scn *section = NULL; file->elf && (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || strcmp(elf_file_section_name(file, &header), name) != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf) {
            add(table, data);
            has_any = true;
        }
    }
    return has_any;
}

void list_counting_code(struct range_table *table, const struct elf_file *binary,
                        const struct elf_file *debug_file)
{
    if (!add_from(table, binary, COUNTING_CODE_SECTION, add_runs))
        add_from(table, debug_file, COUNTING_CODE_SECTION, add_runs);
    range_table_sort(table);
}

void list_left_out(struct range_table *table, const struct elf_file *binary)
{
    add_from(table, binary, LEFT_OUT_SECTION, add_keys);
    range_table_sort(table);
}
