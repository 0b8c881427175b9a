/* A merge of builds pairs the OpenMP regions of an edited function as a diff does. */
#include "tests/support/harness.h"

/* The first region has two threads and the second three. An argument of "1" or "2" runs only that one. */
static void build(int added_lines)
{
    write_file("edited.c",
               text("void leaf(void) {}\n"
                    "int main(int count, char **words) { int only = count > 1 ? *words[1] : 0;%.*s\n"
                    "if (only != '2')\n#pragma omp parallel num_threads(2)\nleaf();\n"
                    "if (only != '1')\n#pragma omp parallel num_threads(3)\nleaf();\n}\n",
                    added_lines, "\n\n\n"));
    run("iflame-cc -O2 -fopenmp edited.c");
}

/* Makes NAME.bin, and saves it as NAME.saved. */
static void record(const char *name, const char *argument)
{
    run("OMP_WAIT_POLICY=passive IFLAME_TIMING=off IFLAME_OUTPUT=%s.bin ./a.out %s && "
        "iflame-report %s.bin --trace -o %s.saved",
        name, argument, name, name);
}

static const char *counts_of_regions(const char *inputs)
{
    return run("iflame-report %s --json >json && "
               "jq -jc '[.functions[] | select(.name == \"main [parallel]\") | .calls] | sort' json",
               inputs);
}

/* One more line gives both regions new distances, and three put the first where the second was. */
START_TEST(the_regions_of_an_edited_function_stay_themselves)
{
    for (int added = 0; added <= 3; added += added ? 2 : 1) {
        build(added);
        record(text("%d", added), "");
    }
    static const char *const merges[] = {"0.bin 1.bin",   "0.bin 3.bin",   "3.bin 0.bin",
                                         "0.saved 3.bin", "0.bin 3.saved", "1.saved 3.saved"};
    for (int i = 0; i < LENGTH(merges); i++)
        ck_assert_str_eq(counts_of_regions(merges[i]), "[4,6]");
    run("iflame-report 0.bin 3.bin --trace -o both");
    ck_assert_str_eq(counts_of_regions("both 1.bin 3.saved"), "[8,12]");
    run("iflame-report diff 0.saved 3.bin --fail-on 'calls:*=0%%'");
}
END_TEST

START_TEST(runs_of_one_build_that_ran_other_regions_keep_them_apart)
{
    build(0);
    record("first", "1");
    record("second", "2");
    ck_assert_str_eq(counts_of_regions("first.bin second.bin"), "[2,3]");
    ck_assert_str_eq(counts_of_regions("first.saved second.saved"), "[2,3]");
    ck_assert_str_eq(counts_of_regions("first.saved second.bin"), "[2,3]");
    build(3);
    record("edited", "");
    ck_assert_str_eq(counts_of_regions("first.bin second.saved edited.bin"), "[4,6]");
}
END_TEST

/* As above, in a function that has another below it. The added lines are above that function. */
static void build_with_neighbour(int added_lines)
{
    write_file("edited.c", text("void leaf(void);%.*s\n"
                                "int main(int count, char **words) { int only = count > 1 ? *words[1] : 0;\n"
                                "if (only != '2')\n#pragma omp parallel num_threads(2)\nleaf();\n"
                                "if (only != '1')\n#pragma omp parallel num_threads(3)\nleaf();\n}\n"
                                "void leaf(void) {}\n",
                                added_lines, "\n\n\n"));
    run("iflame-cc -O2 -fopenmp edited.c");
}

START_TEST(builds_that_ran_other_regions_of_an_unedited_function_keep_them_apart)
{
    build_with_neighbour(0);
    record("first", "1");
    build_with_neighbour(3);
    record("second", "2");
    static const char *const merges[] = {"first.bin second.bin", "second.bin first.bin",
                                         "first.saved second.bin", "first.saved second.saved"};
    for (int i = 0; i < LENGTH(merges); i++)
        ck_assert_str_eq(counts_of_regions(merges[i]), "[2,3]");
}
END_TEST

/* The three lines put the first region where the second was. */
START_TEST(an_edit_above_a_function_does_not_move_its_regions)
{
    build_with_neighbour(0);
    record("both", "");
    build_with_neighbour(3);
    record("first", "1");
    ck_assert_str_eq(counts_of_regions("both.bin first.bin"), "[3,4]");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_regions_of_an_edited_function_stay_themselves);
    tcase_add_test(tests, runs_of_one_build_that_ran_other_regions_keep_them_apart);
    tcase_add_test(tests, builds_that_ran_other_regions_of_an_unedited_function_keep_them_apart);
    tcase_add_test(tests, an_edit_above_a_function_does_not_move_its_regions);
}
