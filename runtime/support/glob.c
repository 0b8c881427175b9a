#include "runtime/support/glob.h"

#include <stddef.h>

static bool ends_pattern(char character)
{
    return character == '\0' || character == ',';
}

/* Returns what follows the set, or NULL if it is not closed. */
static const char *match_set(const char *at, unsigned char character, bool *matches)
{
    bool negated = *at == '!' || *at == '^';
    bool found = false;
    at += negated;
    for (const char *first = at; *at != ']' || at == first; at++) {
        if (ends_pattern(*at))
            return NULL;
        unsigned char low = (unsigned char)*at;
        if (at[1] == '-' && at[2] != ']' && !ends_pattern(at[2]))
            at += 2;
        found |= character >= low && character <= (unsigned char)*at;
    }
    *matches = found != negated;
    return at + 1;
}

/* Returns the rest of the pattern if its start matches one character, and NULL otherwise. */
static const char *match_one(const char *pattern, char character)
{
    bool matches;
    const char *rest = *pattern == '[' ? match_set(pattern + 1, (unsigned char)character, &matches) : NULL;
    if (rest)
        return matches ? rest : NULL;
    return !ends_pattern(*pattern) && (*pattern == '?' || *pattern == character) ? pattern + 1 : NULL;
}

static bool matches(const char *pattern, const char *name)
{
    /* After a mismatch, the latest star takes one more character. */
    const char *after_star = NULL, *taken = NULL;
    while (*name || !ends_pattern(*pattern)) {
        const char *rest;
        if (*pattern == '*') {
            after_star = ++pattern;
            taken = name;
        } else if (*name && (rest = match_one(pattern, *name))) {
            pattern = rest;
            name++;
        } else if (after_star && *taken) {
            pattern = after_star;
            name = ++taken;
        } else {
            return false;
        }
    }
    return true;
}

bool iflame_matches_any(const char *patterns, const char *name)
{
    for (const char *at = patterns; *at; at++)
        if ((at == patterns || at[-1] == ',') && matches(at, name))
            return true;
    return false;
}
