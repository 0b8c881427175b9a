#include "wrapper/ir_module.h"

#include <ctype.h>
#include <string.h>

#include "wrapper/tokens.h"

/* Lines by the number that they define, such as !12 or attributes #3. */
struct numbered {
    const char **lines;
    size_t count;
};

const char *ir_find(const char *line, const char *text)
{
    for (bool quoted = false; *line; line++) {
        if (!quoted && *line == *text && starts_with(line, text))
            return line;
        quoted ^= *line == '"';
    }
    return NULL;
}

static const char *read_string(const char *opening_quote)
{
    char *string = copy(opening_quote + 1, strcspn(opening_quote + 1, "\""));
    char *end = string;
    for (const char *at = string; *at; at++) {
        if (at[0] == '\\' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *end++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *end++ = *at;
            at += starts_with(at, "\\\\");
        }
    }
    *end = '\0';
    return string;
}

const char *ir_name(const char *at)
{
    if (*++at == '"') {
        const char *name = read_string(at);
        return name + (*name == '\1'); /* the sign of a name that was given with asm() */
    }
    size_t length = 0;
    while (is_word_character(at[length]) || at[length] == '.' || at[length] == '-')
        length++;
    return copy(at, length);
}

const char *ir_string_field(const char *node, const char *field)
{
    const char *at = ir_find(node, format("%s: \"", field));
    return at ? read_string(strchr(at, '"')) : "";
}

static struct numbered index_lines(struct words lines, const char *prefix)
{
    /* LLVM numbers without gaps, so no number reaches the count of lines. */
    struct numbered index = {calloc(lines.count + 1, sizeof *index.lines), 0};
    if (!index.lines)
        fail("out of memory");
    FOR_EACH (line, lines) {
        const char *rest = after(line, prefix);
        size_t number = rest && isdigit((unsigned char)*rest) ? strtoul(rest, NULL, 10) : lines.count;
        if (number < lines.count) {
            index.lines[number] = line;
            index.count = number < index.count ? index.count : number + 1;
        }
    }
    return index;
}

/* The line whose number follows `lead` in `line`, or null. */
static const char *follow(struct numbered index, const char *line, const char *lead)
{
    const char *at = line ? ir_find(line, lead) : NULL;
    size_t number = at ? strtoul(at + strlen(lead), NULL, 10) : index.count;
    return number < index.count ? index.lines[number] : NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp((*(struct ir_function *const *)left)->name, (*(struct ir_function *const *)right)->name);
}

static void sort_by_name(struct ir_module *module)
{
    for (size_t i = 0; i < module->function_count; i++) {
        module->by_name = make_room(module->by_name, i, sizeof(void *));
        module->by_name[i] = &module->functions[i];
    }
    if (module->by_name)
        qsort(module->by_name, module->function_count, sizeof(void *), compare_names);
}

struct ir_module read_ir_module(const char *path)
{
    struct ir_module module = {.lines = split(read_or_fail(path), "\n")};
    struct numbered groups = index_lines(module.lines, "attributes #");
    struct numbered nodes = index_lines(module.lines, "!");
    module.group_count = groups.count;
    for (size_t i = 0; i < module.lines.count; i++) {
        const char *line = module.lines.items[i];
        const char *name = starts_with(line, "define ") ? ir_find(line, "@") : NULL;
        if (!name)
            continue;
        const char *group = ir_find(line, " #");
        const char *attributes = follow(groups, line, " #");
        struct ir_function function = {
            .name = ir_name(name),
            .header = i,
            .group = group ? group + 1 : NULL,
            .attributes = attributes ? attributes : "",
            .file_node = follow(nodes, follow(nodes, line, "!dbg !"), " file: !"),
        };
        while (i + 1 < module.lines.count && !equal(module.lines.items[i], "}"))
            i++;
        function.end = i;
        module.functions = make_room(module.functions, module.function_count, sizeof function);
        module.functions[module.function_count++] = function;
    }
    free(groups.lines);
    free(nodes.lines);
    sort_by_name(&module);
    return module;
}

const struct ir_function *find_ir_function(const struct ir_module *module, const char *name)
{
    struct ir_function *key = &(struct ir_function){.name = name};
    struct ir_function **found = module->by_name ? bsearch(&key, module->by_name, module->function_count,
                                                           sizeof(void *), compare_names)
                                                 : NULL;
    return found ? *found : NULL;
}
