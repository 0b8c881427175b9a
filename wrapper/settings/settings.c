#include "wrapper/settings/settings.h"

#include <errno.h>
#include <string.h>

#include "wrapper/settings/exclusion_entries.h"
#include "wrapper/support/quoting.h"

#define PREFIX "--iflame-"

static void set_compiler(struct settings *settings, const char *value)
{
    settings->compiler = value;
}

static void set_system_headers(struct settings *settings, const char *value)
{
    (void)value;
    settings->system_headers = true;
}

static void set_no_hooks(struct settings *settings, const char *value)
{
    (void)value;
    settings->no_hooks = true;
}

static void set_no_pass(struct settings *settings, const char *value)
{
    (void)value;
    settings->no_pass = true;
}

static void set_time_all(struct settings *settings, const char *value)
{
    (void)value;
    settings->time_all = true;
}

static void set_verbose(struct settings *settings, const char *value)
{
    (void)value;
    settings->verbose = true;
}

static void print_help(struct settings *settings, const char *value);

static const struct option {
    const char *name;
    const char *value_name;
    void (*apply)(struct settings *settings, const char *value);
    const char *help;
} options[] = {
    {"compiler", "CMD", set_compiler, "the real compiler, such as clang or 'ccache gcc'"},
    {"exclude", "NAME", exclude_name, "no hooks in the functions of exactly this name"},
    {"exclude-file", "TEXT", exclude_file, "no hooks in the files whose path contains TEXT"},
    {"exclude-from", "FILE", exclude_from, "read exclusions: NAME or file:TEXT, one a line"},
    {"system-headers", NULL, set_system_headers, "instrument system headers too"},
    {"no-hooks", NULL, set_no_hooks, "count nothing: build a program that is only sampled"},
    {"time-all", NULL, set_time_all, "let even functions with no call or loop be timed"},
    {"no-pass", NULL, set_no_pass, "count with called hooks, which is much slower"},
    {"verbose", NULL, set_verbose, "print the real commands"},
    {"help", NULL, print_help, "print this help"},
};

static const char *usage_of(const struct option *option)
{
    return option->value_name ? format(PREFIX "%s=%s", option->name, option->value_name)
                              : format(PREFIX "%s", option->name);
}

static void print_help(struct settings *settings, const char *value)
{
    (void)settings, (void)value;
    printf("Usage: %s [OPTION]... [COMPILER ARGUMENT]...\n"
           "Compile and link with gcc, clang or gfortran, so that the program records its calls.\n\n",
           program_invocation_short_name);
    for (size_t i = 0; i < LENGTH(options); i++)
        printf("  %-28s%s\n", usage_of(&options[i]), options[i].help);
    puts("\nThese options are also read from IFLAME_FLAGS. IFLAME_CC, IFLAME_CXX and IFLAME_FC\n"
         "name the real compilers, which are cc, c++ and gfortran by default.\n\n"
         "iflame " IFLAME_VERSION ". See iflame-cc(1).");
    exit(EXIT_SUCCESS);
}

static void apply_option(struct settings *settings, const char *argument)
{
    for (size_t i = 0; i < LENGTH(options); i++) {
        const char *rest = after(argument + strlen(PREFIX), options[i].name);
        if (!rest || (*rest && *rest != '='))
            continue;
        if (options[i].value_name ? !*rest || !rest[1] : *rest != '\0')
            fail("%s: write this option as %s", argument, usage_of(&options[i]));
        options[i].apply(settings, *rest ? rest + 1 : NULL);
        return;
    }
    fail("unknown option %s; " PREFIX "help lists the options", argument);
}

struct words take_settings(struct settings *settings, struct words arguments)
{
    struct words others = {0};
    FOR_EACH (argument, arguments) {
        if (starts_with(argument, PREFIX))
            apply_option(settings, argument);
        else
            add(&others, argument);
    }
    return others;
}

void read_environment_settings(struct settings *settings)
{
    struct words others = take_settings(settings, split_quoted(getenv("IFLAME_FLAGS")));
    if (others.count)
        fail("IFLAME_FLAGS holds '%s', but takes only " PREFIX "* options; give the compiler's own flags in "
             "CFLAGS, CXXFLAGS or FFLAGS",
             others.items[0]);
}
