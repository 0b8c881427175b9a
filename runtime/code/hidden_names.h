/* Names for code that the reader could not name: the vdso, which is in no file, and the functions that the
 * ifuncs of libc and libm chose for this processor, whose symbols are stripped. */
#ifndef IFLAME_RUNTIME_CODE_HIDDEN_NAMES_H
#define IFLAME_RUNTIME_CODE_HIDDEN_NAMES_H

#include "runtime/trace/modules.h"

struct hidden_name;

/* At start-up, for a module that cannot be unloaded. It runs glibc's resolvers, and takes the process lock.
 */
void iflame_hidden_names_list(struct module *module);

/* The name of the code at an address, unless it has none or that is in the trace already. Takes no lock. */
struct hidden_name *iflame_hidden_name_to_store(const struct module *module, uintptr_t address);

/* These need the process lock. */
void iflame_hidden_name_store(const struct module *module, struct hidden_name *name);
void iflame_hidden_names_restart(void);

#endif
