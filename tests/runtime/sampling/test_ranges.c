/* The table of generated code's names, against an array that has a name for each address. */
#include "runtime/code/ranges.h"
#include "runtime/trace/records.h"
#include "tests/support/harness.h"

#include <stdio.h>

enum { ADDRESSES = 500, POOL_SIZE = 1 << 20 };

static struct trace_header header = {.budget = UINT64_C(8) * POOL_SIZE};
struct trace_header *iflame_header = &header;

void *iflame_records_allocate_for_paths(size_t size)
{
    static _Alignas(CACHE_LINE) char pool[POOL_SIZE];
    static size_t used;
    used += size;
    return pool + used - size;
}

static const char *name_at(const struct ranges *ranges, uint64_t address)
{
    const struct named_range *range = iflame_ranges_find(ranges, address, address + 1);
    return range ? range->name : "";
}

/* There are far more changes than the memory would hold, if none were used again. */
START_TEST(every_address_has_its_latest_name)
{
    static char expected[ADDRESSES][100];
    struct ranges ranges = {0};
    uint64_t seed = 1;
    int wrong = 0;
    for (int change = 0; change < 30000; change++) {
        uint64_t start = next_random(&seed) % (ADDRESSES - 60);
        uint64_t end = start + next_random(&seed) % (change % 7 ? 8 : 60);
        char name[sizeof *expected] = "";
        if (change % 5)
            snprintf(name, sizeof name, "%0*d", change % 90, change);
        if (*name)
            wrong += !iflame_ranges_set(&ranges, start, end, name);
        else
            iflame_ranges_erase(&ranges, start, end);
        for (uint64_t address = start; address < end; address++)
            memcpy(expected[address], name, sizeof name);
        for (uint64_t address = 0; change % 20 == 0 && address < ADDRESSES; address++)
            wrong += strcmp(name_at(&ranges, address), expected[address]) != 0;
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_full_table_keeps_no_outdated_name)
{
    struct ranges ranges = {0};
    uint64_t count = 0;
    while (iflame_ranges_set(&ranges, count, count + 1, "short"))
        count++;
    ck_assert_uint_eq(count, POOL_SIZE / CACHE_LINE);
    ck_assert(!iflame_ranges_set(&ranges, 7, 8, text("%0100d", 0)));
    ck_assert_str_eq(name_at(&ranges, 7), "");
    ck_assert_str_eq(name_at(&ranges, 8), "short");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_address_has_its_latest_name);
    tcase_add_test(tests, a_full_table_keeps_no_outdated_name);
}
