/* The process's table of the functions that have been called, by address. */
#ifndef IFLAME_FUNCTIONS_H
#define IFLAME_FUNCTIONS_H

#include "runtime/trace/modules.h"

struct function {
    uintptr_t address;
    struct module *module; /* or NULL */
    struct trace_function *record;
    trace_ref ref;

    /* Used by names.c: its best symbol so far, as offsets into a string table. */
    uint32_t symbol_rank, symbol_name, symbol_file;
    struct function *next_unnamed;
};

/* The function now at `address`, or NULL. Takes no lock, and is safe in a hook. */
struct function *iflame_function_find(uintptr_t address);

/* The function that `module` has or had at `address`, or NULL. */
struct function *iflame_function_in(const struct module *module, uintptr_t address);

/* Finds or adds a function; NULL if there is no room. `site` is the return address of its entry
 * hook, or 0. Needs the process lock. */
struct function *iflame_function_add(uintptr_t address, uintptr_t site);

/* The same for a zone, which is in no module and has its name stored at once. */
struct function *iflame_function_add_zone(uintptr_t address, const char *name);

static inline bool iflame_function_is_gone(const struct function *function)
{
    return function->module && function->module->replaced;
}

void iflame_functions_restart(void);

#endif
