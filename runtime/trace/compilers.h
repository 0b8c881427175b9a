/* The compilers that have signed a module. */
#ifndef IFLAME_COMPILERS_H
#define IFLAME_COMPILERS_H

#include "runtime/system/kernel.h"
#include "runtime/trace_format.h"

/* Stores them as properties of its record, if `path` still leads to `file`. Needs the process lock. */
void iflame_store_compilers(trace_ref module, const char *path, const struct file_status *file);

#endif
