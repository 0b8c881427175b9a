/* Linkers lay these tables out in many ways, but each entry jumps through a slot that a relocation names. */
#include "symbolizer/stubs.h"

#include "symbolizer/public_name.h"

#include <string.h>

enum { USUAL_STUB_SIZE = 16, SHORT_STUB_SIZE = 8 };

bool section_holds_stubs(const char *section_name)
{
    return strncmp(section_name, ".plt", strlen(".plt")) == 0 || strcmp(section_name, ".iplt") == 0;
}

static const char *target_of(const struct elf_file *file, const GElf_Shdr *relocations,
                             const GElf_Rela *relocation, const struct symbol_table *symbols)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
        const struct elf_symbol *ifunc =
            most_public_alias(symbols, (uint64_t)relocation->r_addend, STT_GNU_IFUNC, "");
        return ifunc ? ifunc->name : NULL;
    }
    Elf_Scn *table = elf_getscn(file->elf, relocations->sh_link);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (GELF_R_SYM(relocation->r_info) == 0 || !gelf_getshdr(table, &header) ||
        !gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
        return NULL;
    return elf_strptr(file->elf, header.sh_link, symbol.st_name);
}

static void list_slots(struct range_table *slots, const struct elf_file *file,
                       const struct symbol_table *symbols)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA || !(header.sh_flags & SHF_ALLOC))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            const char *name = target_of(file, &header, &relocation, symbols);
            if (name && name[0])
                range_table_add(slots, relocation.r_offset, relocation.r_offset + 1, &name, sizeof name);
        }
    }
    range_table_sort(slots);
}

static uint32_t word_at(const uint8_t *code)
{
    return code[0] | (uint32_t)code[1] << 8 | (uint32_t)code[2] << 16 | (uint32_t)code[3] << 24;
}

/* These give the slot that an instruction at `address` jumps through, or 0. There are SHORT_STUB_SIZE
 * bytes of code. */
typedef uint64_t slot_decoder(const uint8_t *code, uint64_t address);

/* jmp *displacement(%rip) */
static uint64_t x86_64_slot(const uint8_t *code, uint64_t address)
{
    return code[0] == 0xff && code[1] == 0x25 ? address + 6 + (uint64_t)(int32_t)word_at(code + 2) : 0;
}

/* adrp x16, page; ldr x17, [x16, offset] */
static uint64_t aarch64_slot(const uint8_t *code, uint64_t address)
{
    uint32_t page = word_at(code);
    uint32_t load = word_at(code + 4);
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t sign = 1 << 20;
    uint64_t pages = (((page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3)) ^ sign) - sign;
    return (((address >> 12) + pages) << 12) + (uint64_t)(load >> 10 & 0xfff) * 8;
}

static void list_section(struct range_table *stubs, const struct range_table *slots, slot_decoder *decode,
                         const GElf_Shdr *header, const Elf_Data *data)
{
    /* A static program's table does not give its entries' size, so each reaches to the next. */
    size_t alignment = header->sh_entsize == USUAL_STUB_SIZE ? USUAL_STUB_SIZE : SHORT_STUB_SIZE;
    for (size_t at = 0; at < data->d_size; at++) {
        uint8_t code[SHORT_STUB_SIZE] = {0};
        size_t left = data->d_size - at;
        memcpy(code, (const uint8_t *)data->d_buf + at, left < sizeof code ? left : sizeof code);
        const struct range *slot = range_table_find(slots, decode(code, header->sh_addr + at));
        uint64_t start = header->sh_addr + at / alignment * alignment;
        if (slot)
            range_table_add(stubs, start, start + USUAL_STUB_SIZE, range_table_value(slots, slot),
                            sizeof(const char *));
    }
}

void list_stubs(struct range_table *stubs, const struct elf_file *file, const struct symbol_table *symbols)
{
    GElf_Ehdr start;
    if (!gelf_getehdr(file->elf, &start) || (start.e_machine != EM_X86_64 && start.e_machine != EM_AARCH64))
        return;
    struct range_table slots = {0};
    list_slots(&slots, file, symbols);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !section_holds_stubs(elf_file_section_name(file, &header)))
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf)
            list_section(stubs, &slots, start.e_machine == EM_X86_64 ? x86_64_slot : aarch64_slot, &header,
                         data);
    }
    range_table_deinit(&slots);
    range_table_sort(stubs);
}
