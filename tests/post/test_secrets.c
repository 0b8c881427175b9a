/* No output holds a program's arguments or its source code unless the user asks for them. */
#include "post/commands/writers.h"
#include "tests/support/harness.h"

#include <stdlib.h>

#define SECRET "hunter2"
#define OLD_TRACE "\"$SOURCE_ROOT\"/tests/saved/fixtures/version-1001-arguments.bin"
#define BUILD "iflame-cc -O1 -g "

/* It has an allocator of its own, which the runtime records under argv[0]. */
static void build(void)
{
    run("mkdir -p src && cp \"$SOURCE_ROOT\"/tests/post/programs/secretive.c src/app.c");
    run(BUILD "\"$PWD\"/src/app.c -o app");
}

static void record(const char *trace, const char *command)
{
    run("IFLAME_ALLOC=on IFLAME_OUTPUT=%s bash -c '%s'", trace, command);
}

/* What a report writes and says, as text. */
static const char *everything(const char *options)
{
    return run("rm -f out; iflame-report %s -o out >said 2>&1 || { cat said >&2; false; } && "
               "{ gzip -dcf out; cat said; } | tr -d '\\0'",
               options);
}

static const char *option_of(const struct writer *writer)
{
    return text("--%s%s", writer->name, writer->argument ? "=work" : "");
}

/* Walks the tables of writers, so that it covers any that is added. */
static void assert_hidden_everywhere(const char *inputs)
{
    for (const struct writer *writer = writers; writer < writers + writer_count; writer++) {
        if (writer->write == write_info)
            continue;
        run("rm -f out; iflame-report %s %s -o out 2>said; test -s out || grep -q 'iflame-report: ' said",
            inputs, option_of(writer));
        const char *all = run("{ test ! -e out || gzip -dcf out; cat said; } | tr -d '\\0'");
        ck_assert_msg(!strstr(all, SECRET), "%s --%s shows the arguments", inputs, writer->name);
        ck_assert_msg(!strstr(all, "SOURCE_SECRET"), "%s --%s shows the source", inputs, writer->name);
    }
}

static void assert_hidden_in_diffs(const char *inputs)
{
    for (size_t i = 0; i < writer_count; i++) {
        if (!writers[i].write_diff)
            continue;
        const char *all = everything(text("diff %s --%s", inputs, writers[i].name));
        assert_lacks(all, SECRET);
        assert_lacks(all, "SOURCE_SECRET");
    }
}

static const struct {
    const char *command, *program;
} starts[] = {
    {"./app --password=" SECRET, "./app"},
    {"exec -a \"app --password=" SECRET "\" ./app", "app"},
    {"exec -a " SECRET " ./app x", "app"},
    {"exec -a " SECRET "/app ./app", "app"},
    {"exec -a \"\" ./app " SECRET, "app"},
    {"mkdir \"a b\"; cp app \"a b/c d\"; \"a b/c d\" " SECRET " \"a b/c d\"", "a b/c d"},
    {"$(ldd app | grep -o \"/[^ ]*/ld-[^ ]*\") ./app " SECRET, "./app"},
    {"echo \"#!$PWD/app " SECRET "\" >script; chmod +x script; ./script", "/app"},
};

START_TEST(only_info_shows_the_arguments)
{
    build();
    record("trace.bin", starts[_i].command);
    const char *title = run("iflame-report | head -n 1 | sed \"s|^$PWD||\"");
    ck_assert_str_eq(title, text("%s\n", starts[_i].program));
    assert_contains(everything("--info"), SECRET);
    assert_hidden_everywhere("trace.bin");
    assert_hidden_in_diffs("trace.bin trace.bin");

    run("iflame-report -o plain.iflame && iflame-report --arguments -o whole.iflame");
    assert_lacks(everything("plain.iflame --info --arguments"), SECRET);
    ck_assert_str_eq(run("iflame-report whole.iflame --info | grep ^Command"),
                     run("iflame-report --info | grep ^Command"));
    assert_hidden_everywhere("whole.iflame");
}

START_TEST(a_program_without_hooks_is_named_for_its_library)
{
    write_file("lib.c", "void work(void) {}\n");
    write_file("host.c", "void work(void);\nint main(void) { work(); }\n");
    run(BUILD "-shared -fPIC lib.c -o libwork.so && cc host.c -L. -lwork -Wl,-rpath,\"$PWD\" -o host");
    run("IFLAME_SAMPLE=off bash -c 'exec -a " SECRET " ./host " SECRET "'");
    ck_assert_str_eq(run("iflame-report | head -n 1"), "host\n");
    assert_hidden_everywhere("trace.bin");
}

START_TEST(every_output_shows_the_arguments_on_request)
{
    build();
    record("trace.bin", "./app --password=" SECRET);
    for (const struct writer *writer = writers; writer < writers + writer_count; writer++) {
        assert_contains(everything(text("%s --arguments", option_of(writer))),
                        writer->takes & OPTION_ARGUMENTS ? "./app --password=" SECRET
                                                         : "--arguments has no effect");
        if (writer->write != write_info)
            assert_lacks(everything(option_of(writer)), SECRET);
    }
    for (size_t i = 0; i < writer_count; i++)
        if (writers[i].write_diff)
            assert_contains(everything(text("diff trace.bin trace.bin --%s --arguments", writers[i].name)),
                            SECRET);
}

START_TEST(warnings_say_that_arguments_differ_and_no_more)
{
    build();
    record("a.bin", "./app " SECRET "a");
    record("b.bin", "./app " SECRET "b");
    assert_contains(everything("diff a.bin b.bin"), "differ in the command's arguments.");
    assert_lacks(everything("diff a.bin a.bin"), "arguments");
    assert_contains(everything("diff a.bin b.bin --arguments"), "'hunter2a' before, and 'hunter2b' after");
    assert_hidden_in_diffs("a.bin b.bin");
    assert_hidden_in_diffs("a.bin --times-from b.bin b.bin --times-from a.bin");

    assert_contains(everything("a.bin --times-from b.bin"), "b.bin and a.bin had different arguments");
    assert_contains(everything("a.bin --times-from b.bin --arguments"), "b.bin had the arguments 'hunter2b'");
    assert_hidden_everywhere("a.bin --times-from b.bin");
    run("iflame-report a.bin --times-from b.bin --arguments -o joined.iflame");
    assert_hidden_everywhere("joined.iflame");
}

static const char *calls_before(const char *input)
{
    return run("iflame-report diff %s 1.bin --weight calls | sed -n 's/^Before .*: \\([0-9]*\\) .*/\\1/p'",
               input);
}

START_TEST(saved_runs_still_tell_repetitions_from_other_commands)
{
    build();
    record("1.bin", "./app " SECRET);
    record("2.bin", "./app " SECRET);
    record("other.bin", "./app other");
    record("renamed.bin", "exec -a renamed ./app " SECRET);
    record("bare.bin", "./app");
    const long one = strtol(calls_before("1.bin"), NULL, 10);
    ck_assert_int_gt(one, 0);

    static const struct {
        const char *inputs;
        long pieces;
    } sets[] = {{"1.bin 2.bin", 1},
                {"1.bin other.bin", 2},
                {"1.bin renamed.bin", 2},
                {"$(yes 1.bin | head -n 33)", 1},
                {"$(yes 1.bin | head -n 32) other.bin", 33}};
    for (int i = 0; i < LENGTH(sets); i++) {
        run("iflame-report %s -o set.iflame && iflame-report set.iflame -o again.iflame", sets[i].inputs);
        ck_assert_int_eq(strtol(calls_before("set.iflame"), NULL, 10), one * sets[i].pieces);
        ck_assert_int_eq(strtol(calls_before("again.iflame"), NULL, 10), one * sets[i].pieces);
    }

    run("for name in 1 2; do iflame-report $name.bin -o $name.iflame; done");
    run("iflame-report 1.iflame 2.iflame -o both.iflame");
    ck_assert_int_eq(strtol(calls_before("both.iflame"), NULL, 10), one);
    const char *report = everything("diff 1.iflame 2.bin");
    assert_contains(report, "1.iflame was saved without --arguments, so its arguments cannot be compared");
    assert_lacks(report, "differ in the command's");
    assert_contains(everything("diff 1.iflame bare.bin"), "differ in the command's arguments.");
    assert_contains(everything("diff 1.iflame bare.bin --arguments"), "not saved before, and none after");
    assert_contains(everything("1.iflame --info"), "./app, with arguments that were not saved");
}

/* So not even a guess at the arguments can be checked against it. */
START_TEST(a_saved_trace_does_not_depend_on_the_arguments)
{
    build();
    record("trace.bin", "./app " SECRET);
    run("iflame-report -o first.iflame && sed -i s/" SECRET "/another/ trace.bin");
    assert_contains(run("iflame-report --info"), "./app another");
    run("iflame-report -o second.iflame && cmp first.iflame second.iflame");
}

START_TEST(an_old_saved_trace_keeps_its_arguments_for_info)
{
    const char *info = run("iflame-report " OLD_TRACE " --info");
    assert_contains(info, "Command     my hunter2name --password=hunter2a\n");
    assert_contains(info, "times.bin ran './app --password=hunter2b'");
    assert_contains(everything(OLD_TRACE), "times.bin and the counted run had different arguments");
    assert_contains(everything(OLD_TRACE " --svg --arguments"), "--password=hunter2a");
    assert_hidden_everywhere(OLD_TRACE);
    assert_hidden_in_diffs(OLD_TRACE " " OLD_TRACE);
}

START_TEST(an_imported_command_line_is_not_shown)
{
    write_file("perf.txt", "# ========\n# cmdline : /usr/bin/perf record -g ./app --password=" SECRET "\n#\n"
                           "app 7 1.000000: 1000 cycles:\n\t401000 work (/app)\n\t401100 main (/app)\n\n");
    assert_contains(everything("perf.txt"), "work");
    assert_hidden_everywhere("perf.txt");

    build();
    record("trace.bin", "./app " SECRET);
    assert_contains(everything("--pprof --arguments"), SECRET);
    run("mv out commented.pb.gz");
    assert_hidden_everywhere("commented.pb.gz");
}

START_TEST(only_the_model_and_the_saved_format_can_read_a_command_line)
{
    ck_assert_str_eq(run("cd \"$SOURCE_ROOT\" && grep -rl 'include.*command_line\\.h' post | sort"),
                     "post/formats/saved/commands.c\npost/model/run.c\n");
}

static bool has_source(const char *options)
{
    return strstr(everything(text("--html %s", options)), "SOURCE_SECRET");
}

START_TEST(source_goes_into_a_page_on_request)
{
    build();
    record("trace.bin", "./app");
    ck_assert(!has_source("") && !has_source("--no-source") && !has_source("--source --no-source"));
    ck_assert(has_source("--source") && has_source("--no-source --source"));
    ck_assert(!has_source("--source-path src"));
    assert_contains(read_file("said"), "no effect without --source");
    assert_contains(everything("--source --svg"), "--source has no effect on --svg");
    assert_contains(everything("diff trace.bin trace.bin --html --source"), "no effect on a diff's --html");
}

START_TEST(moved_sources_are_found)
{
    build();
    record("trace.bin", "./app");
    run("mkdir moved empty && mv src moved && echo decoy >moved/app.c");
    ck_assert(!has_source("--source"));
    assert_contains(read_file("said"), "Name their folder with --source-path");
    ck_assert(has_source("--source --source-path moved"));
    ck_assert(has_source("--source --source-path empty:moved/src/"));
    ck_assert(has_source("--source --source-path empty --source-path moved"));
    ck_assert(has_source("--source --source-map \"$PWD\"=moved"));
    ck_assert(has_source("--source --source-map \"$PWD\"/src/=empty --source-map \"$PWD\"/src=moved/src"));
    run("mkdir empty/c && cp moved/src/app.c empty/c");
    ck_assert(!has_source("--source --source-map \"$PWD\"/sr=empty"));
    run("IFLAME_SOURCE_PATH=gone:moved iflame-report --html --source | grep -q SOURCE_SECRET");

    run("mkdir src && echo changed since >src/app.c");
    ck_assert(has_source("--source --source-path moved"));
    assert_contains(shell("iflame-report --source-path gone").err, "'gone' is not a folder");
    assert_contains(shell("iflame-report --source-map moved").err, "Write OLD=NEW");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_info_shows_the_arguments, 0, LENGTH(starts));
    tcase_add_test(tests, a_program_without_hooks_is_named_for_its_library);
    tcase_add_test(tests, every_output_shows_the_arguments_on_request);
    tcase_add_test(tests, warnings_say_that_arguments_differ_and_no_more);
    tcase_add_test(tests, saved_runs_still_tell_repetitions_from_other_commands);
    tcase_add_test(tests, a_saved_trace_does_not_depend_on_the_arguments);
    tcase_add_test(tests, an_old_saved_trace_keeps_its_arguments_for_info);
    tcase_add_test(tests, an_imported_command_line_is_not_shown);
    tcase_add_test(tests, only_the_model_and_the_saved_format_can_read_a_command_line);
    tcase_add_test(tests, source_goes_into_a_page_on_request);
    tcase_add_test(tests, moved_sources_are_found);
}
