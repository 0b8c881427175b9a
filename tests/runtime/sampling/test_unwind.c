/* The unwinder on its own, in programs that know their true chains. */
#include "tests/runtime/runs.h"

#include <stdlib.h>

#define CORE "\"$BUILD_ROOT\"/runtime/libiflame-core.a"
#define RUNTIME "\"$SOURCE_ROOT\"/runtime/"
#define FRAME_POINTERS "-fno-omit-frame-pointer"
#define CROSS_CC "aarch64-linux-gnu-gcc"
/* qemu takes signals between blocks of instructions, so make each a block. glibc 2.36's rules for lazy
 * binding are 16 bytes out on aarch64. */
#define EMULATOR "LD_BIND_NOW=1 QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 " FAST_EMULATOR
#define FAST_EMULATOR                                                                                        \
    "qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu -E "                                    \
    "LD_LIBRARY_PATH=/usr/aarch64-linux-gnu/lib"

static const char *const methods[] = {"dwarf", "fp"};

/* Returns the objects. */
static const char *compile_unwinder(const char *compiler)
{
    run("%s " PROGRAM_FLAGS " -c " RUNTIME "unwind/*.c " RUNTIME "system/kernel.c " RUNTIME
        "system/exports.c " RUNTIME "support/text.c && "
        "rm fallback.o",
        compiler);
    return "*.o";
}

static void build_with_unwinder(const char *compiler, const char *source, const char *unwinder)
{
    const char *words = strchr(compiler, ' ');
    run("%.*s " PROGRAM_FLAGS " %s -Wl,--eh-frame-hdr -o app " PROGRAMS "%s %s", (int)(words - compiler),
        compiler, words, source, unwinder);
}

static void assert_right_everywhere(const char *compiler, const char *unwinder, const char *runner)
{
    build_with_unwinder(compiler, "sampling/unwind_everywhere.c", unwinder);
    for (int i = 0; i < LENGTH(methods); i++)
        ck_assert_int_gt(atoi(run_quietly(text("METHOD=%s %s ./app", methods[i], runner))), 2000);
}

START_TEST(every_instruction_has_its_true_chain)
{
    const char *compiler = text("%s %s %s %s", _i & 1 ? "clang" : "gcc", _i & 2 ? "-O0" : "-O2",
                                _i & 4 ? FRAME_POINTERS : "-fomit-frame-pointer", _i & 8 ? "-static" : "");
    assert_right_everywhere(compiler, CORE, "");
}
END_TEST

static const char *const other_builds[] = {
    "gcc -no-pie -fno-pie -Os",
    "gcc -fcf-protection -Wl,-z,ibtplt",
    "gcc -static-pie -fstack-clash-protection",
    "clang-19 -fuse-ld=lld -Wl,-z,now",
};

START_TEST(other_ways_to_build_have_true_chains)
{
    assert_right_everywhere(other_builds[_i], CORE, "");
}
END_TEST

static void build_libraries(const char *compiler)
{
    for (int i = 1; i <= 2; i++)
        run("%s -O2 -fomit-frame-pointer -shared -fPIC -DFRAME_BYTES=%d -o %d.so " PROGRAMS
            "sampling/unwind_library.c",
            compiler, 200 * i, i);
}

static void assert_stacks_unwind(const char *compiler, const char *unwinder, const char *runner)
{
    static const char *const scenarios[] = {"signals", "thread", "fiber", "jit", "capacity", "garbage"};
    build_with_unwinder(text("%s " FRAME_POINTERS, compiler), "sampling/unwind_stacks.c", unwinder);
    for (int method = 0; method < LENGTH(methods); method++)
        for (int i = 0; i < LENGTH(scenarios); i++)
            run_quietly(text("METHOD=%s %s ./app %s", methods[method], runner, scenarios[i]));
    if (!strstr(compiler, "-static")) {
        build_libraries(compiler);
        const char *place = run_quietly(text("METHOD=dwarf %s ./app replaced ./1.so ./2.so", runner));
        ck_assert(*runner || strcmp(place, "same\n") == 0); /* qemu does not use an address again */
        run_quietly(text("METHOD=dwarf %s ./app damaged_tables", runner));
    }
}

START_TEST(unusual_stacks_unwind_and_false_ones_do_no_harm)
{
    static const char *const compilers[] = {"gcc", "clang", "gcc -static"};
    assert_stacks_unwind(compilers[_i], CORE, "");
}
END_TEST

START_TEST(an_old_glibc_unwinds_what_was_there_at_the_start)
{
    const char *unwinder = compile_unwinder("gcc -DIFLAME_WITHOUT_FIND_OBJECT");
    assert_lacks(run("nm -u %s", unwinder), "_find_object");
    assert_right_everywhere("gcc -O2", unwinder, "");
    build_with_unwinder("gcc " FRAME_POINTERS, "sampling/unwind_stacks.c", unwinder);
    build_libraries("gcc");
    run_quietly("METHOD=dwarf LD_PRELOAD=./1.so ./app replaced ./1.so ./1.so");
}
END_TEST

START_TEST(aarch64_has_true_chains)
{
    static const char *const compilers[] = {
        CROSS_CC " -fomit-frame-pointer -static",
        /* gcc 12's libgcc, which gives the truth here, crashes in what gcc itself signs. */
        "clang-19 --target=aarch64-linux-gnu -mbranch-protection=standard",
        CROSS_CC " -O0",
        ("clang-19 --target=aarch64-linux-gnu -mbranch-protection=pac-ret+b-key " FRAME_POINTERS),
    };
    const char *unwinder = compile_unwinder(CROSS_CC);
    for (int i = 0; i < (is_thorough() ? LENGTH(compilers) : 2); i++)
        assert_right_everywhere(compilers[i], unwinder, EMULATOR);
    assert_stacks_unwind(CROSS_CC " -mbranch-protection=standard", unwinder, FAST_EMULATOR);
}
END_TEST

START_TEST(another_processor_gets_the_interrupted_address)
{
    run("i686-linux-gnu-gcc " PROGRAM_FLAGS " -static -o app " PROGRAMS "sampling/unwind_elsewhere.c " RUNTIME
        "unwind/context.c " RUNTIME "unwind/fallback.c");
    run_quietly("METHOD=dwarf qemu-i386 ./app");
}
END_TEST

void add_tests(TCase *tests)
{
    /* Every pair of its four choices occurs among these. */
    add_variants(tests, every_instruction_has_its_true_chain, 16, 0, 7, 11, 13, 14);
    tcase_add_loop_test(tests, other_ways_to_build_have_true_chains, 0, LENGTH(other_builds));
    tcase_add_loop_test(tests, unusual_stacks_unwind_and_false_ones_do_no_harm, 0, 3);
    tcase_add_test(tests, an_old_glibc_unwinds_what_was_there_at_the_start);
    tcase_add_test(tests, aarch64_has_true_chains);
    tcase_add_test(tests, another_processor_gets_the_interrupted_address);
}
