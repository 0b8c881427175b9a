/* What a trace says about its run, and what it must not. */
#include "tests/support/harness.h"

#include <stdlib.h>

static void build(const char *compiler)
{
    write_file("app.c",
               "#include <pthread.h>\n#include <signal.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
               "static void *work(void *unused) { return unused; }\n"
               "int main(int argc, char **argv) {\n"
               "    pthread_t threads[2];\n"
               "    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, argv);\n"
               "    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);\n"
               "    if (argc == 2 && fork() == 0) return work(0) != 0;\n"
               "    wait(0);\n"
               "    return argc > 2 && raise(SIGKILL);\n"
               "}\n");
    run("IFLAME_CC=%s iflame-cc -pthread app.c -o app", compiler);
}

static const char *json(const char *trace)
{
    return run("iflame-report --json %s | tr -d '\\n' | sed 's/  *\"/\"/g; s/  *}/}/g'", trace);
}

static void assert_machine(const char *trace)
{
    const char *facts = json(trace);
    assert_contains(facts, run("printf '\"cpu_count\": %%s,' $(env -u OMP_NUM_THREADS nproc)"));
    assert_lacks(facts, "\"load\": null");
    assert_contains(facts, "\"tags\": {\"branch\":\"a b\",\"rev\":\"x=2\"}");
#ifdef __x86_64__
    assert_contains(run("iflame-report --info %s", trace),
                    run("sed -n 's/^model name[^:]*: //p' /proc/cpuinfo | head -n 1 | tr -d '\\n'"));
#endif
}

START_TEST(every_process_has_the_facts_and_none_the_environment)
{
    build("gcc");
    run("SECRET_NAME=secret-value IFLAME_TAGS='rev=1, branch=a b,,rev=x=2' IFLAME_OUTPUT=traces/ ./app fork");
    ck_assert_str_eq(run("ls traces | wc -l"), "2\n");
    for (int i = 1; i <= 2; i++) {
        const char *trace = run("printf %%s $(ls traces/* | sed -n %dp)", i);
        assert_machine(trace);
        assert_contains(json(trace), run("printf %%s $(gcc -dumpfullversion)"));
        ck_assert_int_eq(shell("grep -aqiE 'secret|PATH=' %s", trace).status, 1);
        run("grep -aq branch= %s", trace);
    }
    const char *info = run("iflame-report --info traces/*");
    assert_contains(info, "Tags        branch=a b, rev=x=2\n");
    assert_contains(info, "Compiler    GCC");
    assert_contains(info, "Load        ");

    run("taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') ./app");
    assert_contains(json("trace.bin"), "\"cpu_count\": 1,\"load\"");
    assert_contains(json("trace.bin"), "\"thread_count\": 3,\"tags\": {}");

    static const char *const bad_tags[] = {"rev", "=1", "a=1,b", "a=$(seq 1000)"};
    for (int i = 0; i < LENGTH(bad_tags); i++) {
        assert_contains(shell("IFLAME_TAGS=\"%s\" ./app", bad_tags[i]).err, "IFLAME_TAGS=");
        assert_contains(json("trace.bin"), "\"tags\": {}");
    }
}
END_TEST

START_TEST(a_killed_run_names_its_compiler_without_its_program)
{
    build("clang");
    ck_assert_int_eq(shell("./app and die").status, 137);
    assert_contains(run("rm app; iflame-report --info | grep ^Compiler"), "clang version");
}
END_TEST

START_TEST(what_an_old_trace_lacks_is_null)
{
    const char *facts = json("\"$SOURCE_ROOT\"/tests/reader/fixtures/version-1.bin");
    assert_contains(facts, "\"compiler\": null,\"cpu\": null,\"cpu_count\": null,\"load\": null");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_process_has_the_facts_and_none_the_environment);
    tcase_add_test(tests, a_killed_run_names_its_compiler_without_its_program);
    tcase_add_test(tests, what_an_old_trace_lacks_is_null);
}
