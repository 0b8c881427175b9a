/* Where the time of single calls went, and which of them --slowest leads with. */
#include "post/view/slow_calls.h"
#include "runtime/trace_breakdowns.h"
#include "tests/reader/exercise.h"
#include "tests/timeline/loaded.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define PROGRAM "recording/requests.c"

enum { COMPILERS = 2 };

/* What the program measured of one call. */
struct truth {
    uint64_t ordinal, cpu_ns, store_ns, render_ns;
};

static struct truth next_truth(char **output)
{
    uint64_t numbers[4];
    for (size_t i = 0; i < LENGTH(numbers); i++)
        numbers[i] = strtoull(*output, output, 10);
    return (struct truth){numbers[0], numbers[1], numbers[2], numbers[3]};
}

static const struct slow_call *find_call(const struct timeline *timeline, const char *name, uint64_t ordinal)
{
    for (const struct slow_call *call = timeline->slowest; call < timeline->slowest + timeline->slowest_count;
         call++)
        if (call->ordinal == ordinal && call->breakdown && strcmp(path_name(timeline, call->path), name) == 0)
            return call;
    ck_abort_msg("call %lu of %s has no breakdown", (unsigned long)ordinal, name);
}

static uint64_t callee_ns(const struct slow_call *call, const char *name)
{
    for (uint32_t i = 0; i < call->breakdown->callee_count; i++)
        if (strcmp(profile.frames.items[call->breakdown->callees[i].frame].name, name) == 0)
            return call->breakdown->callees[i].figures.ns[FIGURE_WHOLE];
    return 0;
}

/* Within a tenth. A part that is next to nothing may be off by a little of the call. */
static void assert_near(const struct slow_call *call, const char *what, uint64_t ns, uint64_t true_ns)
{
    uint64_t slack = greatest_number(true_ns / 10, call->duration_ns / 50);
    ck_assert_msg(ns + slack >= true_ns && ns <= true_ns + slack, "call %lu: %s is %lu ns, and not %lu",
                  (unsigned long)call->ordinal, what, (unsigned long)ns, (unsigned long)true_ns);
}

static void assert_true_to(const struct timeline *timeline, const char *name, struct truth truth,
                           uint64_t sleep_ns)
{
    const struct slow_call *call = find_call(timeline, name, truth.ordinal);
    const uint64_t *ns = call->breakdown->figures.ns;
    ck_assert_uint_eq(ns[FIGURE_WHOLE], call->duration_ns);
    assert_near(call, "running", ns[FIGURE_RUNNING], truth.cpu_ns);
    assert_near(call, "store", callee_ns(call, "store"), truth.store_ns);
    assert_near(call, "render", callee_ns(call, "render"), truth.render_ns);
    /* A thread that wakes up may have to wait for a processor, which only perf tells from its sleep. */
    assert_near(call, "blocked", ns[FIGURE_BLOCKED],
                greatest_number(sleep_ns, least_number(ns[FIGURE_BLOCKED], truth.store_ns)));
}

static void check_planted(int variant, const char *settings)
{
    build_variant(variant % COMPILERS, PROGRAM);
    char *output = (char *)run_quietly(text("%s %s ./app planted", sampler(variant / COMPILERS), settings));
    const struct timeline *timeline = load_timeline("trace.bin");
    const struct slow_call *last = find_call(timeline, "request", 60000);
    ck_assert(!timeline->recorded || last->start_ns + last->duration_ns < timeline->complete_from_ns);
    for (int i = 0; i < 3; i++)
        assert_true_to(timeline, "request", next_truth(&output), i == 1 ? 0 : 200 * MILLISECOND);
}

START_TEST(timed_calls_are_explained_after_the_ring_has_moved_on)
{
    check_planted(_i, "IFLAME_TIMING=all");
    const char *report = run("iflame-report --slowest request");
    assert_contains(report, " running, ");
    assert_contains(report, "; in store 2");
    run("iflame-report --trace -o saved.bin && for weight in time cpu blocked; do for name in trace saved; "
        "do "
        "iflame-report --slowest --weight $weight $name.bin >$name.txt; done; cmp trace.txt saved.txt; done");
}
END_TEST

START_TEST(untimed_calls_are_explained_without_a_timeline)
{
    check_planted(_i, "IFLAME_TIMELINE=off");
}
END_TEST

static const struct {
    const char *scenario, *function;
    uint64_t sleep_ms;
} changing[] = {{"batch", "batch", 200}, {"labels", "request", 60}, {"fibers", "request", 60}};

START_TEST(long_or_interrupted_call_keeps_its_own_time)
{
    build(PROGRAM);
    char *output = (char *)run_quietly(text("./app %s", changing[_i].scenario));
    assert_true_to(load_timeline("trace.bin"), changing[_i].function, next_truth(&output),
                   changing[_i].sleep_ms * MILLISECOND);
}
END_TEST

START_TEST(library_call_that_runs_is_told_from_own_code)
{
    build(PROGRAM);
    run_quietly(text("%s ./app wipe", sampler(_i)));
    const struct slow_call *call = find_call(load_timeline("trace.bin"), "wipe", 1);
    assert_near(call, "memset", callee_ns(call, "memset"), call->duration_ns / 2);
    assert_near(call, "self", callee_ns(call, profile.frames.items[ROOT_FRAME].name), call->duration_ns / 2);
}
END_TEST

START_TEST(weight_finds_the_call_that_longer_ones_hide)
{
    build(PROGRAM);
    run_quietly(_i ? "./app runners" : "./app sleepers");
    const char *report = run("iflame-report --slowest request -n 1 --weight %s", _i ? "blocked" : "cpu");
    assert_contains(report, _i ? "blocked  duration" : "running  duration");
    assert_contains(run("tr -s ' ' <<'END'\n%sEND", report), " s 20 41 app");
    assert_contains(report, _i ? "; in store " : "; in render ");
    assert_contains(report, "for longer than the last of these is missing");
}
END_TEST

START_TEST(call_that_hangs_is_explained)
{
    build(PROGRAM);
    int pid = start_app("hang");
    run("sleep 0.3");
    const struct slow_call *call = find_call(load_timeline("trace.bin"), "request", 1);
    ck_assert(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
    ck_assert(call->flags & EVENT_OPEN);
    ck_assert_uint_ge(callee_ns(call, "store"), 350 * MILLISECOND);
    ck_assert_uint_ge(call->breakdown->figures.ns[FIGURE_BLOCKED], 300 * MILLISECOND);
}
END_TEST

static const char *functions_listed(const char *options)
{
    return run("iflame-report %s | awk '/\\(tid / { printf \" %%s\", $3 } END { print \" \" }'", options);
}

START_TEST(list_leads_with_what_was_slow)
{
    build(PROGRAM);
    run_quietly(text("%s ./app idle", sampler(_i)));
    const char *const names[] = {" main ", " idle ",     " worker ",       " janitor ",
                                 " doze ", " next_job ", " await_clients "};
    const char *listed = functions_listed("--slowest -n 2");
    assert_contains(listed, " store ");
    for (size_t i = 0; i < LENGTH(names); i++) {
        assert_lacks(listed, names[i]);
        assert_contains(functions_listed("--slowest --focus ."), names[i]);
    }
    assert_contains(functions_listed("--slowest=next_job"), " next_job ");
    assert_contains(functions_listed("--slowest -n 1 --hide '^(store|render|run_once)$'"), " request ");
    assert_contains(run("iflame-report --slowest"), " waited for work; ");
    assert_contains(run("iflame-report --slowest store -n 1"), "; in usleep ");
    assert_contains(run("iflame-report --slowest request -n 2"), " (mostly usleep)");
}
END_TEST

START_TEST(a_wait_for_a_lock_is_never_taken_for_idling)
{
    build(PROGRAM);
    run_quietly("./app starved");
    assert_contains(functions_listed("--slowest"), " take_turn ");
}
END_TEST

START_TEST(what_is_unknown_is_said)
{
    build(PROGRAM);
    run_quietly("./app labels");
    assert_contains(shell("iflame-report --slowest --weight calls").err,
                    "Choose from: time, cpu, blocked, preempted.");
    run_quietly("IFLAME_SAMPLE=off ./app labels");
    assert_contains(run("iflame-report --slowest"), "where time went is known only for");
    struct outcome old =
        shell("iflame-report --slowest --weight cpu \"$SOURCE_ROOT\"/tests/reader/fixtures/timeline.bin");
    ck_assert_int_eq(old.status, 2);
    assert_contains(old.err, "the running time of these calls is unknown");
}
END_TEST

START_TEST(damaged_breakdowns_do_no_harm)
{
    static _Alignas(TRACE_ALIGNMENT) uint8_t bytes[1 << 20];
    build(PROGRAM);
    run_quietly("./app fibers && rm app");
    FILE *file = fopen("trace.bin", "r");
    size_t size = fread(bytes, 1, sizeof(bytes), file);
    fclose(file);
    const struct trace_header *header = (const void *)bytes;
    uint64_t state = 1;
    int found = 0;
    for (size_t at = header->header_size; at < header->used;
         at += ((struct trace_record *)(void *)(bytes + at))->size) {
        if (((struct trace_record *)(void *)(bytes + at))->type != TRACE_RECORD_BREAKDOWN || found++ >= 4)
            continue;
        for (size_t offset = sizeof(struct trace_record); offset < sizeof(struct trace_breakdown) + 64;
             offset += 3) {
            uint8_t saved = bytes[at + offset];
            bytes[at + offset] = (uint8_t)next_random(&state);
            ck_assert(exercise_reader(bytes, size));
            bytes[at + offset] = saved;
        }
    }
    ck_assert_int_ge(found, 4);
}
END_TEST

START_TEST(a_caller_repeats_its_callee_across_a_call_that_was_only_sighted)
{
    struct timeline_path paths[] = {{0}, {.parent = 0}, {.parent = 1}, {.parent = 2}};
    struct slow_call calls[] = {{.start_ns = 0, .duration_ns = 1000, .path = 1},
                                {.start_ns = 10, .duration_ns = 980, .path = 3},
                                {.start_ns = 100, .duration_ns = 800, .path = 2, .flags = EVENT_ESTIMATED}};
    const struct timeline timeline = {.paths = paths, .path_count = 4, .slowest = calls, .slowest_count = 3};
    SCOPED_FREE uint8_t *omissions = find_omissions(&timeline, FIGURE_WHOLE, NULL);
    ck_assert_mem_eq(omissions, ((uint8_t[]){CALL_REPEATING, CALL_ORDINARY, CALL_REPEATING}), 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_caller_repeats_its_callee_across_a_call_that_was_only_sighted);
    tcase_add_loop_test(tests, timed_calls_are_explained_after_the_ring_has_moved_on, 0,
                        COMPILERS * SAMPLERS);
    tcase_add_loop_test(tests, long_or_interrupted_call_keeps_its_own_time, 0, LENGTH(changing));
    tcase_add_loop_test(tests, weight_finds_the_call_that_longer_ones_hide, 0, 2);
    tcase_add_loop_test(tests, library_call_that_runs_is_told_from_own_code, 0, SAMPLERS);
    tcase_add_test(tests, call_that_hangs_is_explained);
    tcase_add_test(tests, what_is_unknown_is_said);
    tcase_add_test(tests, damaged_breakdowns_do_no_harm);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, untimed_calls_are_explained_without_a_timeline, 0, COMPILERS * SAMPLERS);
    tcase_add_loop_test(tests, list_leads_with_what_was_slow, 0, SAMPLERS);
    tcase_add_test(tests, a_wait_for_a_lock_is_never_taken_for_idling);
}
