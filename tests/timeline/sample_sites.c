/* The runtime's table of sites, given an hour's samples in a moment. */
#include "runtime/sites/sites.c" /* NOLINT(bugprone-suspicious-include) */

#include "tests/support/harness.h"

#include <stdlib.h>

enum { PATHS = 4000, INSTRUCTIONS = 1000, MINUTE = 60 * 997 };

/* What sites.c needs of the rest of the runtime. */
uint32_t iflame_trace_generation, iflame_records_fullness;
bool iflame_records_met_shortage;
static size_t trace_size;

void iflame_lock(void)
{
}
void iflame_unlock(void)
{
}
void iflame_records_publish(void)
{
}

uint64_t iflame_records_step(void)
{
    return 1 << 20;
}

enum record_need iflame_records_need_for_time(size_t size)
{
    (void)size;
    return NEEDED_FOR_PATHS;
}

void *iflame_records_reserve(enum trace_record_type type, size_t size, enum record_need need, trace_ref *ref)
{
    (void)type, (void)need;
    *ref = (trace_ref)(trace_size / TRACE_ALIGNMENT);
    trace_size += size;
    return calloc(1, size);
}

void *iflame_arena_take_or_exceed(struct table_arena *arena, size_t size, bool may_exceed)
{
    (void)arena, (void)may_exceed;
    return calloc(1, size);
}

void iflame_history_add(struct tree *tree, trace_ref site, enum trace_site_kind kind, uint64_t ns)
{
    (void)tree, (void)site, (void)kind, (void)ns;
}

/* The samples as they were taken, and as they were stored. */
static struct tally {
    double of_path[PATHS + 2], of_late_half, of_address[INSTRUCTIONS];
} taken, stored;

static void count(struct tally *tally, trace_ref path, uint64_t address)
{
    tally->of_path[path]++;
    tally->of_late_half += address >= INSTRUCTIONS / 2;
    tally->of_address[address]++;
}

void iflame_journal_add(const struct trace_site *site, trace_ref ref, uint64_t ns)
{
    (void)ref, (void)ns;
    count(&stored, site->parent, site->address);
}

static void sample(trace_ref path, uint64_t address)
{
    static struct tree tree = {.ref = 1};
    count(&taken, path, address);
    struct site_key key = {.parent = path, .kind = TRACE_SITE_SAMPLE, .address = address};
    if (!iflame_site_add(&tree, key, 1, 1))
        ck_abort_msg("a sample was lost");
}

/* Low numbers are the more likely. */
static uint32_t skewed(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)(next_random(seed) % (1 + next_random(seed) % limit));
}

static void sample_for(int minutes)
{
    static uint64_t seed = 1;
    for (int i = 0; i < minutes * MINUTE; i++) {
        trace_ref path = 1 + skewed(&seed, PATHS);
        sample(path, skewed(&seed, INSTRUCTIONS));
    }
}

START_TEST(an_hour_takes_little_more_room_than_a_minute_and_favours_no_code)
{
    sample_for(1);
    size_t after_a_minute = trace_size;
    sample_for(59);
    ck_assert_uint_lt(trace_size - after_a_minute, 1000000);
    ck_assert_mem_eq(stored.of_path, taken.of_path, sizeof taken.of_path);
    ck_assert_double_eq_tol(stored.of_late_half, taken.of_late_half, taken.of_late_half / 10);
}
END_TEST

START_TEST(a_path_that_turns_hot_late_gets_all_its_instructions)
{
    sample_for(10);
    taken = stored = (struct tally){0};
    for (int i = 0; i < 1000; i++)
        sample(PATHS + 1, (uint64_t)i % 20);
    for (int address = 0; address < 20; address++)
        ck_assert_double_eq_tol(stored.of_address[address], 50, 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_hour_takes_little_more_room_than_a_minute_and_favours_no_code);
    tcase_add_test(tests, a_path_that_turns_hot_late_gets_all_its_instructions);
}
