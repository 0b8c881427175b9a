#include "wrapper/gcc_stage.h"

#include <string.h>
#include <unistd.h>

#include "wrapper/command.h"
#include "wrapper/gcc_marks.h"
#include "wrapper/gcc_names.h"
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

static void offer_input(const struct stage *stage)
{
    if (is_one_of(stage->input, LIST("-", "/dev/stdin")))
        rewind_standard_input();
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
        run(words_with(stage->options, LIST(stage->input, "-E", "-o", preprocessed)), RUN_QUERIED).status;

    /* The usual compile comes first, so that a faulty source gets the usual messages. */
    bool is_stream =
        equal(stage->output, "-") || (path_exists(stage->output) && !is_regular_file(stage->output));
    const char *usual_output = is_stream ? temporary_path("plain.s") : stage->output;
    offer_input(stage);
    int status = run(words_with(without_options(stage->original, NULL, LIST("-o")), LIST("-o", usual_output)),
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
    struct name_selection names = {0};
    if (may_define_excluded_function(&exclusions, source))
        names = select_names(stage->options, source, &exclusions);
    struct marks marks = {&exclusions, stage->system_patterns, redefines, names.places.items};
    struct words command = words_with(stage->options, unmarking_options(stage->options).items);
    add_each(&command, names.options.items);
    const char *marked = temporary_path("marked.i");
    bool differs = write_marked_source(source, &marks, marked) || exclusions.applied.count || redefines;
    /* A pipe was empty by the time of the usual compile. */
    if (differs || is_stream || !is_regular_file(stage->input))
        run_quietly(words_with(command, LIST(exclude_file_option(FILE_MARK), "-w", "-fpreprocessed", marked,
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
    /* gcc passes no signal on, and a later compile would bring back the output that it removed. */
    end_with_parent();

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
