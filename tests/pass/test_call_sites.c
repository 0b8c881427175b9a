/* Calls from different lines of one function keep their own counts and times. */
#include "tests/pass/compilers.h"

#include <math.h>

#define BUILD_SITES CC "%s " PROGRAMS "sites.c " PROGRAMS "sites_elsewhere.c"
#define ROWS "--json | jq -r '.functions[] | [.name, .calls // .library_calls // -1, .total_ns // -1] | @tsv'"
#define WITHOUT_SITES "sed -E 's/ \\((any line|[^ ()]+:[0-9]+)\\)//g'"

/* The number of the line in sites.c that has this text. */
static int line_with(const char *source)
{
    return (int)strtol(run("grep -nF '%s' " PROGRAMS "sites.c", source), NULL, 10);
}

/* The program has measured the same stretches, so a busy machine lengthens both. */
static void assert_as_planted(const char *planted, bool with_samples)
{
    const char *rows = text("\n%s", run("iflame-report --call-sites " ROWS));
    int checked = 0;
    for (const char *line = planted; *line; line = strchr(line, '\n') + 1, checked++) {
        int length = (int)strcspn(line, "\t");
        const char *row = strstr(rows, text("\n%.*s\t", length, line));
        ck_assert_msg(row, "no %.*s in %s", length, line, rows);
        char *true_ns, *ns;
        ck_assert_msg(strtol(row + 1 + length, &ns, 10) == strtol(line + length, &true_ns, 10),
                      "count of %.60s", row);
        double truth = strtod(true_ns, NULL);
        bool is_sampled = strncmp(line, "tiny", 4) == 0 || strncmp(line, "brief", 5) == 0;
        if (truth > 0 && is_sampled == with_samples)
            ck_assert_msg(fabs(strtod(ns, NULL) - truth) < 0.1 * truth, "%.60s is not %.0f", row, truth);
    }
    ck_assert_int_eq(checked, 17);
}

/* Without its sites, each path has what it has in the plain tree. */
static void assert_sites_add_up(const char *options)
{
    const char *sums = "awk '{ n = $NF; sub(/ [0-9]+$/, \"\"); sum[$0] += n } END { for (p in sum) printf "
                       "\"%s %.0f\\n\", p, sum[p] }' | sort";
    ck_assert_str_eq(
        run("iflame-report --folded %s --call-sites | " WITHOUT_SITES " | %s | cksum", options, sums),
        run("iflame-report --folded %s | %s | cksum", options, sums));
}

START_TEST(each_line_has_its_count_and_its_time)
{
    run(BUILD_SITES, _i & 1 ? "-O0" : "-O2");
    assert_as_planted(run("%s ./a.out", sampler(_i / 2)), false);
    const char *paths = run("iflame-report --call-sites --folded");
    int reading = line_with("run(reading"), writing = line_with("run(writing");
    assert_contains(paths, text("run (sites.c:%d);reads", reading));
    assert_lacks(paths, text("run (sites.c:%d);writes", reading));
    assert_lacks(paths, text("run (sites.c:%d);reads", writing));
    const char *counts = run("iflame-report --call-sites --folded --weight calls");
    assert_contains(counts,
                    text("run (sites.c:%d);writes (sites.c:%d) 2\n", writing, line_with("  writes(rounds)")));
    assert_contains(counts, text("tiny (any line);brief (sites.c:%d) 1200\n", line_with("  brief();")));
    assert_contains(counts, ";compare 1\n");
    const char *rows = run("iflame-report --call-sites " ROWS);
    assert_contains(rows, text("descend (sites.c:%d)\t501\t", line_with("/* odd */")));
    assert_contains(rows, text("descend (sites.c:%d)\t500\t", line_with("/* even */")));
    assert_sites_add_up("--weight time");
    assert_sites_add_up("--weight time --lines");
}
END_TEST

START_TEST(samples_divide_the_calls_that_are_not_timed)
{
    run(BUILD_SITES, _i & 1 ? "-O0" : "-O2");
    assert_as_planted(run("%s ./a.out 3000", sampler(_i / 2)), true);
}
END_TEST

START_TEST(other_outputs_have_the_sites)
{
    run(BUILD_SITES " && ./a.out", "-O2");
    int reading = line_with("run(reading"), sleeping = line_with("usleep(5000)");
    assert_contains(run("iflame-report --callers run | awk '/ line / { print $1, $(NF - 1) }'"),
                    text("7 %d\n", reading));
    run("iflame-report --lines -o callgrind.out");
    assert_contains(run("callgrind_annotate --auto=yes callgrind.out | grep -A3 'run(reading'"), ":run (7x)");
    const char *line = "awk '/^calls=/ { calls = $1; getline; print calls, $1 }' callgrind.out";
    assert_contains(run("%s", line), text("calls=7 %d\n", reading));
    assert_contains(run("%s", line), text("calls=5 %d\n", sleeping));
    assert_contains(run("iflame-report --call-sites --svg"), text("run (sites.c:%d)", reading));
    assert_contains(run("iflame-report --call-sites --folded --focus '^run$'"), "run (sites.c:");

    run("iflame-report --trace -o saved.iflame");
    const char *const outputs[] = {"--call-sites --folded --weight calls", "--call-sites --folded --lines",
                                   "--call-sites --csv --lines", "--callers run --lines"};
    for (int i = 0; i < LENGTH(outputs); i++)
        ck_assert_str_eq(run("iflame-report saved.iflame %s", outputs[i]),
                         run("iflame-report %s", outputs[i]));
    assert_contains(run("iflame-report trace.bin saved.iflame --call-sites " ROWS),
                    text("run (sites.c:%d)\t14\t", reading));
}
END_TEST

static void write_program(const char *prefix, int calls)
{
    write_file("main.c", text("%sstatic volatile int sink, count = %d;\n"
                              "static void work(void) { sink++; }\n"
                              "int main(void) {\n"
                              "    work();\n"
                              "    for (int i = 0; i < count; i++) work();\n"
                              "}\n",
                              prefix, calls));
}

START_TEST(a_diff_follows_a_site_whose_function_has_moved)
{
    write_program("", 3);
    run(CC "main.c -o a && IFLAME_OUTPUT=before.bin ./a");
    write_program("\n\n", 30);
    run("mkdir new && " CC "main.c -o new/a && IFLAME_OUTPUT=after.bin new/a");
    const char *table = run("iflame-report diff --call-sites --weight calls before.bin after.bin");
    assert_contains(table, "`work (main.c:7)` is called 10 times as often");
}
END_TEST

START_TEST(inputs_without_sites_say_so)
{
    write_program("", 3);
    run(CC "--iflame-no-pass main.c && ./a.out && echo 'main;work 1' >stacks.folded");
    assert_contains(shell("iflame-report --call-sites").err, "--call-sites found no call with a line");
    assert_contains(shell("iflame-report --call-sites stacks.folded").err, "For an imported profile");
    assert_contains(shell("iflame-report --call-sites --to 1s").err, "cannot be combined");
}
END_TEST

/* The first thread knows how often its one site led to `leaf`, and the second does not. */
START_TEST(a_box_has_no_count_that_only_some_threads_know)
{
    write_file("main.c",
               "#include <pthread.h>\n"
               "static _Thread_local volatile int sink;\n"
               "static pthread_barrier_t both_run;\n"
               "static void leaf(void) { sink++; }\n"
               "__attribute__((noinline)) static void middle(void) { while (!sink) leaf(); sink = 0; }\n"
               "static void *start(void *twice) {\n"
               "    if (twice) pthread_barrier_wait(&both_run);\n"
               "    for (int i = 0; i < 100000; i++) middle();\n"
               "    for (int i = 0; twice && i < 50000; i++) middle();\n"
               "    pthread_barrier_wait(&both_run);\n"
               "    if (!twice) pthread_barrier_wait(&both_run);\n"
               "    return 0;\n"
               "}\n"
               "int main(void) {\n"
               "    pthread_t threads[2];\n"
               "    pthread_barrier_init(&both_run, 0, 2);\n"
               "    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, start, i ? &i : 0);\n"
               "    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);\n"
               "}\n");
    run(CC "-O2 -pthread main.c && ./a.out");
    ck_assert_str_eq(run("iflame-report --call-sites --folded --weight calls | grep leaf"),
                     "start;middle (any line);leaf (main.c:5) 250000\n");
}
END_TEST

START_TEST(the_sites_of_an_interpreter_add_up)
{
    write_file("script.js",
               "JSON.stringify([3, 1, 2].sort().map(function (n) { return /a+/.test('a' + n) }))");
    run("iflame-cc -O0 -I/usr/share/duktape /usr/share/duktape/duktape.c "
        "\"$SOURCE_ROOT\"/tests/bench/duk_main.c -lm && "
        "./a.out script.js");
    assert_sites_add_up("--weight time");
    assert_sites_add_up("--weight calls");
    run("iflame-report --call-sites --json | jq -e '[.functions[] | select(.name | test(\":[0-9]+[)]\")) | "
        ".calls] as "
        "$placed | ($placed | add) > 0.99 * ([.functions[].calls] | add)'");
}
END_TEST

/* Under a label, a path may have only the calls that are folded onto it. */
START_TEST(folded_calls_are_counted_once)
{
    run(CXX "-w -std=c++17 " PROGRAMS "evaluator.cpp && ./a.out jump labels evaluate around");
    assert_sites_add_up("--weight calls --invert --max-depth 1");
}
END_TEST

void add_tests(TCase *tests)
{
    bool is_gcc = use_named_toolchain(tests);
    add_variants(tests, each_line_has_its_count_and_its_time, 4, is_gcc ? 0 : 1, is_gcc ? 3 : 2);
    if (!is_gcc)
        return;
    tcase_add_test(tests, the_sites_of_an_interpreter_add_up);
    tcase_add_test(tests, folded_calls_are_counted_once);
    tcase_add_test(tests, other_outputs_have_the_sites);
    tcase_add_test(tests, a_diff_follows_a_site_whose_function_has_moved);
    tcase_add_test(tests, inputs_without_sites_say_so);
    tcase_add_test(tests, a_box_has_no_count_that_only_some_threads_know);
}

void add_clock_tests(TCase *tests)
{
    use_named_toolchain(tests);
    add_variants(tests, samples_divide_the_calls_that_are_not_timed, 4, 0);
}
