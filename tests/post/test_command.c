/* iflame-report's options, errors and output files, on the trace of a real program. */
#include "tests/post/sample.h"

#define FOLDED "iflame-report --folded --weight calls"
#define EXPECTED "main 1\nmain;leaf 3\n"

static void record(void)
{
    write_file("app.c", "void leaf(void) {}\nint main(void) { leaf(); leaf(); leaf(); }\n");
    run("iflame-cc app.c -o app && IFLAME_SAMPLE=off ./app");
}

static void assert_refused(struct outcome outcome, const char *cause, const char *remedy)
{
    ck_assert_int_eq(outcome.status, 2);
    ck_assert_str_eq(outcome.out, "");
    assert_contains(outcome.err, cause);
    assert_contains(strstr(outcome.err, cause), remedy);
}

static const struct refusal {
    const char *arguments, *cause, *remedy;
} bad_options[] = {
    {"--fodled", "unknown option '--fodled'", "--folded"},
    {"-x", "unknown option '-x'", "--help"},
    {"--callers", "--callers needs a value", "--help"},
    {"--json=yes", "takes no value", "--help"},
    {"--json --csv", "--json and --csv cannot be combined", "once for each"},
    {"-o a -o b", "two outputs", "once for each"},
    {"--weight size", "--weight cannot be 'size'", "time, calls"},
    {"--sort size", "--sort cannot be 'size'", "p99"},
    {"--max-depth 0", "--max-depth cannot be '0'", "1 or more"},
    {"--limit -1", "--limit cannot be '-1'", "whole number"},
    {"--focus 'operator('", "--focus 'operator('", "backslash"},
    {"--full-names --short-names", "cannot be combined", "Choose one"},
    {"\"$(printf 'no\\033such')\"", "no\\x1bsuch", "\n  "},
};

START_TEST(a_bad_option_gets_a_cause_and_a_remedy)
{
    const struct refusal *refusal = &bad_options[_i];
    assert_refused(shell("iflame-report %s", refusal->arguments), refusal->cause, refusal->remedy);
}

static const struct refusal failures[] = {
    {"missing.bin", "missing.bin: ", "\n  "},
    {"trace.bin app.c", "app.c: ", "\n  "},
    {"empty.bin", "empty.bin: ", "\n  "},
    {"--thread nobody", "matches --thread 'nobody'", "The threads are: app (tid "},
    {"--focus nothing", "no function matches --focus 'nothing'", "The table lists"},
    {"--hide .", "--hide leaves no function", "^name$"},
    {"--callers lea", "no function named 'lea'", "leaf"},
};

START_TEST(a_failed_report_leaves_the_old_output)
{
    record();
    run("mkdir out && echo old > out/kept.txt && : > empty.bin");
    for (const struct refusal *failure = failures; failure < failures + LENGTH(failures); failure++) {
        assert_refused(shell("iflame-report -o out/kept.txt %s", failure->arguments), failure->cause,
                       failure->remedy);
        ck_assert_str_eq(run("ls -A out && cat out/kept.txt"), "kept.txt\nold\n");
    }
    assert_refused(shell("ulimit -f 1; iflame-report --json -o out/kept.txt"), "out/kept.txt: cannot write",
                   "Make room");
    ck_assert_str_eq(run("ls -A out && cat out/kept.txt"), "kept.txt\nold\n");
}

START_TEST(write_errors_are_reported)
{
    record();
    assert_refused(shell("iflame-report > /dev/full"), "standard output: cannot write: No space",
                   "Make room");
    assert_refused(shell("iflame-report -o no/such.txt"), "no/such.txt: cannot write", "another place");
    assert_refused(shell("iflame-report -o ."), "Is a directory", "another place");
    assert_refused(shell("ln -s loop loop && iflame-report -o loop"), "loop: cannot write", "another place");
}

START_TEST(an_input_is_never_the_output)
{
    static const char *const outputs[] = {"-o trace.bin", "-o ./soft", "-o hard", ">> trace.bin",
                                          "-o /dev/stdout >> hard"};
    record();
    run("cp trace.bin before && ln -s trace.bin soft && ln trace.bin hard");
    for (int i = 0; i < LENGTH(outputs); i++)
        assert_refused(shell("iflame-report %s", outputs[i]), "would destroy the input trace.bin", "-o FILE");
    run("cmp trace.bin before");
}

START_TEST(an_output_keeps_its_links_and_its_mode)
{
    record();
    run("mkdir d && echo old > d/real && chmod 640 d/real && ln -s real d/link && ln -s new d/dangling");
    run("umask 022 && " FOLDED " -o d/link && " FOLDED " -o d/dangling");
    ck_assert_str_eq(run("cat d/real d/new"), EXPECTED EXPECTED);
    ck_assert_str_eq(run("stat -c %%A d/real d/new d/link"), "-rw-r-----\n-rw-r--r--\nlrwxrwxrwx\n");
}

START_TEST(streams_are_written_in_place)
{
    record();
    ck_assert_str_eq(run(FOLDED " -o -"), EXPECTED);
    ck_assert_str_eq(run("mkfifo pipe; cat pipe & " FOLDED " -o pipe; wait; test -p pipe"), EXPECTED);
    ck_assert_str_eq(run("{ echo a; " FOLDED " -o /dev/stdout; echo z; } > log; cat log"),
                     "a\n" EXPECTED "z\n");
    ck_assert_str_eq(run("echo a > log; " FOLDED " -o /dev/fd/3 3>> log; cat log"), "a\n" EXPECTED);
}

START_TEST(the_extension_chooses_the_format_unless_an_option_does)
{
    record();
    run("for name in a.json a.CSV a.folded a.svg a.txt; do iflame-report --weight calls -o $name; done");
    assert_contains(read_file("a.json"), "\"schema\": 1");
    assert_contains(read_file("a.CSV"), "id,name,full_name,");
    assert_contains(read_file("a.svg"), "<svg");
    assert_contains(read_file("a.txt"), "function");
    ck_assert_str_eq(read_file("a.folded"), EXPECTED);
    ck_assert_str_eq(run(FOLDED " -o b.json && cat b.json"), EXPECTED);
    assert_contains(shell("iflame-report -o a.png").err, "no format goes by this extension");
}

static const char *run_on_terminal(int columns, const char *command)
{
    return run(
        "env -u COLUMNS SHELL=/bin/sh script -qec 'stty cols %d; %s' /dev/null < /dev/null | tr -d '\\r'",
        columns, command);
}

START_TEST(a_picture_bound_for_a_terminal_goes_beside_the_input)
{
    record();
    run("mkdir v1.2 && mv trace.bin v1.2/run.bin");
    assert_contains(run_on_terminal(80, "iflame-report v1.2/run.bin --svg"), "v1.2/run.svg\n");
    ck_assert_str_eq(read_file("v1.2/run.svg"), run("iflame-report v1.2/run.bin --svg"));
}

START_TEST(only_a_terminal_gets_a_cut_table)
{
    run("name=a_function_with_a_name_that_is_wider_than_the_terminal_is_number_; "
        "{ for i in $(seq 50); do echo \"void $name$i(void) {}\"; done; echo 'int main(void) {'; "
        "for i in $(seq 50); do echo \"$name$i();\"; done; echo '}'; } > app.c; "
        "iflame-cc app.c && IFLAME_SAMPLE=off ./a.out");
    const char *table = run_on_terminal(60, "TERM=dumb iflame-report");
    ck_assert_uint_le(widest_line(table), 60);
    assert_contains(table, "(11 more)");
    ck_assert_str_eq(
        run("COLUMNS=60 iflame-report | grep -c a_function_with_a_name_that_is_wider_than_the_terminal"),
        "50\n");
}

START_TEST(the_manuals_cover_every_option_and_field)
{
    record();
    run("./app"); /* a sampled run has more fields */
    assert_contains(run("iflame-report --version"), "iflame-report " IFLAME_VERSION "\n");
    assert_contains(run("iflame-report --help"), "--collapse-recursion");
    ck_assert_str_eq(run("for option in $(iflame-report --help | grep -o -e '--[a-z-]*'); do "
                         "for page in '*.md' man/iflame-report.1.scd; do "
                         "grep -q -e $option \"$SOURCE_ROOT\"/docs/$page || echo $page $option; done; done"),
                     "");
    ck_assert_str_eq(
        run("for key in $(iflame-report --json | sed -n 's/^ *\"\\([a-z0-9_]*\\)\":.*/\\1/p'); do "
            "grep -q \"\\`$key\\`\" \"$SOURCE_ROOT/docs/data.md\" || echo $key; done"),
        "");
}

START_TEST(another_trace_is_never_the_output)
{
    record();
    run("cp trace.bin a.bin");
    assert_refused(shell("iflame-report -o *.bin"), "a.bin: writing there would destroy a trace", "-o FILE");
    run("cmp trace.bin a.bin");
}

START_TEST(a_trace_can_come_from_standard_input)
{
    record();
    ck_assert_str_eq(run("cat trace.bin | " FOLDED " -"), EXPECTED);
    run("mv trace.bin run.bin");
    run_on_terminal(80, "iflame-report - --svg < run.bin && rm trace.svg");
    run_on_terminal(80, "cat run.bin | iflame-report - --svg");
    assert_contains(read_file("trace.svg"), "<svg");
}

START_TEST(a_run_that_is_read_twice_gets_a_warning)
{
    record();
    run("IFLAME_SAMPLE=off ./app && cp trace.bin copy.bin");
    ck_assert_str_eq(shell("iflame-report trace.bin trace.bin.old").err, "");
    assert_contains(shell("iflame-report trace.bin trace.bin.old copy.bin").err,
                    "copy.bin: an earlier input is of the same run");
}

START_TEST(each_pattern_that_matches_nothing_gets_a_warning)
{
    record();
    ck_assert_str_eq(
        shell("iflame-report --thread mian --thread main --focus main --focus maim --hide laef --hide leaf")
            .err,
        "iflame-report: warning: no thread matches --thread 'mian'\n"
        "iflame-report: warning: no function matches --focus 'maim'\n"
        "iflame-report: warning: no function matches --hide 'laef'\n");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bad_option_gets_a_cause_and_a_remedy, 0, LENGTH(bad_options));
    tcase_add_test(tests, a_failed_report_leaves_the_old_output);
    tcase_add_test(tests, write_errors_are_reported);
    tcase_add_test(tests, an_input_is_never_the_output);
    tcase_add_test(tests, an_output_keeps_its_links_and_its_mode);
    tcase_add_test(tests, streams_are_written_in_place);
    tcase_add_test(tests, the_extension_chooses_the_format_unless_an_option_does);
    tcase_add_test(tests, a_picture_bound_for_a_terminal_goes_beside_the_input);
    tcase_add_test(tests, only_a_terminal_gets_a_cut_table);
    tcase_add_test(tests, the_manuals_cover_every_option_and_field);
    tcase_add_test(tests, another_trace_is_never_the_output);
    tcase_add_test(tests, a_trace_can_come_from_standard_input);
    tcase_add_test(tests, a_run_that_is_read_twice_gets_a_warning);
    tcase_add_test(tests, each_pattern_that_matches_nothing_gets_a_warning);
}
