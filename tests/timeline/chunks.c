/* What the reader makes of chunks that are torn or damaged. */
#include "runtime/trace_format.h"
#include "tests/reader/exercise.h"
#include "tests/timeline/loaded.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_RECORDS = 256 };

static _Alignas(TRACE_ALIGNMENT) uint8_t bytes[1 << 20];
static size_t size;
static struct trace_record *records[MOST_RECORDS]; /* those of the timeline */
static size_t record_count;

static void read_fixture(void)
{
    run("cp \"$SOURCE_ROOT\"/tests/reader/fixtures/timeline.bin trace.bin");
    FILE *file = fopen("trace.bin", "r");
    ck_assert_ptr_nonnull(file);
    size = fread(bytes, 1, sizeof(bytes), file);
    fclose(file);
    const struct trace_header *header = (const void *)bytes;
    for (size_t at = header->header_size; at < header->used && record_count < MOST_RECORDS;) {
        struct trace_record *record = (void *)(bytes + at);
        if (record->type == TRACE_RECORD_EVENTS || record->type == TRACE_RECORD_SLOWEST)
            records[record_count++] = record;
        at += record->size;
    }
}

static struct trace_events *oldest_chunk(void)
{
    struct trace_events *oldest = NULL;
    for (size_t i = 0; i < record_count; i++) {
        struct trace_events *chunk = (void *)records[i];
        if (chunk->record.type == TRACE_RECORD_EVENTS && (!oldest || chunk->sequence < oldest->sequence))
            oldest = chunk;
    }
    ck_assert_ptr_nonnull(oldest);
    return oldest;
}

static void save(void)
{
    FILE *file = fopen("trace.bin", "w");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

START_TEST(fixture_keeps_opening)
{
    read_fixture();
    const struct timeline *timeline = load_timeline("trace.bin");
    assert_nested(timeline);
    ck_assert_uint_eq(count_events(timeline, EVENT_MARK, 0, NULL), 3);
    ck_assert_uint_eq(count_events(timeline, EVENT_PAUSED, 0, NULL), 1);
    ck_assert_uint_eq(count_events(timeline, EVENT_CALL, 0, "nap"), 1);
    assert_contains(run("iflame-report --slowest request -n 1"), " 1,901 ");
}
END_TEST

START_TEST(torn_chunk_is_left_out)
{
    read_fixture();
    const struct timeline whole = *load_timeline("trace.bin");
    struct trace_events *chunk = oldest_chunk();
    ((uint64_t *)(void *)((char *)chunk + chunk->record.size))[-1] += 100;
    save();
    const struct timeline *timeline = load_timeline("trace.bin");
    ck_assert_uint_eq(timeline->event_count, whole.event_count - chunk->filled / TRACE_ONE_EVENT);
    ck_assert_uint_gt(timeline->complete_from_ns, whole.complete_from_ns);
}
END_TEST

START_TEST(garbled_events_are_reported)
{
    read_fixture();
    struct trace_events *chunk = oldest_chunk();
    memset((char *)chunk + chunk->events_at, 0xFF, 16);
    save();
    struct outcome outcome = shell("iflame-report --html -o page.html");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "damaged");
}
END_TEST

START_TEST(survives_seeded_mutations)
{
    read_fixture();
    uint64_t state = 1;
    for (int round = 0; round < 1500; round++) {
        struct trace_record *record = records[next_random(&state) % record_count];
        size_t span = round % 2 ? sizeof(struct trace_events) : record->size - sizeof(*record);
        uint8_t *byte = (uint8_t *)(record + 1) + next_random(&state) % span;
        uint8_t saved = *byte;
        *byte = (uint8_t)next_random(&state);
        ck_assert(exercise_reader(bytes, size));
        if (round % 16)
            *byte = saved;
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fixture_keeps_opening);
    tcase_add_test(tests, torn_chunk_is_left_out);
    tcase_add_test(tests, garbled_events_are_reported);
    tcase_add_test(tests, survives_seeded_mutations);
}
