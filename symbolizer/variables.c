#include "symbolizer/variables.h"

#include "symbolizer/names/demangle.h"

bool list_variables(struct range_table *variables, const struct elf_file *file, uint32_t type)
{
    Elf_Scn *section = elf_file_section_of_type(file, type);
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    const char *unit_name = NULL;
    GElf_Sym entry;
    for (int i = 1; data && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
            unit_name = name && unit_name_is_source(name) ? name : NULL;
        if (GELF_ST_TYPE(entry.st_info) != STT_OBJECT || entry.st_shndx == SHN_UNDEF || !name || !name[0])
            continue;
        struct variable variable = {name, GELF_ST_BIND(entry.st_info) == STB_LOCAL ? unit_name : NULL,
                                    entry.st_value};
        range_table_add(variables, entry.st_value, entry.st_value + entry.st_size, &variable,
                        sizeof variable);
    }
    range_table_sort(variables);
    return data != NULL;
}
