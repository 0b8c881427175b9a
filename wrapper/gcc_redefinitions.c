#include "wrapper/gcc_redefinitions.h"

#include <elf.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wrapper/path.h"
#include "wrapper/text.h"
#include "wrapper/tokens.h"

/* A 64-bit object in this machine's byte order, fresh from the compiler. */
struct object {
    const char *bytes;
    Elf64_Half machine;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
};

static bool read_object(struct object *object, const char *bytes, size_t size)
{
    const Elf64_Ehdr *header = (const void *)bytes;
    if (size < sizeof *header || memcmp(bytes, ELFMAG, SELFMAG) != 0 || bytes[EI_CLASS] != ELFCLASS64 ||
        header->e_type != ET_REL || header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > size)
        return false;
    *object = (struct object){.bytes = bytes,
                              .machine = header->e_machine,
                              .sections = (const void *)(bytes + header->e_shoff),
                              .section_count = header->e_shnum};
    for (size_t i = 0; i < object->section_count; i++) {
        const Elf64_Shdr *section = &object->sections[i];
        if (section->sh_type == SHT_SYMTAB) {
            object->symbols = (const void *)(bytes + section->sh_offset);
            object->symbol_count = (size_t)(section->sh_size / sizeof(Elf64_Sym));
            object->names = bytes + object->sections[section->sh_link].sh_offset;
        }
    }
    return object->symbols != NULL;
}

static bool is_call(const struct object *object, const Elf64_Rela *relocation)
{
    uint64_t type = ELF64_R_TYPE(relocation->r_info);
    if (object->machine == EM_AARCH64)
        return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26;
    return object->machine == EM_X86_64 && type == R_X86_64_PLT32;
}

/* A call of the hook may be that of a function inlined here. The function's own hooks also take its address.
 */
static bool has_own_hooks(const struct object *object, const Elf64_Sym *function)
{
    /* The assembler puts a section's relocations right after it. */
    size_t index = (size_t)function->st_shndx + 1;
    if (index >= object->section_count || object->sections[index].sh_type != SHT_RELA)
        return false;
    const Elf64_Rela *relocations = (const void *)(object->bytes + object->sections[index].sh_offset);
    bool calls_hook = false, takes_address = false;
    for (size_t i = 0; i < object->sections[index].sh_size / sizeof *relocations; i++) {
        size_t symbol = (size_t)ELF64_R_SYM(relocations[i].r_info);
        if (relocations[i].r_offset - function->st_value >= function->st_size ||
            symbol >= object->symbol_count)
            continue;
        const Elf64_Sym *target = &object->symbols[symbol];
        calls_hook |= equal(object->names + target->st_name, "__cyg_profile_func_enter");
        takes_address |= ELF64_ST_TYPE(target->st_info) == STT_FUNC &&
                         target->st_shndx == function->st_shndx && target->st_value == function->st_value &&
                         !is_call(object, &relocations[i]);
        if (calls_hook && takes_address)
            return true;
    }
    return false;
}

/* In C, system headers define only static and inline functions, so every global one is the user's. */
bool object_may_lack_hooks(const char *path)
{
    int descriptor = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return true;
    struct stat status = {0};
    fstat(descriptor, &status);
    const char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    struct object object;
    if (bytes == MAP_FAILED || !read_object(&object, bytes, (size_t)status.st_size))
        return true;
    for (size_t i = 0; i < object.symbol_count; i++) {
        const Elf64_Sym *symbol = &object.symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
            symbol->st_shndx != SHN_UNDEF && !has_own_hooks(&object, symbol))
            return true;
    }
    return false;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(left, right);
}

bool source_may_redefine(const char *preprocessed_source)
{
    static void *system_words;
    bool in_system_header = false;
    int depth = 0;
    const char *word = NULL; /* the last token, if it is a word at file scope */
    bool declares_again = false;
    for (struct token token = first_token(preprocessed_source); token.kind != TOKEN_END;
         token = next_token(token)) {
        if (token.kind == TOKEN_DIRECTIVE && token.start[1] == ' ') {
            const char *marker = copy(token.start, token.length);
            in_system_header = ends_with(marker, " 3") || ends_with(marker, " 3 4");
        }
        if (token.kind == TOKEN_DIRECTIVE || token.kind == TOKEN_SPACE)
            continue;
        if (depth == 0 && !in_system_header && word && token_is(token, "(") &&
            !starts_with(word, "__attribute"))
            declares_again |= tfind(word, &system_words, compare_words) != NULL;
        if (declares_again && token_is(token, "{"))
            return true;
        declares_again &= !token_is(token, ";");
        depth += token_is(token, "{") - token_is(token, "}");
        word = depth == 0 && token.kind == TOKEN_WORD ? copy(token.start, token.length) : NULL;
        if (word && in_system_header)
            tsearch(word, &system_words, compare_words);
    }
    return false;
}
