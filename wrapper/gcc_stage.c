#include "wrapper/gcc_stage.h"

#include <string.h>
#include <unistd.h>

#include "wrapper/command.h"
#include "wrapper/gcc_marks.h"
#include "wrapper/gcc_redefinitions.h"
#include "wrapper/path.h"
#include "wrapper/process.h"
#include "wrapper/quoting.h"

/* A run of cc1 or cc1plus. */
struct stage {
    struct words original;
    struct words options; /* without the input and the outputs */
    const char *input;
    const char *output;
    struct words system_patterns;
};

/* A function in gcc's call graph. */
struct function {
    const char *linkage_name;
    const char *place; /* of its name, in the preprocessed source */
    bool is_excluded;
};

struct functions {
    struct function *items;
    size_t count;
};

const char *stage_option(const struct settings *settings, struct words system_patterns)
{
    struct words words = settings_as_options(settings);
    add_each(&words, system_patterns.items);
    write_file(temporary_path("settings"), join_quoted(words.items));
    /* gcc splits the value at commas, which the wrapper's own path may hold. */
    const char *link = temporary_path(base_name(own_path()));
    if (symlink(own_path(), link) != 0)
        fail("cannot create the link %s; set TMPDIR to a folder that can hold links", link);
    return format("%s," STAGE_OPTION "%s", link, temporary_folder());
}

const char *exclude_file_option(const char *pattern)
{
    struct words parts = split(pattern, ",");
    const char *option = format("-finstrument-functions-exclude-file-list=%s", parts.items[0]);
    for (size_t i = 1; i < parts.count; i++)
        option = format("%s\\,%s", option, parts.items[i]);
    return option;
}

static struct stage read_stage(struct words command, struct words system_patterns)
{
    struct stage stage = {
        .original = command, .output = option_value(command, "-o"), .system_patterns = system_patterns};
    struct words pattern_options = {0};
    FOR_EACH (pattern, system_patterns)
        add(&pattern_options, exclude_file_option(pattern));
    add(&pattern_options, "-MP");
    struct words rest =
        without_options(command, pattern_options.items, LIST("-o", "-MD", "-MMD", "-MF", "-MQ", "-MT"));
    for (size_t i = 0; i < rest.count; i++) {
        const char *word = rest.items[i];
        bool is_value =
            i == 0 || takes_separate_value(rest.items[i - 1]) || starts_with(rest.items[i - 1], "-auxbase");
        if (!stage.input && !is_value && (word[0] != '-' || !word[1]))
            stage.input = word;
        else
            add(&stage.options, word);
    }
    return stage;
}

static struct words stage_with(struct words options, const char *const *more)
{
    struct words command = {0};
    add_each(&command, options.items);
    add_each(&command, more);
    return command;
}

static void offer_input(const struct stage *stage)
{
    if (is_one_of(stage->input, LIST("-", "/dev/stdin")))
        rewind_standard_input();
}

/* Reads a line such as: node: { title: "a.cpp:_ZL1fv" label: "void f()\nflat.h:12:13" } */
static bool read_node(const char *line, struct words lines, struct function *function)
{
    const char *title = after(line, "node: { title: \"");
    const char *position = strstr(line, "\\nflat.h:");
    if (!title || !position)
        return false;
    char *rest;
    size_t line_number = strtoul(strchr(position, ':') + 1, &rest, 10);
    size_t column = strtoul(rest + 1, NULL, 10);
    if (line_number < 1 || line_number > lines.count || column < 1)
        return false;
    const char *name = copy(title, strcspn(title, "\""));
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    *function = (struct function){name + (*name == '*'), lines.items[line_number - 1] + column - 1, false};
    return true;
}

/* A hook call takes its function's address, so even those that are always inlined are in the graph. */
static struct functions list_functions(const struct stage *stage, const char *source)
{
    const char *flat = temporary_path("flat.i");
    struct words lines = write_flat_source(source, flat);
    struct words command =
        stage_with(without_options(stage->options, NULL, LIST("-dumpdir", "-dumpbase", "-dumpbase-ext")),
                   LIST("-fpreprocessed", flat, "-o", "/dev/null", "-dumpbase", temporary_path("graph"),
                        "-fcallgraph-info", "-w", "-g0", "-fno-lto", "-fno-test-coverage", "-fno-inline"));
    /* Not optimizing is quicker, but some code compiles only when constants are propagated. */
    if (run(stage_with(command, LIST("-O0")), RUN_QUERIED).status != 0)
        run_quietly(command);

    struct functions functions = {0};
    struct words graph = split(read_or_fail(temporary_path("graph.ci")), "\n");
    FOR_EACH (line, graph) {
        functions.items = make_room(functions.items, functions.count, sizeof *functions.items);
        functions.count += read_node(line, lines, &functions.items[functions.count]);
    }
    return functions;
}

static int compare_places(const void *left, const void *right)
{
    const char *left_place = *(const char *const *)left;
    const char *right_place = *(const char *const *)right;
    return (left_place > right_place) - (left_place < right_place);
}

static const struct function *kept_neighbour(struct functions functions, const struct function *function)
{
    for (size_t i = 0; i < functions.count; i++)
        if (!functions.items[i].is_excluded && functions.items[i].place == function->place)
            return &functions.items[i];
    return NULL;
}

static bool suits_gcc_list(struct functions functions, const char *name)
{
    for (size_t i = 0; i < functions.count; i++)
        if (!functions.items[i].is_excluded && strstr(function_name(functions.items[i].linkage_name), name))
            return false;
    return !strpbrk(name, "<({,");
}

/* Returns the places to mark. The members that the compiler writes for a class all share one place, so
 * these go in `options`, for gcc's own list, if that takes nothing else with them. */
static struct words find_excluded(struct functions functions, struct exclusions *exclusions,
                                  struct words *options)
{
    for (size_t i = 0; i < functions.count; i++)
        functions.items[i].is_excluded = excludes_function(exclusions, functions.items[i].linkage_name);
    struct words places = {0};
    for (size_t i = 0; i < functions.count; i++) {
        const struct function *function = &functions.items[i];
        if (!function->is_excluded)
            continue;
        const char *name = function_name(function->linkage_name);
        const struct function *neighbour = kept_neighbour(functions, function);
        if (neighbour && suits_gcc_list(functions, name)) {
            add(options, format("-finstrument-functions-exclude-function-list=%s", name));
            continue;
        }
        if (neighbour)
            say("warning: gcc cannot exclude %s without %s", name, function_name(neighbour->linkage_name));
        add(&places, function->place);
    }
    if (places.count)
        qsort(places.items, places.count, sizeof *places.items, compare_places);
    return places;
}

/* Options that take the marks out of debug information again, and keep the user's maps working. */
static struct words unmarking_options(struct words options)
{
    struct words result = {0};
    add_each(&result,
             LIST("-ffile-prefix-map=" ABSOLUTE_PATH_MARK "=", "-ffile-prefix-map=" RELATIVE_PATH_MARK "="));
    FOR_EACH (option, options) {
        const char *map = starts_with(option, "-f") ? strstr(option, "-prefix-map=") : NULL;
        if (!map)
            continue;
        map = strchr(map, '=') + 1;
        add(&result, format("%.*s%s%s", (int)(map - option), option,
                            *map == '/' ? ABSOLUTE_PATH_MARK : RELATIVE_PATH_MARK, map));
    }
    return result;
}

static int compile(const struct stage *stage, const struct settings *settings)
{
    const char *preprocessed = temporary_path("plain.i");
    offer_input(stage);
    int preprocessing =
        run(stage_with(stage->options, LIST(stage->input, "-E", "-o", preprocessed)), RUN_QUERIED).status;

    /* The usual compile comes first, so that a faulty source gets the usual messages. */
    bool is_stream =
        equal(stage->output, "-") || (path_exists(stage->output) && !is_regular_file(stage->output));
    const char *usual_output = is_stream ? temporary_path("plain.s") : stage->output;
    offer_input(stage);
    int status = run(stage_with(without_options(stage->original, NULL, LIST("-o")), LIST("-o", usual_output)),
                     RUN_SHOWN)
                     .status;
    if (status != 0)
        return status;
    /* A precompiled header can be used even when its source is gone. */
    if (preprocessing != 0 && !is_stream && !settings->excluded_names.count &&
        !settings->excluded_files.count)
        return EXIT_SUCCESS;
    if (preprocessing != 0)
        fail("gcc compiles %s but cannot preprocess it, which exclusions need", stage->input);

    const char *source = read_or_fail(preprocessed);
    struct exclusions exclusions = make_exclusions(settings);
    bool redefines = equal(base_name(stage->original.items[0]), "cc1") && source_may_redefine(source);
    struct marks marks = {&exclusions, stage->system_patterns, redefines, NULL};
    struct words command = stage_with(stage->options, unmarking_options(stage->options).items);
    if (may_define_excluded_function(&exclusions, source))
        marks.names = find_excluded(list_functions(stage, source), &exclusions, &command).items;
    const char *marked = temporary_path("marked.i");
    bool differs = write_marked_source(source, &marks, marked) || exclusions.applied.count || redefines;
    /* A pipe was empty by the time of the usual compile. */
    if (differs || is_stream || !is_regular_file(stage->input))
        run_quietly(stage_with(command, LIST(exclude_file_option(FILE_MARK), "-w", "-fpreprocessed", marked,
                                             "-o", stage->output)));
    return EXIT_SUCCESS;
}

void run_stage(const char *folder, struct words command)
{
    if (!command.count)
        fail(STAGE_OPTION " is for gcc to use");
    bool compiles = is_one_of(base_name(command.items[0]), LIST("cc1", "cc1plus"));
    FOR_EACH (word, command)
        compiles &= !equal(word, "-E") && !starts_with(word, "--output-pch");
    if (!compiles)
        finish_with(command);

    struct settings settings = {0};
    struct words patterns =
        take_settings(&settings, split_quoted(read_or_fail(format("%s/settings", folder))));
    if (settings.verbose)
        print_commands();
    /* The first wrapper removes its folder even if this one is killed. */
    setenv("TMPDIR", folder, 1);
    struct stage stage = read_stage(expand_response_files(command.items), patterns);
    if (!stage.input || !stage.output)
        fail("cannot find the input and output in gcc's command: %s", join_quoted(command.items));
    exit(compile(&stage, &settings));
}
