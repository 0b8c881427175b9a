#include "symbolizer/names/fortran.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz0123456789_$"

enum { MARK_LENGTH = sizeof FORTRAN_SCOPE_MARK - 1 };

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Returns what follows a name and the next "_MOD_", or NULL. */
static const char *after_scope(const char *text)
{
    size_t length = strspn(text, LOWER_CASE);
    return islower((unsigned char)*text) ? after(text + length - 1, FORTRAN_SCOPE_MARK) : NULL;
}

/* A procedure with ENTRY statements has its code in "master.1.NAME_", which each entry calls. The pass puts
 * "MODULE_MOD_" before the name. */
static const char *name_in_master(const char *symbol)
{
    const char *number = after(symbol, "master.");
    const char *name = number ? after(number + strspn(number, "0123456789"), ".") : NULL;
    if (!name || !islower((unsigned char)*name) || strcmp(name, "cold") == 0)
        return NULL;
    /* -fno-underscoring leaves out the mark that tells it from a C function's clone, "master.1.isra.0". */
    const char *end = name + strspn(name, LOWER_CASE);
    return end[-1] == '_' || !*end ? name : NULL;
}

/* What only a submodule declares is "__MODULE.SUBMODULE_MOD_NAME". */
static const char *submodule_in(const char *symbol)
{
    const char *module = after(symbol, "__");
    const char *submodule = module ? after(module + strspn(module, LOWER_CASE), ".") : NULL;
    return submodule && after_scope(submodule) ? submodule : NULL;
}

size_t symbol_stem_length(const char *symbol)
{
    const char *rest = name_in_master(symbol);
    rest = rest ? rest : submodule_in(symbol);
    rest = rest ? rest : symbol;
    const char *end = rest + strcspn(rest, ".@");
    /* What is written for a submodule's type has that dot again, as in "__copy_MODULE.SUBMODULE_Type". */
    if (*end == '.' && strstr(rest, FORTRAN_SCOPE_MARK "__") &&
        isupper((unsigned char)end[1 + strspn(end + 1, LOWER_CASE)]))
        end += 1 + strcspn(end + 1, ".@");
    return (size_t)(end - symbol);
}

/* Returns where the next text goes. */
static char *put(char *out, const char *text, size_t length, const char *ending)
{
    return stpcpy(mempcpy(out, text, length), ending);
}

/* gfortran writes procedures such as "__copy_solver_Grid" for a type, whose name it capitalizes. */
static bool put_helper(char *out, const char *name, size_t length)
{
    static const char *const helpers[][2] = {
        {"__copy_", " [copy]"}, {"__final_", " [finalize]"}, {"__deallocate_", " [deallocate]"}};
    const char *type = name + length;
    while (type > name && !isupper((unsigned char)*type))
        type--;
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++) {
        if (after(name, helpers[i][0]) && type > name && type[-1] == '_') {
            put(out, type, (size_t)(name + length - type), helpers[i][1]);
            *out = (char)tolower((unsigned char)*out);
            return true;
        }
    }
    return false;
}

/* The pass gives a contained procedure a further "_MOD_", after its host. */
static bool write_gfortran_name(char *out, const char *symbol)
{
    const char *at = after(symbol, "__"), *submodule = submodule_in(symbol);
    if (submodule) {
        out = put(out, at, (size_t)(submodule - 1 - at), "::");
        at = submodule;
    }
    if (!at || !after_scope(at))
        return false;
    for (const char *next; (next = after_scope(at)); at = next)
        out = put(out, at, (size_t)(next - MARK_LENGTH - at), "::");
    size_t length = symbol_stem_length(symbol) - (size_t)(at - symbol);
    if (!put_helper(out, at, length))
        put(out, at, length, "");
    return length > 0 && (at[0] == '_' || strspn(at, LOWER_CASE) == length);
}

/* flang puts a capital before each name: of a module, a submodule, a host, and last the procedure. */
static bool write_flang_name(char *out, const char *symbol)
{
    for (const char *at = after(symbol, "_Q"); at && *at && strchr("MSFP", *at);) {
        bool is_last = *at++ == 'P';
        size_t length = strspn(at, LOWER_CASE);
        out = put(out, at, length, is_last || !length ? "" : "::");
        at += length;
        if (is_last)
            return length > 0 && strcspn(at, ".@") == 0;
    }
    return false;
}

bool write_fortran_name(char name[FORTRAN_NAME_SIZE], const char *symbol)
{
    /* A name is at most twice as long as its symbol. */
    if (symbol_stem_length(symbol) >= FORTRAN_NAME_SIZE / 2)
        return false;
    const char *master = name_in_master(symbol);
    if (!master)
        return write_gfortran_name(name, symbol) || write_flang_name(name, symbol);
    for (const char *next; (next = after_scope(master)); master = next)
        name = put(name, master, (size_t)(next - MARK_LENGTH - master), "::");
    size_t length = strspn(master, LOWER_CASE);
    while (length && master[length - 1] == '_')
        length--;
    put(name, master, length, " [body]");
    return true;
}

/* The MPI standard gives its procedures these endings behind their generic names. */
static size_t mpi_ending_length(const char *symbol, size_t length)
{
    static const char *const endings[] = {"_f08_", "_f08ts_", "_fts_"};
    for (size_t i = 0; after(symbol, "mpi_") && i < sizeof endings / sizeof *endings; i++)
        if (length > strlen(endings[i]) && after(symbol + length - strlen(endings[i]), endings[i]))
            return strlen(endings[i]);
    return 0;
}

size_t fortran_called_length(const char *symbol)
{
    size_t length = strspn(symbol, LOWER_CASE);
    if (!islower((unsigned char)*symbol) || length != strcspn(symbol, ".@") || symbol[length - 1] != '_')
        return 0;
    size_t ending = mpi_ending_length(symbol, length);
    return length - (ending ? ending : 1);
}

const char *fortran_declared_name(const char *symbol, const char *source_name)
{
    if (!symbol || !source_name)
        return NULL;
    /* gfortran declares a program as MAIN__ too if it is called main, or has no name. */
    if (after(symbol, FORTRAN_MAIN_PROGRAM) && strcspn(symbol, ".@") == strlen(FORTRAN_MAIN_PROGRAM))
        return strcmp(source_name, FORTRAN_MAIN_PROGRAM) == 0 ? "main" : source_name;
    size_t length = fortran_called_length(symbol);
    const char *rest = length ? after(symbol, source_name) : NULL;
    if (!rest)
        return NULL;
    /* -fsecond-underscore adds two. */
    size_t added = strcspn(rest, ".@");
    return rest == symbol + length || (added && added <= 2 && strspn(rest, "_") == added) ? source_name
                                                                                          : NULL;
}

const char *fortran_opaque_symbol(const char *symbol, const char *source_name)
{
    if (fortran_declared_name(symbol, source_name))
        return symbol;
    const char *own = NULL;
    for (const char *mark = symbol; mark && (mark = strstr(mark, FORTRAN_SCOPE_MARK)); mark = own)
        own = mark + MARK_LENGTH;
    const char *number = own ? strchr(own, '.') : NULL;
    return number && isdigit((unsigned char)number[1]) ? own : NULL;
}

bool is_fortran_file(const char *path)
{
    return fnmatch("*.@(f|for|ftn|fpp|f77|f90|f95|f03|f08|f18|fi|fii|i90|cuf)", path,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}
