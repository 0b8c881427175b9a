/* Packing a node loses nothing that was asked for. */
#include "post/read/recorded/file/slots.h"
#include "tests/support/harness.h"

#include <stddef.h>

static void check_round_trip(const struct slot *slot, enum slot_extent extent)
{
    struct slot expected = *slot;
    if (extent == SLOT_WITHOUT_SINGLE_CALLS) {
        expected.details.histogram = (struct trace_histogram){0};
        expected.moments = (struct trace_node_moments){0};
    }
    struct arena arena = {0};
    struct slot unpacked = unpack_slot(pack_slot(&arena, slot, extent));
    ck_assert_mem_eq(&unpacked, &expected, sizeof(expected));
    arena_deinit(&arena);
}

START_TEST(each_byte_comes_back_alone_and_among_others)
{
    struct slot filling = {0};
    check_round_trip(&filling, _i);
    for (size_t i = 0; i < sizeof(filling); i++) {
        struct slot single = {0};
        ((uint8_t *)&single)[i] = ((uint8_t *)&filling)[i] = (uint8_t)(i + 1);
        check_round_trip(&single, _i);
        check_round_trip(&filling, _i);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_byte_comes_back_alone_and_among_others, SLOT_WHOLE,
                        SLOT_WITHOUT_SINGLE_CALLS + 1);
}
