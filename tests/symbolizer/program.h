/* Builds the sources in program/, and finds out about the result with binutils, not with the symbolizer. */
#ifndef IFLAME_TESTS_SYMBOLIZER_PROGRAM_H
#define IFLAME_TESTS_SYMBOLIZER_PROGRAM_H

#include "symbolizer/symbolizer.h"
#include "tests/support/harness.h"

/* Makes "prog" and keeps its symbols for address_of(). `command` is a compiler with its flags. */
void build_program(const char *command);

/* The address of the symbol that is `name`, or is `name` with a suffix; `nth` counts from 0. */
uint64_t address_of(const char *name, int nth);

/* What a trace would record of a file. The build ID is valid until the next call. */
struct module_identity identity_of(const char *path);

/* Fails the test unless the module opens. */
struct symbolizer *open_module(struct module_identity module, const char *debug_folders);

/* Fails the test unless a function is there. */
struct symbol function_at(struct symbolizer *symbolizer, uint64_t address);

/* The full path that a source file was compiled from. */
const char *source(const char *name);

#endif
