/* Seeded random programs whose inlined functions, counted or not, have much the same cleanups, handlers and
 * throws, which an optimizer likes to merge. It must leave the call tree as it is without optimization. */
#include "tests/pass/compilers.h"

/* A family's functions call only earlier ones of it, and its last has all the others inlined. */
enum { FAMILIES = 12, MEMBERS = 5, FUNCTIONS = FAMILIES * MEMBERS, DEEPEST_NESTING = 3 };

static uint64_t state;

static int below(int limit)
{
    return (int)(next_random(&state) % (uint64_t)limit);
}

struct place {
    int family, member;
    const char *guard;
    bool is_coroutine;
};

/* NOLINTNEXTLINE(misc-no-recursion) */
static const char *random_statements(const struct place *place, int nesting)
{
    static const char *const handlers[] = {"(int) {}", "(long) { release(); }", "(...) { throw; }",
                                           "(...) { fail(); }"};
    const char *code = "";
    for (int count = below(4) ? 1 : 2; count > 0; count--) {
        int kind = nesting < DEEPEST_NESTING ? below(14) : 4 + below(10);
        const char *inner = kind < 4 ? random_statements(place, nesting + 1) : "";
        const char *const choices[] = {
            text("{ %s guard; %s }", place->guard, inner),
            text("if (x & 1) { %s } else { %s }", inner,
                 kind == 1 ? random_statements(place, nesting + 1) : ""),
            text("for (unsigned i = 0; i < x %% 3; i++) { %s }", inner),
            text("try { %s } catch %s", inner, handlers[below(LENGTH(handlers))]),
            "may_fail();",
            "if (chance(6)) fail();",
            place->is_coroutine ? "if (chance(6)) co_return;" : "if (chance(6)) return;",
            place->is_coroutine ? "co_await std::suspend_always();" : "may_fail();",
        };
        code = text("%s %s", code,
                    kind < LENGTH(choices) ? choices[kind]
                    : place->member ? text("f%d_%d(x + %d);", place->family, below(place->member), count)
                                    : "may_fail();");
    }
    return code;
}

static const char *random_function(struct place place)
{
    static const char *const attributes[] = {"static", "INLINED", "INLINED", "UNCOUNTED INLINED",
                                             "UNCOUNTED static"};
    const char *name = text("f%d_%d", place.family, place.member), *coroutine = "";
    place.is_coroutine = below(6) == 0;
    const char *body = text("%s guard; %s", below(2) ? place.guard : "int", random_statements(&place, 0));
    if (place.is_coroutine) {
        coroutine = text("%s static Task co_%s(unsigned x) { %s co_return; }\n", below(2) ? "UNCOUNTED" : "",
                         name, body);
        body = text("co_%s(x).drive();", name);
    }
    if (place.member < MEMBERS - 1)
        return text("%s%s void %s(unsigned x) { %s }\n", coroutine, attributes[below(LENGTH(attributes))],
                    name, body);
    int first = below(place.member);
    return text("%sAPART void %s(unsigned x) { %s if (x & 2) f%d_%d(x); else f%d_%d(x); }\n", coroutine, name,
                body, place.family, first, place.family, below(place.member));
}

static void write_program(void)
{
    static const char *const guards[] = {"Guard", "UncountedGuard", "CatchingGuard"};
    const char *code = "#include \"tests/pass/programs/guards.h\"\n", *calls = "";
    for (int family = 0; family < FAMILIES; family++) {
        for (int member = 0; member < MEMBERS; member++)
            code =
                text("%s%s", code,
                     random_function((struct place){family, member, guards[family % LENGTH(guards)], false}));
        calls = text("%s try { f%d_%d(x); } catch (...) {}", calls, family, MEMBERS - 1);
    }
    write_file("main.cpp",
               text("%sint main() { for (volatile unsigned x = 0; x < 40; x++) { %s } }\n", code, calls));
}

static const char *const levels[] = {"-O2", "-O1", "-O3", "-Os"};

START_TEST(the_optimizer_changes_no_path)
{
    state = (uint64_t)_i + 1;
    write_program();
    const char *steps =
        "-w -std=c++20 -I\"$SOURCE_ROOT\" main.cpp && ./a.out && iflame-report --folded --weight calls";
    run(CXX "-O0 %s >plain && " CXX "%s %s >optimized && diff plain optimized >&2", steps,
        levels[_i % LENGTH(levels)], steps);
    ck_assert_int_gt((int)strtol(run("wc -l <plain"), NULL, 10), FUNCTIONS);
}
END_TEST

void add_tests(TCase *tests)
{
    use_named_toolchain(tests);
    tcase_add_loop_test(tests, the_optimizer_changes_no_path, 0, (is_thorough() ? 10 : 1) * LENGTH(levels));
}
