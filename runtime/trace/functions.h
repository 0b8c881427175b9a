/* The process's table of the functions that have been called, by address. */
#ifndef IFLAME_FUNCTIONS_H
#define IFLAME_FUNCTIONS_H

#include "runtime/pass_abi.h"
#include "runtime/system/arch.h"
#include "runtime/trace/modules.h"

/* A function that a pass has counted may exist only inlined, so it gets an address that no code has. This one
 * stands for a machine function that is not counted itself. */
#define UNCOUNTED_ADDRESS ((uintptr_t)1 << (8 * sizeof(uintptr_t) - 2))

static inline uintptr_t iflame_defined_address(const struct pass_function *definition,
                                               const struct module *module)
{
    uint64_t hash = definition ? (definition->hash + (uintptr_t)module) * HASH_FACTOR | 4 : 0;
    return UNCOUNTED_ADDRESS | (uintptr_t)hash >> 2;
}

struct function {
    uintptr_t address;
    struct module *module;                  /* or NULL */
    const struct pass_function *definition; /* or NULL */
    struct trace_function *record;
    trace_ref ref;
    bool has_path;     /* in any tree */
    bool is_recursive; /* a fold has led to it or over it, in any tree */

    /* Used by names.c: its best symbol so far, as offsets into a string table. */
    uint32_t symbol_rank, symbol_name, symbol_file;
    struct function *next_unnamed;
};

/* The function now at `address`, or NULL. Takes no lock, and is safe in a hook. */
struct function *iflame_function_find(uintptr_t address);

/* The function that `module` has or had at `address`, or NULL. */
struct function *iflame_function_in(const struct module *module, uintptr_t address);

/* Finds or adds a function; NULL if there is no room. `site` is the return address of its entry
 * hook, or 0; for an address from iflame_defined_address, it is the definition. Needs the process lock. */
struct function *iflame_function_add(uintptr_t address, uintptr_t site);

/* The same for a zone, which is in no module and has its name stored at once. */
struct function *iflame_function_add_zone(uintptr_t address, const char *name);

/* Where to keep the record that was made from a constant of the module's; NULL if memory has run out. */
trace_ref *iflame_ref_of_constant(const void *constant, struct module *module);

/* The FILE record for a path that is such a constant; 0 if there is no room. Needs the process lock. */
trace_ref iflame_file_record(const char *path, struct module *module);

static inline bool iflame_function_is_gone(const struct function *function)
{
    return function->module && function->module->replaced;
}

void iflame_functions_restart(void);

#endif
