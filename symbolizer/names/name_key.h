/* The form in which exclusions compare function names. The wrapper selects by it, and the report suggests by
 * it, so both agree on what a name covers. Any string is safe to pass. */
#ifndef IFLAME_SYMBOLIZER_NAMES_NAME_KEY_H
#define IFLAME_SYMBOLIZER_NAMES_NAME_KEY_H

#include <stdbool.h>

/* Writes the name without spaces, template arguments, parameters and label. `key` has room for the name. */
void name_key_write(char *key, const char *name);

/* Whether the key looks like that of a list, a pattern or a name with a return type, which select nothing. */
bool name_key_is_pattern(const char *key);

#endif
