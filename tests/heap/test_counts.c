/* Counts and bytes, on programs with known answers. */
#include "runtime/trace_format.h"
#include "tests/heap/heap_runs.h"

#include <fcntl.h>
#include <sys/mman.h>

static void assert_sum(const char *traces, const char *weight, const char *fact)
{
    ck_assert_str_eq(
        run("iflame-report --folded --weight %s %s | awk '{ sum += $NF } END { printf \"%%d\", sum }'",
            weight, traces),
        heap_facts(traces, "malloc", fact));
}

/* The greatest and the last of the live bytes in trace.bin's series. */
static const char *series_summary(void)
{
    const char *trace =
        mmap(NULL, recorded_size("trace.bin"), PROT_READ, MAP_PRIVATE, open("trace.bin", O_RDONLY), 0);
    const struct trace_header *header = (const void *)trace;
    uint64_t greatest = 0, last = 0, end_ticks = header->start_ticks;
    for (uint64_t at = header->header_size; at < header->used;) {
        const struct trace_heap_series *series = (const void *)(trace + at);
        if (series->record.type == TRACE_RECORD_HEAP_SERIES) {
            const struct trace_heap_point *points = (const void *)(trace + at + series->points_at);
            ck_assert(series->start_ticks >= end_ticks && series->start_ticks < header->end_ticks);
            end_ticks = series->start_ticks + series->count * series->step_ticks;
            for (uint32_t i = 0; i < series->count; i++) {
                greatest = points[i].greatest > greatest ? points[i].greatest : greatest;
                last = points[i].last ? points[i].last : last;
            }
        }
        at += series->record.size;
    }
    return text("%ju %ju", (uintmax_t)greatest - 1, (uintmax_t)last - 1);
}

static void check_peak(void)
{
    run_quietly(ON "./app peak");
    ck_assert_str_eq(weighed("", "peak-bytes", "."),
                     "main;peak;get 4000\nmain;peak;get_early 3000\nmain;peak;get_late 5000\n");
    ck_assert_str_eq(weighed("", "leaked-bytes", "."), "main;peak;get 100\n");
    ck_assert_str_eq(
        heap_facts("", "malloc", ".allocations, .bytes, .live_blocks, .greatest_blocks, .greatest_bytes"),
        "6 32100 1 3 12000");
    ck_assert_str_eq(
        heap_facts("", "malloc", "(.size_classes[] | .greatest_size, .greatest_bytes, .live_bytes)"),
        "128 100 100 4096 7000 0 8192 5000 0 16384 11000 0");
    ck_assert_str_eq(series_summary(), "12000 100");

    run_quietly("./app peak");
    assert_contains(shell("iflame-report --weight alloc-bytes").err, "IFLAME_ALLOC=on");
}

static void check_realloc(void)
{
    run_quietly(ON "./app resized");
    ck_assert_str_eq(weighed("", "alloc-bytes", "get"),
                     "main;resized;get 38\nmain;resized;get_early 2000\nmain;resized;get_late 30\n"
                     "main;resized;get_resized 1048726\nresize_elsewhere;get_resized 700\n");
    ck_assert_str_eq(weighed("", "peak-bytes", "."),
                     "main;resized;get_early 2000\nmain;resized;get_resized 1048576\n");
    ck_assert_str_eq(
        weighed("", "leaked-bytes", "get"),
        "main;resized;get_late 30\nmain;resized;get_resized 150\nresize_elsewhere;get_resized 700\n");
}

static void check_threads_and_forks(void)
{
    run_quietly("mkdir all && IFLAME_OUTPUT=all " ON "./app threads 0 && " ON "./app threads 5");
    ck_assert_str_eq(weighed("", "alloc-count", "get"),
                     "main;threads;get 1\ntrade;get_early 100000\ntrade;get_late 100000\n"
                     "trade;get_resized 20000\n");
    ck_assert_str_eq(weighed("", "alloc-bytes", "trade"),
                     "trade;get_early 25050000\ntrade;get_late 25050000\ntrade;get_resized 6000000\n");
    ck_assert_str_eq(weighed("", "leaked-bytes", "get"), "main;threads;get 500\n");
    ck_assert_str_eq(heap_facts("", "malloc", ".missed_frees, .unknown_frees, .untracked_blocks"), "0 0 0");
    assert_sum("trace.bin", "peak-bytes", ".greatest_bytes");
    assert_sum("all", "peak-bytes", ".greatest_bytes");
    ck_assert_str_eq(weighed("trace.*.bin", "leaked-bytes", "."), "main;threads;fork_and_allocate;get 385\n");
}

static void check_forks_in_a_signal_handler(void)
{
    const char *count =
        run("mkdir forks && IFLAME_OUTPUT=forks/%%p.bin " ON "sh -c 'ln -s forks/$$.bin parent && "
            "exec ./app forking_handler' 2>&1");
    ck_assert_str_eq(
        heap_facts("parent", "malloc", ".allocations, .live_blocks, .live_bytes, .greatest_bytes"),
        text("%s 0 0 20", count));
    ck_assert_str_eq(weighed("forks", "alloc-count", "get_late"), "main;get_late 25\n");
}

static void check_places(void)
{
    run_quietly(ON "./app places");
    ck_assert_str_eq(weighed("", "leaked-bytes", "."),
                     "coroutine;get 2\nmain;places 3\nmain;places;get_late 4\nmain;places;handler;get 1\n");
    ck_assert_str_eq(weighed("--label tenant=a", "alloc-bytes", "."), "main;places;get_late 4\n");
    ck_assert_str_eq(heap_facts("", "malloc", ".allocations, .paused_allocations, .unknown_frees"), "5 1 1");

    run_quietly(ON "./app outside");
    assert_contains(weighed("", "leaked-bytes", "^\\["), " 100000\n");
    assert_contains(run("iflame-report diff trace.bin trace.bin --weight alloc-bytes"), "[outside");
    assert_lacks(run("iflame-report diff trace.bin trace.bin"), "[outside");
    assert_lacks(run("iflame-report diff trace.bin trace.bin --tree"), "[outside");
}

static void check_limits(void)
{
    for (int i = 0; i < 2; i++) {
        run_quietly(text("IFLAME_MAX_SIZE=%s " ON "./app deep", i ? "64K" : "256M"));
        ck_assert_str_eq(heap_facts("", "malloc", ".allocations, .bytes, .live_bytes"), "5000 40000 0");
        assert_sum("", "alloc-count", ".allocations");
    }
    run_quietly(ON "./app many");
    ck_assert_str_eq(heap_facts("", "malloc", ".greatest_blocks, .untracked_blocks, .live_blocks"),
                     "100000 0 0");
    run_quietly("IFLAME_MAX_SIZE=1M " ON "./app many");
    ck_assert_str_eq(
        heap_facts("", "malloc",
                   ".allocations, .greatest_blocks + .untracked_blocks, .untracked_blocks > 0, .live_blocks"),
        "100000 100000 true 0");
    assert_contains(info(""), "no room in the table");
    run("ulimit -v 200000 && IFLAME_MAX_SIZE=16G " ON "./app peak");
    assert_contains(shell("iflame-report").err, "lower IFLAME_MAX_SIZE");
}

static void check_kill_and_snapshot(void)
{
    ck_assert_int_eq(shell(ON "./app killed").status, 137);
    ck_assert_str_eq(weighed("", "leaked-bytes", "."), "main;killed;get 130\n");
    ck_assert_str_eq(weighed("", "peak-bytes", "."), "main;killed;get 123\nmain;killed;get_early 1000\n");
    ck_assert_str_eq(weighed("--since before.bin", "alloc-bytes", "."), "main;killed;get 7\n");
}

static void check_declared_heaps(void)
{
    static const char facts[] =
        ".allocations, .bytes, .live_blocks, .live_bytes, .greatest_bytes, .unknown_frees";
    run_quietly("./app declared && " ON "./app declared");
    ck_assert_str_eq(heap_facts("", "arena", facts), "1025 10265 2 35 10240 1");
    ck_assert_str_eq(heap_facts("", "pool", facts), "2 8 0 0 8 0");
    ck_assert_str_eq(heap_facts("", "malloc", facts), "1 4194304 1 4194304 4194304 0");
    assert_contains(weighed("--heap arena", "leaked-bytes", "odd"), " 10\n");
    ck_assert_str_eq(weighed("--heap typed", "leaked-bytes", "."), "main;declared;[type kept] 6\n");
}

/* One test, so that the program is compiled once. */
START_TEST(scenarios_have_their_known_answers)
{
    run("iflame-cc " PROGRAM_FLAGS " -o app " HEAP_PROGRAMS "scenarios.c");
    check_peak();
    check_realloc();
    check_threads_and_forks();
    check_forks_in_a_signal_handler();
    check_places();
    check_limits();
    check_kill_and_snapshot();
    check_declared_heaps();
}
END_TEST

START_TEST(a_build_without_hooks_has_exact_totals)
{
    run("iflame-cc --iflame-no-hooks -O1 -D_GNU_SOURCE -o app " HEAP_PROGRAMS "forms.c && " ON "./app");
    ck_assert_str_eq(heap_facts("", "malloc", ".allocations, .bytes, .live_bytes"), "11 5583 122");
}
END_TEST

/* Both count the C++ library's pool for exceptions, stdio's buffer, and what the loader allocates. */
START_TEST(totals_agree_with_valgrind)
{
    write_file("main.cpp", "#include <cstdio>\n#include <cstdlib>\n#include <dlfcn.h>\n"
                           "int main() {\n"
                           "    delete[] new char[70];\n"
                           "    std::free(std::realloc(std::realloc(std::malloc(5), 50), 500));\n"
                           "    std::printf(\"%p\\n\", dlopen(\"libresolv.so.2\", RTLD_NOW));\n"
                           "}\n");
    run("iflame-c++ main.cpp -o app && " ON "./app >/dev/null");
    const char *recorded = heap_facts("", "malloc", ".allocations, .bytes");
    ck_assert_str_eq(recorded, run("IFLAME_OUTPUT=none valgrind ./app 2>&1 >/dev/null | tr -d , | "
                                   "awk '/total heap usage/ { printf \"%%s %%s\", $5, $9 }'"));
}
END_TEST

START_TEST(the_example_declares_three_heaps)
{
    run("cc -Wall -Wextra -Werror -I\"$SOURCE_ROOT\"/runtime/include \"$SOURCE_ROOT\"/examples/heaps.c -o "
        "plain");
    run("iflame-cc -O2 -Wall -Werror \"$SOURCE_ROOT\"/examples/heaps.c -o app");
    ck_assert_str_eq(run_quietly(ON "./app"), run("./plain"));
    static const char facts[] = ".allocations, .live_blocks, .missed_frees, .unknown_frees";
    ck_assert_str_eq(heap_facts("", "scratch", facts), "4000 0 0 0");
    ck_assert_str_eq(heap_facts("", "requests", facts), "2000 4 0 0");
    ck_assert_str_eq(heap_facts("", "collected", facts), "42000 2000 0 0");
    ck_assert_str_eq(weighed("--heap collected", "leaked-bytes", "remember"),
                     weighed("--heap collected", "leaked-bytes", "."));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, scenarios_have_their_known_answers);
    tcase_add_test(tests, a_build_without_hooks_has_exact_totals);
    tcase_add_test(tests, totals_agree_with_valgrind);
    tcase_add_test(tests, the_example_declares_three_heaps);
}
