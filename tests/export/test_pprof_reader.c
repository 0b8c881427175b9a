/* Reads pprof files that protoc makes with pprof's own definition. */
#include "post/formats/pprof/pprof.h"
#include "tests/export/consumers.h"
#include "tests/reader/exercise.h"

#include <stdlib.h>

/* Writes in.pb: processor.textproto, and then more fields. */
static void encode_with(const char *more)
{
    write_file("more", more);
    run("cat \"$SOURCE_ROOT/tests/export/processor.textproto\" more | " PROTOC "--encode" PPROF_MESSAGE
        " > in.pb");
}

static void assert_refused(const char *arguments, const char *cause)
{
    struct outcome outcome = shell("iflame-report %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, cause);
}

START_TEST(stacks_have_inlined_calls_and_unnamed_addresses)
{
    encode_with("");
    const char *expected = "main;Box::put 1\nmain;app+0x110 2\nmain;pkg.(*T).outer;inlined 7\n";
    struct outcome outcome = shell("iflame-report in.pb --folded");
    ck_assert_str_eq(outcome.out, expected);
    assert_contains(outcome.err, "no function is named for 1 location");
    ck_assert_str_eq(run("gzip < in.pb | iflame-report - --folded"), expected);
    assert_contains(run("iflame-report in.pb --folded --lines"), ";inlined;inlined:31 7\n");
    assert_contains(run("iflame-report in.pb --folded --full-names"), ";Box::put(int) 1\n");
}

START_TEST(the_event_is_the_named_one_the_default_or_the_first)
{
    encode_with("");
    assert_contains(run("iflame-report in.pb --folded --event cpu"), ";inlined 70000000\n");
    assert_contains(run("iflame-report in.pb --folded --weight time"), ";inlined 70000000\n");
    assert_refused("in.pb --event heap", "Its events are: samples, cpu.");
    encode_with("default_sample_type: 3");
    assert_contains(run("iflame-report in.pb --folded"), ";inlined 70000000\n");
    assert_contains(run("iflame-report in.pb --folded --event samples"), ";inlined 7\n");
}

START_TEST(labels_choose_threads_and_parts)
{
    encode_with("");
    ck_assert_str_eq(run("iflame-report in.pb --folded --thread 42 --by-thread --by-label request"),
                     "Thread 42;[no request];main;pkg.(*T).outer;inlined 4\n"
                     "Thread 42;request=get;main;pkg.(*T).outer;inlined 3\n");
}

START_TEST(every_view_takes_it_and_shows_no_counts)
{
    encode_with("");
    assert_contains(run("iflame-report in.pb --callers inlined"), "outer");
    static const char *const views[] = {"table", "tree", "csv", "svg", "html", "speedscope", "callgrind"};
    for (int i = 0; i < LENGTH(views); i++)
        assert_contains(run("iflame-report in.pb --%s", views[i]), "inlined");
    assert_contains(run("iflame-report in.pb --info"), "pprof");
    assert_lacks(run("iflame-report in.pb --callgrind"), "calls=");
    assert_refused("in.pb --chrome", "--chrome needs a timeline");
    json_t *report = parse_json(run("iflame-report in.pb --json"));
    ck_assert(json_is_null(json_object_get(find_function(report, "main"), "calls")));
    ck_assert_int_eq(number_at(find_function(report, "main"), "total_ns"), 100000000);
    json_decref(report);
}

START_TEST(its_times_join_counts)
{
    encode_with("");
    sample_add("main", 1, 1);
    sample_add("main/inlined", 500, 1);
    export_sample(write_pprof, "counts.pb.gz");
    json_t *report = parse_json(run("iflame-report counts.pb.gz --times-from in.pb --json"));
    ck_assert_int_eq(number_at(find_function(report, "inlined"), "calls"), 500);
    ck_assert_int_eq(number_at(find_function(report, "inlined"), "self_ns"), 70000000);
    json_decref(report);
}

START_TEST(it_compares_equal_to_its_own_export)
{
    encode_with("");
    run("iflame-report in.pb -o out.pb.gz");
    ck_assert_str_eq(run("iflame-report out.pb.gz --folded"), run("iflame-report in.pb --folded"));
    assert_lacks(run("iflame-report diff in.pb out.pb.gz"), "Paths that appeared");
}

START_TEST(negative_values_are_left_out_aloud)
{
    encode_with("sample { location_id: 10 value: [-5, -50000000] } sample { value: [6, 1] }");
    struct outcome outcome = shell("iflame-report in.pb --folded");
    assert_contains(outcome.out, "[unknown] 6\n");
    ck_assert_int_eq(sum_folded(outcome.out), 16);
    assert_contains(outcome.err, "left out the negative values of 1 sample,");
}

START_TEST(damage_is_named)
{
    static const char *const cases[][2] = {
        {"sample { location_id: 99 value: [1, 1] }", "a location or function that it lacks"},
        {"sample { location_id: 10 value: 1 }", "one value for each type"},
        {"sample { value: [1, 1] label { key: 99 } }", "a string that it lacks"},
        {"location { id: 10 }", "is used twice"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        encode_with(cases[i][0]);
        assert_refused("in.pb", cases[i][1]);
    }
    encode_with("");
    run("head -c 100 in.pb > short.pb");
    assert_refused("short.pb", "cut short at byte");
}

START_TEST(inlining_cannot_pass_the_limit_of_depth)
{
    encode_with(run("echo 'location { id: 50'; yes 'line { function_id: 1 }' | head -n 1000; "
                    "echo '} sample { value: [1, 1]'; yes 'location_id: 50' | head -n 101; echo '}'"));
    assert_refused("in.pb", "deeper than the limit of 100,000 frames");
}

START_TEST(too_many_label_sets_lose_no_values)
{
    encode_with(
        run("seq 20100 | sed 's/.*/sample { location_id: 10 value: [1, 1] label { key: 11 num: & } }/'"));
    struct outcome outcome = shell("iflame-report in.pb --folded");
    assert_contains(outcome.out, "main 20100\n");
    assert_contains(outcome.err, "104 samples are read without their thread and labels");
}

START_TEST(changed_bytes_never_crash_the_reader)
{
    encode_with("");
    uint8_t original[1024], bytes[sizeof(original)];
    FILE *file = fopen("in.pb", "r");
    size_t size = fread(original, 1, sizeof(original), file);
    fclose(file);
    ck_assert(size && exercise_reader(original, size));
    int opened = 0;
    for (uint64_t i = 0, state = 1; i < 2000; i++) {
        memcpy(bytes, original, size);
        for (uint64_t changes = 1 + i % 3; changes > 0; changes--) {
            size_t at = next_random(&state) % size;
            bytes[at] = next_random(&state) % (i % 2 ? 16 : 256);
        }
        opened += exercise_reader(bytes, size);
    }
    ck_assert(opened > 100 && opened < 1900);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, stacks_have_inlined_calls_and_unnamed_addresses);
    tcase_add_test(tests, the_event_is_the_named_one_the_default_or_the_first);
    tcase_add_test(tests, labels_choose_threads_and_parts);
    tcase_add_test(tests, every_view_takes_it_and_shows_no_counts);
    tcase_add_test(tests, its_times_join_counts);
    tcase_add_test(tests, it_compares_equal_to_its_own_export);
    tcase_add_test(tests, negative_values_are_left_out_aloud);
    tcase_add_test(tests, damage_is_named);
    tcase_add_test(tests, inlining_cannot_pass_the_limit_of_depth);
    tcase_add_test(tests, too_many_label_sets_lose_no_values);
    tcase_add_test(tests, changed_bytes_never_crash_the_reader);
}
