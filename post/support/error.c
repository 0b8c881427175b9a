#include "post/support/error.h"

#include <stdlib.h>

bool fail(struct error *error, const char *remedy, const char *cause_format, ...)
{
    va_list arguments;
    va_start(arguments, cause_format);
    struct error replacement = {
        .cause = allocate_text_list(cause_format, arguments),
        .remedy = remedy ? allocate_text("%s", remedy) : NULL,
    };
    va_end(arguments);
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
