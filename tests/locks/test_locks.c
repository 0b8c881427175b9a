/* Who held the lock: --weight contention and --locks, from real runs. */
#include "tests/support/harness.h"

#include <stdio.h>
#include <stdlib.h>

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/locks/programs/"

enum build { GCC, CLANG, CALLED_HOOKS, STATIC, PLAIN, THREAD_SANITIZER };

/* Builds the program once for all tests, and leaves what a run prints in the file `bounds`. */
static struct outcome play(enum build build, const char *variables, const char *scenario)
{
    static const char *const commands[] = {
        [GCC] = "IFLAME_CC=gcc iflame-cc",
        [CLANG] = "IFLAME_CC=clang iflame-cc",
        [CALLED_HOOKS] = "IFLAME_CC=gcc iflame-cc --iflame-no-pass",
        [STATIC] = "IFLAME_CC=gcc iflame-cc -static",
        [PLAIN] = "gcc -DPLAIN",
        [THREAD_SANITIZER] = "IFLAME_CC=gcc iflame-cc -fsanitize=thread",
    };
    const char *program = text("%s/scenarios%d", shared_folder(), build);
    run("test -e %s || { %s -O1 -pthread " PROGRAMS "scenarios.c -o made && mv made %s; }", program,
        commands[build], program);
    return shell("%s %s %s >bounds", variables, program, scenario);
}

static void play_well(enum build build, const char *variables, const char *scenario)
{
    const struct outcome outcome = play(build, variables, scenario);
    ck_assert_msg(outcome.status == 0 && !*outcome.err, "%s: %d %s", scenario, outcome.status, outcome.err);
}

/* The values of a jq filter over the JSON, with spaces between them. */
static const char *facts(const char *inputs, const char *filter)
{
    return run("iflame-report --json %s >json && jq -j '[%s | tostring] | join(\" \")' json", inputs, filter);
}

static double number(const char *inputs, const char *filter)
{
    return strtod(facts(inputs, filter), NULL);
}

/* Each holder has caused what the program measured, within 2% and 0.1 ms. The waiters have waited as long. */
static void assert_within_bounds(const char *inputs)
{
    const char *folded = run("iflame-report --folded --weight contention %s | tee folded", inputs);
    const char *wrong = run("awk 'NR == FNR { path[NR] = \";\" $1 \";\"; ns[NR] = $NF; next }"
                            "{ sum = 0; for (i in path) if (index(path[i], \";\" $1 \";\")) sum += ns[i] }"
                            "sum < 0.98 * $2 - 1e5 || sum > 1.02 * $3 + 1e5 { print $0, sum }"
                            "END { if (!FNR) print \"no bounds\" }' folded bounds");
    ck_assert_msg(*folded && !*wrong, "holder, least, most and found:\n%s%s", wrong, folded);
    ck_assert_str_eq(facts(inputs, ".contention_ns == ([.locks[].waited_ns] | add)"), "true");
}

START_TEST(waits_are_summed_and_divided_among_the_holders)
{
    play_well(_i / SAMPLERS, sampler(_i), "one");
    assert_within_bounds("trace.bin");
    play_well(_i / SAMPLERS, sampler(_i), "several");
    assert_within_bounds("trace.bin");
    ck_assert_str_eq(facts("trace.bin", ".locks[] | .name, .kind, .home, .waits, .holders[0].path[1], "
                                        "([.waiters[].path[0]] | sort | join(\",\"))"),
                     "bank_lock mutex scenarios.c 3 audit balance,deposit,withdraw");
    /* The waiters' own time stays where it was, and the runtime is on no path. */
    const char *blocked = run("iflame-report --folded --weight blocked");
    assert_contains(blocked,
                    _i / SAMPLERS == CALLED_HOOKS ? "balance;take " : "balance;take;pthread_mutex_lock ");
    assert_lacks(run("iflame-report --folded"), "iflame_");
}
END_TEST

START_TEST(every_kind_of_lock_is_observed)
{
    static const char *const kinds[] = {"recursive", "checking", "robust",     "inherit",
                                        "adaptive",  "shared",   "timed",      "clock",
                                        "c11timed",  "c11",      "clockwrite", "write"};
    play_well(GCC, "IFLAME_SAMPLE=off", kinds[_i]);
    assert_within_bounds("trace.bin");
    ck_assert_str_eq(facts("trace.bin", ".locks[].waits"), "3");
    assert_lacks(read_file("folded"), "inner_turn");
}
END_TEST

START_TEST(holders_are_charged_however_the_wait_or_the_hold_ends)
{
    static const char *const scenarios[] = {"readers", "timeout", "jump", "cancel", "condition", "pause"};
    play_well(GCC, "", scenarios[_i]);
    assert_within_bounds("trace.bin");
    ck_assert_str_eq(facts("trace.bin", ".locks[] | .waits, .open_waits"), "1 0");
}
END_TEST

START_TEST(brief_holders_and_a_rare_long_one_each_get_their_share)
{
    play_well(GCC, "", "brief");
    assert_within_bounds("trace.bin");
}
END_TEST

START_TEST(a_hold_that_spans_a_snapshot_is_cut_there)
{
    play_well(GCC, "", "snapshot");
    assert_within_bounds("--since early.bin trace.bin");
    ck_assert_str_eq(facts("early.bin", ".locks[] | .open_waits, .holders[0].path[-1]"), "1 [still holding]");
}
END_TEST

START_TEST(a_deadlock_shows_who_holds_what)
{
    play(GCC, "", _i ? "killed" : "deadlock");
    ck_assert_str_eq(
        facts("trace.bin",
              ".locks | sort_by(.name)[] | .name, (.holders[0].path | join(\";\")), .open_waits"),
        "accounts+0x28 main;transfer;[still holding] 1 accounts+0x78 transfer_back;[still holding] 2");
    assert_contains(run("iflame-report --locks"), "2 still waiting");
}
END_TEST

START_TEST(locking_answers_as_in_a_plain_build)
{
    play_well(PLAIN, "", "results");
    const char *plain = read_file("bounds");
    play_well(_i ? STATIC : GCC, "", "results");
    ck_assert_str_eq(read_file("bounds"), plain);
    assert_contains(plain, " 130/77 0/77 131/77"); /* EOWNERDEAD, and then ENOTRECOVERABLE */
}
END_TEST

START_TEST(a_static_program_and_a_sanitized_one_are_observed)
{
    play_well(_i ? THREAD_SANITIZER : STATIC, "", _i ? "condition" : "c11");
    assert_within_bounds("trace.bin");
}
END_TEST

START_TEST(a_lock_on_the_heap_goes_by_where_it_was_made)
{
    play_well(GCC, "", "reused");
    ck_assert_str_eq(facts("trace.bin", ".locks[] | .name, .waits"),
                     "mutex made in main 3 mutex made in make_again 1");
}
END_TEST

START_TEST(a_lock_that_has_long_been_quiet_is_observed_again)
{
    play_well(GCC, "", "quiet");
    assert_within_bounds("trace.bin");
    ck_assert_str_eq(facts("trace.bin", ".locks[] | .name, .waits"), "bank_lock 4");
}
END_TEST

START_TEST(many_locks_are_merged_and_none_of_their_waits_is_lost)
{
    play_well(GCC, "", "many 20000");
    ck_assert_str_eq(facts("trace.bin", "(.locks | length), ([.locks[].waits] | add), "
                                        "(.locks[] | select(.merged) | .name, .waits)"),
                     "17 20000 other mutexes first contended in contend 19984");
}
END_TEST

START_TEST(a_child_starts_without_its_parents_waits)
{
    play_well(GCC, "IFLAME_OUTPUT=%p.bin", "fork");
    ck_assert_str_eq(facts("*.bin", ".locks[] | .name, .waits"), "bank_lock 4");
    ck_assert_str_eq(
        run("for trace in *.bin; do iflame-report --json $trace | jq '.locks[].waits'; done | sort"),
        "1\n3\n");
}
END_TEST

START_TEST(the_locks_of_cxx_and_of_a_plain_library_are_observed)
{
    run("gcc -O1 -fPIC -shared " PROGRAMS "library.c -o libplain.so && IFLAME_CXX=%s iflame-c++ -std=c++17 "
        "-pthread " PROGRAMS "classes.cpp ./libplain.so -o classes && timeout 100 ./classes",
        _i ? "clang++" : "g++");
    ck_assert_str_eq(facts("trace.bin", ".locks | sort_by(.name)[] | .name, .kind, "
                                        "(.holders[0].path | map(select(test(\"::\") | not)) | join(\";\"))"),
                     "library_lock mutex main;use_library mutex first contended in enqueue mutex main;drain "
                     "shop::prices rwlock main;reprice");
}
END_TEST

START_TEST(a_release_that_is_not_seen_is_blamed_on_no_other_path)
{
    run("IFLAME_CXX=g++ iflame-c++ -std=c++17 -O1 -c " PROGRAMS "condition.cpp");
    run("IFLAME_CXX=g++ iflame-c++ -pthread condition.o && ./a.out");
    assert_contains(run("iflame-report --folded --weight contention"), "main;linger");
    run("IFLAME_CXX=g++ iflame-c++ -pthread condition.o -Wl,--exclude-libs,ALL && ./a.out");
    const char *hidden = run("iflame-report --folded --weight contention");
    assert_contains(hidden, "[unknown path]");
    assert_lacks(hidden, "glance");
}
END_TEST

START_TEST(a_programs_own_mutexes_stay_its_own)
{
    run("IFLAME_CC=gcc iflame-cc -O1 -pthread %s " PROGRAMS "own_mutex.c "
        "\"$SOURCE_ROOT\"/tests/bench/lock_loop.c && timeout 100 ./a.out 2 1 once",
        _i ? "-static" : "");
}
END_TEST

START_TEST(every_output_has_the_same_contention)
{
    play_well(GCC, "", "several");
    const char *folded = run("iflame-report --folded --weight contention");
    run("iflame-report -o saved.iflame && iflame-report -o out.pb.gz");
    ck_assert_str_eq(run("iflame-report saved.iflame --folded --weight contention"), folded);
    ck_assert_str_eq(run("iflame-report out.pb.gz --folded --weight contention"), folded);
    ck_assert_str_eq(run("iflame-report saved.iflame --locks"), run("iflame-report --locks"));
    ck_assert_double_eq(number("saved.iflame trace.bin", ".locks[].waited_ns"),
                        2 * number("", ".contention_ns"));
    assert_contains(run("iflame-report --csv"), "total_contention_ns");
    assert_contains(run("iflame-report --callgrind"), "contention");
    assert_contains(run("iflame-report --speedscope --weight contention"), "contention");
    assert_contains(run("iflame-report --svg --weight contention"), "audit");
    assert_contains(run("iflame-report --locks --focus '^withdraw$'"), "main > audit > release");
    assert_contains(run("iflame-report --locks --focus '^make_mutex$'"), "no thread waited");
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(run("iflame-report --chrome %s | jq -j '[.traceEvents[] | select(.ph == \"b\")] | "
                             "min_by(.ts) | .name, \" \", .args.\"held in\"'",
                             i ? "saved.iflame" : "trace.bin"),
                         "wait for bank_lock main > audit > release");
}
END_TEST

START_TEST(no_contention_is_zero_and_no_record_is_unknown)
{
    play_well(GCC, "IFLAME_OUTPUT=calm.bin", "many 0");
    play_well(GCC, "", "one");
    ck_assert_str_eq(facts("calm.bin", ".contention_ns, .locks"), "0 []");
    ck_assert_str_eq(facts("trace.bin --from 1ms", ".contention_ns, .locks"), "null null");
    assert_contains(run("iflame-report calm.bin --locks"), "no thread waited");
    assert_contains(run("iflame-report diff calm.bin trace.bin --weight contention"), "release");
    const char *old = "\"$SOURCE_ROOT\"/tests/saved/fixtures/version-1001.bin";
    ck_assert_str_eq(facts(old, ".contention_ns, .locks"), "null null");
    assert_contains(shell("iflame-report %s --locks", old).err, "has no record of locks");
    assert_contains(shell("iflame-report %s --weight contention", old).err, "needs a record of locks");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, waits_are_summed_and_divided_among_the_holders, 0, 2 * SAMPLERS + 1);
    tcase_add_loop_test(tests, every_kind_of_lock_is_observed, 0, 12);
    tcase_add_loop_test(tests, holders_are_charged_however_the_wait_or_the_hold_ends, 0, 6);
    tcase_add_test(tests, brief_holders_and_a_rare_long_one_each_get_their_share);
    tcase_add_test(tests, a_hold_that_spans_a_snapshot_is_cut_there);
    tcase_add_loop_test(tests, a_deadlock_shows_who_holds_what, 0, 2);
    tcase_add_loop_test(tests, locking_answers_as_in_a_plain_build, 0, 2);
    tcase_add_loop_test(tests, a_static_program_and_a_sanitized_one_are_observed, 0, 2);
    tcase_add_test(tests, a_lock_on_the_heap_goes_by_where_it_was_made);
    tcase_add_test(tests, a_lock_that_has_long_been_quiet_is_observed_again);
    tcase_add_test(tests, many_locks_are_merged_and_none_of_their_waits_is_lost);
    tcase_add_test(tests, a_child_starts_without_its_parents_waits);
    add_variants(tests, the_locks_of_cxx_and_of_a_plain_library_are_observed, 2, 0);
    tcase_add_test(tests, a_release_that_is_not_seen_is_blamed_on_no_other_path);
    tcase_add_loop_test(tests, a_programs_own_mutexes_stay_its_own, 0, 2);
    tcase_add_test(tests, every_output_has_the_same_contention);
    tcase_add_test(tests, no_contention_is_zero_and_no_record_is_unknown);
}
