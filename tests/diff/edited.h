/* Records programs/edited.c as "a", and as "b" with its edit. Both runs have counts and allocations. */
#ifndef IFLAME_TESTS_DIFF_EDITED_H
#define IFLAME_TESTS_DIFF_EDITED_H

#include "tests/support/harness.h"

static inline void record_edit(void)
{
    const char *program = text("%s/edited", shared_folder());
    run("test -e %s || { iflame-cc \"$SOURCE_ROOT/tests/diff/programs/edited.c\" -o made && mv made %s; }",
        program, program);
    run("export IFLAME_SAMPLE=off IFLAME_ALLOC=on; IFLAME_OUTPUT=a %s && EDITED=1 IFLAME_OUTPUT=b %s",
        program, program);
}

#endif
