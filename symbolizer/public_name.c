#include "symbolizer/public_name.h"

#include "symbolizer/names/demangle.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_FAMILY = 128 };

static bool ends_in(const char *text, const struct elf_symbol *symbol)
{
    size_t length = linkage_name_length(text);
    return length >= symbol->name_length &&
           memcmp(text + length - symbol->name_length, symbol->name, symbol->name_length) == 0;
}

static bool is_more_public(const struct elf_symbol *one, const struct elf_symbol *other, const char *hint)
{
    const long differences[] = {
        (long)strspn(other->name, "_") - (long)strspn(one->name, "_"),
        ends_in(hint, one) - ends_in(hint, other),
        (one->binding == STB_GLOBAL) - (other->binding == STB_GLOBAL),
        (long)other->name_length - (long)one->name_length,
        strcmp(other->name, one->name),
    };
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++) {
        if (differences[i] != 0)
            return differences[i] > 0;
    }
    return false;
}

const struct elf_symbol *most_public_alias(const struct symbol_table *table, uint64_t address, uint8_t type,
                                           const char *hint)
{
    const struct elf_symbol *best = NULL;
    size_t position = 0;
    for (const struct elf_symbol *alias; (alias = symbol_table_next_alias(table, address, &position));) {
        if (alias->type == type && (!best || is_more_public(alias, best, hint)))
            best = alias;
    }
    return best;
}

static const struct elf_symbol *symbol_named(struct symbol_table *table, const char *name, bool only_ifunc)
{
    const struct elf_symbol *symbols;
    size_t count = symbol_table_named(table, name, &symbols);
    for (size_t i = 0; i < count; i++) {
        if (!only_ifunc || symbols[i].type == STT_GNU_IFUNC)
            return &symbols[i];
    }
    return NULL;
}

/* The public name of the ifunc `family`, which may have been given with underscores before it. */
static const struct elf_symbol *ifunc_named(struct symbol_table *table, const char *family)
{
    const struct elf_symbol *ifunc = symbol_named(table, family + strspn(family, "_"), true);
    if (ifunc)
        return ifunc;
    ifunc = symbol_named(table, family, true);
    return ifunc ? most_public_alias(table, ifunc->address, STT_GNU_IFUNC, family) : NULL;
}

/* The functions that an ifunc chooses among have its name, followed by the processor features they need. */
static const struct elf_symbol *ifunc_choosing(struct symbol_table *table, const char *name)
{
    char family[LONGEST_FAMILY];
    size_t length = linkage_name_length(name);
    if (length >= sizeof family)
        return NULL;
    memcpy(family, name, length);
    family[length] = '\0';
    for (char *end; (end = strrchr(family + strspn(family, "_"), '_'));) {
        *end = '\0';
        const struct elf_symbol *ifunc = ifunc_named(table, family);
        if (ifunc)
            return ifunc;
    }
    return NULL;
}

/* libm does the work of NAME, without its error handling, in __ieee754_NAME, which it once exported as
 * __NAME_finite. */
static const struct elf_symbol *libm_wrapper_of(struct symbol_table *table, const char *name)
{
    char wrapper[LONGEST_FAMILY];
    int end = 0;
    if (sscanf(name, "__ieee754_%31[a-z0-9]%n", wrapper, &end) < 1)
        sscanf(name, "__%31[a-z0-9]_finite%n", wrapper, &end);
    return end > 0 ? symbol_named(table, wrapper, false) : NULL;
}

const char *public_name_of(struct symbol_table *table, const struct symbol *function)
{
    const char *name = function->linkage_name;
    if (name[0] == '_' && name[1] == 'Z')
        return NULL;
    const char *hint = function->source_name ? function->source_name : name;
    const struct elf_symbol *best = most_public_alias(table, function->address, STT_FUNC, hint);
    /* DWARF gives the name in the source. Without it, "cfree" is as likely as "free". */
    if (!best || (name[0] != '_' && function->source_name))
        return NULL;
    const struct elf_symbol *ifunc = best->name[0] == '_' ? ifunc_choosing(table, hint) : NULL;
    const struct elf_symbol *wrapper = libm_wrapper_of(table, hint);
    if (wrapper || (ifunc && ifunc->name[0] != '_'))
        best = wrapper ? wrapper : ifunc;
    /* glibc calls its own functions by such names. */
    const char *text =
        best->name + (strncmp(best->name, "__GI_", strlen("__GI_")) == 0 ? strlen("__GI_") : 0);
    return strcmp(text, name) != 0 ? text : NULL;
}
