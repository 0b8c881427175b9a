/* Many processes in one report: ranks, folders and --by-process. */
#include "tests/support/harness.h"

#include <jansson.h>

/* Both are kept to shared memory and loopback. The plain names belong to whichever was installed last. */
static const struct {
    const char *compiler, *launcher;
} mpis[] = {
    {"mpicc.mpich", "mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo"},
    {"mpicc.openmpi",
     "mpiexec.openmpi --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader "
     "--mca oob_tcp_if_include lo"},
};

static void build_worker(void)
{
    run("iflame-cc -pthread \"$SOURCE_ROOT\"/tests/jobs/worker.c -o worker");
}

static const char *calls_of(const char *function, const char *arguments)
{
    return run(
        "iflame-report --folded --weight calls %s | awk '/;%s /{ n += $NF } END { printf \"%%d\", n }'",
        arguments, function);
}

static json_t *function_in(const char *arguments, const char *name)
{
    json_t *functions =
        json_object_get(json_loads(run("iflame-report --json %s", arguments), 0, NULL), "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(functions, i), "name")), name) == 0)
            return json_array_get(functions, i);
    ck_abort_msg("no function %s", name);
    return NULL;
}

static const char *range_of(const char *arguments, const char *name, const char *key)
{
    json_int_t least, greatest;
    double mean;
    const char *least_in, *greatest_in;
    ck_assert_int_eq(json_unpack(function_in(arguments, name), "{s{s{sI ss sF sI ss}}}", "by_process", key,
                                 "least", &least, "least_in", &least_in, "mean", &mean, "greatest", &greatest,
                                 "greatest_in", &greatest_in),
                     0);
    return text("%lld in %s, %g, %lld in %s", least, least_in, mean, greatest, greatest_in);
}

START_TEST(a_job_adds_up_exactly_and_names_its_slow_rank)
{
    run("IFLAME_CC=%s iflame-cc -O2 \"$SOURCE_ROOT\"/tests/jobs/ranks.c -o ranks && timeout 200 %s -n 4 "
        "./ranks",
        mpis[_i].compiler, mpis[_i].launcher);
    ck_assert_str_eq(run("echo trace*"), "trace.rank0.bin trace.rank1.bin trace.rank2.bin trace.rank3.bin\n");
    ck_assert_str_eq(run("iflame-report . --folded --weight calls"),
                     "main 4\nmain;exchange 4\nmain;solve 4\nmain;solve;step 70\n");
    assert_contains(run("iflame-report . --folded --weight calls --by-process"),
                    "rank 1;main;solve;step 10\nrank 2;main 1\n");
    ck_assert_str_eq(range_of(".", "step", "calls"), "10 in rank 0, 17.5, 40 in rank 2");

    const char *table = run("iflame-report .");
    assert_contains(table, "Slowest of 4 ranks: rank 2,");
    assert_contains(table, "It leads most in step:");
    assert_contains(run("iflame-report . --by-process | grep ' step  '"), " rank 2  ");
    assert_contains(run("iflame-report . --by-process | tr -s ' '"), " 10 to 40 usleep ");
    assert_contains(run("iflame-report . --by-process --sort calls | grep ' step  ' | tr -s ' '"),
                    " 10 rank 0 17.5 40 rank 2 2.29x step ");
    assert_contains(run("iflame-report trace.rank2.bin --info | tr -s ' '"),
                    _i ? "Rank 2 of 4, in job " : "Rank 2 of 4\n");
    assert_contains(run("iflame-report diff . . --weight calls"),
                    "Before  4 processes, from ./trace.rank0.bin on: 82 calls");
}
END_TEST

/* Each runs after the other has ended, as on a host whose processes it cannot see. */
START_TEST(each_launcher_gives_each_rank_a_trace)
{
    static const struct {
        const char *variables, *traces;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK=$r OMPI_COMM_WORLD_SIZE=2 SLURM_PROCID=0", "trace.rank0.bin trace.rank1.bin"},
        {"PMI_RANK=$r PMI_SIZE=2 SLURM_PROCID=0 ENVIRONMENT=BATCH", "trace.rank0.bin trace.rank1.bin"},
        {"PMIX_RANK=$r", "trace.rank0.bin trace.rank1.bin"},
        {"PALS_RANKID=$r SLURM_PROCID=0 ENVIRONMENT=BATCH", "trace.rank0.bin trace.rank1.bin"},
        {"OMPI_COMM_WORLD_RANK=$r PALS_RANKID=7", "trace.rank0.bin trace.rank1.bin"},
        {"PALS_RANKID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1", "trace.bin trace.bin.old"},
        {"SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=2 SLURM_STEP_ID=0 ENVIRONMENT=BATCH",
         "trace.rank0.bin trace.rank1.bin"},
        {"PMI_RANK=$r IFLAME_OUTPUT=trace-of.job", "trace-of.rank0.job trace-of.rank1.job"},
        {"PMI_RANK=$r IFLAME_OUTPUT=trace%r", "trace0 trace1"},
        {"PMI_RANK=0 PMI_SIZE=1", "trace.bin trace.bin.old"},
        {"SLURM_PROCID=0 SLURM_NTASKS=8 ENVIRONMENT=BATCH", "trace.bin trace.bin.old"},
        {"SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1", "trace.bin trace.bin.old"},
    };
    build_worker();
    for (int i = 0; i < LENGTH(launchers); i++)
        ck_assert_str_eq(
            run("rm -f trace*; for r in 0 1; do %s ./worker 1; done; echo trace*", launchers[i].variables),
            text("%s\n", launchers[i].traces));
}
END_TEST

START_TEST(a_name_that_another_host_took_is_left_alone)
{
    build_worker();
    run("mkdir t && PMI_RANK=1 IFLAME_OUTPUT=t sh -c 'echo theirs >t/trace.rank1.$$.bin; exec ./worker 3'");
    ck_assert_str_eq(run("grep -l theirs t/* | wc -l"), "1\n");
    ck_assert_str_eq(calls_of("leaf", "t/trace.rank1.*.1.bin"), "6");
}
END_TEST

START_TEST(missing_and_stale_ranks_are_named)
{
    build_worker();
    run("for r in 0 1 2; do PMI_RANK=$r PMI_SIZE=3 IFLAME_SAMPLE=off ./worker 1; done");
    ck_assert_str_eq(shell("iflame-report . --folded").err, "");
    assert_contains(shell("iflame-report trace.rank0.bin trace.rank2.bin").err,
                    "lack 1 of the job's 3 ranks: 1\n");
    assert_contains(shell("iflame-report").err, "iflame-report .");

    run("for r in 0 1; do PMI_RANK=$r PMI_SIZE=2 IFLAME_SAMPLE=off ./worker 5; done");
    assert_contains(shell("iflame-report .").err,
                    "not all of one job: ./trace.rank0.bin and ./trace.rank2.bin");
    ck_assert_str_eq(calls_of("leaf", "."), "22");

    run("rm trace*; for r in 0 1 2; do PALS_RANKID=$r PALS_APID=job-$((r / 2)) ./worker 1; done");
    assert_contains(shell("iflame-report .").err,
                    "not all of one job: ./trace.rank0.bin and ./trace.rank2.bin");
}
END_TEST

START_TEST(a_rank_and_its_children_are_one_process)
{
    build_worker();
    run("PMI_RANK=0 ./worker 3 fork && PMI_RANK=1 ./worker 1 && PMI_RANK=10 ./worker 0 fork");
    ck_assert_str_eq(range_of(".", "leaf", "calls"), "1 in rank 10, 3.333, 7 in rank 0");
    ck_assert_str_eq(range_of(". --focus ^work$", "leaf", "calls"), "0 in rank 10, 2.667, 6 in rank 0");
    ck_assert_str_eq(range_of(". --weight calls", "descend", "total"), "6 in rank 0, 6, 6 in rank 0");
    ck_assert_str_eq(range_of(". --weight calls", "work", "total"), "8 in rank 10, 10.667, 14 in rank 0");
}
END_TEST

START_TEST(unreadable_traces_are_named_and_counted)
{
    build_worker();
    run("IFLAME_OUTPUT=t/ ./worker 1 && IFLAME_OUTPUT=t/whole ./worker 2 && cd t && : >empty.bin && "
        "head -c 20 whole >cut && ln -s gone lost.bin && cp whole trace.bin.old && echo 'a;b 1' >notes.txt");
    struct outcome outcome = shell("iflame-report t --json");
    ck_assert_int_eq(outcome.status, 0);
    assert_contains(outcome.err, "left out t/cut:");
    assert_contains(outcome.err, "left out t/empty.bin:");
    assert_contains(outcome.err, "left out t/lost.bin:");
    assert_contains(outcome.err, "lack 3 of the 5 traces");
    assert_contains(outcome.out, "\"unreadable_inputs\": 3");
    ck_assert_str_eq(calls_of("leaf", "t"), "6");

    ck_assert_int_eq(shell("iflame-report t/whole t/empty.bin").status, 2);
    outcome = shell("rm t/whole t/trace.*.bin && iflame-report t");
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, "none of the 3 traces can be read");
    assert_contains(shell("mkdir none && iflame-report none").err, "none: this folder holds no traces");
}
END_TEST

START_TEST(all_processors_give_what_one_gives)
{
    enum { RUNS = 70 };
    build_worker();
    run("for n in $(seq %d); do IFLAME_OUTPUT=t/ IFLAME_SAMPLE=$((n %% 2 * 9000 + 900)) ./worker $n; done",
        RUNS);
    ck_assert_str_eq(calls_of("leaf", "t"), text("%d", RUNS * (RUNS + 1)));
    static const char *const options[] = {"--json --by-process",
                                          "--folded --by-process --by-label calls --lines", "--slowest"};
    for (int i = 0; i < LENGTH(options); i++)
        run("iflame-report t %s >all && taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//') iflame-report t %s "
            ">one && "
            "cmp all one",
            options[i], options[i]);

    assert_contains(shell("iflame-report t -o page.html").err, "merges threads by name");
    struct outcome outcome = shell("cp -r t copies && iflame-report t/* copies/* --folded");
    assert_contains(outcome.err, "more like these");
    ck_assert_uint_lt(strlen(outcome.err), 4000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_launcher_gives_each_rank_a_trace);
    tcase_add_test(tests, a_name_that_another_host_took_is_left_alone);
    tcase_add_test(tests, missing_and_stale_ranks_are_named);
    tcase_add_test(tests, a_rank_and_its_children_are_one_process);
    tcase_add_test(tests, unreadable_traces_are_named_and_counted);
    tcase_add_test(tests, all_processors_give_what_one_gives);
}

void add_clock_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_job_adds_up_exactly_and_names_its_slow_rank, 0, LENGTH(mpis));
}
