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

/* The end of the scope or name at `at`: the next "::" or space that is outside all brackets. */
static const char *part_end(const char *name, const char *at)
{
    for (size_t depth = 0; *at && (depth || (*at != ' ' && !starts_with(at, "::")));) {
        size_t length = operator_length(name, at);
        if (!length && strchr("<({[", *at))
            depth++;
        else if (!length && depth && strchr(">)}]", *at))
            depth--;
        at += length ? length : 1;
    }
    return at;
}

/* A name does not say which scopes are classes. Templates are, and so are most that start with a capital. */
static bool looks_like_class(const char *part, const char *end)
{
    return isupper((unsigned char)*part) || (end > part && end[-1] == '>');
}

/* Finds where the name at `*at` starts without its outer scopes, and moves `*at` to its end. The innermost
 * scope always stays, and a lambda stays with the function that it is in. */
static const char *skip_scopes(const char *name, const char **at, bool keeps_classes)
{
    const char *scope = *at, *last = *at, *first_class = NULL;
    bool is_in_lambda = false;
    for (const char *part = *at;; part = *at + strlen("::")) {
        *at = part_end(name, part);
        is_in_lambda |= *part == '{';
        if (!is_in_lambda) {
            scope = last;
            last = part;
        }
        if (!first_class && looks_like_class(part, *at))
            first_class = part;
        if (**at != ':')
            return keeps_classes && first_class && first_class < scope ? first_class : scope;
    }
}

static const char *drop_scopes(struct arena *arena, const char *name, bool keeps_classes)
{
    char *shortened = arena_allocate(arena, strlen(name) + 1, 1);
    char *end = shortened;
    for (const char *at = name; *at;) {
        const char *start = skip_scopes(name, &at, keeps_classes);
        at += strspn(at, " ");
        end = mempcpy(end, start, (size_t)(at - start));
    }
    return shortened;
}

/* Brackets after a space hold a remark, as in "parse (app.c:12)", and stay as they are. */
static const char *empty_parameters(struct arena *arena, const char *name)
{
    char *shortened = arena_allocate(arena, strlen(name) + 1, 1);
    char *end = shortened;
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        depth -= depth && *at == ')';
        if (depth == 0)
            *end++ = *at;
        depth += *at == '(' && (depth || (at > name && !strchr(" :", at[-1])));
    }
    return depth == 0 ? shortened : name;
}

const char *trim_name(struct arena *arena, const char *name, size_t width)
{
    if (text_width(name) > width)
        name = shorten_name(arena, name);
    if (text_width(name) > width)
        name = drop_scopes(arena, name, true);
    if (text_width(name) > width)
        name = drop_scopes(arena, name, false);
    return text_width(name) > width ? empty_parameters(arena, name) : name;
}

bool is_bare_call_operator(const char *name)
{
    return name && strncmp(name, "operator()", strlen("operator()")) == 0;
}
