/* What the runtime calls and defines. */
#include "tests/structure/permissions.h"

#define RUNTIME "\"$BUILD_ROOT\"/runtime/"

/* A hook can run inside any libc function, and the program may have replaced that with its own. */
START_TEST(runtime_calls_little_of_libc)
{
    static const struct permission permissions[] = {
        {"*", "@(iflame_*|__real_*|__cyg_profile_func_*|_GLOBAL_OFFSET_TABLE_)"},
        /* Only while a module starts, or an exception is thrown. */
        {"link_personality.*", "_Unwind_GetCFA"},
        {"link_stub.*", "@(__errno_location|dl_iterate_phdr|dlerror|dlopen)"},
        {"process_process.*",
         "@(__cxa_atexit|__cxa_at_quick_exit|__errno_location|pthread_atfork|__register_atfork)"},
        {"process_threads.*", "pthread_key_create"},
        {"@(trace_modules.*|unwind_images.*|system_exports.*|link_imports.*)", "dl_iterate_phdr"},
        {"link_imports.*", "dladdr"},
        {"heap_allocator.*", "strdup"},
        {"@(heap_divert|link_imports).*", "getauxval"},
        /* Weak references, which find the allocator. */
        {"heap_functions.*", "@(*alloc*|*free*|*memalign|_Z[nd]*)"},
        {"@(sample_signal_stack|sample_sources|process_sandbox|process_locking).*", "__errno_location"},
        /* At exit, which is about to do the same. */
        {"process_process.*", "fcloseall"},
        /* For a new thread, function or process. These take no lock. */
        {"process_threads.*", "@(__errno_location|pthread_setspecific)"},
        {"@(process_process.*|system_@(clock|footprint|proc|tick).*|sample_*|store_*|trace_*|code_*)",
         "getauxval"},
    };
    assert_permitted(run("cd " RUNTIME " && nm -APu libiflame-core.a.p/*.o libiflame-module.a.p/*.o | "
                         "sed -E 's|.*/(.*): ([^ ]+).*|\\1 \\2|'"),
                     permissions, LENGTH(permissions));
}
END_TEST

/* So it cannot raise a flag, set off a trap or depend on the rounding mode. Its assembly only saves them. */
START_TEST(runtime_uses_no_floating_point_register)
{
    skip_unless_x86_64();
    const char *count = "objdump -d --no-show-raw-insn " RUNTIME "libiflame*.p/*.c.o | grep -cE";
    ck_assert_str_ne(run("%s '%%rax'", count), "0\n");
    ck_assert_str_eq(shell("%s '%%([xyz]?mm|st)|mxcsr|\tf[a-z]+ '", count).out, "0\n");
}
END_TEST

START_TEST(global_symbols_cannot_clash_with_a_programs)
{
    const char *intercepted = run("sed -n 's/^--wrap=//p; s/^-u,//p' " RUNTIME "*.args | tr '\\n' '|'");
    const struct permission permissions[] = {
        {"*", text("@(iflame_*|__cyg_profile_func_enter|__cyg_profile_func_exit|__wrap_@(%s))", intercepted)},
        {"*libiflame-@(dynamic|static-libc)*", text("@(%s)", intercepted)},
    };
    assert_permitted(run("cd " RUNTIME " && nm -APg --defined-only libiflame-*.a | cut -d' ' -f1,2"),
                     permissions, LENGTH(permissions));
    ck_assert_str_eq(run("nm -D --defined-only " RUNTIME "libiflame.so"), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runtime_calls_little_of_libc);
    tcase_add_test(tests, runtime_uses_no_floating_point_register);
    tcase_add_test(tests, global_symbols_cannot_clash_with_a_programs);
}
