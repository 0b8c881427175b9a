/* Each test of the passes runs once for each toolchain, which meson names in $TEST_TOOLCHAIN. */
#ifndef IFLAME_TESTS_PASS_COMPILERS_H
#define IFLAME_TESTS_PASS_COMPILERS_H

#include "tests/wrapper/toolchains.h"

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/pass/programs/"

/* The wrappers, with the compiler's checks of its own intermediate code where it has an option for them. */
#define CC "iflame-cc $CHECKING "
#define CXX "iflame-c++ $CHECKING "

#define SMALL_STACK "ulimit -s 1024 && "

int named_toolchain(void);

/* Call it first in add_tests(). Returns whether the compiler is gcc. */
bool use_named_toolchain(TCase *tests);

/* The calls of each function in trace.bin. */
const char *totals(void);

#endif
