#include "post/read/import/symbol_names.h"

#include "post/read/import/scan.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"
#include "symbolizer/names/fortran.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_identifier_part(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (unsigned char)character > 0x7f;
}

/* Go, Java and Python have dots in their names, so only the suffixes that compilers add are taken off. */
static bool is_clone_suffix(const char *suffix)
{
    static const char *const numbered[] = {".isra.",       ".part.",    ".constprop.",  ".cold.",
                                           ".lto_priv.",   ".llvm.",    ".__uniq.",     ".clone.",
                                           ".localalias.", "._omp_fn.", ".specialized."};
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (starts_with(suffix, numbered[i]) && isdigit((unsigned char)suffix[strlen(numbered[i])]))
            return true;
    return strcmp(suffix, ".cold") == 0 || strcmp(suffix, ".localalias") == 0;
}

static bool is_version(const char *suffix)
{
    return suffix[0] == '@' &&
           (suffix[1] == '@' || (isupper((unsigned char)suffix[1]) && strchr(suffix, '_')));
}

static void remove_suffixes(char *name)
{
    char *clone = strstr(name, " [clone .");
    if (clone && clone > name)
        *clone = '\0';
    for (char *at = name + (*name != '\0'); (at = strpbrk(at, ".@")); at++) {
        if (is_clone_suffix(at) || is_version(at)) {
            *at = '\0';
            return;
        }
    }
}

static void remove_abi_tags(char *name)
{
    char *to = name;
    for (const char *from = name; *from;) {
        size_t length = starts_with(from, "[abi:") ? strcspn(from + 1, "[]") + 1 : 0;
        if (length && from[length] == ']')
            from += length + 1;
        else
            *to++ = *from++;
    }
    *to = '\0';
}

/* Returns the bracket that opens the parameters with which the name ends, or NULL. */
static char *find_parameters(char *name)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    struct span rest = {name, strlen(name)};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        take_ending(&rest, qualifiers[i]);
    char *bracket = find_opening_bracket(rest);
    rest.length = bracket ? (size_t)(bracket - name) : 0;
    return !rest.length || take_ending(&rest, " ") || take_ending(&rest, "operator") ? NULL : bracket;
}

/* Returns where the qualified name starts, which is after the return type that a template's symbol has, or
 * NULL if this is no C++ name. `end` is where the parameters start. */
static const char *find_qualified_name(const char *name, const char *end)
{
    const char *start = name;
    size_t depth = 0;
    for (const char *at = name; at < end; at++) {
        if (depth == 0 && starts_with(at, "operator") && (at == name || !is_identifier_part(at[-1])) &&
            !is_identifier_part(at[strlen("operator")]))
            break;
        if (strchr("<([{", *at))
            depth++;
        else if (strchr(">)]}", *at))
            depth -= depth > 0;
        else if (depth == 0 && *at == ' ' && (at == name || at[-1] != ')') && end[-1] == '>')
            start = at + 1;
        else if (depth == 0 && *at == ':' && at[1] == ':')
            at++;
        else if (depth == 0 && !is_identifier_part(*at) && !strchr(" ~*&", *at))
            return NULL;
    }
    return start < end ? start : name;
}

bool symbol_is_mangled(const char *symbol)
{
    char name[FORTRAN_NAME_SIZE];
    return starts_with(symbol, "_Z") || write_fortran_name(name, symbol);
}

struct symbol_names symbol_names_of(const char *symbol)
{
    struct symbol_names names;
    if (symbol_is_mangled(symbol) && !strstr(symbol, "@plt")) {
        names = (struct symbol_names){demangle_name(symbol), demangle_full_name(symbol)};
        if (!names.name || !names.full_name)
            out_of_memory();
        return names;
    }

    SCOPED_FREE char *text = allocate_text("%s", symbol);
    remove_suffixes(text);
    char *parameters = find_parameters(text);
    const char *start = parameters ? find_qualified_name(text, parameters) : NULL;
    names.full_name = allocate_text("%s", start ? start : text);
    names.name = start ? allocate_text("%.*s", (int)(parameters - start), start) : allocate_text("%s", text);
    if (*names.name != '[')
        remove_abi_tags(names.name);
    return names;
}

void symbol_names_deinit(struct symbol_names *names)
{
    free(names->name);
    free(names->full_name);
}
