/* --pprof, as protoc reads it with pprof's own definition, and as iflame reads it back. */
#include "post/formats/pprof/pprof.h"
#include "tests/export/consumers.h"

static const char *decode_sample(bool details)
{
    export_sample(write_pprof, "out.pb.gz");
    return decode_pprof("out.pb.gz", details);
}

START_TEST(every_metric_is_a_sample_type)
{
    struct measures *measures = sample_path(&sample.tree, "main/f");
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        measures_record(measures, metric, 100 + metric);
    profile_add_run(&sample.profile, "in")->unit = (struct unit){"cycles", false, 2};
    sample.settings.weight = &weights[WEIGHT_LEAKED_BYTES];
    ck_assert_str_eq(decode_sample(false),
                     text("types calls/count time/nanoseconds cpu/nanoseconds blocked/nanoseconds "
                          "preempted/nanoseconds samples/count cycles/1e-2 count alloc_objects/count "
                          "alloc_space/bytes inuse_space/bytes* peak_space/bytes contention/nanoseconds "
                          "folded_calls/count library_calls/count\n"
                          "main;f %d %d %d %d %d %d %d %d %d %d %d %d %d %d\n",
                          100 + METRIC_CALLS, 100 + METRIC_SELF_NS, 100 + METRIC_CPU_NS,
                          100 + METRIC_BLOCKED_NS, 100 + METRIC_PREEMPTED_NS, 100 + METRIC_SAMPLES,
                          100 + METRIC_AMOUNT, 100 + METRIC_ALLOC_COUNT, 100 + METRIC_ALLOC_BYTES,
                          100 + METRIC_LEAKED_BYTES, 100 + METRIC_PEAK_BYTES, 100 + METRIC_CONTENTION_NS,
                          100 + METRIC_FOLDED, 100 + METRIC_LIBRARY_CALLS));

    const char *first = decode_pprof("out.pb.gz", false);
    run("iflame-report out.pb.gz -o again.pb.gz");
    ck_assert_str_eq(decode_pprof("again.pb.gz", false), first);
    ck_assert_str_eq(run("iflame-report out.pb.gz --folded --event peak_space"),
                     text("main;f %d\n", 100 + METRIC_PEAK_BYTES));
}

START_TEST(awkward_names_are_valid_strings)
{
    sample_add("(anonymous namespace)::f/two words/new\nline/\377", 3, UNKNOWN);
    sample.settings.weight = &weights[WEIGHT_CALLS];
    ck_assert_str_eq(decode_sample(false),
                     "types calls/count*\n(anonymous namespace)::f;two words;new\\nline;\\\\xff 3\n");
    ck_assert_str_eq(run("iflame-report out.pb.gz --folded"), sample_folded(WEIGHT_CALLS));
}

static uint32_t add_node(uint32_t parent, struct frame frame, uint64_t ns)
{
    frame.id = sample.profile.frames.count;
    uint32_t node = tree_child(&sample.tree, parent, frames_intern(&sample.profile.frames, &frame));
    measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, ns);
    return node;
}

START_TEST(headings_are_labels_and_lines_are_locations)
{
    uint32_t node = add_node(ROOT_NODE, (struct frame){.name = "worker (tid 7)", .kind = FRAME_THREAD}, 0);
    node = add_node(node, (struct frame){.name = "query=a=b", .kind = FRAME_LABEL}, 0);
    node = add_node(node, (struct frame){.name = "[no tenant]", .kind = FRAME_LABEL}, 0);
    node = add_node(node, (struct frame){.name = "main", .module = "app", .file = "a.c", .line = 3}, 5);
    node = add_node(node, (struct frame){.name = "f", .module = "libf.so", .file = "f.c", .line = 10}, 0);
    add_node(node, (struct frame){.name = "f:12", .file = "f.c", .line = 12, .kind = FRAME_LINE}, 20);
    ck_assert_str_eq(decode_sample(true),
                     "types time/nanoseconds*\n"
                     "main@app:a.c:3 5 thread=worker (tid 7) query=a=b\n"
                     "main@app:a.c:3;f@libf.so:f.c:12 20 thread=worker (tid 7) query=a=b\n");
    ck_assert_str_eq(run("iflame-report out.pb.gz --folded --thread 7 --by-thread --by-label query --lines"),
                     "worker (tid 7);query=a=b;main 5\nworker (tid 7);query=a=b;main;f;f:12 20\n");
}

START_TEST(namesakes_and_unknown_counts_come_back_as_they_were)
{
    add_node(ROOT_NODE, (struct frame){.name = "helper", .file = "left/util.c", .line = 3}, 5);
    add_node(ROOT_NODE, (struct frame){.name = "helper", .file = "right/util.c", .line = 3}, 6);
    sample_add("main", 2, 7)->marks |= MARK_SELF_ESTIMATED;
    export_sample(write_pprof, "out.pb.gz");
    json_t *report = parse_json(run("iflame-report out.pb.gz --json"));
    ck_assert_int_eq(json_array_size(json_object_get(report, "functions")), 3);
    ck_assert(json_is_null(json_object_get(find_function(report, "helper"), "calls")));
    ck_assert(json_is_true(json_object_get(find_function(report, "main"), "estimated")));
    ck_assert_int_eq(number_at(find_function(report, "main"), "calls"), 2);
    json_decref(report);
}

static const char *period_of_sample(void)
{
    export_sample(write_pprof, "out.pb.gz");
    return run("gunzip <out.pb.gz | " PROTOC "--decode" PPROF_MESSAGE " | awk -F '[ \"]+' '"
               "/^string_table/ { strings[n++] = $2 } /^period:/ { period = $2 } "
               "/^period_type/ { getline; type = $3; getline; unit = $3 } "
               "END { print period, strings[type], strings[unit] }'");
}

/* Pyroscope names a profile by the period's type, and Parca multiplies the samples by the period. */
START_TEST(the_period_is_the_processor_time_of_a_sample)
{
    sample_add("main", 1, 9000);
    ck_assert_str_eq(period_of_sample(), "1 calls count\n");
    struct measures *measures = sample_path(&sample.tree, "main");
    measures_record(measures, METRIC_CPU_NS, 6000);
    measures_record(measures, METRIC_SAMPLES, 3);
    ck_assert_str_eq(period_of_sample(), "2000 cpu nanoseconds\n");
}

START_TEST(ids_follow_the_order_of_the_file)
{
    sample_frame("unused", 0);
    sample_frame("z", 0);
    sample_add("a/z", 1, 1);
    ck_assert_str_eq(decode_sample(false), "types calls/count time/nanoseconds*\na;z 1 1\n");
}

START_TEST(only_pprof_refuses_a_deep_tree)
{
    enum { DEPTH = 100000 };
    uint32_t frame = sample_frame("f", 0);
    for (uint32_t i = 0, node = ROOT_NODE; i < DEPTH; i++) {
        node = tree_child(&sample.tree, node, frame);
        measures_record(&sample.tree.nodes[node].measures, METRIC_SELF_NS, 1);
    }
    const char *refusal = sample_write(write_pprof);
    assert_contains(refusal, "these have 5,000,050,000 frames in all");
    assert_contains(refusal, "--collapse-recursion");
    ck_assert_uint_lt(strlen(sample_write(write_speedscope)), 100 * (size_t)DEPTH);
    ck_assert_uint_lt(strlen(sample_write(write_callgrind)), 1000);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, every_metric_is_a_sample_type);
    tcase_add_test(tests, awkward_names_are_valid_strings);
    tcase_add_test(tests, headings_are_labels_and_lines_are_locations);
    tcase_add_test(tests, namesakes_and_unknown_counts_come_back_as_they_were);
    tcase_add_test(tests, the_period_is_the_processor_time_of_a_sample);
    tcase_add_test(tests, ids_follow_the_order_of_the_file);
    tcase_add_test(tests, only_pprof_refuses_a_deep_tree);
}
