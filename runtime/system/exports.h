/* Looks up a function among the loaded modules' dynamic symbols. dlsym would allocate when it fails, may
 * answer with a PLT entry, and is missing from a static program. */
#ifndef IFLAME_EXPORTS_H
#define IFLAME_EXPORTS_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct export
{
    uintptr_t address;  /* of the first definition in the order of loading, or 0 */
    uintptr_t stand_in; /* the PLT entry that an executable uses for that address, or 0 */
};

/* For link/imports.h: calls of this name that would go to `original` are to go to `replacement`. */
struct redirection {
    const char *name;
    uintptr_t original, replacement;
};

/* Both take the loader's lock. The second tells how many modules define it. */
struct export iflame_export_find(const char *name);
unsigned iflame_export_count(const char *name);

/* The function `name` of the first module that defines `neighbour`, or 0. Takes the loader's lock. */
uintptr_t iflame_export_beside(const char *neighbour, const char *name);

/* The first definition outside the executable, or 0. Takes that lock too. */
uintptr_t iflame_export_of_library(const char *name);

/* glibc's _dl_find_object, which takes no lock; NULL before glibc 2.35. It is looked up, since even a weak
 * reference would make a program need that version. */
struct dl_find_object;
extern int (*iflame_find_object)(void *address, struct dl_find_object *found);

/* Sets that pointer, unless it is set. Takes the loader's lock. */
void iflame_exports_start(void);

/* Whether one module has a function of this name, or an ifunc. Takes no lock. */
bool iflame_module_exports(const struct dl_phdr_info *module, const char *name);

/* An entry of a module's dynamic section, as a number or as an address. Zero if it has none with the tag. */
uintptr_t iflame_dynamic_value(const struct dl_phdr_info *module, int64_t tag);
const void *iflame_dynamic_table(const struct dl_phdr_info *module, int64_t tag);

#endif
