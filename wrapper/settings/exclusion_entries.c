#include "wrapper/settings/exclusion_entries.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "symbolizer/names/fortran.h"
#include "symbolizer/names/name_key.h"
#include "wrapper/settings/exclusions.h"

#define OPERATOR "operator"
#define QUALIFIERS LIST("const", "volatile", "restrict", "noexcept", "override", "final")
#define WHOLE_NAME "give one whole function name in each option or line, with no wildcard or return type"

static const char *trim(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return copy(text, length);
}

/* What editors and web pages add unseen: byte-order marks, and no-break and zero-width spaces. */
static const char *without_invisibles(const char *text)
{
    static const char *const replacements[][2] = {{"\ufeff", ""}, {"\u200b", ""}, {"\u00a0", " "}};
    for (size_t i = 0; i < LENGTH(replacements); i++)
        for (const char *at; (at = strstr(text, replacements[i][0]));)
            text =
                format("%.*s%s%s", (int)(at - text), text, replacements[i][1], after(at, replacements[i][0]));
    return text;
}

static const char *without_quotes(const char *text)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"`", "`"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    text = trim(without_invisibles(text));
    for (size_t i = 0; i < LENGTH(quotes); i++) {
        const char *inside = after(text, quotes[i][0]);
        if (inside && ends_with(inside, quotes[i][1]))
            return trim(copy(inside, strlen(inside) - strlen(quotes[i][1])));
    }
    return text;
}

/* Returns what follows "file:" in any case, or null. "file::open" is a function. */
static const char *after_file_mark(const char *entry)
{
    if (strncasecmp(entry, "file", strlen("file")) != 0)
        return NULL;
    const char *text = after(trim(entry + strlen("file")), ":");
    return text && *text != ':' ? text : NULL;
}

static bool is_utf8(const char *text)
{
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    size_t left = strlen(text), room = left * sizeof(wchar_t);
    char *from = copy(text, left), *to = format("%*s", (int)room, "");
    return (intptr_t)converter == -1 || iconv(converter, &from, &left, &to, &room) != (size_t)-1;
}

/* Returns what follows `word` if the text starts with the whole of it, or null. */
static const char *after_word(const char *text, const char *word)
{
    const char *rest = after(text, word);
    return rest && !is_word_character(*rest) ? rest : NULL;
}

static bool starts_with_qualifier(const char *text)
{
    for (const char *const *qualifier = QUALIFIERS; *qualifier; qualifier++)
        if (after_word(text, *qualifier))
            return true;
    return false;
}

/* Returns what follows the brackets that open at `at`, or null if they do not close. */
static const char *skip_brackets(const char *at)
{
    size_t depth = 0;
    for (; *at; at++) {
        depth += strchr("([{", *at) != NULL;
        if (strchr(")]}", *at) && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/* Typographic dashes, quotes and bullets are in U+2000 to U+203F. Of those, a name can only have the two
 * joiners and the undertie. */
static const char *skip_name(const char *at)
{
    while (is_word_character(*at) &&
           (!starts_with(at, "\xe2\x80") || starts_with_any(at, LIST("\u200c", "\u200d", "\u203f"))))
        at++;
    return at;
}

static bool starts_name(const char *at)
{
    return skip_name(at) > at && !isdigit((unsigned char)*at);
}

/* Returns what follows a C++20 module, as in "@app.core:part", or `at` if there is none. */
static const char *skip_module(const char *at)
{
    for (const char *signs = "@"; *at && strchr(signs, *at) && starts_name(at + 1); signs = ".:")
        at = skip_name(at + 1);
    return at;
}

/* Returns what follows one scope or name of a key, such as "~Box", "{lambda()#1}" or "f(int)const", or null.
 */
static const char *skip_scope(const char *at)
{
    const char *name = at + (*at == '~');
    const char *end = starts_name(name)              ? skip_name(name)
                      : *name == '(' || *name == '{' ? skip_brackets(name)
                                                     : NULL;
    end = end ? skip_module(end) : NULL;
    while (end && (*end == '(' || *end == '[')) {
        end = skip_brackets(end);
        while (end && (*end == '&' || starts_with_any(end, QUALIFIERS)))
            end = *end == '&' ? end + 1 : skip_name(end);
    }
    return end;
}

static bool is_qualified_name(const char *key)
{
    for (const char *at = key; at; at = after(at, "::")) {
        at = skip_scope(at);
        if (!at || !*at)
            return at;
    }
    return false;
}

/* Returns what follows the sign or word that comes after "operator", or null if there is none. */
static const char *skip_operator_sign(const char *at)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "++", "--", "&&", "||",
        "==",  "!=",  "+=",  "-=",  "*=", "/=", "%=", "^=", "&=", "|=", "()", "[]"};
    static const char *const words[] = {"new", "delete", "co_await"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (starts_with(at, signs[i]))
            return after(at, signs[i]);
    for (size_t i = 0; i < LENGTH(words); i++)
        if (after_word(at, words[i]))
            return after(at, words[i]);
    if (starts_with(at, "\"\""))
        return skip_name(at + 2 + strspn(at + 2, " "));
    return *at && strchr("+-*/%^&|~!=<>,", *at) ? at + 1 : NULL;
}

/* Returns what follows the first whole word "operator" from `at` on, or null. */
static const char *after_next_operator(const char *name, const char *at)
{
    for (; (at = strstr(at, OPERATOR)); at++)
        if (after_word(at, OPERATOR) && (at == name || !is_word_character(at[-1])))
            return after(at, OPERATOR);
    return NULL;
}

/* Angles within other brackets may be comparisons. */
struct nesting {
    size_t brackets, angles;
};

/* Returns whether the text is outside all brackets after this character. */
static bool nest(struct nesting *nesting, char character)
{
    nesting->brackets += strchr("([{", character) != NULL;
    nesting->brackets -= nesting->brackets && strchr(")]}", character);
    if (!nesting->brackets) {
        nesting->angles += character == '<';
        nesting->angles -= nesting->angles && character == '>';
    }
    return !nesting->brackets && !nesting->angles;
}

static bool is_outside_brackets(const char *name, const char *place)
{
    struct nesting nesting = {0};
    bool is_outside = true;
    while (name < place)
        is_outside = nest(&nesting, *name++);
    return is_outside;
}

/* Leaves only the word "operator" of each operator's name, so that the rules for other names hold. The type
 * of a conversion can have any words and signs, so it goes with all that follows, unless that is plainly
 * another operator. */
static const char *without_operator_signs(const char *name)
{
    for (const char *at = name; (at = after_next_operator(name, at));) {
        int length = (int)(at - name);
        const char *sign = at + strspn(at, " "), *rest = skip_operator_sign(sign);
        if (rest) {
            name = format("%.*s %s", length, name, rest);
            at = name + length;
        } else if (is_outside_brackets(name, at)) {
            const char *next = after_next_operator(name, at);
            return next && next <= at + strcspn(at, "(<") ? name : copy(name, (size_t)length);
        }
    }
    return name;
}

/* Parameters can hold any expression, even one whose '<' never closes. */
static const char *with_empty_parentheses(const char *name)
{
    for (const char *at = name, *end; (at = strchr(at, '(')) && (end = skip_brackets(at));) {
        int length = (int)(at + 1 - name);
        name = format("%.*s%s", length, name, end - 1);
        at = name + length;
    }
    return name;
}

/* A key has no spaces, and would make one name of "int f". Only qualifiers may follow a name, after its
 * parameters. */
static bool has_second_word(const char *name)
{
    struct nesting nesting = {0};
    bool follows_word = false, follows_parameters = false;
    for (const char *at = name; *at; at++) {
        if (nest(&nesting, *at) && follows_word && *at == ' ' && is_word_character(at[1]) &&
            !(follows_parameters && starts_with_qualifier(at + 1)))
            return true;
        follows_word = *at == ' ' ? follows_word : is_word_character(*at) || *at == '>' || *at == ')';
        follows_parameters = *at == ')' || (follows_parameters && *at != ':');
    }
    return false;
}

/* What compilers add has names of its own make, such as ".omp_outlined." or "TLS init function for x". */
static bool is_made_by_compiler(const char *name)
{
    return starts_with_any(name, LIST(".omp", ".red_", "_GLOBAL__", "TLS init function for ",
                                      "TLS wrapper function for ", "initializer for module ",
                                      "transaction clone for ", "non-transaction clone for ")) ||
           strstr(name, "thunk to ");
}

/* In any case. These can have dots, as in "__solver.details_MOD_left" and "master.0.push_". */
static bool is_fortran_symbol(const char *name)
{
    const char *end = name;
    while (is_word_character(*end) || *end == '.')
        end++;
    return !*end && (fnmatch("__*_MOD_*", name, FNM_CASEFOLD) == 0 ||
                     fnmatch("master.[0-9]*.*", name, FNM_CASEFOLD) == 0);
}

/* Returns why no function can have this name, or null. */
static const char *fault_of_name(const char *name)
{
    if (!is_utf8(name))
        return "it is not in UTF-8";
    const char *plain = with_empty_parentheses(without_operator_signs(name));
    char *key = format("%s", plain);
    name_key_write(key, plain);
    if (is_made_by_compiler(name) || is_fortran_symbol(name) ||
        (is_qualified_name(key) && !has_second_word(plain)))
        return NULL;
    if (after_file_mark(name) || strpbrk(key, "/."))
        return "it is no function's name; for files, use --iflame-exclude-file=TEXT or a line 'file:TEXT'";
    return WHOLE_NAME;
}

/* Returns why no path can contain this text, or null. */
static const char *fault_of_file(const char *text)
{
    if (!*text)
        return "\"file:\" needs a part of a path after it";
    if (strpbrk(text, "*?") || *text == '^' || ends_with(text, "$"))
        return "give a plain part of a path, such as vendor/ or .pb.cc, with no wildcard";
    if (strchr(text, '\\'))
        return "write a path with '/' and no backslash";
    if (starts_with(text, "~/") || strstr(text, "${") || strstr(text, "$(") || *text == '$')
        return "'~' and variables are not expanded here; write the path out";
    return starts_with(text, "//") ? "give a part of a path, and not a URL" : NULL;
}

/* A declaration that was copied ends in ';', and an item of a list in ','. */
static const char *without_terminator(const char *entry)
{
    bool has_one = (ends_with(entry, ";") || ends_with(entry, ",")) && !strstr(entry, OPERATOR);
    return has_one ? copy(entry, strlen(entry) - 1) : entry;
}

/* In a key, the '<' of "operator <" would open template arguments. */
static const char *with_attached_angles(const char *name)
{
    for (const char *at = name; (at = after_next_operator(name, at));) {
        int length = (int)(at - name);
        const char *sign = at + strspn(at, " ");
        name = *sign == '<' ? format("%.*s%s", length, name, sign) : name;
        at = name + length;
    }
    return name;
}

/* `place` starts a message. */
static void add_name(struct settings *settings, const char *entry, const char *place)
{
    const char *name = without_quotes(without_terminator(entry));
    char fortran_name[FORTRAN_NAME_SIZE];
    if (write_fortran_name(fortran_name, name))
        name = format("%s", fortran_name);
    name = starts_with(name, "_Z") ? function_name(name) : with_attached_angles(name);
    if (fault_of_name(name))
        fail("%scannot exclude '%s': %s", place, entry, fault_of_name(name));
    add(&settings->excluded_names, name);
}

static void add_file(struct settings *settings, const char *entry, const char *place)
{
    const char *text = without_quotes(entry);
    if (fault_of_file(text))
        fail("%scannot exclude the files '%s': %s", place, text, fault_of_file(text));
    add(&settings->excluded_files, text);
}

void exclude_name(struct settings *settings, const char *name)
{
    add_name(settings, name, "");
}

void exclude_file(struct settings *settings, const char *text)
{
    if (after_file_mark(text))
        fail("cannot exclude the files '%s': leave out 'file:', which is for --iflame-exclude-from", text);
    add_file(settings, text, "");
}

/* A '#' within a word, as in a lambda's name, starts no comment. */
static const char *without_comment(const char *line)
{
    size_t length = 0;
    while (line[length] && (line[length] != '#' || (length > 0 && !isblank((unsigned char)line[length - 1]))))
        length++;
    return copy(line, length);
}

static const char *read_list(const char *path)
{
    const char *content = read_file(path);
    if (!content)
        fail("cannot read the exclusions in %s: %s; in a build that changes folder, give the full path", path,
             strerror(errno));
    struct stat status;
    bool has_null =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > strlen(content);
    if (has_null || starts_with_any(content, LIST("\xff\xfe", "\xfe\xff")))
        fail("the exclusions in %s are in UTF-16, or are no text; save the file as UTF-8", path);
    return content;
}

void exclude_from(struct settings *settings, const char *path)
{
    size_t number = 1;
    for (const char *line = read_list(path); *line; number++) {
        size_t length = strcspn(line, "\r\n");
        const char *entry = without_quotes(without_comment(without_invisibles(copy(line, length))));
        const char *place = format("%s:%zu: ", path, number);
        if (after_file_mark(entry))
            add_file(settings, after_file_mark(entry), place);
        else if (*entry)
            add_name(settings, entry, place);
        line += length + (starts_with(line + length, "\r\n") ? 2 : line[length] != '\0');
    }
}
