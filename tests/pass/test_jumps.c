/* Calls and zones that a longjmp, an exception or a tail call leaves, above all in a folded or truncated
 * recursion. */
#include "tests/pass/compilers.h"

static bool is_gcc;

/* A frame kept for each of these calls would take over 1,000 KiB, and make each call slower than the last.
 * The timeline is off, since on a busy machine its ring fills with waits. */
START_TEST(calls_that_are_left_on_shared_paths_leave_nothing_behind)
{
    static const char *const places[] = {"truncated", "folded", "paused"};
    static const char *const ways[] = {
        "tail", "jump", "throw", "jump zone", "throw zone", "jump zone helper", "throw zone helper"};
    static const char *const departures[] = {"20000\n", "20400\n", ""};
    run(CXX "-std=c++17 -O2 " PROGRAMS "departures.cpp");
    for (int place = 0; place < LENGTH(places); place++) {
        for (int way = 0; way < LENGTH(ways); way++) {
            const char *command = text("IFLAME_TIMELINE=off %s ./a.out %s %s",
                                       place == 0 ? "IFLAME_MAX_SIZE=64K" : "", places[place], ways[way]);
            long growth = strtol(run("%s", command), NULL, 10);
            ck_assert_msg(growth < 512, "%s grew by %ld KiB", command, growth);
            ck_assert_str_eq(run("iflame-report --folded --weight calls | "
                                 "awk '/;depart[^;]*$/ { sum += $NF } END { if (sum) print sum }'"),
                             departures[place]);
        }
    }
}
END_TEST

START_TEST(zones_end_in_a_folded_recursion_that_catches_its_own_exceptions)
{
    run(CXX "-O2 " PROGRAMS "deep_zones.cpp && ./a.out");
    assert_lacks(run("iflame-report 2>&1"), "warning");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
    ck_assert_str_eq(totals(), "attempt 499\nmain 1\nnest 500\nown 400\nparse 500\nround 100\n");
}
END_TEST

START_TEST(a_zone_ends_after_an_exception_from_a_file_of_the_other_kind)
{
    write_file("inner.cpp", "void outer(int levels);\nvolatile int sum;\n"
                            "void inner(int levels) { if (!levels) throw 1; outer(levels - 1); sum = 1; }\n");
    write_file("outer.cpp", "#include <iflame.h>\nvoid inner(int levels);\n"
                            "void outer(int levels) {\n"
                            "    for (int i = 0; i < (levels ? 1 : 100); i++) {\n"
                            "        IFLAME_ZONE(\"round\");\n"
                            "        try { inner(levels); } catch (int) {}\n    }\n}\n"
                            "int main() { outer(300); }\n");
    run(CXX "-O2 -c inner.cpp && " CXX "-O2 %s outer.cpp inner.o && ./a.out",
        is_gcc ? "--iflame-no-pass" : "");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
    ck_assert_str_eq(totals(), "inner 400\nmain 1\nouter 301\nround 400\n");
}
END_TEST

static const char *const ways_down[] = {
    "evaluate protect around before inlined",
    "evaluate around last",
    "evaluate protect arguments",
    "evaluate protect wrapped bare_wrapped",
    "evaluate around before bare_protect bare_catch",
};

START_TEST(zones_end_in_their_places_however_a_recursion_is_left)
{
    static const char *const commands[] = {"./a.out throw plain",
                                           "./a.out jump plain",
                                           "./a.out throw labels",
                                           "./a.out jump labels",
                                           "IFLAME_MAX_SIZE=64K ./a.out throw plain",
                                           "IFLAME_UNWIND=dwarf ./a.out jump plain"};
    run(CXX "-w -std=c++17 -O2 " PROGRAMS "evaluator.cpp");
    for (int i = 0; i < LENGTH(commands); i++) {
        const char *zones = run("%s %s", commands[i], ways_down[_i]);
        assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
        ck_assert_str_eq(
            run("iflame-report --csv | awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i } "
                "$at[\"name\"] == \"zone\" { print $at[\"calls\"], $at[\"jumped_calls\"] }'"),
            zones);
    }
}
END_TEST

/* Under some labels the open calls have paths, and under others there is no room for them. */
START_TEST(a_call_that_changes_labels_under_a_full_budget_is_not_taken_for_a_jump)
{
    write_file("main.c",
               "#include <iflame.h>\n#include <stdio.h>\nvolatile int sum, level;\n"
               "void label(int n) { char t[16]; sprintf(t, \"%d\", n); iflame_label_set(\"k\", t); }\n"
               "#define APART __attribute__((noinline)) void\nAPART a(int), b(int);\n"
               "#define F(f) APART f(int n) { if (n == level) label(sum++ % 3); "
               "if (n) { a(n - 1); b(n - 1); } sum += 3; }\nF(a) F(b)\n"
               "APART ask(int i) { label(i); a(6); if (i % 2) iflame_label_set(\"k\", 0); sum++; }\n"
               "APART dive(int n, int i) { if (n) dive(n - 1, i); else ask(i); sum++; }\n"
               "int main(int count, char **words) {\n"
               "    level = count > 1 ? 3 : -1;\n    a(13);\n"
               "    for (int i = 0; i < 40; i++) dive(i % 5, i);\n}\n");
    run(CC "-O2 main.c");
    for (int budget = 64; budget <= 256; budget += 32) {
        for (int often = 0; often < 2; often++) {
            run("IFLAME_MAX_SIZE=%dK ./a.out %s", budget, often ? "often" : "");
            ck_assert_str_eq(
                run("iflame-report --json | jq -c '.functions[] | select(.calls != .returned_calls "
                    "or .jumped_calls + .open_calls > 0) | [.name, .jumped_calls, .open_calls]'"),
                "");
        }
    }
}
END_TEST

START_TEST(files_of_both_kinds_keep_their_paths_under_lto)
{
    write_file("0.c", "volatile int sum;\nint leaf(int x) { return x + sum; }\n"
                      "int middle(int x) { return leaf(x) + leaf(x + 1); }\n");
    write_file("1.c", "extern volatile int sum;\nint middle(int);\nint top(int x) { return middle(x) + 1; }\n"
                      "int main(void) { for (int i = 0; i < 100; i++) sum = top(i) & 3; }\n");
    run(CC "-O2 -flto -c %d.c && iflame-cc -O2 -flto --iflame-no-pass -c %d.c", _i, 1 - _i);
    run(CC "-O2 -flto 0.o 1.o && ./a.out");
    ck_assert_str_eq(run("iflame-report --folded --weight calls"),
                     "main 1\nmain;top 100\nmain;top;middle 100\nmain;top;middle;leaf 200\n");
    assert_lacks(run("iflame-report"), "jumped");
}
END_TEST

/* gcc would leave the argument on the stack while `visit` comes back from `tag`. */
START_TEST(an_argument_on_the_stack_is_not_taken_for_a_jump)
{
    write_file("main.cpp", "#include <iflame.h>\nstruct Large { long words[8]; } large;\nvolatile long sum;\n"
                           "__attribute__((noinline)) void tag(Large copy) {\n"
                           "    iflame_label_set(\"key\", ++large.words[0] % 2 ? \"odd\" : \"even\");\n"
                           "    sum = copy.words[3];\n}\n"
                           "inline void check(int depth) { if (!depth) throw 1; }\n"
                           "__attribute__((noinline)) void visit(int depth) {\n"
                           "    tag(large);\n"
                           "    try { check(depth); } catch (int) { return; }\n"
                           "    for (int i = 0; i < (depth == 1 ? 100 : 1); i++) {\n"
                           "        IFLAME_ZONE(\"child\");\n"
                           "        visit(depth - 1);\n    }\n}\n"
                           "int main() { visit(300); }\n");
    run(CXX "-w -O2 main.cpp && ./a.out");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
}
END_TEST

/* The handler's frames are higher on the machine stack than those of the function that it jumps to. */
START_TEST(a_handler_with_a_zone_may_jump_from_its_own_stack_into_a_recursion)
{
    write_file(
        "main.c",
        "#include <iflame.h>\n#include <setjmp.h>\n#include <signal.h>\n"
        "sigjmp_buf landing;\nvolatile int sum;\nvoid walk(int depth);\n"
        "void handle(int number) { IFLAME_ZONE(\"handling\"); siglongjmp(landing, 1); }\n"
        "__attribute__((noinline)) void attempt(int depth) {\n"
        "    if (!sigsetjmp(landing, 1)) walk(depth);\n}\n"
        "__attribute__((noinline)) void walk(int depth) {\n"
        "    if (!depth) raise(SIGUSR1);\n"
        "    for (int i = 0; i < (depth == 1 ? 100 : 1); i++) {\n"
        "        IFLAME_ZONE(\"round\");\n"
        "        attempt(depth - 1);\n    }\n}\n"
        "int main(void) {\n"
        "    char stack[1 << 16];\n"
        "    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, 0);\n"
        "    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);\n"
        "    walk(300);\n}\n");
    run(CC "-w -O2 main.c && %s ./a.out", _i ? "IFLAME_SAMPLE=off" : "");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 300 calls");
}
END_TEST

/* Its zone is within the array's scope, so its stack pointer is higher when it calls and when it is jumped
 * to. */
START_TEST(an_array_of_variable_length_is_not_taken_for_a_jump)
{
    write_file("main.c", "#include <iflame.h>\n#include <setjmp.h>\nvoid *volatile seen;\n"
                         "__attribute__((noinline)) void walk(int depth) {\n"
                         "    jmp_buf here;\n"
                         "    if (!depth) return;\n"
                         "    if (!setjmp(here)) {\n"
                         "        char name[depth % 200 + 1];\n"
                         "        { IFLAME_ZONE(\"name\"); seen = name; }\n"
                         "        if (depth % 2) longjmp(here, 1);\n    }\n"
                         "    walk(0), walk(depth - 1), seen = 0;\n}\n"
                         "int main(void) { walk(1000); }\n");
    run(CC "-w -O%d main.c && ./a.out", 2 * _i);
    assert_contains(run("iflame-report --info"), "3,002 returned");
    assert_lacks(run("iflame-report 2>&1"), "jumped");
}
END_TEST

/* longjmp gives `attempt` the block that it had before it began its zone. */
START_TEST(a_zone_may_begin_after_a_setjmp_in_the_same_function)
{
    write_file("main.c",
               "#include <iflame.h>\n#include <setjmp.h>\njmp_buf landing;\nvolatile int sum;\n"
               "__attribute__((noinline)) void fail(void) { longjmp(landing, 1); }\n"
               "__attribute__((noinline)) void attempt(void) {\n"
               "    if (!setjmp(landing)) { IFLAME_ZONE(\"try\"); fail(); }\n"
               "    sum++;\n}\n"
               "int main(void) { for (int i = 0; i < 100; i++) { IFLAME_ZONE(\"round\"); attempt(); } }\n");
    run(CC "-w -O2 main.c && ./a.out");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 200 calls");
}
END_TEST

START_TEST(an_exception_leaves_the_zone_of_a_function_that_is_not_counted)
{
    write_file("main.cpp", "#include <iflame.h>\n"
                           "__attribute__((noinline)) void fail() { throw 1; }\n"
                           "__attribute__((noinline, no_instrument_function)) void bare() {\n"
                           "    IFLAME_ZONE(\"bare\");\n    fail();\n}\n"
                           "int main() { for (int i = 0; i < 100; i++) try { bare(); } catch (int) {} }\n");
    run(CXX "-w -O2 main.cpp && ./a.out");
    assert_contains(run("iflame-report"), "jumped: 200 calls");
}
END_TEST

/* The calls that the handler interrupts are lower on the machine stack than its own. */
START_TEST(a_handler_that_catches_on_its_own_stack_leaves_no_other_call)
{
    write_file("main.cpp",
               "#include <iflame.h>\n#include <signal.h>\n"
               "__attribute__((noinline)) void fail() { throw 1; }\n"
               "__attribute__((no_instrument_function)) void handle(int) { try { fail(); } catch (int) {} }\n"
               "__attribute__((noinline)) void work() { IFLAME_ZONE(\"work\"); raise(SIGUSR1); }\n"
               "int main() {\n"
               "    char room[1 << 16];\n"
               "    stack_t stack = {room, 0, sizeof room};\n"
               "    sigaltstack(&stack, 0);\n"
               "    struct sigaction action = {};\n"
               "    action.sa_handler = handle, action.sa_flags = SA_ONSTACK;\n"
               "    sigaction(SIGUSR1, &action, 0);\n"
               "    for (int i = 0; i < 100; i++) work();\n}\n");
    run(CXX "-w -O2 %s main.cpp && ./a.out", _i ? "--iflame-no-pass" : "");
    assert_lacks(run("iflame-report 2>&1 >/dev/null"), "zone");
    assert_contains(run("iflame-report"), "jumped: 100 calls");
}
END_TEST

static void check_tail_loop(const char *command)
{
    const char *kept = run("%s", command);
    ck_assert_str_eq(run("iflame-report --folded --weight calls --invert --max-depth 1 2>warnings | "
                         "awk '/_state / { steps += $2 } { calls[$1] = $2 } "
                         "END { print steps, calls[\"leaf\"] + 0, calls[\"zone\"] + 0 }'"),
                     kept);
    assert_lacks(run("cat warnings"), "zone");
    assert_lacks(run("iflame-report --info"), "left by a jump");
}

START_TEST(tail_calls_take_no_room_whatever_zones_labels_and_pauses_they_have)
{
    static const char *const loops[] = {
        "10000 scope",
        "10000 pair inlined named",
        "10000 label",
        "10000 rare_label helper scope",
        "10000 label_in_zone dispatched",
        "10000 buffer",
        "10000 bare_label",
        "10000 bare_inlined bare_pause",
        "100000 bare_zone",
        "100000 bare_zone pause",
    };
    run(CC "-w -O2 " PROGRAMS "tail_loops.c");
    for (int i = 0; i < LENGTH(loops); i++)
        check_tail_loop(text("./a.out %s", loops[i]));
    check_tail_loop("IFLAME_MAX_SIZE=64K ./a.out 10000 pause plain");
}
END_TEST

START_TEST(uncounted_code_goes_on_in_its_place_after_a_chain_of_tail_calls)
{
    static const char *const ways[] = {"plain", "bare_zone tail", "bare_wrapped tail zone_then_tail",
                                       "bare_wrapped tail", "bare_catch tail"};
    run(CXX "-w -O2 " PROGRAMS "uncounted_callers.cpp");
    for (int i = 0; i < LENGTH(ways); i++) {
        const char *kept = run("./a.out %s", ways[i]);
        ck_assert_str_eq(run("iflame-report --folded --weight calls --invert --max-depth 2 2>warnings | "
                             "sed -n 's/([^)]*)//g; /^in_/p'"),
                         kept);
        assert_lacks(run("cat warnings"), "zone");
    }
}
END_TEST

START_TEST(a_pause_that_fills_the_budget_loses_no_call_and_no_zone)
{
    write_file("main.c",
               "#include <iflame.h>\nvolatile int sum;\nvoid walk(int depth);\n"
               "__attribute__((noinline)) void leaf(void) { sum++; }\n"
               "static inline void step(int depth) { IFLAME_ZONE(\"step\"); walk(depth); leaf(); }\n"
               "__attribute__((noinline)) void walk(int depth) {\n"
               "    if (depth) step(depth - 1); else iflame_resume();\n    sum++;\n}\n"
               "int main(void) { iflame_pause(); walk(100); }\n");
    run(CC "-w -O2 main.c && IFLAME_MAX_SIZE=64K ./a.out");
    const char *warnings = run("iflame-report 2>&1 >/dev/null");
    assert_lacks(warnings, "zone");
    assert_lacks(warnings, "could not be recorded");
    ck_assert_str_eq(totals(), "leaf 100\nmain 1\n");
}
END_TEST

void add_tests(TCase *tests)
{
    is_gcc = use_named_toolchain(tests);
    tcase_add_test(tests, calls_that_are_left_on_shared_paths_leave_nothing_behind);
    tcase_add_test(tests, zones_end_in_a_folded_recursion_that_catches_its_own_exceptions);
    tcase_add_test(tests, a_zone_ends_after_an_exception_from_a_file_of_the_other_kind);
    tcase_add_loop_test(tests, zones_end_in_their_places_however_a_recursion_is_left, 0, LENGTH(ways_down));
    tcase_add_test(tests, a_call_that_changes_labels_under_a_full_budget_is_not_taken_for_a_jump);
    if (is_gcc)
        tcase_add_loop_test(tests, files_of_both_kinds_keep_their_paths_under_lto, 0, 2);
    tcase_add_test(tests, an_argument_on_the_stack_is_not_taken_for_a_jump);
    tcase_add_loop_test(tests, a_handler_with_a_zone_may_jump_from_its_own_stack_into_a_recursion, 0, 2);
    tcase_add_loop_test(tests, an_array_of_variable_length_is_not_taken_for_a_jump, 0, 2);
    tcase_add_test(tests, a_zone_may_begin_after_a_setjmp_in_the_same_function);
    tcase_add_test(tests, an_exception_leaves_the_zone_of_a_function_that_is_not_counted);
    tcase_add_loop_test(tests, a_handler_that_catches_on_its_own_stack_leaves_no_other_call, 0, 2);
    tcase_add_test(tests, tail_calls_take_no_room_whatever_zones_labels_and_pauses_they_have);
    tcase_add_test(tests, uncounted_code_goes_on_in_its_place_after_a_chain_of_tail_calls);
    tcase_add_test(tests, a_pause_that_fills_the_budget_loses_no_call_and_no_zone);
}
