/* A saved trace gives what its inputs gave, without their programs. */
#include "tests/support/harness.h"

#define BUILD "iflame-cc -O1 -D_GNU_SOURCE -pthread \"$SOURCE_ROOT\"/tests/saved/programs/program.c"

/* Without the lines that say which file was read, or count events: a recorded trace's count lacks open calls.
 */
static const char *report(const char *arguments)
{
    return run("iflame-report %s >out 2>err && cat out err | grep -av '^Input \\|^Saved from\\|^Timeline "
               "\\|\"saved_from\"'",
               arguments);
}

static const char *figures(const char *arguments)
{
    return run("iflame-report %s 2>err", arguments);
}

static void assert_same_text(const char *actual, const char *expected)
{
    write_file("actual", actual);
    write_file("expected", expected);
    ck_assert_str_ne(expected, "");
    ck_assert_str_eq(run("diff expected actual | cut -c 1-400 | head -n 12"), "");
}

static const char *const views[] = {
    "--table",
    "--json",
    "--info",
    "--svg",
    "--tree --by-thread --by-label request",
    "--csv --lines",
    "--csv --thread main --hide spin",
    "--folded --weight calls --label request=get",
    "--tree --invert --weight cpu",
    "--callers leaf",
    "--slowest",
    "--chrome",
    "--callgrind",
    "--speedscope",
};

START_TEST(every_view_is_the_same)
{
    static const char *const commands[] = {"IFLAME_ALLOC=on IFLAME_TAGS=a=1,b=2 ./app",
                                           "IFLAME_SAMPLER=timer IFLAME_TIMELINE=2K ./app die"};
    const char *expected[LENGTH(commands)][LENGTH(views)];
    run(BUILD " -o app");
    for (int i = 0; i < LENGTH(commands); i++) {
        shell("%s", commands[i]);
        for (int j = 0; j < LENGTH(views); j++)
            expected[i][j] = report(views[j]);
        run("iflame-report --arguments -o %d.iflame", i);
        run("test $(stat -c %%s %d.iflame) -lt $(iflame-ctl snapshot -o - | wc -c)", i);
    }
    assert_contains(expected[0][5], "spin:2");
    assert_contains(expected[0][2], "malloc");
    assert_contains(expected[1][0], "did not exit normally");
    run("rm app");
    for (int i = 0; i < LENGTH(commands); i++) {
        /* Saving it again loses nothing either. */
        run("cp %d.iflame trace.bin && iflame-report --trace --arguments >again && mv again trace.bin", i);
        for (int j = 0; j < LENGTH(views); j++)
            assert_same_text(report(views[j]), expected[i][j]);
    }
}
END_TEST

START_TEST(a_selection_is_saved)
{
    static const char *const selections[] = {
        "--thread worker", "--label request=put",  "--focus '^s(erve|pin)$'",   "--hide '^spin$|serving'",
        "--max-depth 2",   "--collapse-recursion", "--hide leaf --weight calls"};
    run(BUILD " -o app && ./app");
    for (int i = 0; i < LENGTH(selections); i++) {
        const char *weight = strstr(selections[i], "--weight") ? "--weight calls" : "";
        run("iflame-report %s --trace -o part.bin", selections[i]);
        assert_same_text(figures(text("part.bin --csv %s", weight)),
                         figures(text("--csv %s", selections[i])));
        assert_same_text(figures(text("part.bin --folded --by-thread --lines %s", weight)),
                         figures(text("--folded --by-thread --lines %s", selections[i])));
    }
    run("iflame-report --label request=put --trace -o part.bin");
    assert_contains(figures("part.bin"), "--label request=put");
    assert_contains(figures("part.bin --slowest"), "request=put");
    assert_lacks(figures("part.bin --slowest"), "request=get");
    assert_lacks(figures("part.bin --slowest"), "main");
    assert_contains(shell("iflame-report --focus nothing --trace -o none.bin").err, "no function matches");
    run("test ! -e none.bin");
}
END_TEST

#define WITHOUT_INPUTS " | grep -v '[.]bin\\|\"saved_from\"'"

START_TEST(few_runs_stay_apart_and_many_are_summed)
{
    run(BUILD " -o app && for i in $(seq 40); do IFLAME_TAGS=all=same,run=$i IFLAME_OUTPUT=runs/$i.bin; "
              "export IFLAME_TAGS IFLAME_OUTPUT; mkdir -p runs; ./app; done");
    run("iflame-report runs/1.bin --trace -o one.bin && iflame-report runs/[123].bin --trace -o three.bin");
    assert_contains(shell("iflame-report runs --trace -o all.bin").err, "saved as their sum");
    assert_lacks(run("iflame-report runs --by-process --trace -o apart.bin 2>&1"), "no effect");
    assert_same_text(figures("three.bin --slowest"), figures("runs/[123].bin --slowest"));
    assert_same_text(figures("three.bin --tree --by-thread"), figures("runs/[123].bin --tree --by-thread"));
    assert_same_text(figures("apart.bin --by-process"), figures("runs --by-process"));

    run("iflame-report runs/[456].bin --trace -o other.bin");
    assert_same_text(figures("diff three.bin other.bin --json" WITHOUT_INPUTS),
                     figures("diff runs/[123].bin --vs runs/[456].bin --json" WITHOUT_INPUTS));
    assert_contains(figures("diff all.bin one.bin"), "No count changed");

    static const char *const sums[] = {"--table", "--csv --lines", "--csv --thread main",
                                       "--tree --thread worker --by-label request"};
    for (int i = 0; i < LENGTH(sums); i++)
        assert_same_text(figures(text("all.bin %s", sums[i])), figures(text("runs %s", sums[i])));
    const char *info = figures("all.bin --info");
    assert_contains(info, "Sum of      40 runs");
    assert_contains(info, "Tags        all=same\n");
    run("test $(stat -c %%s all.bin) -lt $(($(stat -c %%s one.bin) * 2))");

    run("iflame-report all.bin apart.bin --trace -o twice.bin");
    assert_contains(figures("twice.bin --folded --weight calls"), "main;spin 80\n");
    assert_contains(figures("twice.bin --json"), "\"merged_runs\": 80,");
    assert_contains(shell("iflame-report twice.bin").err, "counted twice");
    assert_contains(shell("iflame-report all.bin --times-from one.bin").err, "multiplied by 40");
}
END_TEST

/* A join scales them with their thread when it is saved, and else with their path over all threads. */
#define WITHOUT_DURATIONS " | cut -d, -f1-11,15-"

START_TEST(times_are_joined_before_or_after_saving)
{
    run(BUILD " -o app && " BUILD " --iflame-no-hooks -o plain && ./app && IFLAME_OUTPUT=times.bin ./plain");
    const char *expected = figures("trace.bin --times-from times.bin --csv --lines" WITHOUT_DURATIONS);
    const char *threads = figures("trace.bin --times-from times.bin --folded --by-thread --lines");
    run("iflame-report trace.bin -o counts.iflame && iflame-report times.bin -o times.iflame && "
        "iflame-report trace.bin --times-from times.bin -o joined.iflame && rm app plain");
    assert_same_text(figures("joined.iflame --csv --lines" WITHOUT_DURATIONS), expected);
    assert_same_text(figures("joined.iflame --folded --by-thread --lines"), threads);
    assert_same_text(figures("counts.iflame --times-from times.iflame --folded --by-thread --lines"),
                     threads);
}
END_TEST

START_TEST(a_sum_of_ranks_or_of_commands_is_one_piece_of_work)
{
    write_file("app.c", "int main(void) { return 0; }\n");
    run("iflame-cc app.c -o app && for i in $(seq 0 33); do PMI_RANK=$i PMI_SIZE=34 IFLAME_OUTPUT=job/ "
        "./app; "
        "IFLAME_OUTPUT=suite/ ./app $i; done");
    static const char *const folders[] = {"job", "suite"};
    for (int i = 0; i < LENGTH(folders); i++) {
        run("iflame-report %s --trace -o sum.bin", folders[i]);
        assert_contains(figures("sum.bin --json"), "\"merged_runs\": 34,");
        assert_contains(run("iflame-report diff suite sum.bin"), "No count changed");
    }
}
END_TEST

START_TEST(an_imported_profile_is_saved)
{
    static const char *const imported_views[] = {"--csv", "--json", "--tree --lines", "--folded --by-thread",
                                                 "--svg"};
    run(BUILD " -o app && ./app && iflame-report --lines --pprof -o one");
    run("iflame-report --weight calls --by-thread --pprof -o two");
    static const char *const names[] = {"two", "one"};
    for (int i = 0; i < LENGTH(names); i++) {
        const char *expected[LENGTH(imported_views)];
        run("cp %s trace.bin", names[i]);
        for (int j = 0; j < LENGTH(imported_views); j++)
            expected[j] = report(imported_views[j]);
        run("iflame-report --trace >saved && mv saved trace.bin");
        for (int j = 0; j < LENGTH(imported_views); j++)
            assert_same_text(report(imported_views[j]), expected[j]);
    }
    assert_contains(figures("--folded --lines"), "spin:2");
    assert_contains(figures("--html"), "spin:2");
}
END_TEST

/* g++ gives these no linkage name where they are only inlined, so their frames alone would not tell. */
START_TEST(private_inlined_functions_are_joined_without_their_modules)
{
    write_file("app.cpp",
               "volatile unsigned long sink;\n"
               "#define SPIN for (long i = 0; i < 6000000; i++) sink += sink / 3;\n"
               "namespace { struct Box { Box() { SPIN } void add(int) { SPIN } void add(char) { SPIN } }; }\n"
               "int main() { Box box; box.add(1); box.add('c'); }\n");
    run("export IFLAME_CXX=g++; iflame-c++ -O2 app.cpp -o app && iflame-c++ -O2 --iflame-no-hooks app.cpp -o "
        "plain && "
        "./app && IFLAME_OUTPUT=times.bin ./plain");
    const char *expected = figures("trace.bin --times-from times.bin --folded --full-names --lines");
    assert_contains(expected, "Box::add(char):3 ");
    run("iflame-report trace.bin -o counts.iflame && iflame-report times.bin -o times.iflame && rm app");
    assert_same_text(figures("counts.iflame --times-from times.bin --folded --full-names --lines"), expected);
    run("rm plain");
    assert_same_text(figures("counts.iflame --times-from times.iflame --folded --full-names --lines"),
                     expected);
}
END_TEST

static void assert_refused(const char *command, const char *cause)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_msg(outcome.status == 2, "%s: status %d", command, outcome.status);
    assert_contains(outcome.err, cause);
}

START_TEST(only_an_earlier_saved_trace_is_replaced)
{
    run("mkdir runs && cp \"$SOURCE_ROOT\"/tests/reader/fixtures/version-1.bin runs/a.bin");
    run("cp \"$SOURCE_ROOT\"/tests/reader/fixtures/timeline.bin b.bin");
    run("iflame-report runs --trace -o runs/saved.bin && iflame-report b.bin --trace -o runs/saved.bin");
    const char *before = run("cksum runs/* b.bin");
    assert_refused("iflame-report runs/a.bin --trace -o b.bin", "would destroy a trace");
    assert_refused("iflame-report b.bin --trace -o b.bin", "would destroy the input");
    assert_refused("iflame-report runs/saved.bin --trace -o runs/saved.bin", "would destroy the input");
    assert_refused("iflame-report runs --trace -o runs/saved.bin", "would destroy the input");
    assert_refused("iflame-report b.bin --svg -o runs/saved.bin", "would destroy a trace");
    assert_refused("iflame-report b.bin -o runs/saved.bin", "would destroy a trace");
    ck_assert_str_eq(run("cksum runs/* b.bin"), before);

    assert_refused("iflame-report runs/saved.bin --raw-times", "taken out before saving");
    assert_refused("iflame-report runs/saved.bin --since b.bin", "cannot subtract from a saved trace");
    assert_refused("iflame-report b.bin --since runs/saved.bin", "saved");
    assert_refused("iflame-ctl pause runs/saved.bin", "has no process");
    run("iflame-report b.bin --raw-times -o raw.iflame");
    assert_refused("iflame-report raw.iflame", "Add --raw-times");
    assert_same_text(figures("raw.iflame --raw-times --csv"), figures("b.bin --raw-times --csv"));
    assert_same_text(run("gzip <runs/saved.bin | iflame-report - --csv"), figures("b.bin --csv"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_view_is_the_same);
    tcase_add_test(tests, a_selection_is_saved);
    tcase_add_test(tests, few_runs_stay_apart_and_many_are_summed);
    tcase_add_test(tests, times_are_joined_before_or_after_saving);
    tcase_add_test(tests, a_sum_of_ranks_or_of_commands_is_one_piece_of_work);
    tcase_add_test(tests, an_imported_profile_is_saved);
    tcase_add_test(tests, private_inlined_functions_are_joined_without_their_modules);
    tcase_add_test(tests, only_an_earlier_saved_trace_is_replaced);
}
