/* The arithmetic of subtracting a snapshot, on runs that are simulated call by call. */
#include "post/read/recorded/file/histogram.h"
#include "tests/reader/builder.h"

#include "post/commands/readers.h"
enum { DEPTH = 4, FUNCTIONS = 2, MOST_NODES = 2 << DEPTH, STEPS = 300 };

/* A thread whose every call is timed, with the nodes of a binary heap. Node 1 is `main`. */
struct simulation {
    uint64_t random, now;
    struct trace_header *header;
    struct trace_thread *thread;
    trace_ref functions[FUNCTIONS];
    struct made_node nodes[MOST_NODES];
    size_t top;
    uint64_t calls, self_ns[FUNCTIONS]; /* since they were last cleared */
};

static void enter(struct simulation *run, size_t index)
{
    struct made_node *made = &run->nodes[index];
    if (!made->ref)
        *made = add_node(run->nodes[run->top].ref, run->functions[index % FUNCTIONS], 0, 0);
    made->node->entries++;
    made->details->timed_calls++;
    made->details->running_since = run->now;
    run->top = index;
    run->calls++;
}

static void leave(struct simulation *run)
{
    const struct made_node *made = &run->nodes[run->top];
    *(next_random(&run->random) % 4 ? &made->node->exits : &made->details->jumps) += 1;
    made->details->timed_ticks += run->now - made->details->running_since;
    made->details->running_since = 0;
    run->top /= FUNCTIONS;
}

static void advance(struct simulation *run, uint64_t steps, const char *path)
{
    while (steps-- > 0) {
        uint64_t choice = next_random(&run->random) % (FUNCTIONS + 2);
        if (choice < FUNCTIONS && run->top * FUNCTIONS < MOST_NODES)
            enter(run, run->top * FUNCTIONS + choice);
        else if (run->top > 1)
            leave(run);
        uint64_t ns = 1 + next_random(&run->random) % 1000;
        run->self_ns[run->top % FUNCTIONS] += ns;
        run->now += ns;
    }
    run->header->end_ticks = run->thread->last_ticks = run->now;
    save_trace(path);
}

static uint64_t sum_of(const struct profile *profile, enum metric metric, const char *name)
{
    uint64_t sum = 0;
    const struct tree *tree = &profile->runs->threads->tree;
    for (uint32_t i = 1; i < tree->count; i++)
        if (!name || strcmp(profile->frames.items[tree->nodes[i].frame].name, name) == 0)
            sum += tree->nodes[i].measures.values[metric];
    return sum;
}

START_TEST(what_is_left_is_what_happened_since)
{
    struct simulation run = {.random = (uint64_t)_i + 1, .header = begin_trace(0)};
    run.header->state = TRACE_STATE_SNAPSHOT;
    run.now = run.header->start_ticks;
    run.functions[0] = add_function("even");
    run.functions[1] = add_function("odd");
    run.thread = add_thread("app", 42);
    enter(&run, 1);
    advance(&run, next_random(&run.random) % STEPS, "early.bin");
    uint64_t cut = run.now;
    run.calls = run.self_ns[0] = run.self_ns[1] = 0;
    advance(&run, 1 + next_random(&run.random) % (_i % 2 ? STEPS : DEPTH), "late.bin");

    struct profile profile;
    struct error error = {0};
    struct reader *reader = reader_create(input_formats, &(struct read_options){0});
    profile_init(&profile);
    ck_assert(reader_read_since(reader, "late.bin", "early.bin", &profile, &error));
    ck_assert_uint_eq(sum_of(&profile, METRIC_CALLS, NULL), run.calls);
    ck_assert_uint_eq(sum_of(&profile, METRIC_SELF_NS, "even"), run.self_ns[0]);
    ck_assert_uint_eq(sum_of(&profile, METRIC_SELF_NS, "odd"), run.self_ns[1]);
    ck_assert_uint_eq(sum_of(&profile, METRIC_OPEN, NULL), 64 - __builtin_clzll(run.top));
    ck_assert_uint_eq(profile.runs->duration_ns, run.now - cut);
    reader_destroy(reader);
    profile_deinit(&profile);
}
END_TEST

START_TEST(a_histogram_loses_its_earlier_calls)
{
    struct trace_histogram earlier = {.scale = 2}, later = {.scale = 3};
    add_durations(&earlier, 100, 5);
    add_durations(&earlier, 9000, 2);
    add_durations(&later, 100, 5);
    add_durations(&later, 9000, 2);
    struct trace_histogram same = later;
    ck_assert(!subtract_histogram(&same, &earlier));
    ck_assert(!same.filled);

    add_durations(&later, 1000, 3);
    struct trace_histogram inner = later;
    ck_assert(subtract_histogram(&inner, &earlier));
    ck_assert(inner.shortest > 500 && inner.shortest <= 1000 && inner.longest >= 1000 &&
              inner.longest < 2000);

    add_durations(&later, 20000, 1);
    ck_assert(!subtract_histogram(&later, &earlier));
    ck_assert_uint_eq(later.longest, 20000);
    unsigned calls = 0;
    for (int i = 0; i < TRACE_HISTOGRAM_BUCKETS; i++)
        calls += later.buckets[i];
    ck_assert_uint_eq(calls, 4);
}
END_TEST

/* Either file may be damaged in a way that no check finds. */
START_TEST(no_damage_is_fatal)
{
    uint64_t random = (uint64_t)_i + 1;
    struct trace_header *header = begin_trace(0);
    add_thread("app", 42);
    struct made_node top = add_node(0, add_function("main"), 1, 5000);
    add_durations(&add_node(top.ref, add_function("f"), 9, 900).details->histogram, 100, 9);
    add_site(top.ref, TRACE_SITE_BLOCKED, 0, 1, 2000);
    for (int round = 0; round < 200; round++) {
        uint8_t *byte =
            (uint8_t *)header + sizeof(*header) + next_random(&random) % (header->used - sizeof(*header));
        save_trace(round % 2 ? "early.bin" : "late.bin");
        uint8_t flipped = (uint8_t)next_random(&random);
        *byte ^= flipped;
        save_trace(round % 2 ? "late.bin" : "early.bin");
        *byte ^= flipped;
        struct profile profile;
        struct error error = {0};
        struct reader *reader =
            reader_create(input_formats, &(struct read_options){.timeline = TIMELINE_EVENTS});
        profile_init(&profile);
        ck_assert(reader_read_since(reader, "late.bin", "early.bin", &profile, &error) == !error.cause);
        reader_destroy(reader);
        profile_deinit(&profile);
        error_deinit(&error);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_is_left_is_what_happened_since, 0, 40);
    tcase_add_test(tests, a_histogram_loses_its_earlier_calls);
    tcase_add_loop_test(tests, no_damage_is_fatal, 0, 4);
}
