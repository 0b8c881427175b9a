#include "symbolizer/names/name_key.h"

#include <ctype.h>
#include <string.h>

#define OPERATOR "operator"
enum { OPERATOR_LENGTH = sizeof(OPERATOR) - 1 };

static bool continues_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$' || (character & 0x80);
}

/* The length of a leading "operator<<" or the like, whose angles are not brackets, or else 0. */
static size_t angled_operator_length(const char *text)
{
    static const char *const signs[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"};
    if (strncmp(text, OPERATOR, OPERATOR_LENGTH) != 0)
        return 0;
    for (size_t i = 0; i < sizeof(signs) / sizeof(signs[0]); i++)
        if (strncmp(text + OPERATOR_LENGTH, signs[i], strlen(signs[i])) == 0)
            return OPERATOR_LENGTH + strlen(signs[i]);
    return 0;
}

/* Leaves out spaces and template arguments: gcc can exclude a template only as a whole. */
static void copy_without_template_arguments(char *end, const char *name)
{
    int angles = 0;
    int parentheses = 0; /* within template arguments, where they may hold comparisons */
    for (const char *at = name; *at; at++) {
        size_t length = at > name && continues_word(at[-1]) ? 0 : angled_operator_length(at);
        if (length) {
            end = angles ? end : mempcpy(end, at, length);
            at += length - 1;
        } else if (angles && (*at == '(' || *at == ')')) {
            parentheses += *at == '(' ? 1 : -1;
        } else if (!parentheses && (*at == '<' || (angles && *at == '>'))) {
            angles += *at == '<' ? 1 : -1;
        } else if (!angles && *at != ' ') {
            *end++ = *at;
        }
    }
    *end = '\0';
}

/* Whether the parentheses at `at` are the name of "operator()". */
static bool follows_operator(const char *key, const char *at)
{
    if (at - key < OPERATOR_LENGTH)
        return false;
    const char *word = at - OPERATOR_LENGTH;
    return strncmp(word, OPERATOR, OPERATOR_LENGTH) == 0 &&
           (word == key || (word - key >= 2 && strncmp(word - 2, "::", 2) == 0));
}

/* Cuts off a final parameter list, with any qualifiers after it. */
static void cut_parameters(char *key)
{
    char *at = strrchr(key, ')');
    if (!at || strpbrk(at, ":}"))
        return;
    for (int depth = 1; depth > 0 && at > key;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (at > key && !follows_operator(key, at))
        *at = '\0';
}

/* Cuts off a label such as "[resume]": the parts of a function go with it. */
static void cut_label(char *key)
{
    char *bracket = strrchr(key, '[');
    if (bracket && bracket[1] != ']' && strchr(bracket, ']') == key + strlen(key) - 1)
        *bracket = '\0';
}

void name_key_write(char *key, const char *name)
{
    copy_without_template_arguments(key, strncmp(name, "::", 2) == 0 ? name + 2 : name);
    cut_label(key);
    cut_parameters(key);
}

/* Only operators and lambdas have such signs. */
bool name_key_is_pattern(const char *key)
{
    return strpbrk(key, ",*?") && !strstr(key, OPERATOR) && !strchr(key, '{');
}
