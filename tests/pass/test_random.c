/* Seeded random programs that mix inlining, recursion, pointers, callbacks, zones, jumps, exceptions, loops
 * and brief functions. Each keeps its own call tree, which the pass must find, whichever of its two files are
 * built with called hooks. It is also run deep enough to be folded, where its zones must still end in their
 * places. */
#include "tests/pass/compilers.h"

enum { FUNCTIONS = 24, FILES = 2, DEEPEST_NESTING = 3 };

/* A kernel calls only later kernels, so once they are inlined it has no call. The first few have loops. */
enum { KERNELS = 8, LOOPING_KERNELS = 4, DEEPEST_KERNEL_NESTING = 2 };

static uint64_t state;

static int below(int limit)
{
    return (int)(next_random(&state) % (uint64_t)limit);
}

/* Even functions are in the first file, and every third is in the header. The last ones call nothing. */
static bool is_in_header(int function)
{
    return function % 3 == 2;
}

static bool is_leaf(int function)
{
    return function >= FUNCTIONS - 6;
}

/* Calls of one kernel from one function share a frame, so it is often called twice. */
static const char *kernel_call(int first)
{
    static const char *const arguments[] = {"x", "x", "x >> 3", "0", "7"};
    if (first >= KERNELS)
        return "x = x * 5 + 1;";
    int kernel = first + below(KERNELS - first);
    const char *code = "";
    for (int count = below(3) ? 1 : 2; count > 0; count--)
        code = text("%s x += KERNEL(%d, %s);", code, kernel, arguments[below(LENGTH(arguments))]);
    return code;
}

/* A constant argument can take the loop away from one of a kernel's copies. */
static const char *random_loop(const char *body)
{
    static const char *const limits[] = {"3", "40", "x % 4", "x % 64"};
    static const char *const shapes[] = {"SUM", "MAP", "SEARCH", "REPEAT"};
    const char *limit = limits[below(LENGTH(limits))];
    return text("%s(%s, %s)", shapes[below(LENGTH(shapes))], limit, body);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *kernel_statements(int first_callee, int nesting)
{
    const char *code = "";
    for (int count = 1 + below(2); count > 0; count--) {
        int kind = nesting < DEEPEST_KERNEL_NESTING ? below(16) : 15;
        const char *inner = kind < 3 ? kernel_statements(first_callee, nesting + 1) : "";
        const char *const choices[] = {
            text("if (x & 4) { %s }", inner),
            text("if (x %% 3 == 1) { %s } else { x ^= 9; }", inner),
            text("if (x & 2) { %s return x; }", inner),
            "if (x % 128 == 99) jump_up();",
        };
        code = text("%s %s", code, kind < LENGTH(choices) ? choices[kind] : kernel_call(first_callee));
    }
    return code;
}

static const char *random_kernels(void)
{
    static const char *const attributes[] = {"", "__attribute__((always_inline))",
                                             "__attribute__((noinline))"};
    const char *code = "";
    for (int i = KERNELS - 1; i >= 0; i--) {
        bool loops = i < LOOPING_KERNELS;
        const char *body = loops && below(2) ? kernel_call(LOOPING_KERNELS)
                           : below(3)        ? kernel_statements(i + 1, 0)
                                             : "";
        if (loops)
            body = text("%s %s", body, random_loop(kernel_statements(LOOPING_KERNELS, 1)));
        code = text("%s%s DEFINE_KERNEL(%d, %s)\n", code, attributes[below(8) ? below(2) : 2], i, body);
    }
    return code;
}

static const char *random_kernel_calls(void)
{
    const char *code = below(3) ? kernel_call(0) : random_loop(kernel_call(LOOPING_KERNELS));
    for (int count = below(3); count > 0; count--)
        code = text("%s %s", code, kernel_call(0));
    return text("WITH_KERNELS(%s)", code);
}

static const char *random_call(int caller)
{
    int later = caller + 1 + below(FUNCTIONS - caller - 1), any = below(FUNCTIONS);
    switch (below(11)) {
    case 0:
        return text("if (has_fuel()) AT_OWN(table[%d]());", any);
    case 1:
        return text("if (has_fuel()) AT_OWN(call_back(table[%d]));", any);
    case 2:
        return text("if (has_fuel()) AT_OWN(f%d());", is_in_header(any) ? later : any);
    case 3:
    case 4:
    case 5:
        return random_kernel_calls();
    default:
        return text("AT_OWN(f%d());", later);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *random_statements(int function, int nesting, bool may_set_jump)
{
    const char *code = "";
    for (int count = 1 + below(3); count > 0; count--) {
        int kind = nesting < DEEPEST_NESTING ? below(14) : 13;
        const char *inner = kind < 6 ? random_statements(function, nesting + 1, may_set_jump) : "";
        const char *const choices[] = {
            text("if (chance(2)) { %s }", inner),
            text("if (chance(3)) { %s return; }", inner),
            text("for (int i = 0; i < 2 && has_fuel(); i++) { %s }", inner),
            text("TRY(%s, %s)", inner, random_call(function)),
            text("GUARD(%s)", inner),
            may_set_jump ? text("JUMP_TARGET(%s)", inner) : text("ZONE(%s)", inner),
            "if (chance(12)) throw_up();",
            "if (chance(12)) jump_up();",
        };
        code = text("%s\n%s", code, kind < LENGTH(choices) ? choices[kind] : random_call(function));
    }
    return code;
}

static void write_program(void)
{
    static const char *const attributes[] = {"", "", "__attribute__((noinline))", "__attribute__((cold))"};
    const char *header = "#include \"tests/pass/programs/model.h\"\n", *inlined = random_kernels(),
               *table = "";
    const char *files[FILES] = {"#include \"functions.h\"\n", "#include \"functions.h\"\n"};
    for (int i = 0; i < FUNCTIONS; i++) {
        const char *prefix =
            is_in_header(i) ? "__attribute__((always_inline)) inline" : attributes[below(LENGTH(attributes))];
        const char *body = is_leaf(i) ? "" : random_statements(i, 0, !is_in_header(i) && below(2));
        const char **file = is_in_header(i) ? &inlined : &files[i % FILES];
        header = text("%s%s void f%d();\n", header, prefix, i);
        *file = text("%svoid f%d() { ENTER(\"f%d\"); %s }\n", *file, i, i, body);
        table = text("%sf%d, ", table, i);
    }
    write_file("functions.h", text("%s%s", header, inlined));
    write_file("first.cpp", text("%svoid (*volatile table[])() = {%s};\n", files[0], table));
    write_file("second.cpp", files[1]);
}

static const char *const builds[][FILES] = {
    {"-O2", "-O2"},
    {"-O3 -flto", "-O3 -flto"},
    {"-O0", "-Os -g0 -fPIC"},
    {"-O2 --iflame-time-all", "-O1"},
    {"-O2", "-O2 $OTHER_KIND"},
    {"-O2 $OTHER_KIND", "-O2 $OTHER_KIND"},
};

static const char *const settings[] = {"", "IFLAME_TIMING=off", "IFLAME_SAMPLE=20000"};

static void check_deep_runs(void)
{
    static const char *const commands[] = {"./a.out deep", "./a.out deep labels",
                                           "IFLAME_MAX_SIZE=1M ./a.out deep labels"};
    static const char *const counted = "grep -E '^(f[0-9]+|zone) ' | LC_ALL=C sort";
    for (int i = 0; i < LENGTH(commands); i++) {
        const char *kept = run("%s >kept && <kept %s", commands[i], counted);
        ck_assert_str_eq(
            run("iflame-report --folded --weight calls --invert --max-depth 1 2>warnings | %s", counted),
            kept);
        assert_lacks(run("cat warnings"), "zone");
    }
}

START_TEST(the_tree_is_the_one_that_the_program_keeps)
{
    state = (uint64_t)_i + 1;
    write_program();
    const char *const *flags = builds[_i % LENGTH(builds)];
    const char *compile = CXX "-w -I\"$SOURCE_ROOT\"";
    const char *model = text("%s/model.o", shared_folder());
    run("[ -e %s ] || g++ -O2 -DIFLAME_ENABLED -c -I\"$SOURCE_ROOT\" -I\"$SOURCE_ROOT\"/runtime/include "
        "\"$SOURCE_ROOT\"/tests/pass/programs/model.cpp -o %s",
        model, model);
    run("%s %s -c first.cpp && %s %s -c second.cpp && %s %s first.o second.o %s", compile, flags[0], compile,
        flags[1], compile, flags[1], model);
    for (int i = 0; i < LENGTH(settings); i++) {
        run("%s ./a.out | LC_ALL=C sort >kept", settings[i]);
        run("iflame-report --folded --weight calls >found && diff kept found >&2");
        assert_lacks(run("iflame-report --info"), "still open");
    }
    ck_assert_int_gt((int)strtol(run("wc -l <kept"), NULL, 10), FUNCTIONS);
    check_deep_runs();
}
END_TEST

void add_tests(TCase *tests)
{
    /* clang's called hooks cannot follow exceptions. */
    setenv("OTHER_KIND", use_named_toolchain(tests) ? "--iflame-no-pass" : "-flto=thin", 1);
    tcase_add_loop_test(tests, the_tree_is_the_one_that_the_program_keeps, 0,
                        (is_thorough() ? 20 : 2) * LENGTH(builds));
    /* Few programs both catch exceptions and have zones within a recursion, as these do. */
    static const int rich_seeds[] = {15, 22, 32};
    for (int i = 0; !is_thorough() && i < LENGTH(rich_seeds); i++)
        tcase_add_loop_test(tests, the_tree_is_the_one_that_the_program_keeps, rich_seeds[i],
                            rich_seeds[i] + 1);
}
