/* Libraries that were opened while the program ran and have no stub, so that nothing tells when they go.
 * Another thread may close one at any moment, so neither its memory nor the loader's is ever touched. */
#ifndef IFLAME_RUNTIME_CODE_PLAIN_LIBRARIES_H
#define IFLAME_RUNTIME_CODE_PLAIN_LIBRARIES_H

#include "runtime/trace/modules.h"

#include <stdbool.h>

/* Whether one has code at the address. It takes the process lock if the library is new, or has not been
 * seen for a while. */
bool iflame_plain_library_at(uintptr_t address, struct code_address *found);

/* These need the process lock. */

/* Whether one is known to have had code at the address. */
bool iflame_plain_library_was_at(uintptr_t address, struct code_address *found);
void iflame_plain_libraries_restart(void);

#endif
