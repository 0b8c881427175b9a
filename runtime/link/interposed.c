#include "runtime/link/intercept.h"
#include "runtime/link/next.h"

#define ROW(name, what) {#name, what, NULL},
static struct interposed {
    const char *name;
    enum interception what;
    any_function *next;
} functions[] = {INTERCEPTED_FUNCTIONS(ROW)};

static any_function *next_definition(struct interposed *function)
{
    if (!function->next)
        function->next = (any_function *)iflame_look_up(RTLD_NEXT, function->name);
    return function->next;
}

void iflame_interposed_start(void)
{
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++)
        next_definition(&functions[i]);
}

any_function *iflame_interposed(void *first_argument, void *second_argument, unsigned index)
{
    any_function *next = next_definition(&functions[index]);
    return iflame_anchor
               ? iflame_anchor->intercept(functions[index].what, first_argument, second_argument, next)
               : next;
}
