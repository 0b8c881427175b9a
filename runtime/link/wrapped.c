#include "runtime/link/intercept.h"

#define DECLARE(name, what) any_function __real_##name;
INTERCEPTED_FUNCTIONS(DECLARE)

#define ROW(name, what) {__real_##name, what},
static const struct {
    any_function *real;
    enum interception what;
} functions[] = {INTERCEPTED_FUNCTIONS(ROW)};

any_function *iflame_wrapped(void *first_argument, void *second_argument, unsigned index)
{
    any_function *real = functions[index].real;
    return iflame_anchor
               ? iflame_anchor->intercept(functions[index].what, first_argument, second_argument, real)
               : real;
}
