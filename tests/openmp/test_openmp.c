/* OpenMP's regions, tasks and barriers, and threads below their creators, from real runs. */
#include "tests/support/harness.h"

#include <stdlib.h>

#define PROGRAMS "\"$SOURCE_ROOT\"/tests/openmp/programs/"

enum build { GCC, CLANG, GCC_ON_LIBOMP, CALLED_HOOKS, STATIC, GCC_O0, CLANG_O0, GCC_LTO, CLANG_LTO, BUILDS };

static const char *program(enum build build)
{
    static const char *const commands[] = {
        [GCC] = "IFLAME_CC=gcc iflame-cc -O2 -g",
        [CLANG] = "IFLAME_CC=clang iflame-cc -O2 -g",
        /* LLVM's folder has its library under gcc's name too. */
        [GCC_ON_LIBOMP] = "IFLAME_CC=gcc iflame-cc -O2 -L\"$(clang -print-resource-dir)\"/../..",
        [CALLED_HOOKS] = "IFLAME_CC=gcc iflame-cc -O2 --iflame-no-pass",
        [STATIC] = "IFLAME_CC=gcc iflame-cc -O2 -static",
        [GCC_O0] = "IFLAME_CC=gcc iflame-cc -s",
        [CLANG_O0] = "IFLAME_CC=clang iflame-cc -g",
        [GCC_LTO] = "IFLAME_CC=gcc iflame-cc -O3 -flto -fno-plt -Wl,-z,now",
        [CLANG_LTO] = "IFLAME_CC=clang iflame-cc -O3 -flto -fuse-ld=lld -no-pie",
    };
    const char *path = text("%s/constructs%d", shared_folder(), build);
    run("test -e %s || { %s -fopenmp " PROGRAMS "constructs.c -o made && mv made %s; }", path,
        commands[build], path);
    return path;
}

/* Threads that sleep leave the processors to those that work, unless `variables` says otherwise. */
static void play(enum build build, const char *variables, const char *scenario)
{
    const struct outcome outcome =
        shell("rm -f trace.bin; OMP_WAIT_POLICY=passive %s %s %s", variables, program(build), scenario);
    ck_assert_msg(outcome.status == 0 && !*outcome.err, "%s: %d %s", scenario, outcome.status, outcome.err);
}

/* The folded counts, with the scenario's name as "*". */
static const char *counts(const char *arguments, const char *scenario)
{
    return run("iflame-report --folded --weight calls %s >folded && sed -e '/^main 1$/d' -e 's/\\<%s\\>/*/g' "
               "-e 's/^main;//' -e '/^\\* 1$/d' -e 's/^\\*;//' folded",
               arguments, scenario);
}

static const struct {
    const char *scenario, *counts;
} plays[] = {
    {"regions",
     "again 1\nagain;solve 1\nagain;solve;solve [parallel] 3\nagain;solve;solve [parallel];[barrier] 3\n"
     "again;solve;solve [parallel];brief 12\nagain;solve;solve [parallel];kernel 12\n"
     "solve 2\nsolve;solve [parallel] 6\nsolve;solve [parallel];[barrier] 6\n"
     "solve;solve [parallel];brief 24\nsolve;solve [parallel];kernel 24\n"},
    {"schedules",
     "* [parallel] 8\n* [parallel];[barrier] 8\n* [parallel];brief 20\n* [parallel];kernel 42\n"},
    {"shared", "* [parallel] 2\n* [parallel];[barrier] 2\n* [parallel];kernel 2\n"},
    {"nested", "* [parallel] 2\n* [parallel];[barrier] 2\n* [parallel];inner 2\n"
               "* [parallel];inner;inner [parallel] 6\n* [parallel];inner;inner [parallel];[barrier] 6\n"
               "* [parallel];inner;inner [parallel];kernel 6\n"},
    {"barriers", "* [parallel] 2\n* [parallel];[barrier] 2\n* [parallel];share_loop 2\n"
                 "* [parallel];share_loop;[barrier] 2\n* [parallel];share_loop;kernel 8\n"},
    {"tasks",
     "* [parallel] 3\n* [parallel];[barrier] 3\n* [parallel];produce 1\n* [parallel];produce;kernel 300\n"
     "* [parallel];produce;produce [task] 600\n* [parallel];produce;produce [task];kernel 600\n"},
    {"task_loops", "* [parallel] 2\n* [parallel];[barrier] 2\n* [parallel];* [task] 10\n"
                   "* [parallel];* [task];kernel 52\n"},
    {"task_results", "* [parallel] 2\n* [parallel];[barrier] 2\n* [parallel];* [task] 3\n"
                     "* [parallel];* [task];brief 1\n* [parallel];* [task];kernel 1\n"},
    {"recursion", "* [parallel] 3\n* [parallel];[barrier] 3\n* [parallel];chain 2\n"
                  "* [parallel];chain;chain [task] 1300\n* [parallel];chain;chain [task];chain 1300\n"
                  "* [parallel];fibonacci 1\n* [parallel];fibonacci;fibonacci [task] 3192\n"
                  "* [parallel];fibonacci;fibonacci [task];fibonacci 3192\n"},
    {"helper", "for_each 1\nfor_each;for_each [parallel] 2\nfor_each;for_each [parallel];[barrier] "
               "2\nfor_each;for_each [parallel];row 2\nfor_each;for_each [parallel];row;for_each 2\n"
               "for_each;for_each [parallel];row;for_each;for_each [parallel] 4\nfor_each;for_each "
               "[parallel];row;for_each;for_each [parallel];[barrier] 4\nfor_each;for_each "
               "[parallel];row;for_each;for_each [parallel];cell 4\n"
               "for_each;for_each [parallel];row;for_each;for_each [parallel];cell;kernel 4\n"},
    {"alone", "* [parallel] 1\n* [parallel];* [task] 1\n"},
    {"league", "* [teams] 2\n* [teams];* [parallel] 2\n"
               "* [teams];* [parallel];brief 10\n"},
};

static const char *sorted(const char *lines)
{
    write_file("lines", lines);
    return run("LC_ALL=C sort lines");
}

START_TEST(every_call_is_below_the_path_that_made_its_construct)
{
    for (int i = 0; i < LENGTH(plays); i++) {
        /* LLVM's library cannot detach gcc's tasks. */
        if (_i == GCC_ON_LIBOMP && strstr("task_results alone", plays[i].scenario))
            continue;
        play(_i, "KMP_TEAMS_THREAD_LIMIT=2", plays[i].scenario);
        ck_assert_str_eq(sorted(counts("", plays[i].scenario)), sorted(plays[i].counts));
    }
}
END_TEST

static const char *facts(const char *arguments, const char *filter)
{
    return run("iflame-report --json %s >json && jq -j '[%s | tostring] | join(\" \")' json", arguments,
               filter);
}

START_TEST(each_region_of_a_function_has_its_own_line)
{
    play(_i, "", "schedules");
    const char *lines =
        run("awk '/void schedules/ { on = 1 } on && /^#pragma omp parallel/ { printf s NR; s = \" \" }"
            "on && /^}/ { exit }' " PROGRAMS "constructs.c");
    ck_assert_str_eq(facts("", "[.functions[] | select(.name == \"schedules [parallel]\") | .line] | sort[]"),
                     lines);
    ck_assert_str_eq(
        counts("--focus 'schedules [parallel]' --hide '[barrier]'", "schedules"),
        "* [parallel] 8\n* [parallel];[hidden] 8\n* [parallel];brief 20\n* [parallel];kernel 42\n");
    run("iflame-report --suggest-excludes --max-slowdown 1.0001 >excludes");
    assert_lacks(run("grep -v '^#' excludes || true"), "[");
}
END_TEST

/* Two more lines put the first region where the second was. */
START_TEST(a_diff_pairs_the_regions_of_an_edited_function)
{
    for (int added = 0; added <= 2; added++) {
        write_file("edited.c", text("void leaf(void) {}\nint main(void) {%.*s\n"
                                    "#pragma omp parallel num_threads(2)\nleaf();\n"
                                    "#pragma omp parallel num_threads(3)\nleaf();\n}\n",
                                    added, "\n\n"));
        run("IFLAME_CC=%s iflame-cc -O2 -fopenmp edited.c && IFLAME_OUTPUT=%d.bin ./a.out",
            _i == GCC ? "gcc" : "clang", added);
        run("iflame-report diff 0.bin %d.bin --weight calls --fail-on 'calls:main [parallel]=0%%'", added);
    }
}
END_TEST

START_TEST(a_region_has_the_samples_and_library_calls_of_its_own_code)
{
    play(_i, "", "own_code");
    const char *line = run("grep -n 'the hot line' " PROGRAMS "constructs.c | cut -d : -f 1 | tr -d '\\n'");
    const char *lines = run("iflame-report --folded --lines --weight cpu");
    assert_contains(lines, text("main;own_code;own_code [parallel];own_code [parallel]:%s ", line));
    assert_lacks(lines, "omp_outlined");
    assert_lacks(lines, "[OpenMP]");
    assert_contains(counts("--library-calls", "own_code"), "* [parallel];usleep 2\n");
    assert_contains(run("iflame-report --folded --weight blocked"), "own_code [parallel];usleep ");
    assert_contains(run("iflame-report --callers kernel"), text("line %d ", atoi(line) + 3));
}
END_TEST

START_TEST(a_cancelled_region_ends)
{
    play(_i, "OMP_CANCELLATION=true timeout 60", "cancelled");
    assert_contains(counts("", "cancelled"), "* [parallel];kernel 3\n");
}
END_TEST

START_TEST(a_team_has_the_labels_and_zones_of_its_opener)
{
    play(_i, "", "labelled");
    assert_contains(counts("--label phase=first", "labelled"), "solve;solve [parallel];kernel 12\n");
    assert_contains(counts("--label phase=second", "labelled"), "late;solve;solve [parallel];kernel 12\n");
    assert_lacks(counts("--label phase=", "labelled"), "kernel");
}
END_TEST

START_TEST(the_origin_survives_a_pause_a_fork_and_a_kill)
{
    play(_i, "", "paused");
    assert_contains(counts("", "paused"), "resume_within;resume_within [parallel];kernel 2\n");
    play(_i, "IFLAME_OUTPUT=traces/", "forked");
    assert_contains(counts("traces", "forked"), "* [parallel];kernel 1\n");
    ck_assert_int_eq(shell("%s killed", program(_i)).status, 137);
    ck_assert_str_eq(facts("", ".runs[0].threads[-1].stack[]"), "main killed killed [parallel]");
}
END_TEST

START_TEST(counts_stay_exact_without_room_or_samples)
{
    static const char *const settings[] = {"IFLAME_MAX_SIZE=64K", "IFLAME_SAMPLE=0", "IFLAME_TIMING=all",
                                           "IFLAME_UNWIND=dwarf", "IFLAME_ALLOC=on"};
    for (int i = 0; i < LENGTH(settings); i++) {
        run("rm -f trace.bin; OMP_WAIT_POLICY=passive %s %s recursion", settings[i], program(_i));
        ck_assert_str_eq(facts("", "(\"fibonacci\", \"chain\", \"fibonacci [task]\", \"chain [task]\") as "
                                   "$name | .functions[] | select(.name == $name) | .calls"),
                         "3193 1302 3192 1300");
    }
}
END_TEST

START_TEST(tasks_copy_and_destroy_their_objects)
{
    run("IFLAME_CXX=%s iflame-c++ -O2 -fopenmp " PROGRAMS "objects.cpp && OMP_WAIT_POLICY=passive ./a.out",
        _i == GCC ? "g++" : "clang++");
    assert_contains(counts("", "dispatch"),
                    "Depot<10>::*;Depot<10>::* [parallel];Depot<10>::* [task];deliver 10\n");
    assert_contains(counts("", "dispatch"), "Depot<10>::* [task] 10\n");
    assert_contains(counts("", "dispatch"), "Depot<10>::* [task];Parcel::~Parcel 10\n");
}
END_TEST

START_TEST(libraries_have_regions_too)
{
    const char *compiler = _i == GCC ? "gcc" : "clang";
    run("export IFLAME_CC=%s; %s -fopenmp -shared -fPIC " PROGRAMS "library.c -o libplain.so && "
        "iflame-cc -fopenmp -shared -fPIC " PROGRAMS "library.c -o libcounted.so && "
        "iflame-cc " PROGRAMS "host.c -Wl,--no-as-needed ./libplain.so -o linked && "
        "iflame-cc " PROGRAMS "host.c -o opener && %s " PROGRAMS "host.c -o plain",
        compiler, compiler, compiler);
    run("./opener ./libcounted.so");
    assert_contains(counts("", "host"), "multiply;multiply [parallel];element 2\n");
    run("rm trace.bin; ./plain ./libcounted.so");
    assert_contains(counts("", "host"), "multiply;multiply [parallel] 2\n");
    /* Its symbols tell whose region it is, but for those of an old clang. */
    run("rm trace.bin; ./linked && iflame-report --folded --weight calls | "
        "grep -xE 'main;(multiply%s) \\[parallel\\];element 2'",
        _i == GCC ? "" : "|main");
}
END_TEST

START_TEST(one_library_may_be_closed_while_the_other_is_in_use)
{
    run("gcc -fopenmp -shared -fPIC " PROGRAMS "library.c -o libgcc-made.so && iflame-cc " PROGRAMS
        "host.c && "
        "IFLAME_CC=clang iflame-cc -fopenmp -shared -fPIC " PROGRAMS "library.c -o libclang-made.so && "
        "./a.out ./libclang-made.so ./libgcc-made.so");
    assert_contains(counts("", "host"), "multiply;multiply [parallel];[barrier] 2\n");
}
END_TEST

START_TEST(a_build_without_hooks_keeps_its_stacks)
{
    run("IFLAME_CC=gcc iflame-cc --iflame-no-hooks -O2 -g -flto -fopenmp " PROGRAMS "constructs.c && "
        "OMP_WAIT_POLICY=passive ./a.out own_code && "
        "iflame-report --folded | grep ';main;.*GOMP_parallel;own_code .OpenMP.'");
}
END_TEST

START_TEST(threads_go_below_their_creators_on_request)
{
    run("IFLAME_CC=%s iflame-cc %s -O2 -fopenmp " PROGRAMS
        "creators.c && %s OMP_WAIT_POLICY=passive ./a.out && "
        "iflame-report --trace -o saved.bin",
        _i == CLANG ? "clang" : "gcc", _i == 2 ? "--iflame-no-pass" : "", _i == 2 ? "IFLAME_SAMPLE=0" : "");
    const char *wanted =
        "load 2\nload;spawn 2\nload;spawn;work 2\nload;spawn;work;kernel 6\n"
        "serve 1\nserve;spawn 600\nserve;spawn;work 600\nserve;spawn;work;kernel 600\n"
        "spawn 2\nspawn;compute 1\nspawn;compute;compute [parallel] 2\n"
        "spawn;compute;compute [parallel];[barrier] 2\nspawn;compute;compute [parallel];kernel 2\n"
        "spawn;relay 1\nspawn;relay;spawn 1\nspawn;relay;spawn;relay 100\nspawn;relay;spawn;relay;spawn 99\n";
    ck_assert_str_eq(counts("--under-creator", "creators"), wanted);
    ck_assert_str_eq(counts("--under-creator saved.bin", "creators"), wanted);
    assert_contains(counts("", "creators"), "\nwork;kernel 606\n");
    assert_contains(counts("", "creators"), "\ncompute;compute [parallel];kernel 2\n");
}
END_TEST

static double ms_of(const char *name, const char *field)
{
    return strtod(facts("", text("[.functions[] | select(.name == \"%s\") | .%s] | add // 0", name, field)),
                  NULL) /
           1e6;
}

/* The program's sums are in constructs.c. */
START_TEST(the_slow_thread_is_named_and_the_others_wait_at_a_barrier)
{
    bool spins = _i / 2 % 2;
    play(_i % 2, text("%s OMP_WAIT_POLICY=%s", sampler(_i / 4), spins ? "active" : "passive"), "uneven");
    ck_assert_double_gt(ms_of("[barrier]", "self_ns"), 150);
    ck_assert_double_gt(ms_of("[barrier]", spins ? "self_cpu_ns" : "self_blocked_ns"), 80);
    ck_assert_double_lt(ms_of("[barrier]", spins ? "self_blocked_ns" : "self_cpu_ns"), 40);
    ck_assert(spins == (ms_of("[idle OpenMP thread]", "self_cpu_ns") > 30));
    run("iflame-report --trace -o saved.bin; for input in trace.bin saved.bin; do iflame-report $input | "
        "grep -E '^Slowest of 2 threads in uneven \\[parallel\\]: .*, OpenMP thread 1\\), .* 1\\.[5-9] times "
        "the mean. "
        "It leads most in burn: ' || exit; done");
    run("iflame-report --by-thread | grep -E 'OpenMP thread 1\\) +1\\.[5-9].x .* 2 +uneven \\[parallel\\] "
        ".*constructs.c:'");
    assert_lacks(run("iflame-report"), "each region's");
}
END_TEST

START_TEST(even_teams_of_several_sizes_have_no_slow_thread_and_keep_their_call_sites)
{
    play(_i, "", "resized");
    const char *table = run("iflame-report --by-thread");
    assert_contains(table, "No one thread holds up a region.");
    assert_lacks(table, "Slowest");
    int line = atoi(run("grep -n 'the quick line' " PROGRAMS "constructs.c"));
    for (int i = 0; i < 2; i++) {
        double ms =
            strtod(run("iflame-report --folded --call-sites --weight blocked | "
                       "awk '/sleep_in_team .constructs.c:%d.*usleep/ { ns += $NF } END { print ns / 1e6 }'",
                       line + i),
                   NULL);
        ck_assert_double_eq_tol(ms, i ? 410 : 90, 20);
    }
}
END_TEST

START_TEST(each_thread_of_a_large_team_is_compared)
{
    play(_i, "", "crowded");
    const char *table = run("iflame-report --by-thread | grep Slowest");
    assert_contains(table, "Slowest of 16 threads in crowded [parallel]: ");
    assert_contains(table, "OpenMP thread 11)");
}
END_TEST

START_TEST(threads_that_replace_others_do_not_enlarge_a_team)
{
    write_file("sizes.c", "void leaf(void) {}\nint main(void) { for (int i = 0; i < 16; i++) {\n"
                          "#pragma omp parallel num_threads(i % 2 ? 33 : 96)\nleaf();\n} }\n");
    run("IFLAME_CC=gcc iflame-cc -O2 -fopenmp sizes.c && ./a.out");
    run("iflame-report --by-thread | grep -E ' 96\\+? +main \\[parallel\\]'");
}
END_TEST

START_TEST(threads_that_sleep_through_the_end_get_no_running_time)
{
    write_file("idle.c", "#include <pthread.h>\n#include <unistd.h>\n"
                         "static void *idle(void *unused) { pause(); return unused; }\n"
                         "int main(void) { pthread_create(&(pthread_t){0}, 0, idle, 0); usleep(100000); }\n");
    run("iflame-cc -O2 idle.c && %s ./a.out", sampler(_i));
    ck_assert_double_lt(ms_of("idle", "total_cpu_ns"), 0.5);
}
END_TEST

/* The example's header says what is planted. Its threads and ranks share this machine's processors. */
START_TEST(a_hybrid_job_has_exact_counts_and_names_its_slow_rank_and_thread)
{
    run("IFLAME_FC=mpif90.mpich iflame-fortran -O2 -fopenmp \"$SOURCE_ROOT\"/examples/reactor.f90 -o reactor "
        "&& "
        "OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive "
        "timeout 200 mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo -n 3 ./reactor");
    ck_assert_str_eq(run("iflame-report . --folded --weight calls | sed 's/solver:://g'"),
                     "reactor 3\n"
                     "reactor;diffuse 30\n"
                     "reactor;diffuse;diffuse [parallel] 90\n"
                     "reactor;diffuse;diffuse [parallel];[barrier] 90\n"
                     "reactor;diffuse;diffuse [parallel];smooth 60000\n"
                     "reactor;react 30\n"
                     "reactor;react;react [parallel] 90\n"
                     "reactor;react;react [parallel];[barrier] 90\n"
                     "reactor;react;react [parallel];equilibrium 18000\n");
    const char *table = run("iflame-report . --by-process --by-thread | tee table");
    ck_assert_msg(
        shell("grep '^Slowest of 3 ranks: rank 1,.* It leads most in solver::smooth:' table && "
              "grep '^Slowest of 3 threads in solver::react .parallel.: .*OpenMP thread 2) of rank .*"
              "It leads most in solver::equilibrium:' table")
                .status == 0,
        "%.1500s", table);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, one_library_may_be_closed_while_the_other_is_in_use);
    tcase_add_test(tests, a_build_without_hooks_keeps_its_stacks);
    tcase_add_test(tests, threads_that_replace_others_do_not_enlarge_a_team);
    add_variants(tests, every_call_is_below_the_path_that_made_its_construct, BUILDS, GCC, CLANG,
                 GCC_ON_LIBOMP, CALLED_HOOKS, STATIC, CLANG_O0);
    add_variants(tests, the_origin_survives_a_pause_a_fork_and_a_kill, BUILDS, GCC, CLANG);
    add_variants(tests, counts_stay_exact_without_room_or_samples, BUILDS, GCC, CLANG);
    add_variants(tests, a_cancelled_region_ends, BUILDS, GCC, CLANG);
    add_variants(tests, a_team_has_the_labels_and_zones_of_its_opener, BUILDS, GCC, CLANG);
    tcase_add_loop_test(tests, each_region_of_a_function_has_its_own_line, GCC, GCC_ON_LIBOMP + 1);
    tcase_add_loop_test(tests, a_region_has_the_samples_and_library_calls_of_its_own_code, GCC, CLANG + 1);
    tcase_add_loop_test(tests, a_diff_pairs_the_regions_of_an_edited_function, GCC, CLANG + 1);
    tcase_add_loop_test(tests, tasks_copy_and_destroy_their_objects, GCC, CLANG + 1);
    tcase_add_loop_test(tests, libraries_have_regions_too, GCC, CLANG + 1);
    tcase_add_loop_test(tests, threads_go_below_their_creators_on_request, 0, 3);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_test(tests, a_hybrid_job_has_exact_counts_and_names_its_slow_rank_and_thread);
    tcase_add_loop_test(tests, even_teams_of_several_sizes_have_no_slow_thread_and_keep_their_call_sites, GCC,
                        CLANG + 1);
    tcase_add_loop_test(tests, each_thread_of_a_large_team_is_compared, GCC, CLANG + 1);
    tcase_add_loop_test(tests, threads_that_sleep_through_the_end_get_no_running_time, 0, SAMPLERS);
    add_variants(tests, the_slow_thread_is_named_and_the_others_wait_at_a_barrier, 4 * SAMPLERS, 0, 2, 3, 5,
                 6);
}
