#include "symbolizer/names/demangle.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps libiberty.h from declaring a basename() that clashes with glibc's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbolizer/names/fortran.h"
#include "symbolizer/names/plain_mangling.h"

/* A name's back-references can make its text grow exponentially. */
enum { LONGEST_DEMANGLED = 1 << 16 };

/* What link-time optimization and -funique-internal-linkage-names add to static functions. */
static const char *const renaming_suffixes[] = {".lto_priv.", ".llvm.", ".__uniq."};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Compilers split a C++20 coroutine into the call that starts it and these parts. They also make functions
 * from the bodies of OpenMP constructs. */
static const struct function_part {
    const char *suffix, *label;
} function_parts[] = {
    {".actor", "resume"},
    {".resume", "resume"},
    {".destroy", "destroy"},
    {".cleanup", "destroy"},
    {".__await_suspend_wrapper", "suspend"}, /* followed by "__init", "__await2" and so on */
    {"._omp_fn", "OpenMP"},
    {"._omp_cpyfn", "OpenMP"},
    {".omp_outlined", "OpenMP"},
};

/* Sets `end` to where the part's suffix ends. */
static const struct function_part *function_part_of(const char *linkage_name, const char **end)
{
    for (const char *dot = linkage_name; linkage_name[0] != '.' && (dot = strchr(dot, '.')); dot++) {
        for (size_t i = 0; i < sizeof function_parts / sizeof *function_parts; i++) {
            const char *suffix = function_parts[i].suffix;
            if (starts_with(dot, suffix) && !isalnum((unsigned char)dot[strlen(suffix)])) {
                *end = dot + 1 + strcspn(dot + 1, ".@");
                return &function_parts[i];
            }
        }
    }
    return NULL;
}

size_t linkage_name_length(const char *linkage_name)
{
    const char *end;
    if (function_part_of(linkage_name, &end))
        return (size_t)(end - linkage_name);
    /* Clang's ".omp_outlined." and "_GLOBAL__sub_I_main.cpp" have dots of their own. */
    if (linkage_name[0] == '.' || linkage_name[0] == '@' || starts_with(linkage_name, "_GLOBAL__"))
        return strlen(linkage_name);
    return symbol_stem_length(linkage_name);
}

static size_t renaming_suffix_length(const char *suffix)
{
    for (size_t i = 0; i < sizeof renaming_suffixes / sizeof *renaming_suffixes; i++) {
        if (starts_with(suffix, renaming_suffixes[i]))
            return strlen(renaming_suffixes[i]);
    }
    return 0;
}

bool linkage_name_is_clone(const char *linkage_name)
{
    const char *suffix = linkage_name + linkage_name_length(linkage_name);
    for (; (suffix = strchr(suffix, '.')); suffix++) {
        if (!isdigit((unsigned char)suffix[1]) && renaming_suffix_length(suffix) == 0)
            return true;
    }
    return false;
}

bool linkage_name_is_outlined(const char *linkage_name)
{
    const char *end;
    const struct function_part *part = function_part_of(linkage_name, &end);
    return starts_with(linkage_name, ".omp") || (part && strcmp(part->label, "OpenMP") == 0);
}

bool linkage_name_is_private(const char *linkage_name)
{
    if (starts_with(linkage_name, "_ZL") || starts_with(linkage_name, "_ZZL"))
        return true;
    return strstr(linkage_name, "_GLOBAL__N_") ||
           renaming_suffix_length(linkage_name + linkage_name_length(linkage_name)) > 0;
}

/* GNU ld puts the symbols that it made local after a nameless file, and link-time optimization
 * makes up a name for its output. */
bool unit_name_is_source(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && name[0] != '<' && !(length > 2 && strcmp(name + length - 2, ".o") == 0);
}

struct output {
    jmp_buf too_long;
    size_t length;
    char text[LONGEST_DEMANGLED];
};

static void append(const char *text, size_t length, void *context)
{
    struct output *output = context;
    /* The callback interface allocates nothing, so there is nothing to unwind. */
    if (length > sizeof output->text - output->length)
        longjmp(output->too_long, 1);
    memcpy(output->text + output->length, text, length);
    output->length += length;
}

static bool demangle_into(struct output *output, const char *mangled, int options)
{
    output->length = 0;
    if (setjmp(output->too_long))
        return false;
    /* libiberty's own limit refuses names over 1,024 bytes. */
    return cplus_demangle_v3_callback(mangled, options | DMGL_NO_RECURSE_LIMIT, append, output) != 0;
}

static bool demangle_rewritten_into(struct output *output, const char *mangled, int options)
{
    char plain[LONGEST_MANGLED + 1];
    return write_plain_mangling(plain, mangled, options & DMGL_PARAMS) &&
           demangle_into(output, plain, options);
}

static char *demangle(const char *linkage_name, size_t length, int options)
{
    char *mangled = strndup(linkage_name, length);
    struct output output;
    if (write_fortran_name(output.text, linkage_name)) {
        free(mangled);
        return strdup(output.text);
    }
    if (!mangled || !starts_with(mangled, "_Z") || length > LONGEST_MANGLED ||
        !(demangle_into(&output, mangled, options) || demangle_rewritten_into(&output, mangled, options)))
        return mangled;
    free(mangled);
    return strndup(output.text, output.length);
}

/* A tag such as "[abi:cxx11]" stands for the return type, and nobody writes it in a call. */
static void remove_abi_tags(char *name)
{
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

/* Frees `name`. */
static char *with_label(char *name, const char *label)
{
    char *labelled = NULL;
    if (name && asprintf(&labelled, "%s [%s]", name, label) < 0)
        labelled = NULL;
    free(name);
    return labelled;
}

char *demangle_name(const char *linkage_name)
{
    const char *end;
    const struct function_part *part = function_part_of(linkage_name, &end);
    size_t length = part ? strcspn(linkage_name, ".") : linkage_name_length(linkage_name);
    char *name = demangle(linkage_name, length, DMGL_ANSI);
    if (name && starts_with(linkage_name, "_Z"))
        remove_abi_tags(name);
    return part ? with_label(name, part->label) : name;
}

/* Whether it names a constructor or destructor of the given variant. */
static bool is_variant(const char *mangled, enum gnu_v3_ctor_kinds constructor,
                       enum gnu_v3_dtor_kinds destructor)
{
    char plain[LONGEST_MANGLED + 1];
    return write_plain_mangling(plain, mangled, false) &&
           ((constructor && is_gnu_v3_mangled_ctor(plain) == constructor) ||
            is_gnu_v3_mangled_dtor(plain) == destructor);
}

bool linkage_name_is_deleting(const char *linkage_name)
{
    return strstr(linkage_name, "D0") && is_variant(linkage_name, 0, gnu_v3_deleting_dtor);
}

static void take_base_variant(char *linkage_name, char variant, enum gnu_v3_ctor_kinds constructor,
                              enum gnu_v3_dtor_kinds destructor)
{
    if (!starts_with(linkage_name, "_Z") || strlen(linkage_name) > LONGEST_MANGLED)
        return;
    for (char *digit = linkage_name; (digit = strchr(digit, variant)); digit++) {
        if ((digit[-1] != 'C' && digit[-1] != 'D') || !is_variant(linkage_name, constructor, destructor))
            continue;
        /* The same two characters may be part of a class's name. */
        *digit = '2';
        if (!is_variant(linkage_name, gnu_v3_base_object_ctor, gnu_v3_base_object_dtor))
            *digit = variant;
    }
}

void linkage_name_choose_variant(char *linkage_name)
{
    take_base_variant(linkage_name, '4', gnu_v3_unified_ctor, gnu_v3_unified_dtor);
}

void linkage_name_merge_variants(char *linkage_name)
{
    take_base_variant(linkage_name, '1', gnu_v3_complete_object_ctor, gnu_v3_complete_object_dtor);
}

char *demangle_full_name(const char *linkage_name)
{
    const char *end;
    if (function_part_of(linkage_name, &end)) /* its one parameter is the compiler's own */
        return demangle_name(linkage_name);
    char *name =
        demangle(linkage_name, linkage_name_length(linkage_name), DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
    return linkage_name_is_deleting(linkage_name) ? with_label(name, "deleting") : name;
}
