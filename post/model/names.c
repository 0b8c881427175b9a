#include "post/model/names.h"

#include "post/support/text.h"

#include <ctype.h>
#include <string.h>

/* The length of "operator<<" or the like at `at`, whose brackets open and close nothing; or 0. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const operators[] = {
        "operator<=>", "operator<<=", "operator>>=", "operator->*", "operator<<", "operator>>",
        "operator<=",  "operator>=",  "operator->",  "operator<",   "operator>",
    };
    if (*at != 'o' || (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (starts_with(at, operators[i]))
            return strlen(operators[i]);
    return 0;
}

/* Other languages have names such as "Point.<init>" and "app.py:<module>". */
static bool may_open_arguments(const char *name, const char *at)
{
    return at > name && at[-1] != '.' && (at[-1] != ':' || (at - 1 > name && at[-2] == ':'));
}

static const char *empty_arguments(struct arena *arena, const char *name)
{
    if (!strchr(name, '<'))
        return name;

    char *shortened = arena_allocate(arena, strlen(name) + 1, 1);
    char *end = shortened;
    size_t depth = 0;
    for (const char *at = name; *at;) {
        size_t length = operator_length(name, at);
        bool opens = !length && *at == '<' && (depth || may_open_arguments(name, at));
        if (!length && *at == '>' && depth && at[-1] != '-')
            depth--;
        length += !length;
        if (depth == 0)
            end = mempcpy(end, at, length);
        depth += opens;
        at += length;
    }
    return depth == 0 ? shortened : name;
}

/* Packages are the words in lower case before a class, which starts in upper case and has a member. */
static const char *abbreviate_packages(struct arena *arena, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";
    const char *class = name;
    for (size_t length; (length = strspn(class, letters)) && (class[length] == '.' || class[length] == '/');)
        class += length + 1;
    if (class == name || !isupper((unsigned char)*class) || !strpbrk(class, ".:"))
        return name;
    char *shortened = arena_allocate(arena, strlen(name) + 1, 1);
    char *end = shortened;
    for (const char *at = name; at < class; at++) {
        *end++ = *at;
        at += strspn(at, letters);
        *end++ = *at;
    }
    memcpy(end, class, strlen(class) + 1);
    return shortened;
}

const char *shorten_name(struct arena *arena, const char *name)
{
    return empty_arguments(arena, abbreviate_packages(arena, name));
}

bool is_bare_call_operator(const char *name)
{
    return name && strncmp(name, "operator()", strlen("operator()")) == 0;
}
