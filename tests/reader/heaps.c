/* What the reports make of a trace's heaps, on made-up traces. */
#include "tests/reader/builder.h"

#include <jansson.h>
#include <stdlib.h>

static struct trace_header *header;
static struct made_heap heap;
static struct made_node top, parse, idle;
static struct trace_account *of_parse, *of_idle;

/* 1,000 bytes in 10 blocks, of which 300 in 3 are left. There were 800 at the peak. */
static void build(void)
{
    header = begin_trace(8);
    heap = add_heap("malloc", 0);
    add_thread("main", 42);
    top = add_node(0, add_function("main"), 1, 9000);
    parse = add_node(top.ref, add_function("parse"), 4, 800);
    idle = add_node(top.ref, add_function("idle"), 1, 100);
    of_parse = add_account(heap, parse.ref, 8, 100, 1);
    of_idle = add_account(heap, idle.ref, 2, 100, 2);
    heap.record->greatest_bytes = 800;
    heap.record->greatest_blocks = 8;
    heap.record->peak_number = 8;
    heap.record->peak_ticks = header->start_ticks + 5000;
    of_parse->peak_stamp = 8 << TRACE_TURN_BITS | 1;
    of_parse->peak_change = (uint64_t)-500 << TRACE_TURN_BITS | 1;
    heap.classes[trace_size_class_of(100)].greatest_bytes = 800;
}

static const char *report(const char *options)
{
    save_trace("trace.bin");
    return run("iflame-report %s 2>&1 | tr -s ' '", options);
}

static const char *folded(const char *options)
{
    save_trace("trace.bin");
    return run("iflame-report --folded %s", options);
}

/* The first heap of --json, without spaces. */
static const char *first_heap(const char *options)
{
    save_trace("trace.bin");
    json_t *all = json_loads(run("iflame-report --json %s", options), 0, NULL);
    char *dump = json_dumps(json_array_get(json_object_get(all, "heaps"), 0), JSON_COMPACT);
    const char *result = text("%s", dump);
    free(dump);
    json_decref(all);
    return result;
}

START_TEST(each_path_has_its_four_figures)
{
    build();
    load_built();
    ck_assert_str_eq(listing(METRIC_ALLOC_BYTES), "main=0 main;parse=800 main;idle=200");
    ck_assert_str_eq(listing(METRIC_ALLOC_COUNT), "main=0 main;parse=8 main;idle=2");
    ck_assert_str_eq(listing(METRIC_LEAKED_BYTES), "main=0 main;parse=100 main;idle=200");
    ck_assert_str_eq(listing(METRIC_PEAK_BYTES), "main=0 main;parse=600 main;idle=200");
    ck_assert_str_eq(notices(), "");
}

START_TEST(the_summary_is_in_the_table_the_info_and_the_json)
{
    build();
    assert_contains(
        report(""),
        "Heap: 1000 B in 10 allocations (10,000 a second), peak 800 B, 300 B in 3 blocks not freed");
    const char *info = report("--info");
    assert_contains(info, "peak 800 B, 5.00 us after the start; at most 8 blocks");
    assert_contains(info, "128 B 10 1000 B 10,000 3 300 B 3 800 B");
    assert_contains(first_heap(""),
                    "\"allocations\":10,\"allocations_per_second\":10000.0,\"bytes\":1000,"
                    "\"live_blocks\":3,\"live_bytes\":300,\"greatest_blocks\":8,\"greatest_bytes\":800");
    assert_contains(first_heap(""),
                    "\"size_classes\":[{\"least_size\":65,\"greatest_size\":128,\"allocations\":10,");
}

START_TEST(no_allocation_is_lost_for_want_of_a_path)
{
    build();
    add_account(heap, 0, 1, 10, 0);
    add_account(heap, 0, 1, 20, 0)->thread = 0;
    add_account(heap, parse.ref, 1, 40, 0)->flags = TRACE_ACCOUNT_TRUNCATED;
    add_thread("helper", 43);
    add_account(heap, 0, 1, 5, 0);
    ck_assert_str_eq(folded("--weight alloc-bytes"),
                     "[outside every call] 35\nmain;idle 200\nmain;parse 800\nmain;parse;[truncated] 40\n");
    ck_assert_str_eq(folded("--weight alloc-bytes --thread helper"), "[outside every call] 5\n");
    assert_contains(report("--info --thread helper"), "Memory 5 B of allocated memory\n 1 allocation\n");
    assert_contains(report("--weight alloc-count"), "[outside every call]: ");
    assert_contains(report("--sort alloc-bytes"), "[outside every call]: ");
    assert_lacks(report(""), "[outside");
    assert_lacks(report("--tree"), "[outside");
    ck_assert_str_eq(folded("--weight calls"), "main 1\nmain;idle 1\nmain;parse 4\n");
}

START_TEST(labels_divide_the_allocations)
{
    build();
    trace_ref root = add_node(0, add_label("request", "get"), 0, 0).ref;
    add_account(heap, add_node(root, top.node->function, 1, 10).ref, 1, 7, 0);
    add_account(heap, add_node(0, add_label("request", "put"), 0, 0).ref, 1, 9, 0);
    ck_assert_str_eq(folded("--weight alloc-bytes --label request=get"), "main 7\n");
    ck_assert_str_eq(folded("--weight alloc-bytes --label request=put"), "[outside every call] 9\n");
}

START_TEST(a_declared_heap_is_apart_from_the_blocks_that_back_it)
{
    build();
    struct made_heap arena = add_heap("arena", TRACE_HEAP_DECLARED);
    trace_ref type = add_text("Node");
    add_account(arena, parse.ref, 3, 16, 0)->type = type;
    add_account(arena, parse.ref, 1, 5, 0);
    ck_assert_str_eq(folded("--weight alloc-bytes"), "main;idle 200\nmain;parse 800\n");
    assert_contains(report("--weight alloc-bytes"), "other heaps, which --heap shows: arena");
    ck_assert_str_eq(folded("--heap arena"), "main;parse 5\nmain;parse;[type Node] 48\n");
    ck_assert_str_eq(folded("--heap arena --hide '^\\[type '"), "main;parse 53\n");
    assert_contains(report("--heap arena"), "Heap arena: 53 B in 4 allocations");
    assert_contains(report("--info"), "Heap arena, declared by the program");
    run("iflame-report --heap arena --trace -o arena.bin");
    ck_assert_str_eq(folded("--heap arena arena.bin"), "main;parse 5\nmain;parse;[type Node] 48\n");
    assert_contains(report("--weight alloc-bytes trace.bin arena.bin"),
                    "cannot be added to those of 'malloc'");
    assert_contains(report("--heap pool"), "The heaps are: malloc, arena.");
}

START_TEST(an_unobserved_allocator_is_not_zero)
{
    build();
    heap.record->state = TRACE_HEAP_UNOBSERVED;
    heap.record->obstacle = _i ? 999 : TRACE_OBSTACLE_THREADS;
    assert_contains(report(""), "Heap: unknown, as the allocator could not be observed");
    assert_contains(report("--info"),
                    _i ? "not observed: the trace gives no reason" : "not observed: libiflame.so was");
    assert_contains(first_heap(""), "\"allocations\":null,\"allocations_per_second\":null,\"bytes\":null");
    assert_contains(report("--json"), "\"self_alloc_bytes\": null");
    struct outcome refused = shell("iflame-report --weight leaked-bytes");
    ck_assert_int_eq(refused.status, 2);
    assert_contains(refused.err, "the allocator could not be observed");
}

START_TEST(losses_are_reported)
{
    build();
    heap.record->state = TRACE_HEAP_PARTLY_OBSERVED;
    heap.record->untracked_blocks = 5;
    heap.record->untracked_bytes = 50;
    heap.record->paused_allocations = 7;
    const char *table = report("--weight peak-bytes");
    assert_contains(table, "Heap: at least 1000 B");
    assert_contains(table, "peak at least 800 B");
    assert_contains(table, "no room for 5 of malloc's (50 B)");
    assert_contains(table, "freed blocks may pass for live ones");
    assert_contains(report("--info"), "; 8 recorded blocks at once");
    assert_contains(table, "recording was paused: 7");
    assert_contains(first_heap(""), "\"untracked_blocks\":5,\"untracked_bytes\":50,\"paused_allocations\":7");
}

START_TEST(the_peaks_of_two_runs_do_not_add_up)
{
    build();
    save_trace("first.bin");
    header->pid++;
    heap.record->greatest_bytes = 900;
    const char *table = report("--weight peak-bytes first.bin trace.bin");
    assert_contains(table,
                    "in 20 allocations (10,000 a second), peak 900 B in one process, 600 B in 6 blocks");
    assert_contains(table, "counted at its own peak");
    assert_contains(first_heap("first.bin trace.bin"), "\"greatest_bytes\":900,\"peak_ns\":null");
}

START_TEST(a_snapshot_is_subtracted)
{
    build();
    header->state = TRACE_STATE_SNAPSHOT;
    save_trace("early.bin");
    header->state = TRACE_STATE_EXITED;
    header->end_ticks += 1000000;
    uint64_t added = _i ? 9 : 2;
    allocate_more(heap, of_parse, added, 100, added);
    of_idle->live_bytes = 0;
    ck_assert_str_eq(folded("--since early.bin --weight alloc-count"), text("main;parse %d\n", (int)added));
    ck_assert_str_eq(folded("--since early.bin --weight leaked-bytes"),
                     text("main;parse %d00\n", (int)added));
    assert_lacks(report("--since early.bin"), "idle");
    if (_i) {
        heap.record->greatest_bytes = 1000;
        heap.record->peak_number++;
        ck_assert_str_eq(folded("--since early.bin --weight peak-bytes"), "main;parse 900\n");
    } else {
        assert_contains(report("--since early.bin --weight peak-bytes"), "the peak was before the snapshot");
        assert_contains(first_heap("--since early.bin"), "\"greatest_bytes\":null,\"peak_ns\":null");
    }
}

START_TEST(steps_keep_their_times_and_skip_what_is_empty)
{
    build();
    struct trace_heap_point *points = add_series(heap, header->start_ticks, 400000, 3);
    points[0] = (struct trace_heap_point){801, 1};
    points[2] = (struct trace_heap_point){0, 301};
    const struct heap *read = load_built()->heaps;
    const struct heap_step expected[] = {{0, 400000, 800, 0}, {800000, 1000000, 300, 300}};
    ck_assert_uint_eq(read->step_count, LENGTH(expected));
    ck_assert_mem_eq(read->steps, expected, sizeof(expected));
}

START_TEST(an_account_of_an_unknown_node_is_damage_unless_the_trace_is_growing)
{
    build();
    of_idle->node = 1;
    header->state = _i ? TRACE_STATE_SNAPSHOT : TRACE_STATE_EXITED;
    load_built();
    assert_contains(listing(METRIC_ALLOC_BYTES), "[outside every call]=200");
    ck_assert_int_eq(strstr(notices(), "damaged") == NULL, _i);
}

START_TEST(version_1_says_how_it_charged_realloc)
{
    build();
    assert_lacks(report("--weight alloc-bytes"), "realloc");
    header->version = 1;
    assert_contains(report("--weight alloc-bytes"), "realloc");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_path_has_its_four_figures);
    tcase_add_test(tests, the_summary_is_in_the_table_the_info_and_the_json);
    tcase_add_test(tests, no_allocation_is_lost_for_want_of_a_path);
    tcase_add_test(tests, labels_divide_the_allocations);
    tcase_add_test(tests, a_declared_heap_is_apart_from_the_blocks_that_back_it);
    tcase_add_loop_test(tests, an_unobserved_allocator_is_not_zero, 0, 2);
    tcase_add_test(tests, losses_are_reported);
    tcase_add_test(tests, version_1_says_how_it_charged_realloc);
    tcase_add_test(tests, the_peaks_of_two_runs_do_not_add_up);
    tcase_add_loop_test(tests, a_snapshot_is_subtracted, 0, 2);
    tcase_add_test(tests, steps_keep_their_times_and_skip_what_is_empty);
    tcase_add_loop_test(tests, an_account_of_an_unknown_node_is_damage_unless_the_trace_is_growing, 0, 2);
}
