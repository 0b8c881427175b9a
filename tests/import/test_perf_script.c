/* The text of 'perf script'. real_perf.sh tries what perf itself prints. */
#include "tests/import/checks.h"

#define STACK "\t11 f+0x1 (/app)\n\t22 main+0x2 (/app)\n"

START_TEST(stacks_start_at_their_command_and_weigh_their_period)
{
    copy_samples();
    struct outcome outcome = shell("iflame-report script.txt --folded");
    ck_assert_str_eq(outcome.out, "my app 2;main;Box::put;tiny 1000\n"
                                  "worker;[unknown] 500\n"
                                  "worker;[unknown];Box::get;tiny;[libz.so.1] 3000\n");
    assert_contains(outcome.err, "this shows cycles:ppp. --event chooses among: cycles:ppp, faults");
    assert_lacks(outcome.err, "bad line");
    ck_assert_str_eq(run("iflame-report script.txt --folded --event faults"), "worker;touch 77\n");
    ck_assert_str_eq(
        run("iflame-report script.txt --folded --event cycles --thread main --by-thread --weight samples"),
        "my app 2 (tid 100);my app 2;main;Box::put;tiny 1\n");
    assert_refused("iflame-report script.txt --event cpu-clock", "Its events are: cycles:ppp, faults.");
    assert_contains(run("iflame-report script.txt --info"), "node7");
}

START_TEST(an_inlined_copy_is_the_same_function)
{
    copy_samples();
    ck_assert_str_eq(
        run("iflame-report script.txt --json | jq -c '.functions[] | select(.name == \"tiny\") | "
            "[.module, .total_amount, .calls]'"),
        "[\"my app\",4000,null]\n");
}

static const struct {
    const char *content, *expected;
} heads[] = {
    {"app 7 1.5: 250 cpu-clock: \n" STACK, "app;main;f 250\n"},
    {"app 7 [003] 1.5: cpu-clock:\n" STACK, "app;main;f 1\n"},
    {"app 7 cpu-clock:\n" STACK, "app;main;f 1\n"},
    {"app 2  7777        250 cycles:u:\n" STACK, "app 2;main;f 250\n"},
    {"app 2  7777 cycles:u:\n" STACK, "app 2;main;f 1\n"},
    {"     app  12.000345: cpu-clock:pppH: \n", "app;[unknown] 1\n"},
    {"     app  12.000345: \n", "app;[unknown] 1\n"},
    {"     app  7777 cpu-clock:pppH: \n", "app;[unknown] 1\n"},
    {"app 7777 cycles:\n", "app;[unknown] 1\n"},
    {"app 7777 r003c:\n", "app;[unknown] 1\n"},
    {"app  7777\n" STACK, "app;main;f 1\n"},
    {"app 7 1.5: 9 cycles:\n" STACK "\n#0 7 1.6: 1 cycles:\n" STACK, "#0;main;f 1\napp;main;f 9\n"},
    {"dd 7 1.5: 9 cycles:\n4a f\n0 [unknown]\n5b main\ncc 7 1.6: 1 cycles:\n4a f\n",
     "cc;f 1\ndd;main;[unknown];f 9\n"},
    {"\tapp  7777\n\t\t4005a f\n", "app;f 1\n"},
    {"app 7/8 250 cycles:\n" STACK, "app;main;f 250\n"},
    {"tmux: server 7 1.5: 9 cycles:\n" STACK, "tmux: server;main;f 9\n"},
    {":-1 -1/-1 [000] 1.5: 9 cycles:\n" STACK, ":-1;main;f 9\n"},
    {"app 7 [0] 1.5: sched:sched_switch: prev_comm=app prev_pid=7\n" STACK, "app;main;f 1\n"},
    {"      dd 7 1.5: 9 cycles:  4005 f+0x1 (/dd)\n      dd 7 1.6: 2 cycles:  4006 g (/dd)\n",
     "dd;f 9\ndd;g 2\n"},
    {"app 7 1.5: 9 cycles:\n   11 Stub: f (x) (/tmp/perf-7.map)\n   22 main (/app)\n",
     "app;main;Stub: f (x) 9\n"},
    {"app 7 K     1.5: 9 cycles:\n" STACK "\napp 7 [001] U     1.6: 1 cycles:\n" STACK "\n",
     "app;main;f 10\n"},
    {"app 7 2024-05-01 12:00:00.000001 1.5: 9 cycles:\n" STACK, "app;main;f 9\n"},
    {"app 7 1.5: 9 faults:     7f44534f9000 [unknown] (//anon)     7f4453f7154a f+0xca (/app)\n",
     "app;f 9\n"},
    {"app 7 1.5: 9 cycles:      7f4453f7154a f+0xca (/app)        1234f000 4K\n", "app;f 9\n"},
    {"app 7 1.5: 9 cycles:      7f4453f7154a f+0xca insn: 85 c0\n", "app;f 9\n"},
    {"app 7 1.5: 9 cycles:      7f4453f7154a  insn: 85 c0\n", "app;[unknown] 9\n"},
    {"app 7 1.5: a:b: pid=7 ffffffff823e9b3e f ([kernel.kallsyms])\n", "app;f 1\n"},
    {"app 7 1.5: lock:lock_acquire: 00000000823e9b3e read rcu\n", "app;[unknown] 1\n"},
    {"app 7 1.5: 9 cycles:\n" STACK " insn: 85 c0\napp 7 1.6: 1 cycles:\n" STACK " ABI:2    SP:0x7f\n",
     "app;main;f 10\n"},
    {"app 7 1.5: 9 cycles:\n" STACK "\n|13       sink++;\nPERF_RECORD_FINISHED_ROUND\n", "app;main;f 9\n"},
};

START_TEST(heads_have_any_of_their_fields)
{
    struct outcome outcome = fold(heads[_i].content, "");
    ck_assert_str_eq(outcome.out, heads[_i].expected);
    ck_assert_str_eq(outcome.err, "");
}

START_TEST(only_a_clock_gives_times)
{
    const char *clock = "app 7 1.5: 250 task-clock:u:\n" STACK;
    ck_assert_str_eq(fold(clock, "--weight time").out, "app;main;f 250\n");
    assert_contains(fold("app 7 1.5: 250 cycles:\n" STACK, "--weight time").err, "nothing for --weight time");
    write_file("faults", "app 7 1.5: faults:\n" STACK);
    assert_refused("iflame-report in faults", "in measures cycles, but faults measures samples of faults");
}

START_TEST(how_an_event_was_sampled_is_no_part_of_its_unit)
{
    ck_assert_str_eq(
        fold("app 7 1.5: 250 cpu-clock/freq=500/u:\n" STACK, "--weight time --event cpu-clock").out,
        "app;main;f 250\n");
    write_file("raw", "app 7 1.5: 9 cpu/period=9,event=0x3c/u:\n" STACK);
    assert_contains(run("iflame-report raw"), "100% is 9 cpu/period=9,event=0x3c/\n");
}

START_TEST(a_name_that_fits_two_events_says_which_was_read)
{
    const char *content = "app 7 1.5: 9 cycles:u:\n" STACK "\napp 7 1.6: 1 cycles:k:\n" STACK;
    assert_contains(fold(content, "--event cycles").err, "this shows cycles:u");
    ck_assert_str_eq(fold(content, "--event cycles:k").err, "");
}

START_TEST(short_names_apply_to_lines)
{
    ck_assert_str_eq(fold("app 7 1.5: 9 cycles:\n\t11 f<int> (/app)\n  a.c:3\n", "--lines --short-names").out,
                     "app;f<>;f<>:3 9\n");
}

START_TEST(overloads_that_perf_does_not_tell_apart_get_a_warning)
{
    write_file("app.cc", "void f(int) {}\nvoid f(char) {}\nint main() { f(1); f('1'); }\n");
    run("iflame-c++ app.cc -o app && IFLAME_SAMPLE=off ./app");
    write_file("plain", "app 7 1.5: 9 cpu-clock:\n" STACK);
    assert_contains(shell("iflame-report trace.bin --times-from plain").err,
                    "several counted functions are called 'f'");
    struct outcome outcome =
        shell("sed 's/ f+/ _Z1fc+/' plain | iflame-report trace.bin --times-from - --folded --full-names");
    assert_contains(outcome.out, "main;f(char) 9\n");
    ck_assert_str_eq(outcome.err, "");
}

START_TEST(source_lines_divide_the_leaf)
{
    const char *content = "app 7 1.5: 9 cycles:\n\t11 f+0x1\n  a.c:3 (inlined)\n\t11 main (/app)\n  a.c:8\n"
                          "\t33 _start (/app)\n  app[33]\n";
    ck_assert_str_eq(fold(content, "--lines").out, "app;_start;main;f;f:3 9\n");
    ck_assert_str_eq(fold(content, "").err, "");
}

START_TEST(the_frames_of_a_bad_head_join_no_other_stack)
{
    struct outcome outcome = fold("app 7 1.5: 9 cycles:\n" STACK "\napp 7 1.6 oops\n" STACK
                                  "\napp 7 1.7: 1 cycles:\n\t11 f (/app)\nWarning:\n\t22 main (/app)\n\n",
                                  "");
    ck_assert_str_eq(outcome.out, "app;main;f 10\n");
    assert_contains(outcome.err, "left out 4 bad lines. The first, line 5, 'app 7 1.6 oops'");
}

START_TEST(the_last_sample_counts_without_its_blank_line)
{
    const char *first = "app 7 1.5: 9 cycles:\n" STACK "\napp 7 1.6: 1 cycles:\n\t11 f (/app)\n";
    static const char *const endings[] = {"", "\n", "\n\n# end\n"};
    for (int i = 0; i < LENGTH(endings); i++) {
        struct outcome outcome = fold(text("%s\t22 main (/app)%s", first, endings[i]), "");
        ck_assert_str_eq(outcome.out, "app;main;f 10\n");
        ck_assert_str_eq(outcome.err, "");
    }
    struct outcome cut = fold(first, "");
    ck_assert_str_eq(cut.out, "app;f 1\napp;main;f 9\n");
    assert_contains(cut.err, "the last sample may be cut short");
}

START_TEST(stray_lines_of_a_paste_are_named_and_change_nothing)
{
    struct outcome outcome =
        fold("$ perf script | head -n 99\napp 7 1.5: 9 cycles:\n" STACK "\n1 out of order events\n", "");
    ck_assert_str_eq(outcome.out, "app;main;f 9\n");
    assert_contains(outcome.err, "left out 2 bad lines. The first, line 1,");
    assert_contains(fold("app 7 1.5: 9 cycles:\n" STACK "\napp 7 1.6: cycles:\n", "").err, "line 5,");
    assert_contains(fold("app 7777 250 cycles:\n" STACK, "").err, "a thread id and a period");
}

static const struct {
    const char *first, *second, *name, *unit;
} hybrids[] = {
    {"cpu_atom/cycles/", "cpu_core/cycles/", "cycles", "cycles"},
    {"cpu_atom/cycles/P", "cpu_core/cycles/P", "cycles:P", "cycles"},
    {"cpu_core/cycles:Pu/", "cpu_atom/cycles:Pu/", "cycles:Pu", "cycles"},
    {"cpu_atom/cycles/:upp", "cpu_core/cycles/:uppp", "cycles:upp", "cycles"},
    {"cpu_atom/cycles,period=9/u", "cpu_core/cycles,period=99/u", "cycles/period=9/u", "cycles"},
    {"cpu_atom/event=0x3c/", "cpu_core/event=0x3c/", "cpu/event=0x3c/", "cpu/event=0x3c/"},
    {"armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/", "cycles", "cycles"},
};

START_TEST(the_kinds_of_core_have_one_event)
{
    const char *content = text("app 7 1.5: 1 %s:\n" STACK "\napp 7 1.6: 20 %s:\n" STACK "\n",
                               hybrids[_i].first, hybrids[_i].second);
    struct outcome outcome = fold(content, "");
    ck_assert_str_eq(outcome.out, "app;main;f 21\n");
    ck_assert_str_eq(outcome.err, "");
    assert_contains(run("iflame-report in"), text("100%% is 21 %s\n", hybrids[_i].unit));

    content = text("%sapp 7 1.7: 300 cpu_core/instructions/:\n" STACK, content);
    assert_contains(fold(content, "").err, text("chooses among: %s, instructions\n", hybrids[_i].name));
    ck_assert_str_eq(fold(content, text("--event %s", hybrids[_i].name)).out, "app;main;f 21\n");
    ck_assert_str_eq(fold(content, text("--event %s", hybrids[_i].unit)).out, "app;main;f 21\n");
    ck_assert_str_eq(fold(content, text("--event %s", hybrids[_i].second)).out, "app;main;f 20\n");
}

START_TEST(user_and_kernel_stay_apart_on_a_hybrid_processor)
{
    struct outcome outcome =
        fold("app 7 1.5: 1 cpu_atom/cycles/u:\n" STACK "\napp 7 1.6: 20 cpu_core/cycles/k:\n" STACK, "");
    ck_assert_str_eq(outcome.out, "app;main;f 1\n");
    assert_contains(outcome.err, "chooses among: cycles:u, cycles:k");
}

#define COMMAND_LINE "# cmdline : perf record sh -c true\n"
#define EVENT_LINE "# event : name = cycles\n"
#define SAMPLE "app 7 1.5: 1 cycles:\n" STACK "\n"

static const char *const arguments[] = {
    "./app --password=hunter2\n",
    "hunter2 7 1.4: 50 cycles:\n",
    "hunter2 1\nhunter2 2\nhunter2 3\n",
    "\n# ========\n# log in\n#\nhunter2 7 1.4: 50 cycles:\n",
    "a;hunter2 1\na;b 1\na;c 1\na;d 1\na;e 1\na;f 1\na;g 1\na;h 1\na;i 1\na;j 1\n",
};

START_TEST(a_command_line_of_several_lines_is_passed_over)
{
    write_file("in", text(COMMAND_LINE "%s" EVENT_LINE SAMPLE, arguments[_i]));
    ck_assert_str_eq(run("iflame-report in --folded 2>&1"), "app;main;f 1\n");
    ck_assert_str_eq(run("sed 's/ /\t /g; s/$/\r/' in | iflame-report - --folded 2>&1"), "app;main;f 1\n");
    write_file("samples", SAMPLE);
    ck_assert_str_eq(
        run("{ yes \"$(cat samples)\" | head -n 30000; echo; cat in; } | iflame-report - --folded 2>&1"),
        "app;main;f 10001\n");
}

START_TEST(a_long_command_line_keeps_the_numbers_of_later_lines)
{
    write_file("start", COMMAND_LINE);
    write_file("end", EVENT_LINE SAMPLE "stray words\n");
    struct outcome outcome =
        shell("yes 'echo hunter2 1' | head -n 30000 | cat start - end | iflame-report - --folded");
    ck_assert_str_eq(outcome.out, "app;main;f 1\n");
    assert_contains(outcome.err, "1 bad line. That one, line 30007, 'stray words'");
}

static const struct {
    const char *content, *warning;
} edited_headers[] = {
    {COMMAND_LINE "hunter2 7 1.4: 50 cycles:\n# ========\n" SAMPLE, "1 bad line. That one, line 2,"},
    {COMMAND_LINE "./app hunter2\n" SAMPLE "# end\n", "1 bad line. That one, line 2,"},
    {COMMAND_LINE "#\napp 7 1,4: 9 cycles:\n" STACK "\n" SAMPLE SAMPLE, "3 bad lines. The first, line 3,"},
    {COMMAND_LINE SAMPLE "# ========\n" COMMAND_LINE EVENT_LINE SAMPLE, "3 bad lines. The first, line 2,"},
};

START_TEST(an_edited_header_loses_no_line_in_silence_and_has_none_quoted)
{
    struct outcome outcome = fold(edited_headers[_i].content, "");
    assert_contains(outcome.out, "app;main;f ");
    assert_contains(outcome.err, edited_headers[_i].warning);
    assert_lacks(text("%s%s", outcome.out, outcome.err), "hunter2");
}

#define LONE "app 7 1.5: 1 cycles:\n\t51 spin+0x1 (inlined)\n  a.c:3\n\t22 main (/app)\n\n"
#define HOSTED(module) "app 7 1.6: 20 cycles:\n\t61 spin+0x1 (inlined)\n  a.c:3\n\t61 main (" module ")\n\n"

START_TEST(an_inlined_frame_without_a_host_joins_its_namesake)
{
    static const char *const cases[][2] = {
        {LONE HOSTED("/app"), "[[\"app\",21]]\n"},
        {HOSTED("/app") LONE, "[[\"app\",21]]\n"},
        {LONE HOSTED("/lib.so") HOSTED("/app"), "[[\"app\",21],[\"lib.so\",20]]\n"},
        {LONE LONE, "[[null,2]]\n"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        write_file("in", cases[i][0]);
        ck_assert_str_eq(run("iflame-report in --json | jq -c '[.functions[] | select(.name == \"spin\") | "
                             "[.module, .total_amount]]'"),
                         cases[i][1]);
    }
    write_file("in", cases[0][0]);
    ck_assert_str_eq(run("iflame-report in --lines --csv | cut -d, -f2 | grep -c spin:3"), "1\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, stacks_start_at_their_command_and_weigh_their_period);
    tcase_add_test(tests, an_inlined_copy_is_the_same_function);
    tcase_add_loop_test(tests, heads_have_any_of_their_fields, 0, LENGTH(heads));
    tcase_add_test(tests, only_a_clock_gives_times);
    tcase_add_test(tests, how_an_event_was_sampled_is_no_part_of_its_unit);
    tcase_add_test(tests, a_name_that_fits_two_events_says_which_was_read);
    tcase_add_test(tests, short_names_apply_to_lines);
    tcase_add_test(tests, overloads_that_perf_does_not_tell_apart_get_a_warning);
    tcase_add_test(tests, source_lines_divide_the_leaf);
    tcase_add_test(tests, the_frames_of_a_bad_head_join_no_other_stack);
    tcase_add_test(tests, the_last_sample_counts_without_its_blank_line);
    tcase_add_test(tests, stray_lines_of_a_paste_are_named_and_change_nothing);
    tcase_add_loop_test(tests, the_kinds_of_core_have_one_event, 0, LENGTH(hybrids));
    tcase_add_loop_test(tests, a_command_line_of_several_lines_is_passed_over, 0, LENGTH(arguments));
    tcase_add_test(tests, a_long_command_line_keeps_the_numbers_of_later_lines);
    tcase_add_loop_test(tests, an_edited_header_loses_no_line_in_silence_and_has_none_quoted, 0,
                        LENGTH(edited_headers));
    tcase_add_test(tests, user_and_kernel_stay_apart_on_a_hybrid_processor);
    tcase_add_test(tests, an_inlined_frame_without_a_host_joins_its_namesake);
}
