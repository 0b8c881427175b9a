/* Reads exclusions as people type them, in options and in files.
 *
 * An exclusion that matches nothing is silent, since its function may be in another source file. So one that
 * cannot match in any file has to be caught here, and ends the command with its place and the reason. */
#ifndef IFLAME_WRAPPER_SETTINGS_EXCLUSION_ENTRIES_H
#define IFLAME_WRAPPER_SETTINGS_EXCLUSION_ENTRIES_H

#include "wrapper/settings/settings.h"

/* These take the values of --iflame-exclude, --iflame-exclude-file and --iflame-exclude-from. */
void exclude_name(struct settings *settings, const char *name);
void exclude_file(struct settings *settings, const char *text);
void exclude_from(struct settings *settings, const char *path);

#endif
