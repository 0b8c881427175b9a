/* The main function of every test program. It runs the tests, and prints a line for each in the Test Anything
 * Protocol (TAP), which run_suites.sh counts.
 *
 * Usage: PROGRAM [--clock | --no-clock]    only the clock tests, or all but those */
#include "tests/support/harness.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A program may leave out either. */
#pragma weak add_tests
#pragma weak add_clock_tests

enum {
    TIMEOUT_SECONDS = 600, /* only there to end a hang */
    MESSAGE_LIMIT = 1 << 16,
    EXIT_SKIPPED = 77, /* as meson expects */
};

enum verdict { PASSED, SKIPPED, FAILED, VERDICTS };

static char scratch_root[PATH_MAX];

const char *shared_folder(void)
{
    return scratch_root;
}

static void enter_scratch_folder(void)
{
    char *folder = (char *)text("%s/XXXXXX", scratch_root);
    ck_assert(mkdtemp(folder) != NULL && chdir(folder) == 0);
}

/* Settings of the person running the tests must not reach the tools. */
static void clear_settings(void)
{
    for (char **entry = environ; *entry;) {
        if (strncmp(*entry, "IFLAME_", strlen("IFLAME_")) == 0)
            unsetenv(text("%.*s", (int)strcspn(*entry, "="), *entry));
        else
            entry++;
    }
}

static void add_group(Suite *suite, const char *name, void (*add)(TCase *))
{
    if (!add)
        return;
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, enter_scratch_folder, skip_if_incomplete);
    add(tests);
    suite_add_tcase(suite, tests);
}

/* What Check knows of a test, but tells only in its XML log. */
struct logged_test {
    const char *name;
    long index;     /* its _i */
    double seconds; /* negative unless the test has reached its end */
};

/* Returns what follows the next such tag, and moves there. */
static const char *next_element(const char **log, const char *tag)
{
    const char *found = strstr(*log, tag);
    return *log = found ? found + strlen(tag) : "";
}

static struct logged_test next_logged_test(const char **log)
{
    const char *name = next_element(log, "<id>");
    struct logged_test test = {.name = text("%.*s", (int)strcspn(name, "<"), name)};
    test.index = strtol(next_element(log, "<iteration>"), NULL, 10);
    test.seconds = strtod(next_element(log, "<duration>"), NULL);
    return test;
}

static void print_comment(const char *lines)
{
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("# %.*s\n", length, lines);
        lines += length + (lines[length] != '\0');
    }
}

static enum verdict print_result(int number, TestResult *result, struct logged_test test)
{
    const char *title = text("%d - %s:%ld", number, test.name, test.index);
    if (unmet_need(result)) {
        printf("ok %s # SKIP needs %s\n", title, unmet_need(result));
        return SKIPPED;
    }
    /* Check takes an exit(0) in the middle of a test for a pass. */
    bool seems_passed = tr_rtype(result) == CK_PASS;
    if (seems_passed && test.seconds >= 0) {
        printf("ok %s (%.2f s)\n", title, test.seconds);
        return PASSED;
    }
    printf("not ok %s\n", title);
    print_comment(text("%s:%d: %s%s", tr_lfile(result), tr_lno(result),
                       tr_rtype(result) == CK_FAILURE ? "" : "after this point: ",
                       seems_passed ? "Early exit with return value 0" : tr_msg(result)));
    return FAILED;
}

/* Returns the program's exit status. */
static int print_results(SRunner *runner, const char *log)
{
    int count = srunner_ntests_run(runner), counts[VERDICTS] = {0};
    TestResult **results = srunner_results(runner);
    printf("TAP version 13\n1..%d\n", count);
    for (int i = 0; i < count; i++)
        counts[print_result(i + 1, results[i], next_logged_test(&log))]++;
    free(results);
    printf("# %d passed, %d skipped, %d failed\n", counts[PASSED], counts[SKIPPED], counts[FAILED]);
    return counts[FAILED] || !count ? EXIT_FAILURE : counts[PASSED] ? EXIT_SUCCESS : EXIT_SKIPPED;
}

static int run_suite(Suite *suite)
{
    const char *log = text("%s/results.xml", scratch_root);
    SRunner *runner = srunner_create(suite);
    srunner_set_xml(runner, log);
    srunner_run_all(runner, CK_SILENT);
    int status = print_results(runner, read_file(log));
    srunner_free(runner);
    return status;
}

int main(int argc, char **argv)
{
    bool only_clock = argc == 2 && strcmp(argv[1], "--clock") == 0;
    bool no_clock = argc == 2 && strcmp(argv[1], "--no-clock") == 0;
    if (argc > 1 && !only_clock && !no_clock) {
        fprintf(stderr, "usage: %s [--clock | --no-clock]\n", argv[0]);
        return EXIT_FAILURE;
    }
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch_root, sizeof scratch_root, "%s/iflame-test-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(scratch_root)) {
        perror(scratch_root);
        return EXIT_FAILURE;
    }
    clear_settings();
    check_set_max_msg_size(MESSAGE_LIMIT);

    Suite *suite = suite_create(program_invocation_short_name);
    if (!only_clock)
        add_group(suite, "ordinary", add_tests);
    if (!no_clock)
        add_group(suite, "clock", add_clock_tests);
    int status = run_suite(suite);

    bool cleaned = system(text("chmod -R u+rwx '%s' && rm -rf '%s'", scratch_root, scratch_root)) == 0;
    return cleaned ? status : EXIT_FAILURE;
}
