/* What the reader makes of files that are not sound traces. */
#include "tests/reader/builder.h"
#include "tests/reader/exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct trace_header *header;
static struct made_node middle;
static trace_ref last_function;

static void build_trace(void)
{
    header = begin_trace(0);
    header->timed_cost = header->timed_inner_cost = header->counted_cost = header->detour_cost = 300;
    add_property("argument", "prog");
    trace_ref module = add_module("/nowhere/libpart.so.1", 1);
    add_thread("main", 1);
    trace_ref top = add_node(0, add_function("main"), 1, 9000).ref;
    middle = add_node(top, add_function_at(module, 16, "_ZL6middlei", "part.cpp"), 20, 800);
    middle.details->timed_calls = 10;
    middle.details->truncated_ticks = 5;
    add_durations(&middle.details->histogram, 80, 10);
    add_node(middle.ref, add_unnamed_function(module, 32), 3, 70);
    last_function = add_function("last");
    add_node(top, last_function, 4, 60);
}

static const struct {
    const char *script;
    const char *path;
    const char *cause;
} files[] = {
    {":", "absent", "absent: No such file"},
    {": >trace.bin", "trace.bin", "trace.bin: the file is empty"},
    {"mkfifo fifo", "fifo", "fifo: the file is empty"},
    {":", ".", "folder"},
    {":", "/dev/zero", "not an iflame trace"},
    {":", "/bin/sh", "this is a program"},
    {"echo 'main;f' >trace.bin", "trace.bin", "not an iflame trace"},
};

START_TEST(refuses_other_files)
{
    run("%s", files[_i].script);
    assert_contains(refusal_of(files[_i].path), files[_i].cause);
}
END_TEST

START_TEST(refuses_a_trace_cut_anywhere)
{
    build_trace();
    header->file_size += 64;
    save_trace("trace.bin");
    for (off_t size = (off_t)header->used; size > 0; size--) {
        ck_assert_int_eq(truncate("trace.bin", size), 0);
        assert_contains(refusal_of("trace.bin"), text("cut short at byte %jd", (intmax_t)size));
    }
}
END_TEST

static const struct {
    size_t field;
    uint32_t value;
    const char *cause;
} headers[] = {
    {offsetof(struct trace_header, version), TRACE_VERSION + 1, "newer"},
    {offsetof(struct trace_header, version), TRACE_VERSION << 24, "byte order"},
    {offsetof(struct trace_header, version), 0, "header is damaged"},
    {offsetof(struct trace_header, header_size), 8, "header is damaged"},
    {offsetof(struct trace_header, header_size), 1 << 30, "header is damaged"},
    {sizeof(struct trace_header) + offsetof(struct trace_record, size), 0, "damaged at byte 280"},
};

START_TEST(refuses_a_trace_that_it_cannot_begin)
{
    build_trace();
    memcpy((char *)header + headers[_i].field, &headers[_i].value, sizeof(uint32_t));
    save_trace("trace.bin");
    assert_contains(refusal_of("trace.bin"), headers[_i].cause);
}
END_TEST

START_TEST(refuses_a_trace_that_was_to_be_written_at_exit)
{
    header = begin_trace(0);
    header->state = TRACE_STATE_RUNNING;
    header->flags = TRACE_FLAG_NOT_LIVE;
    save_trace("trace.bin");
    assert_contains(refusal_of("trace.bin"), "IFLAME_LIVE=off");
}
END_TEST

static void assert_partial(const char *calls)
{
    load_built();
    ck_assert_str_eq(listing(METRIC_CALLS), calls);
    assert_contains(notices(), "damaged");
}

START_TEST(leaves_out_a_subtree_with_a_bad_reference)
{
    build_trace();
    trace_ref *field = _i % 2 ? &middle.node->parent : &middle.node->function;
    trace_ref values[] = {middle.ref, header->header_size / TRACE_ALIGNMENT, UINT32_MAX};
    *field = values[_i / 2];
    assert_partial("main=1 main;last=4");
}
END_TEST

START_TEST(keeps_what_comes_before_a_broken_record)
{
    build_trace();
    uint32_t sizes[] = {0, 12, UINT32_MAX - 7};
    ((struct trace_record *)record_at(last_function))->size = sizes[_i];
    assert_partial("main=1 main;middle=20 main;middle;[truncated]=? main;middle;libpart.so.1+0x20=3");
}
END_TEST

START_TEST(keeps_counts_without_a_clock_rate)
{
    build_trace();
    header->ticks_per_second = 0;
    assert_partial("main=1 main;middle=20 main;middle;libpart.so.1+0x20=3 main;last=4");
    assert_contains(listing(METRIC_SELF_NS), "main=? ");
}
END_TEST

START_TEST(does_not_load_what_a_header_only_claims)
{
    build_trace();
    uint64_t used = header->used;
    save_trace("trace.bin");
    header->used = header->file_size = UINT64_C(30) << 30;
    FILE *file = fopen("trace.bin", "r+");
    ck_assert(file && fwrite(header, sizeof(*header), 1, file) == 1 && fclose(file) == 0);
    ck_assert_int_eq(truncate("trace.bin", (off_t)header->used), 0);
    load("trace.bin", false);
    assert_contains(notices(), text("first at byte %ju", (uintmax_t)used));
    assert_contains(listing(METRIC_CALLS), "main;last=4");
}
END_TEST

static void mutate(uint8_t *bytes, size_t size, uint64_t *state)
{
    static const uint32_t edges[] = {0,         1, 8, 24, 160, INT32_MAX, UINT32_C(1) << 31, UINT32_MAX - 7,
                                     UINT32_MAX};
    size_t at = next_random(state) % (size / 4) * 4;
    uint64_t choice = next_random(state) % 3;
    if (choice == 0)
        bytes[at + next_random(state) % 4] ^= 1 << next_random(state) % 8;
    else if (choice == 1)
        memcpy(bytes + at, &edges[next_random(state) % LENGTH(edges)], 4);
    else
        memmove(bytes + at, bytes + next_random(state) % (size / 4) * 4, 4);
}

static void add_allocations(void)
{
    struct made_heap heap = add_heap("malloc", 0);
    trace_ref type = add_text("Node");
    add_account(heap, middle.ref, 8, 100, 1)->type = type;
    add_account(heap, 0, 2, 10, 2)->thread = 0;
    for (uint64_t start = 1000; start < 4000; start += 1000)
        *add_series(heap, start, 500, 2) = (struct trace_heap_point){start, 121};
}

START_TEST(survives_seeded_mutations)
{
    enum { ROUNDS = 5000 };
    build_trace();
    if (_i)
        add_allocations();
    size_t size = header->used;
    uint8_t *copy = allocate(size, 1);
    uint64_t state = 1;
    int opened = 0;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(copy, header, size);
        for (int i = 0; i <= round % 16; i++)
            mutate(copy, size, &state);
        opened += exercise_reader(copy, size);
    }
    free(copy);
    ck_assert(opened > ROUNDS / 4 && opened < ROUNDS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, refuses_other_files, 0, LENGTH(files));
    tcase_add_test(tests, refuses_a_trace_cut_anywhere);
    tcase_add_loop_test(tests, refuses_a_trace_that_it_cannot_begin, 0, LENGTH(headers));
    tcase_add_test(tests, refuses_a_trace_that_was_to_be_written_at_exit);
    tcase_add_loop_test(tests, leaves_out_a_subtree_with_a_bad_reference, 0, 6);
    tcase_add_loop_test(tests, keeps_what_comes_before_a_broken_record, 0, 3);
    tcase_add_test(tests, keeps_counts_without_a_clock_rate);
    tcase_add_test(tests, does_not_load_what_a_header_only_claims);
    tcase_add_loop_test(tests, survives_seeded_mutations, 0, 2);
}
