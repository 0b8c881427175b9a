#include "wrapper/gcc_names.h"

#include <string.h>

#include "wrapper/command.h"
#include "wrapper/gcc_marks.h"
#include "wrapper/process.h"

struct function {
    const char *linkage_name;
    const char *place;   /* of its name, in the preprocessed source */
    unsigned hook_calls; /* its own, and those of what is always inlined into it */
    bool is_excluded;
    bool is_listed; /* gcc's list takes its hooks */
};

struct graph {
    struct words command;       /* that writes it */
    struct words lines;         /* of the flat source */
    struct function *functions; /* by linkage name */
    size_t count;
};

/* From a title such as: a.cpp:_ZL1fv" */
static const char *linkage_name_of(const char *title)
{
    const char *name = copy(title, strcspn(title, "\""));
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    return name + (*name == '*');
}

/* Reads a line such as: node: { title: "a.cpp:_ZL1fv" label: "void f()\nflat.h:12:13" } */
static void read_node(struct graph *graph, const char *line)
{
    const char *title = after(line, "node: { title: \"");
    const char *position = strstr(line, "\\nflat.h:");
    if (!title || !position)
        return;
    char *rest;
    size_t line_number = strtoul(strchr(position, ':') + 1, &rest, 10);
    size_t column = strtoul(rest + 1, NULL, 10);
    if (line_number < 1 || line_number > graph->lines.count || column < 1)
        return;
    graph->functions = make_room(graph->functions, graph->count, sizeof *graph->functions);
    graph->functions[graph->count++] = (struct function){
        .linkage_name = linkage_name_of(title), .place = graph->lines.items[line_number - 1] + column - 1};
}

static int compare_functions(const void *left, const void *right)
{
    return strcmp(((const struct function *)left)->linkage_name,
                  ((const struct function *)right)->linkage_name);
}

static struct function *find_function(const struct graph *graph, const char *linkage_name)
{
    const struct function key = {.linkage_name = linkage_name};
    return graph->count ? bsearch(&key, graph->functions, graph->count, sizeof key, compare_functions) : NULL;
}

/* Reads a line such as: edge: { sourcename: "a.cpp:_ZL1fv" targetname: "__cyg_profile_func_enter" } */
static void read_edge(struct graph *graph, const char *line)
{
    const char *title = after(line, "edge: { sourcename: \"");
    if (!title || !strstr(line, "__cyg_profile_func_enter\""))
        return;
    struct function *caller = find_function(graph, linkage_name_of(title));
    if (caller)
        caller->hook_calls++;
}

/* A hook call takes its function's address, so even those that are always inlined are in the graph. */
static struct graph make_graph(struct words command, struct words lines, const char *const *options)
{
    struct words full_command = words_with(command, options);
    /* Not optimizing is quicker, but some code compiles only when constants are propagated. */
    if (run(words_with(full_command, LIST("-O0")), RUN_QUERIED).status != 0)
        run_quietly(full_command);

    struct graph graph = {.command = command, .lines = lines};
    struct words text = split(read_or_fail(temporary_path("graph.ci")), "\n");
    FOR_EACH (line, text)
        read_node(&graph, line);
    if (graph.count)
        qsort(graph.functions, graph.count, sizeof *graph.functions, compare_functions);
    FOR_EACH (line, text)
        read_edge(&graph, line);
    return graph;
}

static struct graph graph_of(struct words compiler, const char *source)
{
    const char *flat = temporary_path("flat.i");
    struct words command =
        words_with(without_options(compiler, NULL, LIST("-dumpdir", "-dumpbase", "-dumpbase-ext")),
                   LIST("-fpreprocessed", flat, "-o", "/dev/null", "-dumpbase", temporary_path("graph"),
                        "-fcallgraph-info", "-w", "-g0", "-fno-lto", "-fno-test-coverage", "-fno-inline"));
    return make_graph(command, write_flat_source(source, flat), NULL);
}

/* The linkage names of the functions that should keep their hooks, and that a mark at this place takes. */
static struct words kept_at(const struct graph *graph, const char *place)
{
    struct words kept = {0};
    for (size_t i = 0; i < graph->count; i++) {
        const struct function *function = &graph->functions[i];
        if (function->place == place && function->hook_calls && !function->is_excluded)
            add(&kept, function->linkage_name);
    }
    return kept;
}

/* gcc has its own spelling of an enclosing function and of the anonymous namespace. */
static const char *part_to_list(const char *linkage_name)
{
    const char *name = function_name(linkage_name);
    if (!starts_with(linkage_name, "_ZZ") && !strstr(name, ")::"))
        return name;
    const char *class = name;
    for (const char *member = name, *at; (at = strstr(member, "::")); member = at + 2)
        class = member;
    return class;
}

/* Spares a trial that would fail. A template's instances would also make the list too long. */
static bool may_suit_list(const struct graph *graph, const char *part)
{
    if (strpbrk(part, "({,") || strstr(part, ">::"))
        return false;
    for (size_t i = 0; i < graph->count; i++)
        if (!graph->functions[i].is_excluded && strstr(function_name(graph->functions[i].linkage_name), part))
            return false;
    return true;
}

static bool loses_hooks(const struct function *function, const struct graph *trial)
{
    const struct function *tried = find_function(trial, function->linkage_name);
    return (tried ? tried->hook_calls : 0) < function->hook_calls;
}

/* Accepts the options if they take no hooks that should stay. */
static bool try_list(struct graph *graph, const char *const *options, struct words *accepted)
{
    const struct graph trial = make_graph(graph->command, graph->lines, options);
    for (size_t i = 0; i < graph->count; i++)
        if (!graph->functions[i].is_excluded && loses_hooks(&graph->functions[i], &trial))
            return false;
    for (size_t i = 0; i < graph->count; i++)
        graph->functions[i].is_listed |= loses_hooks(&graph->functions[i], &trial);
    add_each(accepted, options);
    return true;
}

/* Returns the options that list the excluded functions which share their place with a kept one. */
static struct words list_those_that_share(struct graph *graph)
{
    struct words options = {0};
    for (size_t i = 0; i < graph->count; i++) {
        const struct function *function = &graph->functions[i];
        if (!function->is_excluded || !kept_at(graph, function->place).count)
            continue;
        const char *part = part_to_list(function->linkage_name);
        if (may_suit_list(graph, part))
            add_once(&options, format("-finstrument-functions-exclude-function-list=%s", part));
    }
    struct words accepted = {0};
    if (!options.count || try_list(graph, options.items, &accepted) || options.count == 1)
        return accepted;
    FOR_EACH (option, options)
        try_list(graph, LIST(option), &accepted);
    return accepted;
}

static int compare_places(const void *left, const void *right)
{
    const char *left_place = *(const char *const *)left;
    const char *right_place = *(const char *const *)right;
    return (left_place > right_place) - (left_place < right_place);
}

struct name_selection select_names(struct words compiler, const char *source, struct exclusions *exclusions)
{
    struct graph graph = graph_of(compiler, source);
    for (size_t i = 0; i < graph.count; i++)
        graph.functions[i].is_excluded = excludes_function(exclusions, graph.functions[i].linkage_name);
    struct name_selection selection = {.options = list_those_that_share(&graph)};
    for (size_t i = 0; i < graph.count; i++) {
        const struct function *function = &graph.functions[i];
        if (!function->is_excluded || function->is_listed)
            continue;
        add(&selection.places, function->place);
        struct words others = kept_at(&graph, function->place);
        FOR_EACH (other, others)
            if (note_lost_hooks(exclusions, other))
                say("warning: gcc cannot exclude %s without %s", function_name(function->linkage_name),
                    function_name(other));
    }
    if (selection.places.count)
        qsort(selection.places.items, selection.places.count, sizeof *selection.places.items, compare_places);
    return selection;
}
