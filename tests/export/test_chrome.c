/* --chrome, for timelines that are made by hand. */
#include "tests/export/consumers.h"

enum { EVENTS_MAX = 2000, MAIN = 1, WORK = 2 };

static struct timeline *add_timeline(const char *thread_name, uint64_t start_ns)
{
    struct arena *arena = &sample.profile.arena;
    struct run *run = profile_add_run(&sample.profile, "trace.bin");
    run->pid = 7;
    run->host = "host";
    run->start_monotonic_ns = start_ns;
    struct thread *thread = profile_add_thread(&sample.profile, run, thread_name, 7);
    thread->selected = true;
    struct timeline *timeline = thread->timeline = arena_allocate(arena, 1, sizeof(*timeline));
    timeline->events = arena_allocate(arena, EVENTS_MAX, sizeof(*timeline->events));
    timeline->paths = arena_allocate(arena, timeline->path_count = 3, sizeof(*timeline->paths));
    timeline->paths[MAIN] = (struct timeline_path){.frame = sample_frame("main", 0)};
    timeline->paths[WORK] =
        (struct timeline_path){.parent = MAIN, .frame = sample_frame("\"work\"\n\377", 0)};
    timeline->mark_names = arena_allocate(arena, timeline->mark_name_count = 1, sizeof(char *));
    timeline->mark_names[0] = "flushed";
    sample_add("main/\"work\"\n\377", 1, 1);
    return timeline;
}

#define WORK_NAME "\"work\"\n\\xff"

static void add_event(struct timeline *timeline, struct event event)
{
    timeline->events[timeline->event_count++] = event;
}

static json_t *load_sample(void)
{
    export_sample(write_chrome, "out.json");
    return load_chrome_trace("out.json");
}

START_TEST(waits_keep_their_length_and_calls_nest)
{
    struct timeline *timeline = add_timeline("a\"\377", 1000);
    add_event(timeline, (struct event){1001, 9000, MAIN, EVENT_CALL, EVENT_OPEN});
    add_event(timeline, (struct event){2000, 0, 0, EVENT_MARK, 0});
    add_event(timeline, (struct event){3000, 4000, WORK, EVENT_BLOCKED, EVENT_ESTIMATED});
    add_event(timeline, (struct event){5000, 6000, WORK, EVENT_CALL, 0});
    json_t *trace = load_sample(), *call, *wait, *work, *mark;
    ck_assert(find_events(trace, "main", &call) && find_events(trace, "blocked", &wait) &&
              find_events(trace, WORK_NAME, &work) && find_events(trace, "flushed", &mark));
    ck_assert(number_at(call, "ts") == 1.001 && number_at(call, "dur") == 9 && number_at(call, "tid") == 7);
    ck_assert(number_at(wait, "ts") == 3 && number_at(wait, "dur") == 4 && number_at(wait, "tid") != 7);
    ck_assert(number_at(work, "dur") == 5.001 && number_at(mark, "ts") == 2);
    ck_assert_int_eq(number_at(json_object_get(trace, "otherData"), "shortened_events"), 1);
    assert_contains(read_file("out.json"), "\"args\":{\"notes\":\"open\"}");
    assert_contains(read_file("out.json"), "xff\",\"notes\":\"estimated\"}");
    json_decref(trace);
}

START_TEST(runs_with_one_id_stay_apart_on_one_clock)
{
    add_event(add_timeline("late", 5000), (struct event){0, 9000, MAIN, EVENT_CALL, 0});
    add_event(add_timeline("early", 1000), (struct event){0, 9000, WORK, EVENT_CALL, 0});
    json_t *trace = load_sample(), *late, *early;
    ck_assert(find_events(trace, "main", &late) && find_events(trace, WORK_NAME, &early));
    ck_assert(number_at(late, "ts") == 4 && number_at(early, "ts") == 0);
    ck_assert(number_at(late, "pid") != number_at(early, "pid"));
    ck_assert(number_at(late, "tid") != number_at(early, "tid"));
    json_decref(trace);
}

/* With equal durations too, which no threshold can divide. */
START_TEST(the_budget_holds_and_says_what_it_dropped)
{
    enum { CALLS = 1500, GAP_NS = 100000 };
    struct timeline *timeline = add_timeline("main", 1);
    add_event(timeline, (struct event){0, (uint64_t)(CALLS + 1) * GAP_NS, MAIN, EVENT_CALL, 0});
    for (uint64_t i = 0, state = 1; i < CALLS; i++)
        add_event(timeline,
                  (struct event){i * GAP_NS, _i ? 50 : next_random(&state) % GAP_NS, WORK, EVENT_CALL, 0});
    add_event(timeline, (struct event){(uint64_t)CALLS * GAP_NS, 0, 0, EVENT_MARK, 0});
    sample.options.notices = &sample.profile;
    sample.options.size_limit = 32 << 10;

    json_t *trace = load_sample();
    json_t *facts = json_object_get(trace, "otherData");
    size_t size = strlen(read_file("out.json"));
    ck_assert(size <= 32 << 10 && size > 30 << 10);
    ck_assert(find_events(trace, "main", NULL) && find_events(trace, "flushed", NULL));
    size_t kept = find_events(trace, WORK_NAME, NULL), longer = 0;
    ck_assert_int_eq(kept + number_at(facts, "dropped_events"), CALLS);
    for (size_t i = 1; i <= CALLS; i++)
        longer += timeline->events[i].duration_ns > (uint64_t)number_at(facts, "longest_dropped_ns");
    ck_assert(longer <= kept && (_i || longer > kept * 9 / 10));
    assert_contains(sample.profile.notices[0].text, "of 1,502 events to fit 32");
    assert_contains(read_file("out.json"), "of 1,502 events to fit 32");
    json_decref(trace);

    sample.options.size_limit = 100;
    assert_contains(sample_write(write_chrome), "more than --max-size");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, waits_keep_their_length_and_calls_nest);
    tcase_add_test(tests, runs_with_one_id_stay_apart_on_one_clock);
    tcase_add_loop_test(tests, the_budget_holds_and_says_what_it_dropped, 0, 2);
}
