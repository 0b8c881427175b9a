/* The views of a real program that computes, calls libc and sleeps, built with and without hooks. */
#include "tests/post/sample.h"

static const char program[] =
    "#include <string.h>\n"
    "#include <time.h>\n"
    "#include <unistd.h>\n"
    "static volatile unsigned sink;\n"
    "static char text[1 << 16];\n"
    "static inline void step(unsigned i) { sink += i * sink; }\n"
    "__attribute__((noinline)) void spin(void) { for (unsigned i = 0; i < 1000000; i++) step(i); }\n"
    "__attribute__((noinline)) void scan(void) { for (int i = 0; i < 2000; i++) sink += strlen(text + sink % "
    "2); }\n"
    "__attribute__((noinline)) void nap(void) { usleep(200000); }\n"
    "int main(void) {\n"
    "    memset(text, 'x', sizeof(text) - 1);\n"
    "    for (int i = 0; i < 40; i++) { spin(); scan(); }\n"
    "    nap();\n"
    "    return sink & 0;\n"
    "}\n";

static void record(void)
{
    write_file("app.c", program);
    run("iflame-cc -O2 app.c -o traced && IFLAME_OUTPUT=counts.bin ./traced");
}

static void record_without_hooks(void)
{
    run("iflame-cc -O2 --iflame-no-hooks app.c -o sampled && IFLAME_OUTPUT=times.bin ./sampled");
}

static void assert_refused(const char *arguments, const char *cause, const char *remedy)
{
    struct outcome outcome = shell("iflame-report %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, cause);
    assert_contains(outcome.err, remedy);
}

START_TEST(a_sampled_run_shows_its_waits_lines_and_sampler)
{
    record();
    assert_contains(run("iflame-report counts.bin --weight blocked --limit 1"), " usleep ");
    assert_contains(run("iflame-report counts.bin --tree"), "uninstrumented");
    assert_contains(squeeze(run("iflame-report counts.bin --lines | grep step:6")), "app.c:6\n");
    ck_assert_uint_eq(sum_folded(run("iflame-report counts.bin --folded --lines")),
                      sum_folded(run("iflame-report counts.bin --folded")));
    assert_contains(run("iflame-report counts.bin --info"), ", at 997 Hz\n");

    json_t *report = parse_json(run("iflame-report counts.bin --json"));
    ck_assert_double_eq(number_at(report, "total_ns"), number_at(report, "cpu_ns") +
                                                           number_at(report, "blocked_ns") +
                                                           number_at(report, "preempted_ns"));
    json_t *sampling = json_object_get(json_array_get(json_object_get(report, "runs"), 0), "sampling");
    ck_assert_double_eq(number_at(sampling, "samples"), number_at(report, "samples"));
    json_decref(report);

    run("IFLAME_SAMPLER=timer ./traced");
    assert_contains(run("iflame-report --info"), "under the timer, from threads' CPU clocks");
}

START_TEST(what_an_input_lacks_is_explained)
{
    record();
    record_without_hooks();
    run("IFLAME_SAMPLE=off IFLAME_OUTPUT=plain.bin ./traced; IFLAME_TIMING=off IFLAME_OUTPUT=untimed.bin "
        "./traced");
    assert_refused("plain.bin --weight cpu", "sampling was off", "without IFLAME_SAMPLE=off");
    assert_refused("untimed.bin --weight blocked", "sampling was off", "without IFLAME_TIMING=off");
    assert_refused("times.bin --weight calls", "only sampled", "--times-from");
    assert_refused("times.bin --times-from counts.bin", "needs counts", "a build with hooks");
    assert_refused("counts.bin --times-from untimed.bin", "needs times", "IFLAME_TIMING=off");
    assert_refused("counts.bin --times-from missing.bin", "missing.bin: ", "Check the name");
    assert_contains(shell("iflame-report counts.bin plain.bin").err, "plain.bin was not sampled");
    assert_contains(shell("iflame-report counts.bin times.bin").err, "times.bin has no counts");
    assert_contains(shell("iflame-report plain.bin --lines").err, "--lines found no sample");
    assert_lacks(shell("iflame-report times.bin").err, "calls");
}

START_TEST(two_builds_are_joined)
{
    record();
    record_without_hooks();
    const char *joined = "iflame-report counts.bin --times-from times.bin";
    ck_assert_str_eq(run("%s --folded --weight calls", joined),
                     run("iflame-report counts.bin --folded --weight calls"));
    ck_assert_uint_eq(sum_folded(run("%s --folded", joined)),
                      sum_folded(run("iflame-report times.bin --folded")));
    assert_contains(run("%s --folded --weight samples", joined), "main;spin;step ");
    assert_contains(run("%s --folded --weight samples --lines", joined), "main;spin;step;step:6 ");
    assert_contains(run("%s --weight blocked --limit 1", joined), " usleep ");
    assert_contains(run("%s --info", joined), "Times from  times.bin");
    ck_assert_str_eq(
        run("for key in $(%s --json | sed -n 's/^ *\"\\([a-z0-9_]*\\)\":.*/\\1/p' | sort -u); do "
            "grep -q \"\\`$key\\`\" \"$SOURCE_ROOT/docs/data.md\" || echo $key; done",
            joined),
        "");
}

START_TEST(inlined_lambdas_get_their_own_times)
{
    write_file("app.cpp", "static volatile unsigned sink;\n"
                          "int main() {\n"
                          "    auto often = [] {\n"
                          "        for (int i = 0; i < 20000; i++) sink += i * sink;\n"
                          "    };\n"
                          "    auto seldom = [] {\n"
                          "        for (int i = 0; i < 20000; i++) sink ^= i * sink;\n"
                          "    };\n"
                          "    for (int i = 0; i < 5000; i++) often();\n"
                          "    for (int i = 0; i < 4000; i++) seldom();\n"
                          "}\n");
    run("export IFLAME_CXX=g++; iflame-c++ -O2 app.cpp -o traced && ./traced && "
        "iflame-c++ -O2 --iflame-no-hooks app.cpp -o sampled && IFLAME_OUTPUT=times.bin ./sampled");
    const char *folded = run("iflame-report --times-from times.bin --folded --weight samples");
    assert_contains(folded, "main;main::{lambda()#1}::operator() ");
    assert_contains(folded, "main;main::{lambda()#2}::operator() ");
    assert_lacks(folded, ";operator()");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sampled_run_shows_its_waits_lines_and_sampler);
    tcase_add_test(tests, what_an_input_lacks_is_explained);
    tcase_add_test(tests, two_builds_are_joined);
    tcase_add_test(tests, inlined_lambdas_get_their_own_times);
}
