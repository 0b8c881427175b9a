/* The properties that tell whether two runs can be compared. Of the environment, they hold only the
 * IFLAME_* settings. Both calls need the process lock. */
#ifndef IFLAME_FACTS_H
#define IFLAME_FACTS_H

#include "runtime/trace/modules.h"

/* The command, the machine, its load and the user's tags. */
void iflame_store_run_facts(void);

/* The compilers that have signed a module, which has a record. */
void iflame_store_compilers(const struct module *module);

#endif
