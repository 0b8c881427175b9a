/* Exact exclusions under gcc, whose own options match any part of a name or path.
 *
 * gcc is told to run its stages through the wrapper, so it still names every output and side file. For a
 * source that the exclusions touch, the compiler proper runs as usual, for its messages and dependencies,
 * and then once more, silently, on the preprocessed source with marks in it. */
#ifndef IFLAME_WRAPPER_GCC_STAGE_H
#define IFLAME_WRAPPER_GCC_STAGE_H

#include "wrapper/settings.h"

/* The wrapper's first argument when gcc calls it. The folder from stage_option() follows directly. */
#define STAGE_OPTION "--iflame-internal-stage="

/* The value for gcc's -wrapper. */
const char *stage_option(const struct settings *settings, struct words system_patterns);

/* The option that makes gcc leave out the files whose path contains `pattern`. */
const char *exclude_file_option(const char *pattern);

_Noreturn void run_stage(const char *folder, struct words command);

#endif
