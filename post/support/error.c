#include "post/support/error.h"

#include <stdlib.h>

bool fail(struct error *error, const char *remedy, const char *cause_format, ...)
{
    struct error replacement = {FORMAT_ARGUMENTS(cause_format), remedy ? allocate_text("%s", remedy) : NULL};
    error_deinit(error);
    *error = replacement;
    return false;
}

void error_deinit(struct error *error)
{
    free(error->cause);
    free(error->remedy);
    *error = (struct error){0};
}
