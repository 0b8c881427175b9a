/* iflame-report diff and the stability in --info, on a real program and on imported profiles. */
#include "tests/export/consumers.h"
#include "tests/support/harness.h"

#include <jansson.h>
#include <stdlib.h>

/* Each test's folder is new, so the program is built once in a folder that they share. */
static char home[] = "/tmp/iflame-diff-XXXXXX";

static void build(void)
{
    ck_assert_ptr_nonnull(mkdtemp(home));
    run("iflame-cc -pthread \"$SOURCE_ROOT/tests/diff/programs/rows.c\" -o %s/rows", home);
}

static void clean(void)
{
    run("rm -r %s", home);
}

/* Samples in libc would have each report read its debug information. */
static void record(const char *name, const char *arguments)
{
    run("IFLAME_SAMPLE=off IFLAME_OUTPUT=%s %s/rows %s", name, home, arguments);
}

/* A pprof file in which main calls f, g, h and i, which have these numbers of samples. */
static void import(const char *name, int f, int g, int h, int i)
{
    const int samples[] = {f, g, h, i};
    const char *profile = "string_table: ['', 'main', 'f', 'g', 'h', 'i', 'samples', 'count']"
                          " sample_type {type: 6 unit: 7}";
    for (int id = 1; id <= LENGTH(samples) + 1; id++) {
        profile = text("%s function {id: %d name: %d} location {id: %d line {function_id: %d}}", profile, id,
                       id, id, id);
        if (id > 1 && samples[id - 2])
            profile = text("%s sample {location_id: [%d, 1] value: %d}", profile, id, samples[id - 2]);
    }
    write_file("profile.txt", profile);
    run(PROTOC "--encode=perftools.profiles.Profile <profile.txt | gzip >%s", name);
}

static const char *diff(const char *arguments)
{
    return run("iflame-report diff %s >out && tr -s ' ' <out", arguments);
}

static struct outcome expect(int status, const char *arguments)
{
    const struct outcome outcome = shell("iflame-report diff %s", arguments);
    ck_assert_msg(outcome.status == status, "%s: status %d\n%s%s", arguments, outcome.status, outcome.out,
                  outcome.err);
    return outcome;
}

START_TEST(it_leads_with_the_count_that_caused_the_others)
{
    record("a", "100 1");
    record("b", "100 40 0 cache");
    const char *report = diff("a b");
    assert_contains(diff("a b --weight calls"),
                    " 1. `lookup` is called 40 times as often, from `parse_row`: 100 to 4,000 calls.");
    assert_lacks(report, "`compare` is called");
    assert_contains(report, "Paths that appeared:\n main > fill_cache: 1 call");
    assert_lacks(report, "fill_cache > compare");
    assert_contains(report, "Five runs a side show smaller changes");
    assert_contains(report, "smallest change in time that could have shown");
    assert_contains(diff("a b --arguments"),
                    "differ in the command's arguments: '100 1' before, and '100 40 0 cache' after");
    assert_contains(diff("b a"), "Paths that vanished:\n main > fill_cache");
}
END_TEST

static double figure_at(const json_t *object, const char *key, const char *inner)
{
    const json_t *value = json_object_get(object, key);
    value = inner ? json_object_get(value, inner) : value;
    ck_assert_msg(json_is_number(value), "%s is no number", key);
    return json_number_value(value);
}

static const json_t *function_named(const json_t *report, const char *name)
{
    size_t i;
    const json_t *function;
    json_array_foreach(json_object_get(report, "functions"), i,
                       function) if (strcmp(json_string_value(json_object_get(function, "name")), name) ==
                                     0) return function;
    ck_abort_msg("there is no %s", name);
}

START_TEST(json_splits_a_change_and_has_only_documented_keys)
{
    record("a", "100 1");
    record("b", "100 3");
    const struct outcome outcome = expect(1, "a b --json --fail-on calls=0%");
    assert_contains(outcome.err, "main > parse_row > lookup: 100 to 300");
    json_t *report = json_loads(outcome.out, 0, NULL);
    const json_t *lookup = function_named(report, "lookup");
    ck_assert_double_eq(figure_at(lookup, "calls", "ratio"), 3);
    double before = figure_at(lookup, "total", "before");
    ck_assert_double_eq_tol(figure_at(lookup, "by_count", NULL), 2 * before, 0.01);
    ck_assert_double_eq_tol(figure_at(lookup, "by_cost", NULL),
                            figure_at(lookup, "total", "after") - 3 * before, 0.01);
    ck_assert_int_eq(json_array_size(json_object_get(report, "paths")), 4);
    write_file("report.json", outcome.out);
    ck_assert_str_eq(
        run("for key in $(sed -n 's/^ *\"\\([a-z_]*\\)\":.*/\\1/p' report.json | sort -u); do "
            "grep -q \"\\`$key\\`\" \"$SOURCE_ROOT/docs/data.md\" && found=1 || echo $key; done; "
            "test $found"),
        "");
    json_decref(report);
}
END_TEST

START_TEST(gates_fail_past_their_limit_and_not_at_it)
{
    record("a", "1000 1 100");
    record("b", "1000 1 105");
    expect(0, "a a --fail-on calls=0% --fail-on time=0%");
    expect(0, "b a --fail-on calls=0%");
    assert_contains(expect(1, "a b --fail-on calls=0%").out, "  main > poll_once: 100 to 105");
    assert_contains(expect(0, "a b --fail-on calls=1%").out, "'calls:*=1%' would catch");
    expect(1, "a b --fail-on 'calls:*=1%'");
    expect(0, "a b --fail-on calls:poll_once=5% --fail-on calls:lookup=0%");
    expect(1, "a b --fail-on calls:poll_once=4.9% --fail-on calls:lookup=0%");
    record("d", "1003 1 100");
    assert_contains(diff("a d"), "`parse_row` gets 3 more calls, from `main`: 1,000 to 1,003 calls.");
    record("c", "1000 1 100 cache");
    expect(1, "a c --fail-on calls:fill_cache=1000%");
}
END_TEST

static const struct {
    const char *arguments, *cause;
} refusals[] = {
    {"a", "two inputs"},
    {"a a a", "two inputs"},
    {"a --vs", "no input is named for AFTER"},
    {"a --vs a --vs a", "twice"},
    {"a missing", "missing"},
    {"a a --csv", "cannot be written as --csv"},
    {"a a --sort p99", "cannot be sorted by 'p99'"},
    {"a a -o a", "a:"},
    {"a a --fail-on calls", "cannot be 'calls'"},
    {"a a --fail-on calls=5", "% sign"},
    {"a a --fail-on calls=-5%", "% sign"},
    {"a a --fail-on calls=nan%", "% sign"},
    {"a a --fail-on calls:=5%", "cannot be"},
    {"a a --fail-on cals=5%", "no quantity 'cals'"},
    {"a a --fail-on calls:look=5%", "Similar names: lookup"},
    {"a a --fail-on alloc-bytes=5%", "did not record"},
    {"a counts --fail-on time=5%", "counts: --fail-on 'time=5%' needs time"},
    {"a counts --weight time", "no times"},
    {"a a --normalize share --fail-on time=5%", "always 100%"},
    {"a a --normalize most", "--normalize cannot be"},
    {"a a --per-call nobody", "no function named 'nobody'"},
    {"a a --focus nobody", "no function matches"},
    {"a a --times-from a", "BEFORE has 1 input and 0 --times-from"},
    {"stacks stacks --fail-on calls=5%", "did not record"},
    {"a stacks", "a measures time, but stacks does not"},
};

START_TEST(what_cannot_be_evaluated_is_an_error)
{
    record("a", "10 1");
    run("IFLAME_TIMING=off IFLAME_OUTPUT=counts %s/rows 10 1", home);
    import("stacks", 3, 0, 0, 0);
    for (int i = 0; i < LENGTH(refusals); i++) {
        const struct outcome outcome = expect(2, refusals[i].arguments);
        assert_contains(outcome.err, refusals[i].cause);
        ck_assert_str_eq(outcome.out, "");
    }
    ck_assert_int_eq(shell("iflame-report a --fail-on calls=5%%").status, 2);
    assert_contains(expect(0, "a counts").err, "only counts are compared");
}
END_TEST

START_TEST(a_count_that_varies_is_noisy_and_hides_no_other)
{
    for (int i = 0; i < 3; i++) {
        record(text("a%d", i), text("1 1 %d", 1000 + 40 * i));
        record(text("b%d", i), text("1 1 %d", 1030 + 50 * i));
        record(text("c%d", i), text("1 2 %d", 900 + 50 * i));
        record(text("d%d", i), text("1 1 %d", 50000 + 50 * i));
    }
    assert_contains(expect(0, "a? --vs b? --fail-on calls=0%").out, "The count of 1 function varies");
    assert_contains(expect(1, "a? --vs c? --fail-on calls=0%").out, "`lookup` is called 2 times as often");
    expect(1, "a? --vs d? --fail-on calls:poll_once=100%");
    assert_contains(expect(0, "a0 a0 --vs b0").err, "is the same run");
}
END_TEST

START_TEST(runs_are_found_in_folders_and_saved_traces)
{
    run("mkdir same forks suite");
    for (int i = 0; i < 3; i++) {
        record("same", "10 1");
        record("suite", text("%d 1", 10 + i));
    }
    record("forks", "10 1 0 fork");
    record("forks", "10 1 0 fork");
    run("iflame-report same --trace -o saved");
    assert_contains(diff("saved same --fail-on calls=0%"), "Before 3 runs");
    assert_contains(diff("same forks"), "After 2 runs");
    assert_contains(diff("same forks"), "`fill_cache` is newly called, from `main`: 0 to 1 call.");
    assert_contains(diff("same suite"), "After 3 processes");
    assert_contains(diff("same suite"), " 10 33 x3.3 ");
}
END_TEST

/* Like MPICH's, these jobs have no name. Their ranks do not even run at one time. */
static void record_job(const char *folder, int ranks, int last_rows)
{
    run("for rank in $(seq 0 %d); do rows=10; [ $rank = 2 ] && rows=%d; ROWS=$rows PMI_RANK=$rank PMI_SIZE=3 "
        "IFLAME_SAMPLE=off IFLAME_OUTPUT=%s/ %s/rows 0 1 0 fork; done",
        ranks - 1, last_rows, folder, home);
}

START_TEST(the_ranks_of_a_job_are_one_run)
{
    for (int job = 0; job < 2; job++) {
        record_job("a", 3, 40);
        record_job("b", 3, 41);
    }
    const char *report = expect(1, "a b --fail-on calls=0%").out;
    assert_contains(report, "Before  2 runs");
    assert_contains(report, "main > parse_row: 60 to 61");
    assert_contains(diff("a b --by-process --tree"), "rank 2");
    assert_contains(expect(0, "a b --by-process").err, "--by-process has no effect on a diff's --table");
    run("iflame-report a --trace -o saved");
    assert_contains(diff("saved b --svg"), ">saved → b/trace.rank0.");
    assert_contains(diff("saved b --svg"), ".bin and 11 more<");
    assert_contains(diff("saved b"), ": 60 to 61 calls");
    record_job("short", 2, 0);
    assert_contains(expect(0, "a short").err, "lack 1 of the job's 3 ranks: 2\n");
    assert_contains(expect(0, "a short").err, "the thread count: 6 before, and 4 after");
    assert_lacks(expect(0, "a b").err, "lack");
}
END_TEST

START_TEST(a_daemon_and_a_program_that_replaces_itself_are_one_run)
{
    run("iflame-cc \"$SOURCE_ROOT/tests/diff/programs/daemon.c\" && for run in 1 2; do "
        "IFLAME_SAMPLE=off IFLAME_OUTPUT=runs/ ./a.out | cat; done");
    ck_assert_str_eq(run("ls runs | wc -l"), "6\n");
    assert_contains(diff("runs runs"), "Before 2 runs");
    assert_lacks(diff("runs runs"), "varies");
}
END_TEST

/* The second build has the same source, three lines further down and in another folder. */
static void record_phases(void)
{
    run("mkdir moved && cp \"$SOURCE_ROOT/tests/diff/programs/phases.c\" . && "
        "{ echo; echo; echo; cat phases.c; } >moved/phases.c && iflame-cc phases.c -o old && "
        "iflame-cc moved/phases.c -o new && IFLAME_OUTPUT=a ./old 10 early-a 2 && "
        "IFLAME_OUTPUT=b ./new 500 early-b 3");
}

START_TEST(each_side_has_its_own_snapshot_and_lines_pair_where_they_moved)
{
    record_phases();
    assert_contains(diff("a b"), "`warm_up` is called 50 times as often");
    static const char *const forms[] = {"a --since early-a --vs b --since early-b",
                                        "a --since early-a b --since early-b"};
    for (int i = 0; i < LENGTH(forms); i++) {
        assert_contains(diff(forms[i]), "`work` is called once more, from `main`: 2 to 3 calls.");
        assert_lacks(diff(forms[i]), "warm_up");
    }
    assert_contains(diff("a b --since early-b --weight calls"), "\n 10 0 gone ");
    assert_contains(expect(2, "a --since early-b b").err, "is of another run");

    /* One row, with samples on both sides. */
    run("iflame-report diff a b --lines --weight samples >out");
    ck_assert_str_eq(run("awk '/ work:(9|12) .*phases.c/ && $4 != 0 && $5 != 0 { print $(NF - 1) }' out"),
                     "work:12\n");
}
END_TEST

static const char *order_of(const char *options)
{
    return run("iflame-report diff a b --weight calls --json %s | "
               "sed -n '/\"functions\"/,/\"paths\"/s/^ *\"name\": \"\\(.*\\)\",/\\1/p' | xargs",
               options);
}

START_TEST(sort_orders_by_the_size_of_a_change)
{
    record("a", "10 1 50");
    record("b", "10 3 20");
    ck_assert_str_eq(order_of("--sort calls"), "compare poll_once lookup parse_row main\n");
    ck_assert_str_eq(order_of("--sort total"), "lookup parse_row compare poll_once main\n");
    ck_assert_str_eq(order_of("--sort name"), "compare lookup main parse_row poll_once\n");
    assert_contains(diff("a b --sort name --limit 2"), " lookup /");
    assert_lacks(diff("a b --sort name --limit 2"), " poll_once /");
    assert_contains(expect(0, "a b --sort name --html").err, "--sort has no effect");
}
END_TEST

START_TEST(normalising_takes_out_the_size_of_the_workload)
{
    record("a", "100 2");
    record("b", "300 2");
    record("c", "300 3");
    expect(0, "a b --per-call parse_row --fail-on calls:lookup=0%");
    assert_contains(diff("a c --per-call parse_row --focus lookup"),
                    "`lookup` is called once more: 2 to 3 calls");
    import("d", 3000, 1000, 0, 0);
    import("e", 30000, 10000, 0, 0);
    import("f", 10000, 30000, 0, 0);
    assert_contains(diff("d e --normalize share"), "No change in samples is above the noise");
    assert_contains(diff("d f --normalize share"), "of `g` itself rose from 25.0% to 75.0%");
}
END_TEST

START_TEST(selections_and_shapes_apply_to_both_sides)
{
    record("a", "10 1 0 thread");
    record("b", "10 2 1 thread");
    assert_contains(diff("a b --focus poll_once"), "`poll_once` is newly called");
    assert_lacks(diff("a b --focus poll_once"), "lookup");
    assert_lacks(expect(0, "a b --hide poll_once").err, "no function matches");
    assert_lacks(diff("a b --thread main"), "fill_cache");
    assert_lacks(diff("a b --max-depth 2"), "lookup");
    assert_contains(diff("a b --tree --by-thread --by-process"), "main thread");
    assert_lacks(diff("a b --by-thread"), "vanished");
    assert_contains(diff("a b --tree --invert --weight calls"), "21 41 +95% 21 41 +95% compare");
    assert_contains(diff("a --times-from a --vs b --times-from b"), "`lookup` is called 2 times as often");
}
END_TEST

START_TEST(samples_are_judged_by_their_error)
{
    import("a", 1000, 1000, 10, 0);
    import("b", 1030, 4000, 37, 2);
    const char *report = diff("a b");
    assert_contains(report, "1,000 4,000 x");
    assert_contains(report, "1,000 1,030 noise");
    assert_contains(report, "10 37 noise");
    assert_lacks(report, "appeared");
    assert_lacks(report, "calls");
    assert_contains(expect(1, "a b --fail-on samples:g=20%").out, "main > g");
    expect(0, "a b --fail-on samples:f=0% --fail-on amount:g=400%");
}
END_TEST

START_TEST(a_gate_says_when_the_runs_cannot_decide_it)
{
    import("a", 10000, 10000, 0, 0);
    import("b", 10000, 16000, 0, 0);
    const struct outcome lone = expect(0, "a b --fail-on samples=10%");
    assert_contains(lone.out, "No change in samples is above the noise, but so few runs");
    assert_contains(lone.out, "samples=10% UNDECIDED");
    assert_contains(lone.err, "warning: --fail-on samples=10% is undecided");
    assert_contains(expect(0, "a a --fail-on samples=10% --json").out, "\"undecided\": true");
    assert_contains(expect(0, "a b --fail-on samples=150%").out, "passed");
    expect(1, "a a a --vs b b b --fail-on samples=10%");
    assert_lacks(expect(0, "a a a --vs a a a --fail-on samples=10%").err, "undecided");
    import("c", 60000, 60000, 0, 0);
    assert_contains(expect(0, "a a a --vs a b c --fail-on samples=10%").out, "UNDECIDED");
    expect(1, "a c --fail-on samples=10%");
}
END_TEST

START_TEST(a_time_gate_names_the_path)
{
    write_file("nap.c", "#include <stdlib.h>\n#include <unistd.h>\nvoid nap(int us) { usleep(us); }\n"
                        "int main(int count, char **words) { nap(atoi(words[1])); }\n");
    /* Without waking late by a third of a second, the short run cannot hide the long one. */
    run("iflame-cc nap.c && IFLAME_OUTPUT=a ./a.out 1000 && IFLAME_OUTPUT=b ./a.out 1000000");
    assert_contains(expect(1, "a b --fail-on time=10%").out, "  main > nap > usleep: ");
    const struct outcome outcome = expect(1, "a b --hide usleep --fail-on time=10% --fail-on time:nap=10%");
    assert_contains(outcome.out, "time=10% FAILED");
    assert_contains(outcome.out, "  main > nap: ");
    assert_contains(outcome.out, "because of slower calls");
    expect(0, "b a --fail-on time=10%");
    expect(1, "a b --fail-on time=10%,+100ms");
    assert_contains(expect(0, "a b --fail-on time=10%,+1min").out, "passed");
}
END_TEST

START_TEST(heap_figures_are_as_exact_as_counts)
{
    run("export IFLAME_ALLOC=on IFLAME_SAMPLE=off; IFLAME_OUTPUT=a %s/rows 100 1 && IFLAME_OUTPUT=b %s/rows "
        "101 1",
        home, home);
    expect(0, "a a --fail-on alloc-bytes=0% --fail-on leaked-bytes=0%");
    expect(0, "a b --fail-on alloc-bytes:parse_row=1%");
    assert_contains(expect(1, "a b --fail-on alloc-count=0%").out, "main > parse_row > lookup: 100 to 101");
    assert_contains(diff("a b --weight alloc-bytes"),
                    "of `lookup` itself rose from 9.766 KiB to 9.863 KiB (+1.0%), because of more calls.");
}
END_TEST

START_TEST(a_library_function_has_its_source_if_any_run_found_it)
{
    write_file("spin.c", "#include <time.h>\n"
                         "void spin(void) { while (clock() < CLOCKS_PER_SEC / 10) "
                         "for (volatile int i = 0; i < 100000; i++); }\n");
    write_file("main.c", "void spin(void);\nint main(void) { spin(); }\n");
    run("cc -g -shared -fPIC spin.c -o libspin.so && iflame-cc main.c ./libspin.so && "
        "IFLAME_SAMPLE=off IFLAME_OUTPUT=unsampled.bin ./a.out && IFLAME_OUTPUT=sampled.bin ./a.out");
    assert_contains(
        run("iflame-report diff sampled.bin unsampled.bin --json --library-calls --weight calls | "
            "jq -r '.functions[] | select(.name == \"spin\") | .file'"),
        "spin.c");
}

START_TEST(tags_that_differ_get_a_warning)
{
    run("IFLAME_TAGS=size=small IFLAME_OUTPUT=a %s/rows 1 1; IFLAME_TAGS=size=big IFLAME_OUTPUT=b %s/rows 1 "
        "1",
        home, home);
    assert_contains(expect(0, "a b").err, "the tags: size=small before, and size=big after");
    assert_lacks(expect(0, "a a").err, "differ");
}
END_TEST

START_TEST(info_says_how_alike_runs_are)
{
    import("a", 60, 40, 0, 0);
    import("b", 120, 80, 0, 0);
    import("c", 60, 0, 240, 0);
    const char *info = run("iflame-report --info a b c");
    assert_contains(
        info, "100 to 300 samples a run, with a standard deviation of 50.0%; f is the heaviest in 2 of 3");
    assert_contains(
        info,
        "46.7% of a run's samples are in the same functions as the other runs'; least in c, with 20.0%");
    record("d", "10 1");
    record("e", "10 1");
    record("f", "10 1 5");
    assert_contains(run("iflame-report --info d e"), "every function is called equally often in all 2 runs");
    assert_contains(run("iflame-report --info d e f"), "the counts of 1 of 5 functions vary");
    assert_lacks(run("iflame-report --info d"), "Stability");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_unchecked_fixture(tests, build, clean);
    tcase_add_test(tests, it_leads_with_the_count_that_caused_the_others);
    tcase_add_test(tests, json_splits_a_change_and_has_only_documented_keys);
    tcase_add_test(tests, gates_fail_past_their_limit_and_not_at_it);
    tcase_add_test(tests, what_cannot_be_evaluated_is_an_error);
    tcase_add_test(tests, a_count_that_varies_is_noisy_and_hides_no_other);
    tcase_add_test(tests, runs_are_found_in_folders_and_saved_traces);
    tcase_add_test(tests, the_ranks_of_a_job_are_one_run);
    tcase_add_test(tests, a_daemon_and_a_program_that_replaces_itself_are_one_run);
    tcase_add_test(tests, each_side_has_its_own_snapshot_and_lines_pair_where_they_moved);
    tcase_add_test(tests, sort_orders_by_the_size_of_a_change);
    tcase_add_test(tests, normalising_takes_out_the_size_of_the_workload);
    tcase_add_test(tests, selections_and_shapes_apply_to_both_sides);
    tcase_add_test(tests, samples_are_judged_by_their_error);
    tcase_add_test(tests, a_gate_says_when_the_runs_cannot_decide_it);
    tcase_add_test(tests, heap_figures_are_as_exact_as_counts);
    tcase_add_test(tests, a_library_function_has_its_source_if_any_run_found_it);
    tcase_add_test(tests, tags_that_differ_get_a_warning);
    tcase_add_test(tests, info_says_how_alike_runs_are);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_test(tests, a_time_gate_names_the_path);
}
