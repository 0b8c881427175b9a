/* --from and --to, on real programs that print what they did when. */
#include "tests/runtime/runs.h"

#include "runtime/trace_history.h"

#include <stdio.h>
#include <stdlib.h>

#define PHASES "recording/phases.c -g"
#define THIN_HISTORY "IFLAME_MAX_SIZE=512K"

static struct trace_header header_of(const char *path)
{
    struct trace_header header;
    FILE *file = fopen(path, "rb");
    ck_assert(file && fread(&header, sizeof header, 1, file) == 1 && fclose(file) == 0);
    return header;
}

/* Takes a reading of CLOCK_MONOTONIC from a program's output, and gives it as a time of trace.bin. */
static uint64_t take_moment(const char **output)
{
    char *end;
    uint64_t ns = strtoull(*output, &end, 10);
    *output = end;
    return ns - header_of("trace.bin").start_monotonic_ns;
}

static const char *range(uint64_t from_ns, uint64_t to_ns)
{
    return text("--from %juns --to %juns", (uintmax_t)from_ns, (uintmax_t)to_ns);
}

/* The weight of the paths through a function. */
static uint64_t weight_of(const char *function, const char *weight, const char *options)
{
    return strtoull(run("iflame-report --folded --weight %s %s >folded && "
                        "awk '/(^|;)%s[; ]/ { sum += $NF } END { printf \"%%.0f\", sum }' folded",
                        weight, options, function),
                    NULL, 10);
}

static void assert_phase(const char **output)
{
    static const char *const functions[] = {"parse", "render", "nap"};
    uint64_t truths[LENGTH(functions)] = {0};
    const char *options = "";
    for (int worker = 0; worker < 3; worker++) {
        uint64_t from_ns = take_moment(output), to_ns = take_moment(output);
        options = range(from_ns, to_ns);
        int i = 0;
        while (i < LENGTH(functions) - 1 && strncmp(*output + 1, functions[i], strlen(functions[i])) != 0)
            i++;
        char *end;
        truths[i] += strtoull(*output + 1 + strlen(functions[i]), &end, 10);
        *output = end;
        if (worker == 0)
            ck_assert_uint_eq(weight_of("hibernate", "blocked", options), to_ns - from_ns);
    }
    for (int i = 0; i < LENGTH(functions); i++) {
        uint64_t ns = weight_of(functions[i], strcmp(functions[i], "nap") == 0 ? "time" : "cpu", options);
        ck_assert_msg(ns >= truths[i] * 9 / 10 && ns <= truths[i] * 11 / 10,
                      "%s took %ju ns, and not %ju, %s", functions[i], (uintmax_t)truths[i], (uintmax_t)ns,
                      options);
    }
}

static uint64_t step_ns(void)
{
    return strtoull(run("iflame-report --json --from 1ms | jq .runs[0].range_step_ns"), NULL, 10);
}

START_TEST(each_phase_has_its_own_times)
{
    bool is_thinned = _i / SAMPLERS / 2;
    build_variant(_i / SAMPLERS % 2, PHASES);
    const char *output = run("%s %s ./app phases", sampler(_i % SAMPLERS), is_thinned ? THIN_HISTORY : "");
    for (int phase = 0; phase < 3; phase++)
        assert_phase(&output);
    if (is_thinned && _i % SAMPLERS == PERF_SAMPLER)
        ck_assert_uint_ge(step_ns(), 4 * MILLISECOND);
}
END_TEST

START_TEST(profiler_is_taken_out_as_from_the_whole_run)
{
    build_variant(_i, PHASES);
    run("./app chatter");
    for (int is_raw = 0; is_raw < 2; is_raw++) {
        double whole = (double)weight_of("main", "cpu", is_raw ? "--raw-times" : "");
        double nearly = (double)weight_of("main", "cpu", is_raw ? "--raw-times --from 1us" : "--from 1us");
        ck_assert_double_eq_tol(nearly, whole, whole / 5);
    }
}
END_TEST

START_TEST(preemption_goes_to_the_code_that_ran)
{
    build(PHASES);
    run("%s ./app jostled", sampler(_i));
    ck_assert_uint_gt(weight_of("strspn", "preempted", "--from 1us"),
                      weight_of("strspn", "preempted", "") / 2);
}
END_TEST

START_TEST(brief_threads_keep_their_running_time)
{
    build(PHASES);
    run("%s ./app errands", sampler(_i));
    double whole = (double)weight_of("errand", "cpu", "");
    ck_assert_double_eq_tol((double)weight_of("errand", "cpu", "--from 1us"), whole, whole / 5);
    assert_contains(run("iflame-report --from 1us"), "\nup to ");
    ck_assert_str_eq(run("iflame-report --json --from 1us | jq .runs[0].thread_count"), "null\n");
}
END_TEST

/* Returns the middle of its long sleep. */
static uint64_t tell_story(const char *settings, const char *ending)
{
    build(PHASES);
    const char *output = shell("%s ./app story %s", settings, ending).out;
    return take_moment(&output);
}

START_TEST(wait_is_clipped_also_after_kill)
{
    uint64_t middle = tell_story(sampler(_i), "killed");
    const char *asleep = range(middle - 5 * MILLISECOND, middle + 5 * MILLISECOND);
    ck_assert_uint_eq(weight_of("nap", "blocked", asleep), 10 * MILLISECOND);
    ck_assert_uint_eq(weight_of("main", "cpu", asleep), 0);
    const char *later = text("--from %juns", (uintmax_t)middle);
    ck_assert_uint_eq(weight_of("parse", "time", later), 0);
    ck_assert_uint_gt(weight_of("render", "cpu", text("%s --label page=home", later)), 0);
    assert_contains(run("iflame-report --folded --lines %s", later), ";spin;spin:");
}
END_TEST

START_TEST(counts_are_exact_or_unknown)
{
    uint64_t middle = tell_story("IFLAME_ALLOC=on", "");
    ck_assert_str_eq(run("iflame-report --csv --from 0 --to 1h"), run("iflame-report --csv"));
    const char *early = range(0, middle);
    assert_contains(run("iflame-report %s 2>&1", early), "Counts, durations and memory are unknown");
    ck_assert_str_eq(field(early, "parse", "calls"), "");
    ck_assert_str_eq(field(early, "parse", "max_ns"), "");
    assert_lacks(run("iflame-report --json %s", early), "\"malloc\"");
    assert_contains(shell("iflame-report --weight calls %s", early).err, "a range of time cannot know");
    assert_contains(shell("iflame-report --weight alloc-bytes %s", early).err, "a range of time cannot know");
    const char *slowest = run("iflame-report --slowest %s", early);
    assert_contains(slowest, " nap ");
    assert_lacks(slowest, " render ");
    assert_lacks(run("iflame-report --chrome %s", early), "\"render\"");
    run("for format in tree info svg html pprof speedscope callers=nap; do "
        "iflame-report --$format %s -o out || exit; done",
        early);
    assert_contains(run("iflame-report %s 2>&1", range(middle, middle + 1000)), "shorter than a step");
}
END_TEST

START_TEST(slowest_says_what_is_not_of_the_range)
{
    build(PHASES);
    run("./app chatter");
    assert_contains(run("iflame-report --slowest --from 1us"), "only counted in the whole run");
    run("./app crowd 1");
    assert_contains(run("iflame-report --slowest --hide '^[^m]' --from 1us"), "no call to list but these");
}
END_TEST

START_TEST(saved_trace_can_be_cut)
{
    uint64_t middle = tell_story("", "");
    const char *early = range(0, middle), *first = range(MILLISECOND, middle / 2);
    run("iflame-report -o whole.iflame && iflame-report --hide nap -o hidden.iflame && "
        "iflame-report %s -o early.iflame",
        early);
    ck_assert_str_eq(run("iflame-report --csv %s whole.iflame", early), run("iflame-report --csv %s", early));
    ck_assert_str_eq(run("iflame-report --folded --lines early.iflame"),
                     run("iflame-report --folded --lines %s", early));
    ck_assert_str_eq(run("iflame-report --folded %s early.iflame", first),
                     run("iflame-report --folded %s", first));
    ck_assert_str_eq(run("iflame-report --folded %s hidden.iflame", early),
                     run("iflame-report --folded --hide nap %s", early));
    assert_contains(info("early.iflame"), text("saved with %s", early));
    assert_contains(info("early.iflame"), "Range ");
    assert_contains(shell("iflame-report --from %juns early.iflame", (uintmax_t)middle).err, "lies after");
}
END_TEST

START_TEST(child_counts_from_its_parent_and_a_repetition_from_itself)
{
    build(PHASES);
    const char *output = run("./app late_child");
    uintmax_t middle = take_moment(&output);
    ck_assert_uint_eq(weight_of("render", "time", text("--to %juns .", middle)), 0);
    ck_assert_uint_gt(weight_of("render", "time", text("--from %juns .", middle)), 0);
    const char *diff =
        run("iflame-report diff --json . --to %juns --vs . --from %juns | jq -c "
            "'.functions[] | select(.name == \"render\") | [.total.before // 0, .total.after > 0]'",
            middle, middle);
    ck_assert_str_eq(diff, "[0,true]\n");

    run("mkdir again && IFLAME_OUTPUT=again/trace.bin ./app story");
    ck_assert_uint_eq(weight_of("main", "time", "--to 100ms trace.bin again"),
                      weight_of("main", "time", "--to 100ms trace.bin") +
                          weight_of("main", "time", "--to 100ms again"));
}
END_TEST

START_TEST(times_are_read_as_people_type_them)
{
    static const struct {
        const char *options, *complaint;
    } cases[] = {
        {"--from 90 --to 1m30s", "the range from 90 to 1m30s is empty"},
        {"--from 5.5s --to 5500ms", "is empty"},
        {"--from 1h --to 3599.9", "is empty"},
        {"--to 0", "is empty"},
        {"--from 1h", "the range lies after what was recorded, which is from 0 s to "},
        {"--from soon", "--from cannot be 'soon'"},
        {"--to -1", "--to cannot be '-1'"},
        {"--to 1.2.3", "cannot be"},
        {"--to 1e3", "cannot be"},
        {"--to ''", "cannot be"},
        {"--to 99999999999999999999", "cannot be"},
        {"--to 1 --to 2", "given twice"},
        {"--to 1 --times-from trace.bin", "cannot be combined"},
        {"--to 1ms unsampled.bin", "without IFLAME_SAMPLE=off"},
        {"--to 1 stacks.txt", "Only iflame's own traces"},
    };
    build(PHASES);
    run("./app crowd 3 && IFLAME_SAMPLE=off IFLAME_OUTPUT=unsampled.bin ./app crowd 3");
    write_file("stacks.txt", "main;parse 1\n");
    for (int i = 0; i < LENGTH(cases); i++) {
        struct outcome outcome = shell("iflame-report %s", cases[i].options);
        ck_assert_int_eq(outcome.status, 2);
        assert_contains(outcome.err, cases[i].complaint);
    }
}
END_TEST

/* The long run has more waits than the history can hold, and more calls than the timelines can. */
START_TEST(long_run_of_many_threads_stays_within_8_mb)
{
    build("recording/phases.c --iflame-time-all");
    run("export IFLAME_TIMING=all; IFLAME_OUTPUT=short.bin ./app crowd 1 && ./app crowd 1200");
    ck_assert_uint_le(recorded_size("trace.bin") - recorded_size("short.bin"), 8000000);
    assert_lacks(run("iflame-report --from 1ms 2>&1"), "may lack");
}
END_TEST

START_TEST(damaged_history_is_noticed)
{
    tell_story("", "");
    FILE *file = fopen("trace.bin", "r+b");
    struct trace_history history = {0};
    long at = header_of("trace.bin").header_size;
    for (; history.record.type != TRACE_RECORD_HISTORY; at += history.record.size)
        ck_assert(fseek(file, at, SEEK_SET) == 0 && fread(&history, sizeof history, 1, file) == 1);
    history.capacity = UINT32_MAX;
    ck_assert(fseek(file, at - history.record.size, SEEK_SET) == 0 &&
              fwrite(&history, sizeof history, 1, file) == 1 && fclose(file) == 0);
    assert_contains(run("iflame-report --from 1ms 2>&1"), "damaged");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, wait_is_clipped_also_after_kill, 0, SAMPLERS);
    tcase_add_test(tests, counts_are_exact_or_unknown);
    tcase_add_test(tests, slowest_says_what_is_not_of_the_range);
    tcase_add_test(tests, saved_trace_can_be_cut);
    tcase_add_test(tests, child_counts_from_its_parent_and_a_repetition_from_itself);
    tcase_add_test(tests, times_are_read_as_people_type_them);
    tcase_add_test(tests, long_run_of_many_threads_stays_within_8_mb);
    tcase_add_test(tests, damaged_history_is_noticed);
}

/* By sampler, then by compiler, and then with little room. */
void add_clock_tests(TCase *tests)
{
    add_variants(tests, each_phase_has_its_own_times, 4 * SAMPLERS, 0, 3, 5, 6);
    tcase_add_loop_test(tests, preemption_goes_to_the_code_that_ran, 0, SAMPLERS);
    tcase_add_loop_test(tests, brief_threads_keep_their_running_time, 0, SAMPLERS);
    add_variants(tests, profiler_is_taken_out_as_from_the_whole_run, ALL_VARIANTS, 0, WITHOUT_PASS);
}
