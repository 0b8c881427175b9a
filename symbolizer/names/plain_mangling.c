/* This walks the grammar of the Itanium C++ ABI, section 5.1, copying what it reads. A function that is
 * named for a production reads one of it.
 *
 * A name refers back to its earlier types and prefixes by number ("S_", "S0_", ...), also to those in the
 * parts that are left out. So references are renumbered, and one to text that was left out is replaced by
 * reading that text again. */
#include "symbolizer/names/plain_mangling.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define BASE_36 DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { MOST_CANDIDATES = 2048, MOST_BYTES_READ = 4 * LONGEST_MANGLED, LEFT_OUT = -1 };

/* What a reference can stand for: a type, or the components of a name without any "N" and "E" around them. */
struct candidate {
    const char *start, *end;
    bool is_name;
    int new_number; /* or LEFT_OUT */
};

struct rewriter {
    const char *at;
    char *output;
    size_t written, bytes_read;
    int omitting, rereading; /* depths */
    bool in_conversion;      /* template arguments after the type belong to the operator */
    bool scopes_are_types;   /* gcc writes `A::b` as "sr1A1b", and the ABI as "sr1AE1b" */
    int candidate_count, new_count;
    struct candidate candidates[MOST_CANDIDATES];
    jmp_buf failed;
};

typedef void production(struct rewriter *);
static production encoding, name, component, type, expression, template_argument;

static void require(struct rewriter *r, bool condition)
{
    if (!condition)
        longjmp(r->failed, 1);
}

static void emit(struct rewriter *r, const char *text, size_t length)
{
    if (r->omitting)
        return;
    require(r, length <= LONGEST_MANGLED - r->written);
    memcpy(r->output + r->written, text, length);
    r->written += length;
}

static void skip(struct rewriter *r, size_t length)
{
    r->bytes_read += length;
    require(r, r->bytes_read <= MOST_BYTES_READ && strnlen(r->at, length) == length);
    r->at += length;
}

static void copy(struct rewriter *r, size_t length)
{
    skip(r, length);
    emit(r, r->at - length, length);
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

/* Whether the next character is `first`, and the one after it is among `seconds`. */
static bool sees(const struct rewriter *r, char first, const char *seconds)
{
    return r->at[0] == first && is_one_of(r->at[1], seconds);
}

static bool skipped(struct rewriter *r, const char *text)
{
    bool found = strncmp(r->at, text, strlen(text)) == 0;
    if (found)
        skip(r, strlen(text));
    return found;
}

static bool copied(struct rewriter *r, const char *text)
{
    bool found = skipped(r, text);
    if (found)
        emit(r, text, strlen(text));
    return found;
}

static void copy_any(struct rewriter *r, const char *set)
{
    copy(r, strspn(r->at, set));
}

static void copy_through(struct rewriter *r, const char *end)
{
    copy(r, strcspn(r->at, end) + 1);
}

static void repeat_through(struct rewriter *r, production *item, const char *end)
{
    while (!copied(r, end))
        item(r);
}

static void omit(struct rewriter *r, production *part)
{
    r->omitting++;
    part(r);
    r->omitting--;
}

static void add_candidate(struct rewriter *r, const char *start, const char *end, bool is_name)
{
    int new_number = r->omitting ? LEFT_OUT : r->new_count++;
    if (r->rereading)
        return;
    require(r, r->candidate_count < MOST_CANDIDATES);
    r->candidates[r->candidate_count++] = (struct candidate){start, end, is_name, new_number};
}

/* NOLINTBEGIN(misc-no-recursion): the grammar is recursive, and MOST_BYTES_READ bounds the depth. */

static void optional_constraint(struct rewriter *r)
{
    if (skipped(r, "Q"))
        omit(r, expression);
}

static void optional_template_arguments(struct rewriter *r)
{
    if (!copied(r, "I"))
        return;
    bool in_conversion = r->in_conversion;
    r->in_conversion = false;
    repeat_through(r, template_argument, "E");
    r->in_conversion = in_conversion;
}

static bool sees_parameter_declaration(const struct rewriter *r)
{
    return sees(r, 'T', "yknpt");
}

static void parameter_declaration(struct rewriter *r)
{
    if (skipped(r, "Tk")) {
        emit(r, "Ty", 2);
        omit(r, name);
    } else if (copied(r, "Tn")) {
        type(r);
    } else if (copied(r, "Tp")) {
        parameter_declaration(r);
    } else if (copied(r, "Tt")) {
        repeat_through(r, parameter_declaration, "E");
    } else {
        require(r, copied(r, "Ty"));
    }
    optional_constraint(r);
}

static void template_argument(struct rewriter *r)
{
    if (sees_parameter_declaration(r))
        omit(r, parameter_declaration);
    if (copied(r, "X"))
        repeat_through(r, expression, "E");
    else if (copied(r, "J") || copied(r, "I"))
        repeat_through(r, template_argument, "E");
    else if (*r->at == 'L')
        expression(r);
    else
        type(r);
    optional_constraint(r);
}

static void template_parameter(struct rewriter *r)
{
    copy(r, 1);
    if (*r->at == 'L') /* the level of nesting */
        skip(r, strcspn(r->at, "_") + 1);
    copy_any(r, DIGITS);
    require(r, copied(r, "_"));
}

static void source_name(struct rewriter *r)
{
    require(r, is_one_of(*r->at, DIGITS));
    size_t length = strtoul(r->at, NULL, 10);
    copy_any(r, DIGITS);
    require(r, length <= LONGEST_MANGLED);
    copy(r, length);
}

static void operator_name(struct rewriter *r)
{
    if (copied(r, "cv")) {
        r->in_conversion = true;
        type(r);
        r->in_conversion = false;
    } else if (copied(r, "li")) {
        source_name(r);
    } else {
        require(r, *r->at >= 'a' && *r->at <= 'z');
        copy(r, 2);
    }
}

static void lambda_parameter(struct rewriter *r)
{
    if (sees_parameter_declaration(r))
        parameter_declaration(r);
    else
        type(r);
    optional_constraint(r);
}

static void unqualified_name(struct rewriter *r)
{
    for (const char *module = r->at; copied(r, "WP") || copied(r, "W");) {
        source_name(r);
        add_candidate(r, module, r->at, true);
    }
    skipped(r, "F"); /* a constrained friend */
    copied(r, "L");
    if (is_one_of(*r->at, DIGITS)) {
        source_name(r);
    } else if (copied(r, "Ul")) {
        repeat_through(r, lambda_parameter, "E");
        copy_through(r, "_");
    } else if (copied(r, "Ut")) {
        copy_through(r, "_");
        r->new_count += !r->omitting; /* libiberty numbers an unnamed type twice */
    } else if (copied(r, "CI")) {
        copy(r, 1);
        type(r);
    } else if (sees(r, 'C', DIGITS) || sees(r, 'D', DIGITS)) {
        copy(r, 2);
    } else {
        operator_name(r);
    }
    while (copied(r, "B"))
        source_name(r);
}

/* Reads the components of a name as far as `end`, or else as far as its closing "E". */
static void components(struct rewriter *r, const char *end)
{
    const char *start = r->at;
    while (end ? r->at < end : *r->at != 'E') {
        bool is_new = !is_one_of(*r->at, "SMD") || sees(r, 'D', DIGITS);
        component(r);
        if (is_new && (end || *r->at != 'E'))
            add_candidate(r, start, r->at, true);
    }
}

static void reread(struct rewriter *r, struct candidate *candidate)
{
    const char *resume_at = r->at;
    r->at = candidate->start;
    r->rereading++;
    if (candidate->is_name)
        components(r, candidate->end);
    else
        type(r);
    r->rereading--;
    r->at = resume_at;
    candidate->new_number = r->new_count - 1;
}

static void emit_base_36(struct rewriter *r, int number)
{
    if (number >= 36)
        emit_base_36(r, number / 36);
    emit(r, &BASE_36[number % 36], 1);
}

/* Returns whether it has opened a nested name, which only one that `stands_alone` may need. */
static bool substitution(struct rewriter *r, bool stands_alone)
{
    if (!sees(r, 'S', BASE_36 "_")) { /* an abbreviation, such as "Sa" for std::allocator */
        copy(r, 2);
        return false;
    }
    size_t digits = strspn(r->at + 1, BASE_36);
    require(r, digits <= 3 && r->at[1 + digits] == '_');
    long number = digits ? strtol(r->at + 1, NULL, 36) + 1 : 0;
    require(r, number < r->candidate_count);
    skip(r, digits + 2);

    struct candidate *candidate = &r->candidates[number];
    if (candidate->new_number == LEFT_OUT && !r->omitting) {
        bool opens = stands_alone && candidate->is_name;
        emit(r, "N", opens);
        reread(r, candidate);
        return opens;
    }
    emit(r, "S", 1);
    if (candidate->new_number > 0)
        emit_base_36(r, candidate->new_number - 1);
    emit(r, "_", 1);
    return false;
}

static void component(struct rewriter *r)
{
    if (*r->at == 'S')
        substitution(r, false);
    else if (*r->at == 'I')
        optional_template_arguments(r);
    else if (*r->at == 'T')
        template_parameter(r);
    else if (sees(r, 'D', "tT"))
        type(r);
    else if (!copied(r, "M"))
        unqualified_name(r);
}

static void local_name(struct rewriter *r)
{
    encoding(r);
    require(r, copied(r, "E"));
    if (sees(r, 'd', DIGITS "_")) /* in a default argument */
        copy_through(r, "_");
    name(r);
    if (sees(r, '_', DIGITS))
        copy(r, 2);
    else if (copied(r, "__"))
        copy_through(r, "_");
}

static void name(struct rewriter *r)
{
    const char *start = r->at;
    if (copied(r, "N")) {
        skipped(r, "H"); /* an explicit object parameter */
        copy_any(r, "rVKRO");
        components(r, NULL);
        copy(r, 1);
    } else if (copied(r, "Z")) {
        local_name(r);
    } else if (*r->at == 'S' && !sees(r, 'S', "t")) {
        bool opened = substitution(r, true);
        optional_template_arguments(r);
        emit(r, "E", opened);
    } else {
        copied(r, "St");
        unqualified_name(r);
        if (*r->at == 'I')
            add_candidate(r, start, r->at, true);
        optional_template_arguments(r);
    }
}

static void function_type(struct rewriter *r)
{
    if (copied(r, "DO"))
        repeat_through(r, expression, "E");
    copied(r, "Do");
    copied(r, "Dx");
    require(r, copied(r, "F"));
    while (!copied(r, "E") && !copied(r, "RE") && !copied(r, "OE"))
        type(r);
}

/* An array or a vector. */
static void sized_type(struct rewriter *r)
{
    if (is_one_of(*r->at, DIGITS "_"))
        copy_any(r, DIGITS);
    else
        expression(r);
    require(r, copied(r, "_"));
    type(r);
}

/* A built-in type is no candidate. */
static bool builtin_type(struct rewriter *r)
{
    if (is_one_of(*r->at, "abcdefghijlmnostvwxyz")) {
        copy(r, 1);
    } else if (sees(r, 'D', "acdefhinsu")) {
        copy(r, 2);
    } else if (copied(r, "DF")) {
        copy_through(r, "_bx");
    } else if (sees(r, 'D', "kK")) { /* a constrained `auto` or `decltype(auto)` */
        emit(r, r->at[1] == 'k' ? "Da" : "Dc", 2);
        skip(r, 2);
        omit(r, name);
    } else {
        return false;
    }
    return true;
}

static void class_type(struct rewriter *r)
{
    const char *start = r->at;
    name(r);
    if (*start == 'N')
        add_candidate(r, start + 1, r->at - 1, true);
    else if (*start != 'S' || start[1] == 't' || r->at[-1] == 'E') /* more than a substitution */
        add_candidate(r, start, r->at, *start != 'Z');
}

static void type(struct rewriter *r)
{
    const char *start = r->at;
    size_t qualifiers = strspn(start, "rVK");
    copy(r, qualifiers);
    if (*r->at == 'F' || sees(r, 'D', "oOx")) {
        function_type(r);
    } else if (qualifiers || copied(r, "P") || copied(r, "R") || copied(r, "O") || copied(r, "C") ||
               copied(r, "Dp")) {
        type(r);
    } else if (copied(r, "M")) {
        type(r);
        type(r);
    } else if (copied(r, "A") || copied(r, "Dv_") || copied(r, "Dv")) {
        sized_type(r);
    } else if (copied(r, "Dt") || copied(r, "DT")) {
        repeat_through(r, expression, "E");
    } else if (*r->at == 'T') {
        template_parameter(r);
        if (*r->at == 'I' && !r->in_conversion) {
            add_candidate(r, start, r->at, false);
            optional_template_arguments(r);
        }
    } else if (sees(r, 'U', DIGITS) || *r->at == 'u') { /* a vendor's qualifier or type */
        copy(r, 1);
        source_name(r);
        optional_template_arguments(r);
        if (*start == 'U')
            type(r);
    } else {
        if (!builtin_type(r))
            class_type(r);
        return;
    }
    add_candidate(r, start, r->at, false);
}

static void unresolved_name(struct rewriter *r)
{
    copied(r, "on");
    unqualified_name(r);
    optional_template_arguments(r);
}

static void scope(struct rewriter *r)
{
    if (is_one_of(*r->at, DIGITS) && !r->scopes_are_types)
        repeat_through(r, unresolved_name, "E");
    else
        type(r);
}

static void literal(struct rewriter *r)
{
    if (copied(r, "_Z") || copied(r, "Z"))
        encoding(r);
    else
        type(r);
    copy_through(r, "E");
}

/* Its level of nesting and its qualifiers are left out. */
static void function_parameter(struct rewriter *r)
{
    skip(r, strcspn(r->at, "p"));
    emit(r, "f", 1);
    copy(r, 1);
    skip(r, strspn(r->at, "rVK"));
    if (!copied(r, "T")) /* `this` */
        copy_through(r, "_");
}

static void requirement(struct rewriter *r)
{
    if (copied(r, "T")) {
        type(r);
        return;
    }
    require(r, copied(r, "X") || copied(r, "Q"));
    expression(r);
    copied(r, "N");
    if (copied(r, "R"))
        name(r);
}

/* Each letter stands for an operand, as operand() reads it. Any other operator has two expressions. */
static const struct {
    const char *codes, *operands;
} operators[] = {
    {"ad aw az co da de dl gs mm ng nt nx pp ps sp sz sZ te tw", "e"},
    {"at st ti dn", "t"},
    {"cc dc rc sc", "te"},
    {"cl il pi", "E"},
    {"cv", "tc"},
    {"dX qu", "eee"},
    {"fl fr", "oe"},
    {"fL fR", "oee"},
    {"na nw", "_ti"},
    {"rq", "R"},
    {"rQ", "TR"},
    {"sP", "A"},
    {"sr", "sn"},
    {"tl", "tE"},
    {"tr", ""},
};

static void operand(struct rewriter *r, char kind)
{
    switch (kind) {
    case 'e':
        expression(r);
        break;
    case 't':
        type(r);
        break;
    case 's':
        scope(r);
        break;
    case 'n':
        unresolved_name(r);
        break;
    case 'o':
        operator_name(r);
        break;
    case 'A':
        repeat_through(r, template_argument, "E");
        break;
    case 'E':
        repeat_through(r, expression, "E");
        break;
    case 'R':
        repeat_through(r, requirement, "E");
        break;
    case 'T':
        repeat_through(r, type, "_");
        break;
    case '_':
        repeat_through(r, expression, "_");
        break;
    case 'c': /* what is converted: a list, or one expression */
        operand(r, copied(r, "_") ? 'E' : 'e');
        break;
    default: /* an initializer, if any */
        if (!copied(r, "E"))
            expression(r);
    }
}

static const char *operands_of(const char *code)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (memmem(operators[i].codes, strlen(operators[i].codes), code, 2))
            return operators[i].operands;
    }
    return "ee";
}

/* libiberty knows no such thing, so it becomes the sum of the whole object and an offset in bytes. */
static void subobject(struct rewriter *r)
{
    skip(r, strlen("so"));
    omit(r, type);
    emit(r, "pl", 2);
    expression(r);
    size_t digits = strspn(r->at, "n" DIGITS);
    emit(r, "Li0", digits ? 2 : 3);
    copy(r, digits);
    skip(r, strspn(r->at, "_p" DIGITS)); /* which member of a union, and whether it is past the end */
    require(r, copied(r, "E"));
}

static void expression(struct rewriter *r)
{
    if (copied(r, "L")) {
        literal(r);
    } else if (*r->at == 'T') {
        template_parameter(r);
    } else if (sees(r, 'f', "p") || (sees(r, 'f', "L") && is_one_of(r->at[2], DIGITS))) {
        function_parameter(r);
    } else if (is_one_of(*r->at, DIGITS) || sees(r, 'o', "n")) {
        unresolved_name(r);
    } else if (sees(r, 's', "o")) {
        subobject(r);
    } else if (copied(r, "u")) { /* a vendor's built-in */
        source_name(r);
        operand(r, 'A');
    } else if (copied(r, "pp_") || copied(r, "mm_")) {
        expression(r);
    } else {
        require(r, *r->at >= 'a' && *r->at <= 'z');
        copy(r, 2);
        for (const char *kind = operands_of(r->at - 2); *kind; kind++)
            operand(r, *kind);
    }
}

static void parameters(struct rewriter *r)
{
    if (skipped(r, "Ua9enable_if")) /* clang's attribute */
        omit(r, optional_template_arguments);
    while (*r->at && !is_one_of(*r->at, "EQ"))
        type(r);
    optional_constraint(r);
}

/* Reads an encoding up to its parameters. */
static void entity(struct rewriter *r)
{
    if (sees(r, 'T', "hv")) { /* a thunk, and its offsets */
        copy(r, 2);
        copy_any(r, DIGITS "n_");
        encoding(r);
    } else if (copied(r, "TA")) {
        template_argument(r);
    } else {
        name(r);
    }
}

static void encoding(struct rewriter *r)
{
    entity(r);
    parameters(r);
}

/* NOLINTEND(misc-no-recursion) */

static bool rewrite(struct rewriter *r, bool with_parameters)
{
    if (setjmp(r->failed))
        return false;
    require(r, copied(r, "_Z"));
    entity(r);
    if (with_parameters) {
        parameters(r);
        require(r, !*r->at);
    }
    r->output[r->written] = '\0';
    return true;
}

bool write_plain_mangling(char plain[static LONGEST_MANGLED + 1], const char *mangled, bool with_parameters)
{
    struct rewriter r = {.at = mangled, .output = plain};
    if (rewrite(&r, with_parameters))
        return true;
    r = (struct rewriter){.at = mangled, .output = plain, .scopes_are_types = true};
    return rewrite(&r, with_parameters);
}
