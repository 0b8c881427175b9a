/* The runtime's history on a clock of the test's own, so that an hour passes in a moment. */
#include "runtime/timeline/history.c" /* NOLINT(bugprone-suspicious-include) */

#include "tests/support/harness.h"

#include <stdlib.h>

#define MS UINT64_C(1000000)
#define SECOND (1000 * MS)
#define HOUR (3600 * SECOND)

/* What history.c needs of the rest of the runtime. A tick is a nanosecond. */
__thread struct local iflame_local;
struct trace_header *iflame_header = &(struct trace_header){0};
uint32_t iflame_trace_generation;
static size_t room = 3 << 20;

void iflame_lock(void)
{
}
void iflame_unlock(void)
{
}
void iflame_records_publish(void)
{
}

void iflame_lock_word(uint32_t *lock)
{
    ++*lock;
}

void iflame_unlock_word(uint32_t *lock)
{
    --*lock;
}

uint64_t iflame_ticks_of(uint64_t ns)
{
    return ns;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
void *iflame_records_reserve(enum trace_record_type type, size_t size, enum record_need need, trace_ref *ref)
{
    (void)type, (void)need, (void)ref;
    if (size > room)
        return NULL;
    room -= size;
    return calloc(1, size);
}

static void add(struct tree *tree, uint64_t end, trace_ref site, enum trace_site_kind kind, uint64_t ns)
{
    static struct thread thread;
    iflame_local.thread = &thread;
    iflame_local.bookkeeping_start = end;
    iflame_history_add(tree, site, kind, ns);
}

static double time_of(trace_ref site, uint64_t from, uint64_t to)
{
    double sum = 0;
    for (uint32_t link = FIRST_LINK; link / LARGEST_BLOCK <= history.block_count; link = place_after(link)) {
        const struct trace_spell *spell = spell_at(link);
        uint64_t start = spell->start_ticks > from ? spell->start_ticks : from;
        uint64_t end = iflame_smaller(spell->end_ticks, to);
        if (spell->site == site && start < end)
            sum += (double)spell->ticks *
                   ((double)(end - start) / (double)(spell->end_ticks - spell->start_ticks));
    }
    return sum;
}

#define assert_near(value, truth) ck_assert_double_eq_tol(value, (double)(truth), (double)(truth) / 10)

enum { COMMON = 1, RARE, SPIKE, SLEEP, POLL };

/* A thread divides its time 3 to 1, by samples of unequal weight, but for one second and one long sleep.
 * Beside it, idle threads wake ten times a second. */
START_TEST(hour_keeps_shares_spikes_and_long_waits)
{
    static struct tree busy, idle[200];
    for (uint64_t now = 4 * MS; now <= HOUR; now += 4 * MS) {
        bool is_spike = now > 5 * SECOND && now <= 6 * SECOND;
        if (now == 100 * SECOND) {
            add(&busy, now, SLEEP, TRACE_SITE_BLOCKED, 10 * SECOND);
        } else if (now <= 90 * SECOND || now > 100 * SECOND) {
            add(&busy, now - MS, is_spike ? SPIKE : COMMON, TRACE_SITE_SAMPLE, 3 * MS);
            add(&busy, now, is_spike ? SPIKE : RARE, TRACE_SITE_SAMPLE, MS);
        }
        for (int i = 0; now % (100 * MS) == 0 && i < LENGTH(idle); i++)
            add(&idle[i], now, POLL, TRACE_SITE_BLOCKED, 100 * MS - 20000);
    }
    ck_assert_uint_eq(history.blocks[0]->lost_ticks, 0);
    ck_assert_uint_le(history.grain, 128 * MS);
    assert_near(time_of(SPIKE, 5 * SECOND, 6 * SECOND), SECOND);
    assert_near(time_of(RARE, 200 * SECOND, 600 * SECOND), 100 * SECOND);
    assert_near(time_of(RARE, HOUR - 400 * SECOND, HOUR), 100 * SECOND);
    assert_near(time_of(POLL, 5 * SECOND, 6 * SECOND), LENGTH(idle) * SECOND);
    ck_assert_double_eq_tol(time_of(SLEEP, 95 * SECOND, 96 * SECOND), 1e9, 1);
    ck_assert_double_eq(time_of(COMMON, 91 * SECOND, 99 * SECOND), 0);
    ck_assert_double_eq(time_of(COMMON, 0, HOUR) + time_of(RARE, 0, HOUR) + time_of(SPIKE, 0, HOUR), 3590e9);
}
END_TEST

START_TEST(late_thread_gets_as_fine_a_history_as_the_first)
{
    static struct tree trees[3600];
    for (uint64_t now = MS; now <= HOUR; now += MS)
        add(&trees[(now - 1) / SECOND], now, 1 + (trace_ref)((now - 1) / (500 * MS)), TRACE_SITE_SAMPLE, MS);
    ck_assert_uint_eq(history.blocks[0]->lost_ticks, 0);
    ck_assert_uint_le(history.grain, 128 * MS);
    ck_assert_double_eq_tol(time_of(1, 0, HOUR), 5e8, 128e6);
    ck_assert_double_eq_tol(time_of(2 * LENGTH(trees), HOUR - 500 * MS, HOUR), 5e8, 128e6);
}
END_TEST

START_TEST(time_without_room_is_counted)
{
    static struct tree trees[100];
    room = 1000;
    for (int i = 0; i < LENGTH(trees); i++)
        add(&trees[i], SECOND, COMMON, TRACE_SITE_SAMPLE, MS);
    ck_assert_uint_gt(history.blocks[0]->lost_ticks, 0);
    ck_assert_double_eq(time_of(COMMON, 0, HOUR) + (double)history.blocks[0]->lost_ticks, 1e8);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, hour_keeps_shares_spikes_and_long_waits);
    tcase_add_test(tests, late_thread_gets_as_fine_a_history_as_the_first);
    tcase_add_test(tests, time_without_room_is_counted);
}
