/* --times-from, on made-up runs. */
#include "post/transform/join/join.h"
#include "post/transform/join/steps.h"
#include "tests/post/sample.h"

#include <stdlib.h>

#define MS UINT64_C(1000000)

enum { COUNTED_PID = 100, SAMPLED_PID = 200 };

static struct run *counted_run, *sampled_run;
static struct tree *counted, *sampled; /* of the first threads */
static struct thread_choice choice;

static struct run *add_run(const char *name, uint32_t pid)
{
    struct run *run = profile_add_run(&sample.profile, name);
    run->pid = pid;
    run->sampling = (struct run_sampling){.hz = 1000, .perf_threads = 1};
    run->modules = arena_allocate(&sample.profile.arena, 1, sizeof(*run->modules));
    run->modules[run->module_count++] = (struct run_module){.path = text("/bin/%s", name), .is_main = true};
    run_set_command(&sample.profile.arena, run, text("./a folder/%s", name), " input");
    return run;
}

static struct tree *add_thread(struct run *run, const char *name, uint32_t number)
{
    return &profile_add_thread(&sample.profile, run, name, run->pid + number)->tree;
}

static void set_up(void)
{
    sample_set_up();
    choice = (struct thread_choice){0};
    counted_run = add_run("traced", COUNTED_PID);
    sampled_run = add_run("sampled", SAMPLED_PID);
    counted = add_thread(counted_run, "traced", 0);
    sampled = add_thread(sampled_run, "sampled", 0);
}

/* Counts one call of each function on the way that has none yet. */
static struct measures *count(struct tree *tree, const char *path)
{
    struct measures *measures = NULL;
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        measures = sample_path(tree, text("%.*s", (int)(end - path), path));
        measures_record(measures, METRIC_CALLS, !measures_know(measures, METRIC_CALLS));
    }
    return measures;
}

static const char *join(int weight)
{
    struct error error = {0};
    profile_take_times_after(&sample.profile, counted_run);
    ck_assert_msg(join_runs(&sample.tree, &sample.profile, &choice, &error), "%s", error.cause);
    return sample_folded(weight);
}

static const struct {
    const char *counted[3];
    const char *sampled;
    const char *joined;
} cases[] = {
    {{"main/f"}, "_start/__libc_start_main/main/f", "main;f"},
    {{"main/sort/compare"}, "main/sort/qsort/merge/compare", "main;sort;compare"},
    {{"main/sort/compare"}, "main/sort/qsort/merge", "main;sort;qsort;merge"},
    {{"main/sort/compare"}, "main/sort/qsort/compare/strcmp", "main;sort;compare;strcmp"},
    {{"main/f"}, "main/f/f:12", "main;f;f:12"},
    /* Tail calls. */
    {{"main/a/b/c/f"}, "main/f", "main;a;b;c;f"},
    {{"main/a/b/f", "main/c/f"}, "main/f", "main;c;f"},
    {{"main/f", "main/a/f/g"}, "main/f/g", "main;a;f;g"},
    {{"main/f/f/f/g"}, "main/f/g", "main;f;f;f;g"},
    /* A function that the compiler split, and one that the linker merged with another. */
    {{"main/f/g"}, "main/f/f/g", "main;f;g"},
    {{"main/a/twin/g", "main/b/other"}, "main/a/other/g", "main;a;twin;g"},
    {{"main/a/twin", "main/b/other"}, "main/a/other/sin", "main;a;[unmatched];other;sin"},
    {{"main"}, "_start/_dl_start", "[unmatched];_start;_dl_start"},
    {{"main/a/f/g", "main/b/f/h"}, "[incomplete stack]/f/h/sin", "main;b;f;h;sin"},
    {{"main/a/f", "main/b/g"}, "[incomplete stack]/f/g", "main;b;g"},
    {{"main"}, "[incomplete stack]/sin", "[incomplete stack];[unmatched];sin"},
};

START_TEST(a_sample_finds_its_counted_path)
{
    for (int i = 0; i < LENGTH(cases[_i].counted) && cases[_i].counted[i]; i++)
        count(counted, cases[_i].counted[i]);
    sample_hit(sampled, cases[_i].sampled, 7, MS);
    ck_assert_str_eq(join(WEIGHT_SAMPLES), text("%s 7\n", cases[_i].joined));

    const struct times_source *source = &sample.profile.times;
    bool unmatched = strstr(cases[_i].joined, "[unmatched]");
    bool guessed = !unmatched && strstr(cases[_i].sampled, "[incomplete");
    ck_assert_uint_eq(unmatched ? source->unmatched_ns
                      : guessed ? source->guessed_ns
                                : source->matched_ns,
                      7 * MS);
    ck_assert_uint_eq(times_on_paths_ns(source), 7 * MS);
    ck_assert_uint_eq(sample.profile.notice_count, unmatched);
}

START_TEST(deep_recursion_folds_as_the_counts_did)
{
    measures_record(count(counted, "main/even"), METRIC_FOLDED, 5);
    count(counted, "main/even/odd/leaf");
    sample_hit(sampled, "main/even/odd/even/odd/even/odd/leaf", 1, MS);
    sample_hit(sampled, "main/even/odd/even", 2, MS);
    ck_assert_str_eq(join(WEIGHT_SAMPLES), "main;even 2\nmain;even;odd;leaf 1\n");
}

START_TEST(a_tail_call_into_a_library_keeps_its_caller)
{
    static const char *const paths[] = {"main/sort", "main/copy", "main/grow"};
    for (int i = 0; i < LENGTH(paths); i++)
        count(counted, paths[i]);
    sample_hit(counted, "main/sort/merge", 5, MS);
    sample_hit(sampled, "main/qsort/merge", 1, MS);
    /* These are main's own: `copy` is on the stack when it calls, and main was seen to call malloc. */
    sample_hit(counted, "main/copy/memcpy", 5, MS);
    sample_hit(sampled, "main/copy/memcpy", 2, MS);
    sample_hit(sampled, "main/memcpy", 3, MS);
    sample_hit(counted, "main/grow/malloc", 5, MS);
    sample_hit(counted, "main/malloc", 1, MS);
    sample_hit(sampled, "main/malloc", 4, MS);
    ck_assert_str_eq(join(WEIGHT_SAMPLES),
                     "main;copy;memcpy 2\nmain;malloc 4\nmain;memcpy 3\nmain;sort;qsort;merge 1\n");
}

START_TEST(old_times_go_and_counts_stay)
{
    static const char *const paths[] = {"main/steady", "main/slowed", "main/unseen"};
    for (int i = 0; i < LENGTH(paths); i++) {
        distribution_add(&count(counted, paths[i])->durations, 100 * MS, 1);
        sample_hit(counted, paths[i], 100, MS);
    }
    sample_hit(counted, "main/memcpy", 5, MS);
    sample_hit(sampled, "main/steady", 90, MS);
    sample_hit(sampled, "main/slowed", 10, MS);
    ck_assert_str_eq(join(WEIGHT_CALLS), "main 1\nmain;slowed 1\nmain;steady 1\nmain;unseen 1\n");
    assert_lacks(sample_write(write_table), "memcpy");
    assert_contains(sample_write(write_table), "Times from sampled: 100.0% matched to counted paths\n");

    json_t *report = parse_json(sample_write(write_json));
    ck_assert_double_eq(number_at(find_function(report, "steady"), "max_ns"), 90 * MS);
    ck_assert(json_is_null(json_object_get(find_function(report, "slowed"), "p50_ns")));
    ck_assert(json_is_null(json_object_get(find_function(report, "slowed"), "max_ns")));
    ck_assert(json_is_null(json_object_get(find_function(report, "unseen"), "mean_ns")));
    ck_assert_double_eq(number_at(find_function(report, "unseen"), "self_ns"), 0);
    ck_assert_double_gt(number_at(find_function(report, "unseen"), "self_share_high"), 0);
    json_decref(report);
}

/* Or its mark would depend on whether threads are joined one by one, as they are for saving. */
START_TEST(a_path_that_samples_only_pass_through_is_an_estimate)
{
    sampled_run->sampling.without_hooks = true;
    count(sampled, "zone");
    count(counted, "main/leaf");
    measures_record(sample_path(sampled, "main"), METRIC_SAMPLES, 0);
    sample_hit(sampled, "main/leaf", 10, MS);
    join(WEIGHT_TIME);
    json_t *report = parse_json(sample_write(write_json));
    ck_assert_double_gt(number_at(find_function(report, "main"), "self_share_high"), 0);
    json_decref(report);
}

START_TEST(waits_go_where_the_counted_thread_waited)
{
    sample_spend(count(counted, "main/nap"), METRIC_BLOCKED_NS, 300);
    sample_spend(count(counted, "main/lock"), METRIC_BLOCKED_NS, 100);
    sample_spend(count(counted, "main/io"), METRIC_CPU_NS, 40 * MS);
    sample_spend(count(counted, "main/a"), METRIC_PREEMPTED_NS, 900);
    sample_spend(count(add_thread(counted_run, "traced", 1), "work"), METRIC_BLOCKED_NS, 80);
    count(counted, "main/b");
    sample_hit(sampled, "main/a", 10, MS);
    sample_hit(sampled, "main/b", 30, MS);
    sample_spend(sample_path(sampled, "[blocked]"), METRIC_BLOCKED_NS, 200);
    sample_spend(sample_path(sampled, "[preempted]"), METRIC_PREEMPTED_NS, 80);
    sample_spend(sample_path(sampled, "[kernel]"), METRIC_CPU_NS, 40 * MS);
    sample_spend(sample_path(add_thread(sampled_run, "sampled", 1), "[blocked]"), METRIC_BLOCKED_NS, 1000);
    ck_assert_str_eq(join(WEIGHT_BLOCKED), "[blocked] 900\nmain;lock 50\nmain;nap 150\nwork 100\n");
    ck_assert_str_eq(sample_folded(WEIGHT_CPU), "main;a 10000000\nmain;b 30000000\nmain;io 40000000\n");
    ck_assert_str_eq(sample_folded(WEIGHT_PREEMPTED), "[preempted] 40\nmain;a 10\nmain;b 30\n");
}

START_TEST(a_source_that_knows_no_waits_takes_the_counted_ones)
{
    sample_spend(count(counted, "main/nap"), METRIC_BLOCKED_NS, 300);
    measures_record(sample_path(sampled, "main"), METRIC_CPU_NS, 50);
    measures_record(sample_path(sampled, "main"), METRIC_SELF_NS, 50);
    ck_assert_str_eq(join(WEIGHT_TIME), "main 50\nmain;nap 300\n");
}

START_TEST(threads_pair_by_name_start_and_order)
{
    count(counted, "main");
    count(add_thread(counted_run, "traced", 1), "produce");
    count(add_thread(counted_run, "traced", 2), "consume");
    count(add_thread(counted_run, "traced", 3), "consume");
    count(add_thread(counted_run, "logger", 4), "consume");
    sample_hit(sampled, "main", 1, MS);
    sample_hit(add_thread(sampled_run, "logger", 1), "start_thread/consume", 2, MS);
    sample_hit(add_thread(sampled_run, "sampled", 2), "start_thread/consume", 3, MS);
    sample_hit(add_thread(sampled_run, "sampled", 3), "start_thread/consume", 4, MS);
    sample_hit(add_thread(sampled_run, "sampled", 4), "start_thread/produce", 5, MS);
    sample_hit(add_thread(sampled_run, "driver", 5), "poll", 6, MS);
    const char *globs[] = {"103"};
    choice = (struct thread_choice){globs, .glob_count = _i, .keep_apart = true};
    ck_assert_str_eq(join(WEIGHT_SAMPLES), _i ? "traced (tid 103);consume 4\n"
                                              : "driver (tid 205);[unmatched];poll 6\n"
                                                "logger (tid 104);consume 2\n"
                                                "traced (tid 100);main 1\n"
                                                "traced (tid 101);produce 5\n"
                                                "traced (tid 102);consume 3\n"
                                                "traced (tid 103);consume 4\n");
}

START_TEST(repeated_runs_add_samples_but_no_time)
{
    count(counted, "main");
    sample_hit(sampled, "main", 10, MS);
    struct run *again = add_run("sampled", 300);
    run_set_command(&sample.profile.arena, again, "./sampled", " other");
    sample_hit(add_thread(again, "sampled", 0), "main", 14, MS);
    ck_assert_str_eq(join(WEIGHT_SAMPLES), "main 24\n");
    ck_assert_str_eq(sample_folded(WEIGHT_TIME), "main 12000000\n");
    assert_contains(sample.profile.notices[0].text, "sampled and traced had different arguments");
}

static uint32_t add_frame(struct tree *tree, struct frame frame)
{
    frame.id = sample.profile.frames.count;
    uint32_t index = frames_intern(&sample.profile.frames, &frame);
    tree_child(tree, ROOT_NODE, index);
    return index;
}

START_TEST(functions_pair_unless_something_tells_them_apart)
{
    const struct frame ours[] = {
        {.name = "init", .module = "traced", .file = "/a/net/util.c", .line = 5},
        {.name = "init", .module = "traced", .file = "/a/disk/util.c", .line = 5},
        {.name = "put", .full_name = "put(int)", .module = "traced"},
        {.name = "put", .full_name = "put(char)", .module = "traced"},
        {.name = "read", .module = "traced", .file = "/a/io.c", .line = 9},
    };
    const struct {
        struct frame frame;
        int partner;
    } theirs[] = {
        {{.name = "init", .module = "sampled", .file = "/b/disk/util.c", .line = 5}, 1},
        {{.name = "init", .module = "sampled", .file = "/a/other.c", .line = 5}, -1},
        {{.name = "init"}, -1},
        {{.name = "put", .full_name = "put(char)", .module = "sampled"}, 3},
        {{.name = "read"}, 4},
        {{.name = "read", .module = "libc.so.6"}, -1},
        {{.name = "io::read", .module = "sampled", .file = "/a/io.c", .line = 9}, 4},
    };
    uint32_t first = sample.profile.frames.count;
    for (int i = 0; i < LENGTH(ours); i++)
        add_frame(counted, ours[i]);
    for (int i = 0; i < LENGTH(theirs); i++)
        add_frame(sampled, theirs[i].frame);
    profile_take_times_after(&sample.profile, counted_run);
    uint32_t *partners = pair_frames(&sample.profile);
    for (int i = 0; i < LENGTH(theirs); i++) {
        uint32_t own = first + LENGTH(ours) + i;
        ck_assert_uint_eq(partners[own], theirs[i].partner < 0 ? own : first + theirs[i].partner);
    }
    free(partners);
}

/* A wide tree of few functions, and then one deep path, would make any search by scanning quadratic. */
START_TEST(hundreds_of_thousands_of_paths_are_joined)
{
    enum { WIDE = 200000, ALL = 300000, FAN = 4 };
    for (uint32_t i = 1; i < ALL; i++) {
        uint32_t parent = i < WIDE ? (i - 1) / FAN : i - 1;
        uint32_t frame = sample_frame("f", i % FAN);
        tree_child(counted, parent, frame);
        tree_child(sampled, parent, frame);
        measures_record(&counted->nodes[i].measures, METRIC_CALLS, i);
        measures_record(&sampled->nodes[i].measures, METRIC_SELF_NS, i);
    }
    struct error error = {0};
    profile_take_times_after(&sample.profile, counted_run);
    ck_assert(join_runs(&sample.tree, &sample.profile, &choice, &error));
    uint32_t right = 0;
    for (const struct node *node = sample.tree.nodes; node < sample.tree.nodes + sample.tree.count; node++)
        right += node->measures.values[METRIC_CALLS] == node->measures.values[METRIC_SELF_NS];
    ck_assert_uint_eq(right, ALL);
}

START_TEST(samples_on_a_functions_lines_are_no_time_in_the_kernel)
{
    sample_spend(count(counted, "main"), METRIC_CPU_NS, 5 * MS);
    sample_hit(counted, "main/main:3", 20, MS);
    sample_hit(sampled, "main", 10, MS);
    sample_spend(sample_path(sampled, "[kernel or not sampled]"), METRIC_CPU_NS, 2 * MS);
    assert_contains(join(WEIGHT_TIME), "main 10000000\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, sample_tear_down);
    tcase_add_loop_test(tests, a_sample_finds_its_counted_path, 0, LENGTH(cases));
    tcase_add_test(tests, deep_recursion_folds_as_the_counts_did);
    tcase_add_test(tests, a_tail_call_into_a_library_keeps_its_caller);
    tcase_add_test(tests, old_times_go_and_counts_stay);
    tcase_add_test(tests, a_path_that_samples_only_pass_through_is_an_estimate);
    tcase_add_test(tests, waits_go_where_the_counted_thread_waited);
    tcase_add_test(tests, a_source_that_knows_no_waits_takes_the_counted_ones);
    tcase_add_loop_test(tests, threads_pair_by_name_start_and_order, 0, 2);
    tcase_add_test(tests, repeated_runs_add_samples_but_no_time);
    tcase_add_test(tests, functions_pair_unless_something_tells_them_apart);
    tcase_add_test(tests, hundreds_of_thousands_of_paths_are_joined);
    tcase_add_test(tests, samples_on_a_functions_lines_are_no_time_in_the_kernel);
}
