/* What the runtime calls and defines, and which folder may include which. */
#include "tests/support/harness.h"

#include <fnmatch.h>
#include <stdbool.h>
#include <stdio.h>

#define RUNTIME "\"$BUILD_ROOT\"/runtime/"

/* Whoever matches the pattern `user` may use what matches `used`. */
struct permission {
    const char *user, *used;
};

/* `uses` has a line for each user and the thing that it uses. */
static void assert_permitted(const char *uses, const struct permission *permissions, int count)
{
    char user[256], used[256];
    int lines = 0;
    for (int length; sscanf(uses, "%255s %255s%n", user, used, &length) == 2; uses += length, lines++) {
        bool permitted = false;
        for (int i = 0; i < count; i++)
            permitted |= !fnmatch(permissions[i].user, user, FNM_EXTMATCH) &&
                         !fnmatch(permissions[i].used, used, FNM_EXTMATCH);
        ck_assert_msg(permitted, "%s may not use %s", user, used);
    }
    ck_assert_int_gt(lines, 0);
}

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
        {"@(trace_modules.*|unwind_images.*|system_exports.*)", "dl_iterate_phdr"},
        {"heap_allocator.*", "strdup"},
        {"heap_divert.*", "getauxval"},
        /* Weak references, which find the allocator. */
        {"heap_functions.*", "@(*alloc*|*free*|*memalign|_Z[nd]*)"},
        {"@(sample_signal_stack|sample_sources|process_sandbox|process_locking).*", "__errno_location"},
        /* At exit, which is about to do the same. */
        {"process_process.*", "fcloseall"},
        /* For a new thread, function or process. These take no lock. */
        {"process_threads.*", "@(__errno_location|pthread_setspecific)"},
        {"trace_@(modules|plain_libraries).*", "_dl_find_object"},
        {"unwind_images.*", "_dl_find_object"},
        {"@(process_process.*|system_@(clock|footprint|proc|tick).*|sample_*|store_*|trace_*)", "getauxval"},
    };
    assert_permitted(run("cd " RUNTIME " && nm -APu libiflame-core.a.p/*.o libiflame-module.a.p/*.o | "
                         "sed -E 's|.*/(.*): ([^ ]+).*|\\1 \\2|'"),
                     permissions, LENGTH(permissions));
}
END_TEST

#ifdef __x86_64__
/* So it cannot raise a flag, set off a trap or depend on the rounding mode. Its assembly only saves them. */
START_TEST(runtime_uses_no_floating_point_register)
{
    const char *count = "objdump -d --no-show-raw-insn " RUNTIME "libiflame*.p/*.c.o | grep -cE";
    ck_assert_str_ne(run("%s '%%rax'", count), "0\n");
    ck_assert_str_eq(shell("%s '%%([xyz]?mm|st)|mxcsr|\tf[a-z]+ '", count).out, "0\n");
}
END_TEST
#endif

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

/* A line for each file and each header of the project's that it includes. */
#define INCLUDES_IN(folders)                                                                                 \
    "cd \"$SOURCE_ROOT\" && grep -rE '^# *include *(\"|<(runtime|wrapper|symbolizer|post|tests)/)' " folders \
    " | sed -E 's/:[^\"<]*.([^\">]*).*/ \\1/'"

/* Each uses only itself and those before it. */
static const char *const runtime_layers[] = {
    "include/*", "trace_*.h", "pass_abi.h", "system/*",   "settings.?", "store/*",
    "trace/*",   "unwind/*",  "state/*",    "timeline/*", "record/*",   "heap/*",
    "sample/*",  "hooks/*",   "annotate/*", "inline/*",   "process/*",  "link/*",
};

START_TEST(runtime_is_in_layers)
{
    struct permission permissions[LENGTH(runtime_layers)];
    const char *usable = "intercepted.h";
    for (int i = 0; i < LENGTH(runtime_layers); i++) {
        usable = text("%s|%s", usable, runtime_layers[i]);
        permissions[i] =
            (struct permission){text("runtime/%s", runtime_layers[i]), text("runtime/@(%s)", usable)};
    }
    assert_permitted(run(INCLUDES_IN("runtime")), permissions, LENGTH(permissions));
}
END_TEST

/* A module is a source with its header. tsort fails on a cycle, and names its members. */
START_TEST(runtime_modules_form_no_cycle)
{
    assert_contains(run(INCLUDES_IN("runtime") " | sed -E 's/\\.[a-zA-Z]+//g' | tsort"),
                    "runtime/system/arch\n");
}
END_TEST

START_TEST(includes_follow_the_layers)
{
    static const struct permission permissions[] = {
        {"runtime/*", "runtime/*"},
        {"wrapper/*", "@(wrapper/*|symbolizer/@(demangle|left_out|name_key).h)"},
        {"wrapper/pass/*", "runtime/pass_abi.h"},
        {"symbolizer/*", "symbolizer/*"},
        {"post/*", "@(post/support/*|runtime/trace_*.h)"},
        {"post/!(support/*|fleet/influx/*)", "post/model/*"},
        {"post/read/*", "@(post/read/*|symbolizer/*)"},
        {"post/@(pprof|read|write/export)/*", "post/formats/pprof/*"},
        {"post/formats/pprof/read*", "@(post/read/*|symbolizer/names/demangle.h)"},
        {"post/@(saved/*|read/read.c|read/trace_file.c|write/writers.c)", "post/saved/*"},
        {"post/saved/*", "post/read/*"},
        {"post/diff/*", "post/@(diff|write)/*"},
        {"post/write/@(svg/|html/|)diff*", "post/diff/*"},
        {"post/transform/*", "post/transform/*"},
        {"post/write/*", "post/write/*"},
        {"post/write/culling/*", "symbolizer/names/name_key.h"},
        {"post/fleet/influx/*", "post/fleet/@(influx/*|console.h|times.h)"},
        {"post/fleet/!(influx/*)", "post/@(fleet/!(*/*)|fleet/influx/*|command/@(output|progress).h)"},
        {"post/fleet/@(push/*|fleet.c|options.h)",
         "post/@(fleet/push/*|read/@(read|folder).h|transform/gather.h)"},
        {"post/fleet/@(pull/*|fleet.c|options.h)",
         "post/@(fleet/pull/*|read/import/importer.h|saved/saved.h)"},
        {"post/@(command|control)/*", "post/!(fleet/*)"},
    };
    assert_permitted(run(INCLUDES_IN("runtime wrapper symbolizer post")), permissions, LENGTH(permissions));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runtime_calls_little_of_libc);
#ifdef __x86_64__
    tcase_add_test(tests, runtime_uses_no_floating_point_register);
#endif
    tcase_add_test(tests, global_symbols_cannot_clash_with_a_programs);
    tcase_add_test(tests, runtime_is_in_layers);
    tcase_add_test(tests, runtime_modules_form_no_cycle);
    tcase_add_test(tests, includes_follow_the_layers);
}
