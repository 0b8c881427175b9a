/* Files that are no profile of a kind that iflame reads. */
#include "tests/import/checks.h"

static const char *const known[][2] = {
    {"# callgrind format\nversion: 1\nevents: Ir\nfn=(1) main\n3 5\n+1 2\n* 1\nsummary: 8\n",
     "a callgrind profile"},
    {"events: Ir\nfn=main\n3 5\n4 2\n", "callgrind or cachegrind"},
    {"desc: I1 cache: 32768 B\ncmd: ./a\nevents: Ir\nfn=main\n3 5\n4 2\n5 1\n", "a cachegrind profile"},
    {"desc: (none)\ncmd: ./a\ntime_unit: i\nsnapshot=0\n", "a massif profile"},
    {"Flat profile:\n\nEach sample counts as 0.01 seconds.\n", "a gprof report"},
    {"        -:    0:Source:a.c\n        1:    1:#define N 5\n", "a gcov report"},
    {"# Samples: 2K of event 'cycles'\n    99.75%  a  a  [.] f\n", "'perf report'"},
    {"execve(\"./a\", [\"./a\"], 0x7ffd /* 47 vars */) = 0\nclose(3) = 0\n", "strace"},
    {"12 openat(AT_FDCWD, \"a\", O_RDONLY) = 3\n12 close(3) = 0\n", "strace"},
    {"# DURATION     TID     FUNCTION\n   1.0 us [  12] | main();\n", "uftrace"},
    {"# tracer: nop\n  bash-12 [000] d... 12.5: sched_switch: prev_comm=bash next_prio=120\n", "ftrace"},
    {"{\"nodes\":[{\"id\":1,\"callFrame\":{}}]}", ".cpuprofile"},
    {"[{\"name\":\"f\",\"ph\":\"X\"}]", "a Chrome trace"},
    {"{\n  \"a\": 1\n}\n", "JSON"},
    {"name,count\nmain,5\n", "CSV"},
    {"Part;Place\nbolt;shelf 12\nnut;drawer 3\n", "CSV"},
    {"# HELP jobs Jobs done.\njobs 12\nqueued 3\n", "Prometheus"},
    {"# TYPE jobs counter\njobs 12\n", "Prometheus"},
    {"nr_free_pages 1200\nnr_mlock 4\n", "/proc/vmstat"},
};

START_TEST(a_known_text_is_refused_by_its_name)
{
    write_file("in", known[_i][0]);
    assert_refused("iflame-report in", known[_i][1]);
    assert_refused("iflame-report in --event samples", known[_i][1]);
    assert_refused("sed 's/$/\\r/' in | gzip | iflame-report -", known[_i][1]);
}

static const char *const commands[][2] = {
    {"printf 'gmon\\1\\0\\0\\0'", "gmon.out"},
    {"printf 'FLR\\0\\0\\2'", "JFR"},
    {"printf 'PK\\3\\4\\n'", "unzip -p"},
    {"printf '\\3757zXZ\\0'", "xz -dc"},
    {"printf '\\050\\265\\057\\375a;b 1\\n'", "zstd -dc"},
    {"tar cz in", "a tar archive"},
    {"gzip < in | gzip", "twice"},
    {"iflame-report in --svg", "an SVG picture"},
    {"iflame-report in --html", "an HTML page"},
    {"iflame-report in --json", "iflame's JSON"},
    {"iflame-report in --csv", "iflame's CSV"},
    {"iflame-report in --tree", "a report of iflame's"},
    {"iflame-report in --speedscope", "speedscope"},
    {"iflame-report in --callgrind", "callgrind"},
};

START_TEST(an_archive_or_an_export_is_refused_by_its_name)
{
    write_file("in", "a;b 1\n");
    run("{ %s; } > made", commands[_i][0]);
    assert_refused("iflame-report made", commands[_i][1]);
}

static const char *const others[] = {
    "2024-05-01 12:00:00 listening on port 80\n2024-05-01 12:00:01 accepted 3\n",
    "2024-05-01 12:00:00;worker;done 3\n",
    "2024-05-01;worker;done 3\n2024-05-01;worker;done 4\n",
    "01.05.2024;worker;done 3\n01.05.2024;worker;done 4\n",
    "May  1 12:00:00 host app: failed; retry 1\nMay  1 12:00:00 host app: failed; retry 2\n",
    "INFO; opened port 80\nINFO; opened port 81\n",
    "i = 0; j = 1\ni = 0; j = 2\n",
    "break; // case 1\nbreak; // case 2\n",
    "epoch 1 loss:\nepoch 2 loss:\n",
    "Section 1.5: Results:\n",
    "ERROR 404\nconnection lost after 3\nretry number 2\n",
    "Retries: 3\nErrors: 0\n",
    "worker 3 12.5: started the job\nworker 4 12.6: add more\n",
    "We met; it was in room 12\n",
    "x = 1\ny = x + 2\nreturn 0\n",
    "a = 1;b = 2\n",
    "call();// step 1\nnext(); /* then */ 2\n",
    "limit = 5\n    def run(self):\n    add one\n",
    "Order 12\n  100 apples\n  2500 pears\n",
    "a1b2c3d to 24\n9fde812 update the news\ne62692c fix a crash\n",
    "name count\nalice 3\nbob 5\n",
    "alice    3\nbob     15\n",
    "alice\t3\nbob\t5\n",
    "  4  24 280\n",
    "4\t./2023\n8\t2024\n",
    "/usr/bin 120\n/usr/lib 900\n",
    "1 2\n3 4\n",
    "requests_total{code=\"200\"} 5\n",
};

START_TEST(text_that_ends_in_numbers_is_no_profile)
{
    write_file("in", others[_i]);
    assert_refused("iflame-report in", "not an iflame trace");
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_known_text_is_refused_by_its_name, 0, LENGTH(known));
    tcase_add_loop_test(tests, an_archive_or_an_export_is_refused_by_its_name, 0, LENGTH(commands));
    tcase_add_loop_test(tests, text_that_ends_in_numbers_is_no_profile, 0, LENGTH(others));
}
