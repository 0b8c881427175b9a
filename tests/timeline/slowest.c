/* The longest single calls of real programs, and --slowest. */
#include "tests/timeline/loaded.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { GRADED_CALLS = 40 };

static const struct slow_call *slowest_of(const struct timeline *timeline, const char *name)
{
    for (size_t i = 0; i < timeline->slowest_count; i++)
        if (strcmp(path_name(timeline, timeline->slowest[i].path), name) == 0)
            return &timeline->slowest[i];
    ck_abort_msg("%s has no slow call", name);
}

static const char *first_row(const char *options)
{
    return run("iflame-report %s >report && sed -n 2p report | tr -s ' '", options);
}

START_TEST(timed_call_outlives_the_ring)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_TIMELINE=4K ./app planted 20000 1234 10 0");
    const struct timeline *timeline = load_timeline("trace.bin");
    const struct slow_call *call = slowest_of(timeline, "request");
    ck_assert_uint_eq(call->ordinal, 1234);
    ck_assert_uint_eq(call->flags, 0);
    ck_assert_uint_ge(call->duration_ns, 300 * MILLISECOND);
    ck_assert_uint_ge(call->start_ns, UINT64_C(1233) * 10000);
    ck_assert_uint_lt(call->start_ns + call->duration_ns, timeline->complete_from_ns);
    const char *row = first_row("--slowest=request");
    assert_contains(row, " s 1,234 20,000 app (tid ");
    assert_contains(row, " main > planted > request\n");
}
END_TEST

/* The sampler often finds a call that has been counted, and whose clock is about to start. */
START_TEST(timed_call_is_never_listed_as_an_estimate)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("for i in 1 2 3 4 5 6; do IFLAME_OUTPUT=$i.bin IFLAME_TIMING=all IFLAME_SAMPLE=20000 "
                "./app planted 300000 0 0 0 & done; wait");
    for (int i = 1; i <= 6; i++) {
        const struct timeline *timeline = load_timeline(text("%d.bin", i));
        ck_assert_uint_gt(timeline->slowest_count, 0);
        for (size_t call = 0; call < timeline->slowest_count; call++)
            ck_assert_uint_eq(timeline->slowest[call].flags, 0);
    }
}
END_TEST

static const struct {
    const char *scenario, *function;
} rare[] = {
    {"planted 1000000 765432 0 1", "request"},
    {"planted 1000000 765432 0 0", "request"},
    {"planted_with_callees", "leafy"},
};

/* One call in thousands is timed, so it may be measured and not estimated. */
START_TEST(rare_call_of_a_frequent_function_is_found)
{
    build("recording/timeline.c --iflame-time-all");
    const char *function = rare[_i / SAMPLERS].function;
    run_quietly(text("%s ./app %s", sampler(_i % SAMPLERS), rare[_i / SAMPLERS].scenario));
    const struct timeline *timeline = load_timeline("trace.bin");
    const struct slow_call *call = slowest_of(timeline, function);
    ck_assert_uint_gt(timeline->paths[call->path].untimed_calls, 900000);
    ck_assert_uint_eq(call->ordinal, 765432);
    ck_assert_uint_ge(call->duration_ns, 200 * MILLISECOND);
    ck_assert_uint_le(call->start_ns + call->duration_ns, timeline->end_ns);
    assert_contains(first_row(text("--slowest %s", function)), call->flags ? "estimated" : "765,432");
    if (strcmp(function, "request") == 0)
        ck_assert_uint_ge(number("trace.bin", function, "max_ns"), 100 * MILLISECOND);
}
END_TEST

START_TEST(list_is_complete_as_far_as_it_says)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_TIMING=all IFLAME_TIMELINE=all IFLAME_SAMPLE=off ./app graded");
    const struct timeline *timeline = load_timeline("trace.bin");
    uint32_t path = slowest_of(timeline, "request")->path;
    const struct slow_call *listed[GRADED_CALLS + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < timeline->slowest_count; i++) {
        if (timeline->slowest[i].path == path) {
            ck_assert_uint_le(timeline->slowest[i].ordinal, GRADED_CALLS);
            listed[timeline->slowest[i].ordinal] = &timeline->slowest[i];
            count++;
        }
    }
    ck_assert_uint_eq(count, 16);
    /* An event holds the runtime's bookkeeping as well, which the call's length leaves out. */
    uint64_t ordinal = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        if (event->subject != path)
            continue;
        const struct slow_call *call = listed[++ordinal];
        ck_assert(call ? call->start_ns == event->start_ns && call->duration_ns >= timeline->unlisted_ns[path]
                       : event->duration_ns <= timeline->unlisted_ns[path] + 2);
    }
    ck_assert_uint_eq(ordinal, GRADED_CALLS);
    assert_contains(run("iflame-report --slowest request"),
                    "No timed call longer than the last of these is missing");
}
END_TEST

START_TEST(large_tree_keeps_one_call_for_every_path)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_SAMPLE=off ./app wide 12");
    const struct timeline *timeline = load_timeline("trace.bin");
    bool *has_one = allocate(timeline->path_count, sizeof(*has_one));
    for (size_t i = 0; i < timeline->slowest_count; i++)
        has_one[timeline->slowest[i].path] = true;
    ck_assert_ptr_null(memchr(has_one + 1, false, timeline->path_count - 1));
    free(has_one);
    /* Calls this short may tie, and then none that is left out is longer than the last. */
    bool lacks_longer = false;
    for (uint32_t i = 0; i < timeline->path_count; i++)
        lacks_longer |= timeline->unlisted_ns[i] > timeline->slowest[timeline->slowest_count - 1].duration_ns;
    assert_contains(run("iflame-report --slowest --focus . | tail"),
                    lacks_longer ? "The list is complete down to" : "No timed call longer than the last");
}
END_TEST

START_TEST(call_that_hangs_is_open)
{
    build("recording/timeline.c --iflame-time-all");
    setenv("IFLAME_TIMING", _i ? "all" : "auto", 1);
    int pid = start_app("stuck");
    run("sleep 0.4");
    const struct slow_call *call = slowest_of(load_timeline("trace.bin"), "hang_if");
    ck_assert(call->flags & EVENT_OPEN);
    ck_assert_uint_eq(call->ordinal, 54321);
    ck_assert_uint_ge(call->duration_ns, 200 * MILLISECOND);
    const char *row = first_row("--slowest hang_if");
    ck_assert(row[strspn(row, " ")] == '>' && strstr(row, " open"));
    ck_assert(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
}
END_TEST

START_TEST(fiber_keeps_its_ordinal_while_it_is_away)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("./app fibers");
    const struct timeline *timeline = load_timeline("trace.bin");
    const struct slow_call *call = slowest_of(timeline, "serve");
    ck_assert_uint_eq(call->ordinal, 1);
    ck_assert_uint_ge(call->duration_ns, 300 * MILLISECOND);
    ck_assert_uint_lt(call->start_ns, slowest_of(timeline, "nap")->start_ns);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, EVENT_SUSPENDED, "serve"), 2);
    assert_every_call();
}
END_TEST

START_TEST(labels_select_calls)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("./app labelled");
    assert_contains(first_row("--slowest nap"), " s 2 app");
    assert_contains(first_row("--slowest nap"), "kind=long");
    assert_contains(first_row("--slowest nap --label kind=short"), " s 1 app");
    assert_lacks(read_file("report"), "kind=long");
}
END_TEST

static int count_rows(const char *options)
{
    return (int)strtol(run("iflame-report %s >report && grep -c '(tid ' report", options), NULL, 10);
}

START_TEST(options_choose_the_rows)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_SAMPLE=off ./app threads 3 5");
    ck_assert_int_lt(count_rows("--slowest"), 2 + 3 * 6);
    ck_assert_int_eq(count_rows("--slowest --focus ."), 2 + 3 * 6);
    ck_assert_int_eq(count_rows("--slowest trace.bin --focus ."), 2 + 3 * 6);
    ck_assert_int_eq(count_rows("--slowest -n 4 --focus ."), 4);
    assert_contains(read_file("report"), "--limit 0 shows 16 more calls");
    ck_assert_int_eq(count_rows("--slowest --thread main --focus ."), 2);
    ck_assert_int_eq(count_rows("--slowest --hide leaf --focus ."), 2 + 3);
    ck_assert_int_eq(count_rows("--slowest --focus '^work$'"), 3);
    ck_assert_int_eq(count_rows("--slowest=leaf"), 15);
    ck_assert_int_eq(count_rows("trace.bin --slowest leaf"), 15);
    ck_assert_int_eq(count_rows("--slowest leaf trace.bin"), 15);
    run("cp trace.bin other && mkdir leaf && cp app work");
    ck_assert_int_eq(count_rows("--slowest ./other --focus ."), 2 + 3 * 6);
    ck_assert_int_eq(count_rows("--slowest ."), count_rows("--slowest trace.bin"));
    ck_assert_int_eq(count_rows("--slowest leaf"), 15);
    ck_assert_int_eq(count_rows("--slowest work"), 3);
    run("cp trace.bin leaf");
    ck_assert_int_eq(count_rows("--slowest=leaf"), 15);
    assert_contains(shell("iflame-report --slowest leaf").err, "could be a function or an input");
    assert_contains(shell("iflame-report --slowest other").err, "For the input, write ./other");
}
END_TEST

static const struct {
    const char *settings, *options, *cause;
} refusals[] = {
    {"", "--slowest lea", "Similar names: leaf"},
    {"", "--slowest missing.bin", "missing.bin: No such file"},
    {"", "--slowest GET/index", "write --slowest=GET/index"},
    {"", "--slowest tree.binary_search", "no function named 'tree.binary_search'"},
    {"", "--slowest 'Big::operator/=(int)'", "no function named 'Big::operator/=(int)'"},
    {"IFLAME_TIMING=off", "--slowest", "without IFLAME_TIMING=off"},
};

START_TEST(refusals_name_the_remedy)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(text("%s ./app many 1", refusals[_i].settings));
    struct outcome outcome = shell("iflame-report %s", refusals[_i].options);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, refusals[_i].cause);
}
END_TEST

START_TEST(ordinals_are_exact_wherever_samples_fall)
{
    write_file("last.c",
               "#include <unistd.h>\n"
               "__attribute__((noinline)) static void step(int is_last) { if (is_last) usleep(200000); }\n"
               "int main(void) { for (int i = 1; i <= 6000000; i++) step(i == 6000000); }\n");
    run("iflame-cc -O2 last.c && %s IFLAME_SAMPLE=9973 IFLAME_TIMING=all ./a.out", sampler(_i));
    assert_contains(run("iflame-report --slowest step"), " 6,000,000  6,000,000 ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinals_are_exact_wherever_samples_fall, 0, SAMPLERS);
    tcase_add_test(tests, timed_call_is_never_listed_as_an_estimate);
    tcase_add_test(tests, list_is_complete_as_far_as_it_says);
    tcase_add_test(tests, large_tree_keeps_one_call_for_every_path);
    tcase_add_loop_test(tests, call_that_hangs_is_open, 0, 2);
    tcase_add_test(tests, options_choose_the_rows);
    tcase_add_loop_test(tests, refusals_name_the_remedy, 0, LENGTH(refusals));
}

void add_clock_tests(TCase *tests)
{
    tcase_add_test(tests, timed_call_outlives_the_ring);
    tcase_add_loop_test(tests, rare_call_of_a_frequent_function_is_found, 0, LENGTH(rare) * SAMPLERS);
    tcase_add_test(tests, fiber_keeps_its_ordinal_while_it_is_away);
    tcase_add_test(tests, labels_select_calls);
}
