/* The timelines of real programs. */
#include "tests/timeline/loaded.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { CALLS_PER_ROUND = 226 };

START_TEST(all_keeps_every_call_in_eight_bytes)
{
    build_variant(_i, "recording/timeline.c --iflame-time-all");
    /* The budget is for paths, and does not bound this. */
    assert_tally("trace.bin", run_quietly(EVERY_CALL "IFLAME_MAX_SIZE=1M ./app many 2000"));
    const struct timeline *timeline = load_timeline("trace.bin");
    uint64_t calls = assert_every_call();
    ck_assert_uint_eq(calls, 2000 * CALLS_PER_ROUND + 2);
    ck_assert_uint_eq(timeline->untimed_calls, 0);
    ck_assert_uint_le(recorded_size("trace.bin"), 8 * calls);
}
END_TEST

static const struct {
    const char *settings;
    uint64_t least_events, largest_file;
} rings[] = {
    {"", 20000, 600 << 10},
    {"IFLAME_TIMELINE=1", 1, 256 << 10},
    {"IFLAME_TIMELINE=16K IFLAME_LIVE=off", 1000, 256 << 10},
    {"IFLAME_TIMELINE=1M IFLAME_CLOCK=monotonic", 100000, 1500 << 10},
};

START_TEST(ring_keeps_the_latest_calls)
{
    build("recording/timeline.c --iflame-time-all");
    assert_tally("trace.bin", run_quietly(text("IFLAME_TIMING=all IFLAME_SAMPLE=off %s ./app many 2000",
                                               rings[_i].settings)));
    const struct timeline *timeline = load_timeline("trace.bin");
    assert_nested(timeline);
    ck_assert_uint_ge(timeline->event_count, rings[_i].least_events);
    ck_assert_uint_le(recorded_size("trace.bin"), rings[_i].largest_file);
    ck_assert_uint_eq(timeline->event_count + timeline->overwritten_events, 2000 * CALLS_PER_ROUND + 2);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, 0, "main"), 1);
    ck_assert_uint_gt(timeline->complete_from_ns, timeline->start_ns);
    /* Only the call that found the chunk full ended before the lost ones were closed. */
    size_t earlier = 0;
    for (size_t i = 0; i < timeline->event_count; i++)
        earlier +=
            timeline->events[i].start_ns + timeline->events[i].duration_ns < timeline->complete_from_ns;
    ck_assert_uint_eq(earlier, 1);
    assert_contains(info("trace.bin"), "were overwritten; it is complete from");
}
END_TEST

START_TEST(counted_calls_are_owned_up_to)
{
    build("recording/timeline.c --iflame-time-all");
    assert_tally("trace.bin", run_quietly("IFLAME_TIMELINE=all ./app many 2000"));
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert_uint_gt(timeline->untimed_calls, 0);
    ck_assert_uint_eq(assert_every_call() + timeline->untimed_calls, 2000 * CALLS_PER_ROUND + 2);
    assert_contains(info("trace.bin"), "that were only counted");
}
END_TEST

START_TEST(off_keeps_no_events)
{
    build("recording/timeline.c --iflame-time-all");
    assert_tally("trace.bin", run_quietly("IFLAME_TIMELINE=off ./app many 10"));
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert(!timeline->recorded && timeline->event_count == 0 && timeline->slowest_count > 0);
    assert_contains(info("trace.bin"), "Timeline    none");
    run_with_warning("IFLAME_TIMELINE=long ./app many 1", "IFLAME_TIMELINE=long is not");
    ck_assert(load_timeline("trace.bin")->recorded);
}
END_TEST

START_TEST(paths_lose_no_room_to_it)
{
    build("recording/timeline.c --iflame-time-all");
    const char *settings = "IFLAME_MAX_SIZE=600K IFLAME_TIMING=all IFLAME_SAMPLE=off";
    run_quietly(text("%s IFLAME_TIMELINE=off ./app wide 12", settings));
    const char *without = paths("trace.bin 2>/dev/null");
    assert_contains(run("iflame-report --info 2>&1"), "IFLAME_MAX_SIZE");
    assert_tally("trace.bin",
                 run_quietly(text("%s IFLAME_TIMELINE=%s ./app wide 12", settings, _i ? "all" : "auto")));
    ck_assert(strcmp(paths("trace.bin 2>/dev/null"), without) == 0);
    ck_assert(load_timeline("trace.bin")->recorded);
    ck_assert(_i || recorded_size("trace.bin") <= 600 << 10);
}
END_TEST

START_TEST(all_becomes_a_ring_on_a_small_disk)
{
    build("recording/timeline.c --iflame-time-all");
    assert_tally("trace.bin", run_quietly(EVERY_CALL "prlimit --fsize=1000000 ./app many 2000"));
    ck_assert_uint_gt(load_timeline("trace.bin")->overwritten_events, 0);
    assert_lacks(info("trace.bin"), "runcated");
}
END_TEST

START_TEST(each_thread_has_its_own)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(EVERY_CALL "./app threads 8 20000");
    const struct timeline *first = load_timeline("trace.bin");
    ck_assert_uint_eq(assert_every_call(), 8 * 20001 + 2);
    for (const struct thread *thread = profile.runs->threads->next; thread; thread = thread->next) {
        ck_assert_uint_eq(count_events(thread->timeline, EVENT_CALL, 0, "leaf"), 20000);
        ck_assert(thread->timeline->start_ns > first->start_ns && thread->timeline->end_ns < first->end_ns);
    }
}
END_TEST

START_TEST(many_threads_stay_small)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_TIMING=all ./app threads 1000 10");
    load_timeline("trace.bin");
    ck_assert_uint_eq(assert_every_call(), 1000 * 11 + 2);
    ck_assert_uint_le(recorded_size("trace.bin"), 5 << 20);
}
END_TEST

START_TEST(late_threads_get_a_share)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_TIMING=all IFLAME_SAMPLE=off IFLAME_MAX_SIZE=32M ./app threads 100 12000");
    load_timeline("trace.bin");
    for (const struct thread *thread = profile.runs->threads->next; thread; thread = thread->next)
        ck_assert_uint_gt(thread->timeline->event_count, 500);
    ck_assert_uint_le(recorded_size("trace.bin"), 3 << 20);
}
END_TEST

START_TEST(forked_child_starts_its_own)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(EVERY_CALL "./app forking");
    const struct timeline *parent = load_timeline("trace.bin");
    ck_assert_uint_eq(assert_every_call(), 22);
    uint64_t start = profile.runs->start_monotonic_ns, end = start + parent->end_ns;
    const struct timeline *child = load_timeline(run("printf %%s trace.*.bin"));
    assert_nested(child);
    ck_assert_uint_eq(count_events(child, EVENT_CALL, 0, "leaf"), 1000);
    ck_assert_uint_eq(count_events(child, EVENT_CALL, 0, "main"), 1);
    ck_assert(profile.runs->start_monotonic_ns > start && profile.runs->start_monotonic_ns < end);
}
END_TEST

START_TEST(jumps_end_their_calls)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(EVERY_CALL "./app jumping");
    load_timeline("trace.bin");
    ck_assert_uint_eq(assert_every_call(), 3002);
}
END_TEST

START_TEST(folded_calls_count_as_untimed)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(EVERY_CALL "./app recursing");
    ck_assert_uint_eq(load_timeline("trace.bin")->untimed_calls, 100 - 64);
    ck_assert_uint_eq(assert_every_call(), 64 + 2);
}
END_TEST

START_TEST(killed_process_keeps_its_events)
{
    build("recording/timeline.c --iflame-time-all");
    ck_assert_int_eq(shell(EVERY_CALL "./app killed").status, 128 + SIGKILL);
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert_uint_eq(assert_every_call(), 1003);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, EVENT_OPEN, NULL), 2);
}
END_TEST

START_TEST(is_read_while_the_ring_turns)
{
    build("recording/timeline.c --iflame-time-all");
    setenv("IFLAME_TIMING", "all", 1);
    setenv("IFLAME_TIMELINE", _i ? "8K" : "auto", 1);
    int pid = start_app("endless");
    for (int i = 0; i < 20; i++) {
        const struct timeline *timeline = load_timeline("trace.bin");
        assert_nested(timeline);
        ck_assert_uint_eq(count_events(timeline, EVENT_CALL, EVENT_OPEN, "main"), 1);
        ck_assert_uint_gt(timeline->complete_from_ns, timeline->start_ns);
    }
    ck_assert(kill(pid, SIGKILL) == 0 && waitpid(pid, NULL, 0) == pid);
    assert_nested(load_timeline("trace.bin"));
}
END_TEST

static const struct event *longest(const struct timeline *timeline, enum event_kind kind, const char *name)
{
    const struct event *found = NULL;
    for (const struct event *event = timeline->events; event < timeline->events + timeline->event_count;
         event++)
        if (event->kind == kind && strcmp(path_name(timeline, event->subject), name) == 0 &&
            (!found || event->duration_ns > found->duration_ns))
            found = event;
    ck_assert_ptr_nonnull(found);
    return found;
}

START_TEST(waits_and_marks_are_in_place)
{
    build("recording/timeline.c --iflame-time-all");
    char *rest;
    uint64_t before = strtoull(run_quietly(text("%s ./app waiting", sampler(_i))), &rest, 10);
    uint64_t after = strtoull(rest, NULL, 10);
    const struct timeline *timeline = load_timeline("trace.bin");
    const struct event *nap = longest(timeline, EVENT_CALL, "nap"),
                       *wait = longest(timeline, EVENT_BLOCKED, "nap");
    ck_assert_uint_ge(wait->duration_ns, 45 * MILLISECOND);
    ck_assert_uint_ge(wait->start_ns, nap->start_ns);
    ck_assert_uint_le(wait->start_ns + wait->duration_ns, nap->start_ns + nap->duration_ns);
    ck_assert_uint_ge(profile.runs->start_monotonic_ns + nap->start_ns + MILLISECOND, before);
    ck_assert_uint_le(profile.runs->start_monotonic_ns + nap->start_ns + nap->duration_ns,
                      after + MILLISECOND);

    const char *order = "";
    for (const struct event *event = timeline->events; event < timeline->events + timeline->event_count;
         event++)
        if (event->kind == EVENT_MARK || event == nap)
            order = text("%s %s", order, event == nap ? "nap" : timeline->mark_names[event->subject]);
    ck_assert_str_eq(order, " before nap after before");
    ck_assert_uint_eq(timeline->mark_name_count, 2);
}
END_TEST

START_TEST(misused_marks_are_bounded_and_reported)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly("IFLAME_SAMPLE=off ./app endless_marks");
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert_uint_eq(count_events(timeline, EVENT_MARK, 0, NULL), 10001);
    ck_assert_uint_le(timeline->mark_name_count, 4096 + 2);
    ck_assert_uint_eq(profile.notice_count, 2);
    run("cc -D_GNU_SOURCE -pthread -I\"$SOURCE_ROOT\" -I\"$SOURCE_ROOT\"/runtime/include -o plain " PROGRAMS
        "recording/timeline.c && ./plain endless_marks");
}
END_TEST

START_TEST(pauses_are_spans)
{
    build("recording/timeline.c --iflame-time-all");
    run_quietly(text("%s ./app pausing", sampler(_i)));
    const struct timeline *timeline = load_timeline("trace.bin");
    assert_nested(timeline);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, 0, "leaf"), 20);
    ck_assert_uint_eq(count_events(timeline, EVENT_MARK, 0, NULL), 0);
    ck_assert_uint_eq(count_events(timeline, EVENT_PAUSED, 0, NULL), 1);
    ck_assert_uint_eq(count_events(timeline, EVENT_PAUSED, EVENT_OPEN, NULL), 1);
    for (size_t i = 0; i < timeline->event_count; i++)
        if (timeline->events[i].kind == EVENT_PAUSED)
            ck_assert_uint_ge(timeline->events[i].duration_ns, 19 * MILLISECOND);
}
END_TEST

static const char *const interrupted[] = {
    "alarms",
    "step_calling 3",
    "step_jumping_within 3",
    "step_switching",
};

START_TEST(signal_handlers_lose_no_event)
{
    const char *scenario = interrupted[_i / 2];
    bool has_pass = _i % 2;
    if (strstr(scenario, "step_"))
        skip_unless_x86_64();
    build(has_pass ? "recording/signals.c --iflame-time-all" : "recording/signals.c --iflame-no-pass");
    assert_tally("trace.bin", run_quietly(text(EVERY_CALL "./app %s", scenario)));
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert_uint_gt(assert_every_call(), 100);
    /* After its own jump, a handler can share a timer with the call that it has interrupted. */
    if (!has_pass || !strstr(scenario, "jumping"))
        ck_assert_uint_eq(timeline->untimed_calls, 0);
    if (strcmp(scenario, "step_switching") == 0)
        ck_assert_uint_eq(count_events(timeline, EVENT_CALL, EVENT_SUSPENDED, "yield"), 2);
}
END_TEST

START_TEST(jump_out_of_a_handler_spoils_no_other_event)
{
    skip_unless_x86_64();
    build(_i ? "recording/signals.c --iflame-time-all" : "recording/signals.c --iflame-no-pass");
    assert_tally("trace.bin",
                 run_quietly(text(EVERY_CALL "%s./app step_jumping_out", _i ? "IFLAME_SAMPLE=off " : "")));
    const struct timeline *timeline = load_timeline("trace.bin");
    assert_nested(timeline);
    if (!_i)
        ck_assert_uint_gt(timeline->dropped_events, 0);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, 0, "leaf"), number("trace.bin", "leaf", "calls"));
    ck_assert_uint_le(count_events(timeline, EVENT_CALL, 0, "interrupted"),
                      number("trace.bin", "interrupted", "calls"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, all_keeps_every_call_in_eight_bytes, 0, ALL_VARIANTS);
    tcase_add_loop_test(tests, ring_keeps_the_latest_calls, 0, LENGTH(rings));
    tcase_add_test(tests, counted_calls_are_owned_up_to);
    tcase_add_test(tests, off_keeps_no_events);
    tcase_add_loop_test(tests, paths_lose_no_room_to_it, 0, 2);
    tcase_add_test(tests, all_becomes_a_ring_on_a_small_disk);
    tcase_add_test(tests, each_thread_has_its_own);
    tcase_add_test(tests, many_threads_stay_small);
    tcase_add_test(tests, late_threads_get_a_share);
    tcase_add_test(tests, forked_child_starts_its_own);
    tcase_add_test(tests, jumps_end_their_calls);
    tcase_add_test(tests, folded_calls_count_as_untimed);
    tcase_add_test(tests, killed_process_keeps_its_events);
    tcase_add_loop_test(tests, is_read_while_the_ring_turns, 0, 2);
    tcase_add_test(tests, misused_marks_are_bounded_and_reported);
    tcase_add_loop_test(tests, pauses_are_spans, 0, SAMPLERS);
    tcase_add_loop_test(tests, signal_handlers_lose_no_event, 0, 2 * LENGTH(interrupted));
    tcase_add_loop_test(tests, jump_out_of_a_handler_spoils_no_other_event, 0, 2);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, waits_and_marks_are_in_place, 0, SAMPLERS);
}
