/* Which functions are one frame, and which are two. */
#include "post/identity/ids.h"
#include "tests/reader/builder.h"

static struct function_description local(const char *file, uint32_t line, uint64_t address)
{
    return (struct function_description){
        .module_name = "prog", .module_build = 1, .symbol = {"step", file, line, true, .address = address}};
}

/* The id of the first request, in a session of its own. */
#define FIRST_ID(...)                                                                                        \
    first_id((struct function_description[]){__VA_ARGS__},                                                   \
             LENGTH(((struct function_description[]){__VA_ARGS__})))

static uint64_t first_id(struct function_description *requests, size_t count)
{
    struct identities identities = {0};
    identities_assign(&identities, requests, count);
    identities_deinit(&identities);
    return requests->id;
}

static uint64_t global_id(const char *module, uint64_t build, const char *name)
{
    return FIRST_ID({module, build, .symbol = {name, "/src/a.c", build, false, .address = build}});
}

START_TEST(a_global_function_is_its_module_and_name)
{
    uint64_t id = global_id("libz.so", 1, "f");
    ck_assert_uint_eq(id, global_id("libz.so.1.3", 2, "f.avx2"));
    ck_assert_uint_ne(id, global_id("liby.so", 1, "f"));
    ck_assert_uint_ne(id, global_id("libz.so", 1, "g"));
    ck_assert_uint_ne(global_id("prog", 1, "_Z1fi"), global_id("prog", 1, "_Z1fd"));
}
END_TEST

START_TEST(a_local_function_does_not_depend_on_its_checkout)
{
    uint64_t alone = FIRST_ID(local("/one/a.c", 3, 16));
    ck_assert_uint_eq(alone, FIRST_ID(local("/two/src/a.c", 9, 32), local("/two/src/b.c", 9, 48)));
    ck_assert_uint_ne(alone, FIRST_ID(local("/one/b.c", 3, 16)));

    uint64_t top = FIRST_ID(local("/one/a.c", 3, 16), local("/one/sub/a.c", 3, 32));
    uint64_t below = FIRST_ID(local("/one/sub/a.c", 3, 32), local("/one/a.c", 3, 16));
    ck_assert_uint_ne(top, below);
    ck_assert_uint_eq(top, FIRST_ID(local("/x/two/a.c", 3, 64), local("/x/two/sub/a.c", 3, 8)));
    ck_assert_uint_eq(below, FIRST_ID(local("/x/two/sub/a.c", 3, 8), local("/x/two/a.c", 3, 64)));
}
END_TEST

START_TEST(namesakes_are_one_exactly_when_file_and_line_are)
{
    enum { COUNT = 12 };
    static const char *const folders[] = {"", "a/", "b/", "ab/", "a-b/"};
    uint64_t state = 4;
    for (int round = 0; round < 500; round++) {
        struct function_description requests[COUNT];
        for (int i = 0; i < COUNT; i++) {
            uint64_t pick = next_random(&state) >> 8;
            const char *file =
                text("/%s%s%s", folders[pick % 5], folders[pick / 5 % 5], pick / 25 % 2 ? "u.c" : "bu.c");
            requests[i] = local(file, 1 + pick / 50 % 2, i);
        }
        first_id(requests, COUNT);
        int wrong = 0;
        for (const struct function_description *a = requests; a < requests + COUNT; a++)
            for (const struct function_description *b = requests; b < a; b++)
                wrong += (a->id == b->id) !=
                         (strcmp(a->symbol.file, b->symbol.file) == 0 && a->symbol.line == b->symbol.line);
        ck_assert_msg(wrong == 0, "round %d", round);
    }
}
END_TEST

static uint32_t frame_of_only_call(const char *unit_name, uint64_t address)
{
    begin_trace(0);
    add_thread("main", 1);
    add_node(0, add_function_at(add_module("/gone/prog", 1), address, "step", unit_name), 1, 1);
    return load_built()->threads->tree.nodes[1].frame;
}

START_TEST(statics_stay_apart_across_traces_without_their_module)
{
    static const char *const unit_names[][2] = {{"a.c", "b.c"}, {"util.c", "util.c"}, {"", ""}};
    uint32_t second = frame_of_only_call(unit_names[_i][1], 32);
    ck_assert_uint_ne(second, frame_of_only_call(unit_names[_i][0], 16));
    ck_assert_uint_eq(second, frame_of_only_call(unit_names[_i][1], 32));
}
END_TEST

START_TEST(offsets_of_different_builds_are_different_frames)
{
    begin_trace(0);
    add_thread("main", 1);
    for (int i = 0; i < 3; i++)
        add_node(0, add_unnamed_function(add_module("/gone/prog", i / 2), 0x1130), 1, 1);
    add_node(0, add_unnamed_function(0, 0x7f00), 1, 1);
    load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), "prog+0x1130=2 prog+0x1130=1 0x7f00=1");
    assert_contains(notices(), "/gone/prog: deleted or moved since the run, so its function names");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_global_function_is_its_module_and_name);
    tcase_add_test(tests, a_local_function_does_not_depend_on_its_checkout);
    tcase_add_test(tests, namesakes_are_one_exactly_when_file_and_line_are);
    tcase_add_loop_test(tests, statics_stay_apart_across_traces_without_their_module, 0, 3);
    tcase_add_test(tests, offsets_of_different_builds_are_different_frames);
}
