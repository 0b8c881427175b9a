/* Samples show the whole chain through a library without hooks or frame pointers. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define LIBRARY "gcc -O2 -g -fomit-frame-pointer -fPIC " PROGRAMS "sampling/unwind_library.c "
#define CHAIN "drive;library_outer;library_middle;library_inner"

static const char *const methods[] = {"dwarf", "fp"};

static void record(int way, const char *arguments)
{
    run("IFLAME_SAMPLE=9973 %s IFLAME_UNWIND=%s timeout 120 ./app %s", sampler(way), methods[way / 2],
        arguments);
}

/* Of the samples on paths that match `among`, the share on those that match `pattern`. */
static double share(const char *pattern, const char *among)
{
    return strtod(
        run("iflame-report --folded --weight samples | awk '/%s/ { all += $NF; if (/%s/) some += $NF } "
            "END { print (all >= 20 ? some / all : -1) }'",
            among, pattern),
        NULL);
}

START_TEST(the_chain_through_a_library_is_whole)
{
    bool has_hooks = _i < BUILD_VARIANTS, is_static = _i % BUILD_VARIANTS == 2;
    run(LIBRARY "%s", is_static ? "-c -o library.o" : "-shared -o library.so");
    build_variant(_i % BUILD_VARIANTS,
                  text("sampling/unwind_host.c %s %s", is_static ? "library.o" : "./library.so",
                       has_hooks ? "" : "--iflame-no-hooks"));
    for (int way = 0; way < 4; way++) {
        record(way, "drive 300");
        ck_assert_double_gt(share(has_hooks ? "^main;" CHAIN " " : "(^|;)main;" CHAIN " ", "."), 0.8);
        ck_assert_double_eq(share("main;" CHAIN " ", "library_inner "), 1);
    }
}
END_TEST

START_TEST(dlopen_and_malloc_in_other_threads_do_no_harm)
{
    run(LIBRARY "-shared -o library.so");
    for (int i = 1; i <= 2; i++)
        run(LIBRARY "-shared -Wl,-Bsymbolic -DFRAME_BYTES=%d -o %d.so", 200 * i, i);
    build(_i ? "sampling/unwind_host.c ./library.so --iflame-no-hooks"
             : "sampling/unwind_host.c ./library.so");
    for (int way = 0; way < 4; way++) {
        /* The timer fires only at a tick, and a thread among busy ones is running at few of them. */
        record(way, text("among_others %d ./1.so ./2.so", way % 2 ? 1500 : 500));
        ck_assert_double_gt(share("among_others;" CHAIN " ", "among_others"), 0.8);
        ck_assert_double_gt(share("load_and_unload;.*dl(open|close)", "."), 0);
    }
}
END_TEST

void add_clock_tests(TCase *tests)
{
    add_variants(tests, the_chain_through_a_library_is_whole, 2 * BUILD_VARIANTS, 0, 2, 4);
    tcase_add_loop_test(tests, dlopen_and_malloc_in_other_threads_do_no_harm, 0, 2);
}
