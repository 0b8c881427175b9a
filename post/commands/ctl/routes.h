/* What the server answers, apart from HTTP itself. No route takes a file's name. */
#ifndef IFLAME_POST_COMMANDS_CTL_ROUTES_H
#define IFLAME_POST_COMMANDS_CTL_ROUTES_H

#include "post/support/error.h"

#include <stdint.h>
#include <stdio.h>

/* What the command line has chosen. */
struct served {
    const char *trace_path;
    const char *heap; /* as for iflame-report --heap, or NULL */
};

struct route {
    const char *path;
    const char *method;    /* POST for all that change something */
    const char *parameter; /* the name of the number that it may be given, or NULL */
    const char *type;
    const char *download; /* the name to save the answer under, or NULL */
    /* `number` is 0 if none was given. The caller discards the output after a failure. */
    bool (*answer)(FILE *out, const struct served *served, uint32_t number, struct error *error);
};

/* Returns NULL if there is none. */
const struct route *find_route(const char *path);

#endif
