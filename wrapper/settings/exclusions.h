/* What the exclude options select, in one way for both compilers, and the notes that record it. */
#ifndef IFLAME_WRAPPER_SETTINGS_EXCLUSIONS_H
#define IFLAME_WRAPPER_SETTINGS_EXCLUSIONS_H

#include "wrapper/settings/settings.h"

/* The exclusions for one source file. */
struct exclusions {
    const struct settings *settings;
    struct words keys;    /* each excluded name, in the form that is compared */
    struct words applied; /* "exclude=NAME" or "exclude-file=TEXT", for each that has selected something */
};

struct exclusions make_exclusions(const struct settings *settings);

/* The name that reports print. */
const char *function_name(const char *linkage_name);

/* These add to `applied`. A Fortran procedure is selected by its name or its symbol, in any case. */
bool excludes_function(struct exclusions *exclusions, const char *linkage_name);
bool excludes_procedure(struct exclusions *exclusions, const char *linkage_name, const char *source_name);
bool excludes_file(struct exclusions *exclusions, const char *path);

/* One line of assembly that stores `applied` for the runtime to find. */
const char *exclusion_notes(const struct exclusions *exclusions);

#endif
