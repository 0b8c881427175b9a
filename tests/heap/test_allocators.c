/* Every allocator gives the same figures, or the report says why there are none. */
#include "tests/heap/heap_runs.h"

#define FORMS " -D_GNU_SOURCE " HEAP_PROGRAMS "forms.c "
#define BUMP " -D_GNU_SOURCE " HEAP_PROGRAMS "bump.c "
#define OPERATORS " -O2 -std=c++17 " HEAP_PROGRAMS "operators.cpp "
#define CLANG "IFLAME_CC=clang "
#define HIDE_ALL "echo '{ local: *; };' >map && "

static void assert_forms(void)
{
    ck_assert_str_eq(weighed("", "alloc-bytes", "^main;"),
                     "main;aligned 151\nmain;first_owner 10\nmain;grow 5040\nmain;in_libc 5\nmain;plain "
                     "300\nmain;zeroed 77\n");
    ck_assert_str_eq(weighed("", "leaked-bytes", "^main;"), "main;grow 40\nmain;in_libc 5\nmain;zeroed 77\n");
    ck_assert_str_eq(heap_facts("", "malloc", ".observed, .missed_frees"), "full 0");
}

static const struct {
    const char *build, *environment, *output;
} allocators[] = {
    {"iflame-cc -O2" FORMS, "", ""},
    {"iflame-cc -O2 -fno-pie -no-pie -fuse-ld=gold" FORMS, "", ""},
    {"iflame-cc -O2 -static" FORMS, "", ""},
    {CLANG "iflame-cc -O2 -static-pie -fuse-ld=lld" FORMS, "", ""},
    {"iflame-cc -O2" FORMS, "LD_PRELOAD=libjemalloc.so.2", ""},
    {"iflame-cc -O2 -fuse-ld=mold" FORMS "-Wl,--as-needed -l:libjemalloc.so.2", "", ""},
    {"iflame-cc -O2" FORMS BUMP, "", "own\n"},
    {"iflame-cc -O0 -static" FORMS BUMP, "", "own\n"},
    {"iflame-cc -O2 -flto -fno-inline -fno-ipa-cp -fno-ipa-sra" FORMS BUMP, "", "own\n"},
    {"cc -O2 -c" BUMP "&& ar rc libbump.a bump.o && iflame-cc -O2" FORMS "libbump.a", "", "own\n"},
    {"cc -O2 -fPIC -shared -o bump.so" BUMP "&& iflame-cc -O2" FORMS "./bump.so", "", "own\n"},
    {HIDE_ALL "iflame-cc -O2 -Wl,--version-script=map -Dreallocarray=array" FORMS BUMP "array.c", "",
     "own\n"},
    {"iflame-cc -O2 -fsanitize=thread" FORMS, "TSAN_OPTIONS=allocator_may_return_null=1", ""},
    {"iflame-cc -O2 -fsanitize=address" FORMS, "ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0", ""},
    {CLANG "iflame-cc -O2 -fsanitize=address" FORMS,
     "ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0", ""},
};

START_TEST(each_allocator_is_observed)
{
    /* libc's own would pass a hidden allocator's block to libc's realloc. */
    write_file("array.c",
               "#include <stdlib.h>\n__attribute__((no_instrument_function))\n"
               "void *array(void *block, size_t count, size_t size) {\n"
               "    return __builtin_mul_overflow(count, size, &size) ? NULL : realloc(block, size);\n}\n");
    run("%s", allocators[_i].build);
    ck_assert_str_eq(run("%s " ON "./a.out", allocators[_i].environment), allocators[_i].output);
    assert_forms();
}
END_TEST

START_TEST(the_runtime_draws_no_allocator_into_a_link)
{
    write_file("main.c", "int main(void) { return 0; }\n");
    run("cc -c" BUMP "&& ar rc libbump.a bump.o && iflame-cc -c main.c");
    ck_assert_str_eq(
        run("for linker in bfd gold lld mold; do"
            "    iflame-cc -fuse-ld=$linker main.o libbump.a -Wl,--as-needed -l:libjemalloc.so.2 || exit;"
            "    readelf -Wds a.out | grep -Eo 'libjemalloc|bump[.]c|libc[.]so';"
            "done"),
        "libc.so\nlibc.so\nlibc.so\nlibc.so\n");
}
END_TEST

START_TEST(new_and_delete_count_once)
{
    static const char *const flags[] = {"", "-static", "-DOWN_OPERATORS=noinline",
                                        "-DOWN_OPERATORS=noinline -DFORWARD"};
    run("iflame-c++ %s" OPERATORS, flags[_i]);
    for (int with_jemalloc = 0; with_jemalloc <= (_i == 0); with_jemalloc++) {
        run_quietly(with_jemalloc ? "LD_PRELOAD=libjemalloc.so.2 " ON "./a.out" : ON "./a.out");
        ck_assert_str_eq(weighed("", "alloc-bytes", "^main;[oa]"),
                         "main;afterwards 9\nmain;aligned 192\nmain;arrays 33\nmain;objects 12\n");
        ck_assert_str_eq(weighed("", "leaked-bytes", "^main"),
                         "main;afterwards 9\nmain;arrays 3\nmain;objects 8\n");
    }
}
END_TEST

START_TEST(an_inlined_allocator_is_reported_unless_it_calls_malloc)
{
    run("iflame-c++ -DOWN_OPERATORS=always_inline %s" OPERATORS "&& " ON "./a.out", _i ? "-DFORWARD" : "");
    ck_assert_str_eq(heap_facts("", "malloc", ".observed"), _i ? "full" : "partial");
}
END_TEST

START_TEST(a_malloc_that_lto_has_inlined_is_reported)
{
    run("iflame-cc -O2 -flto" FORMS BUMP "&& " ON "./a.out");
    ck_assert_str_eq(heap_facts("", "malloc", ".observed"), "partial");
}
END_TEST

static void assert_unobserved(const char *reason)
{
    ck_assert_str_eq(heap_facts("", "malloc", ".observed, .bytes"), "none null");
    assert_contains(heap_facts("", "malloc", ".obstacle"), reason);
    ck_assert_int_eq(shell("iflame-report --folded --weight alloc-bytes").status, 2);
}

START_TEST(a_plugin_observes_its_host)
{
    run("cc -pthread -o host " HEAP_PROGRAMS "host.c && iflame-cc -O2 -shared -fPIC -o plugin.so" FORMS);
    run_quietly(ON "./host");
    assert_forms();
    run_quietly(ON "./host with-thread");
    assert_unobserved("thread");
    run_quietly("LD_PRELOAD=\"$BUILD_ROOT\"/runtime/libiflame.so " ON "./host with-thread");
    assert_forms();
}
END_TEST

START_TEST(valgrinds_allocator_is_not_taken_for_an_idle_one)
{
    run("iflame-cc -O2" FORMS "&& " ON "valgrind -q ./a.out");
    assert_unobserved("trial allocation");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_allocator_is_observed, 0, LENGTH(allocators));
    tcase_add_test(tests, the_runtime_draws_no_allocator_into_a_link);
    tcase_add_loop_test(tests, new_and_delete_count_once, 0, 4);
    tcase_add_loop_test(tests, an_inlined_allocator_is_reported_unless_it_calls_malloc, 0, 2);
    tcase_add_test(tests, a_malloc_that_lto_has_inlined_is_reported);
    tcase_add_test(tests, a_plugin_observes_its_host);
    tcase_add_test(tests, valgrinds_allocator_is_not_taken_for_an_idle_one);
}
