/* The options that ask about one function or one folder, on real programs with planted counts. */
#include "tests/post/sample.h"

/* Each set makes 3 look-ups, and each get 1. */
static void record_store(int sets)
{
    run("mkdir -p src/store src/storefront");
    write_file("src/store/store.c", "void hash(void);\n"
                                    "void lookup(void) { hash(); }\n"
                                    "void set(void) { lookup(); lookup(); lookup(); }\n"
                                    "void get(void) { lookup(); }\n");
    write_file("src/storefront/main.c", "#include <stdlib.h>\n"
                                        "#include <unistd.h>\n"
                                        "void set(void), get(void);\n"
                                        "void hash(void) { usleep(1); }\n"
                                        "int main(int argc, char **argv) {\n"
                                        "    for (int i = atoi(argv[argc - 1]); i > 0; i--) set();\n"
                                        "    for (int i = 0; i < 50; i++) get();\n"
                                        "}\n");
    run("iflame-cc src/*/*.c -o app && ./app %d", sets);
}

static const char *refusal(const char *arguments)
{
    struct outcome outcome = shell("iflame-report %s", arguments);
    ck_assert_int_eq(outcome.status, 2);
    return outcome.err;
}

/* The first column and the name of each row under the headings. */
static const char *counts(const char *arguments, const char *names)
{
    return run("iflame-report %s | sed -nE 's/^ *([>0-9,]+) .*  (%s)( .*|$)/\\1 \\2/p'", arguments, names);
}

START_TEST(callees_have_the_counts_of_the_source)
{
    record_store(100);
    ck_assert_str_eq(counts("--callees main --weight calls", "main|set|get|lookup"),
                     "1 main\n100 set\n50 get\n");
    ck_assert_str_eq(counts("--callees set", "set|get|lookup|hash"), "100 set\n300 lookup\n");
    assert_contains(run("iflame-report --callees lookup --max-depth 3"), "It calls no function");
    assert_contains(refusal("--callees lokup"), "Similar names: lookup");
}

START_TEST(a_count_that_lacks_folded_calls_is_a_lower_bound)
{
    write_file("app.c", "void odd(int); void leaf(void) {}\n"
                        "void even(int n) { leaf(); if (n) odd(n - 1); }\n"
                        "void odd(int n) { even(n - 1); }\n"
                        "int main(void) { even(2000); }\n");
    run("iflame-cc app.c && ./a.out");
    assert_contains(counts("--callees odd", "even"), ">");
    ck_assert_str_eq(counts("--callees main", "even"), "1 even\n");
    json_t *report = parse_json(run("iflame-report --json --per-call odd --collapse-recursion"));
    ck_assert(json_is_null(json_object_get(find_function(report, "even"), "calls_inside_each")));
    ck_assert(json_is_null(json_object_get(find_function(report, "leaf"), "calls_inside_each")));
    json_decref(report);
}

START_TEST(per_call_gives_the_lookups_for_each_set)
{
    record_store(100);
    const char *table = squeeze(run("iflame-report --per-call set --weight calls"));
    assert_contains(table, "for each call of set, which has 100 calls\n");
    assert_contains(table, "calls calls each inside each share self time each");
    assert_contains(table, "\n350 3.5 3 ");
    assert_contains(squeeze(run("iflame-report --per-call set --callees set")), "\n300 3 ");
    assert_contains(squeeze(run("iflame-report --per-call set --tree")), " 300 3 lookup\n");
    assert_contains(run("iflame-report --per-call set --call-sites"), "which has 100 calls\n");
    assert_contains(run("iflame-report --per-call set --csv"), ",3.500000000,3.000000000,");

    json_t *report = parse_json(run("iflame-report --per-call set --json"));
    json_t *lookup = find_function(report, "lookup");
    ck_assert_double_eq(number_at(report, "per_call_count"), 100);
    ck_assert_double_eq(number_at(lookup, "calls"), 350);
    ck_assert_double_eq(number_at(lookup, "calls_each"), 3.5);
    ck_assert_double_eq(number_at(lookup, "calls_inside_each"), 3);
    ck_assert_double_eq_tol(number_at(lookup, "total_each"), number_at(lookup, "total_ns") / 100, 0.01);
    json_decref(report);

    /* The function is counted before the shaping takes it out. */
    report = parse_json(run("iflame-report --per-call set --focus lookup --json"));
    ck_assert_double_eq(number_at(find_function(report, "lookup"), "calls_each"), 3.5);
    ck_assert(json_is_null(json_object_get(find_function(report, "lookup"), "calls_inside_each")));
    json_decref(report);
    assert_contains(refusal("--per-call sett"), "Similar names: set");
    assert_contains(refusal("--per-call set --by-process"), "cannot be combined");
    assert_contains(shell("iflame-report --per-call set --folded").err,
                    "--per-call has no effect on --folded");
}

START_TEST(a_folder_keeps_its_functions_in_every_output)
{
    static const char stacks[] = "get 50\nget;lookup 50\nset 100\nset;lookup 300\n";
    record_store(100);
    static const char *const spellings[] = {"store", "src/store/", "./src/store", "\"$PWD\"/src/store",
                                            "store.c"};
    for (int i = 0; i < LENGTH(spellings); i++)
        ck_assert_str_eq(run("iflame-report --folded --weight calls --in-folder %s", spellings[i]), stacks);
    ck_assert_str_eq(run("iflame-report --folded --weight calls --in-folder storefront"),
                     "main 1\nmain;hash 350\n");
    ck_assert_str_eq(run("iflame-report --folded --weight calls --in-folder storefront --in-folder store"),
                     run("iflame-report --folded --weight calls"));
    ck_assert_uint_eq(sum_folded(run("iflame-report --folded --in-folder store")),
                      sum_folded(run("iflame-report --folded --focus '^[gs]et$'")));

    run("iflame-report --in-folder store -o part.iflame");
    ck_assert_str_eq(run("iflame-report part.iflame --folded --weight calls"), stacks);
    static const char *const outputs[] = {"--table", "--tree", "--csv", "--speedscope", "--callgrind"};
    for (int i = 0; i < LENGTH(outputs); i++) {
        assert_contains(run("iflame-report --in-folder store %s", outputs[i]), "lookup");
        assert_lacks(run("iflame-report --in-folder store %s", outputs[i]), "hash");
    }
    assert_lacks(run("iflame-report --in-folder store --svg"), ">hash");
    ck_assert_str_eq(run("iflame-report --in-folder store --slowest | grep -c 's  hash ' || true"), "0\n");
    ck_assert_str_eq(run("iflame-report part.iflame --slowest | grep -c 's  hash ' || true"), "0\n");

    assert_contains(refusal("--in-folder stor"), "--in-folder 'stor' leaves no function");
    assert_contains(refusal("--in-folder \"$(basename \"$PWD\")\""), "leaves no function");
    assert_contains(shell("iflame-report --in-folder store --in-folder stor").err,
                    "is in --in-folder 'stor'");
}

START_TEST(a_folder_narrows_a_diff_and_its_gates)
{
    record_store(100);
    run("mv trace.bin before.bin && sed -i 's/usleep(1);/&} void more(void) {/; s/get();$/get(), more();/' "
        "src/storefront/main.c && iflame-cc src/*/*.c -o app && ./app 100");
    const char *diff = "iflame-report diff before.bin trace.bin --fail-on calls=1%";
    ck_assert_int_eq(shell("%s --in-folder src/store", diff).status, 0);
    ck_assert_int_eq(shell("%s --in-folder src/storefront", diff).status, 1);
}

static void record_mixed_build(void)
{
    run("mkdir system vendor");
    write_file("system/api.h", "static inline int from_header(int n) { return n * n; }\n");
    write_file("vendor/vendor.c", "void vendored(void) {}\n");
    write_file("plain.c", "void compiled_plainly(void) {}\n");
    write_file("library.c", "void in_library(void) {}\nvoid idle_in_library(void) {}\n");
    write_file("app.c", "#include <api.h>\n"
                        "void vendored(void), compiled_plainly(void), in_library(void);\n"
                        "volatile int sink;\n"
                        "__attribute__((noinline)) void by_name(void) { sink++; }\n"
                        "__attribute__((noinline)) void never_called(void) { sink++; }\n"
                        "static inline void never_reached(void) { sink *= 3; }\n"
                        "__attribute__((noinline)) void counted(void) { sink = from_header(sink); }\n"
                        "int main(int argc, char **argv) {\n"
                        "    by_name(); vendored(); compiled_plainly(); in_library(); counted();\n"
                        "    if (argc > 5) never_called(), never_reached();\n"
                        "}\n");
    run("cc -g -c plain.c && cc -shared -fPIC library.c -o libplain.so && "
        "iflame-cc -O2 -isystem system --iflame-exclude=by_name --iflame-exclude-file=vendor/ app.c "
        "vendor/vendor.c "
        "plain.o -L. -lplain -Wl,-rpath,\"$PWD\" -o app && ./app");
}

static const char *said(const char *arguments)
{
    return shell("iflame-report %s 2>&1", arguments).out;
}

START_TEST(an_uncounted_function_says_why)
{
    static const char *const reasons[][2] = {
        {"by_name", "built with --iflame-exclude=by_name."},
        {"vendored", "built with --iflame-exclude-file=vendor/."},
        {"from_header", "api.h is a system header"},
        {"compiled_plainly", "plain.c was not compiled with iflame-cc"},
        {"in_library", "libplain.so was not built with iflame-cc"},
        {"idle_in_library", "libplain.so was not built with iflame-cc"},
        {"never_called", "never_called is in app, but was never called"},
        {"never_reached", "never_reached is inlined in app, but was never called"},
        {"cuonted", "or was removed as unused. Similar names: counted"},
        {"main --focus counted", "main is not in what --focus counted selects."},
    };
    record_mixed_build();
    for (int i = 0; i < LENGTH(reasons); i++)
        assert_contains(said(text("--callers %s", reasons[i][0])), reasons[i][1]);
    assert_lacks(said("--callers counted"), "counted is");
    assert_contains(said("--per-call from_header"), "system header");
    run("rm app");
    assert_contains(said("--callers never_called"), "is gone or rebuilt");
    assert_contains(said("--callers by_name"), "--iflame-exclude=by_name");
}

START_TEST(a_template_of_the_standard_library_says_why)
{
    write_file("app.cpp",
               "#include <vector>\n"
               "struct Box { void fill() {} } box;\n"
               "int main(int argc, char **) { std::vector<int> all; all.push_back(argc); box.fill(); }\n");
    run("iflame-c++ -O2 app.cpp && IFLAME_SAMPLE=off ./a.out");
    assert_contains(said("--callers std::vector::push_back"), "stl_vector.h is a system header");
    assert_contains(said("--callers fill"), "  Give its whole name. Similar names: Box::fill\n");
    assert_contains(said("--callers push_back"), "::push_back is uninstrumented, since ");
}

START_TEST(info_says_which_modules_are_counted)
{
    record_mixed_build();
    run("iflame-report -o saved.iflame");
    static const char *const inputs[] = {"trace.bin", "saved.iflame", "trace.bin --library-calls"};
    for (int i = 0; i < LENGTH(inputs); i++) {
        assert_contains(squeeze(run("iflame-report --info %s", inputs[i])),
                        "\nCounted app: 2 calls of 2 functions\n");
        assert_contains(run("iflame-report --info %s | grep '^Not counted'", inputs[i]), "libplain.so");
    }
}

START_TEST(what_a_library_calls_back_is_not_said_to_be_outside_it)
{
    write_file("app.c", "#include <stdlib.h>\n"
                        "int compare(const void *a, const void *b) { return *(int *)a - *(int *)b; }\n"
                        "int main(void) { int pair[] = {2, 1}; qsort(pair, 2, sizeof(int), compare); }\n");
    run("iflame-cc app.c && ./a.out");
    json_t *report = parse_json(run("iflame-report --json --per-call qsort 2>/dev/null"));
    ck_assert_double_eq(number_at(find_function(report, "compare"), "calls_each"), 1);
    ck_assert(json_is_null(json_object_get(find_function(report, "compare"), "calls_inside_each")));
    json_decref(report);
    assert_contains(run("iflame-report --callees qsort"), "is listed as a callee of its caller.");
    assert_contains(refusal("diff trace.bin trace.bin --per-call qsort"), "add --library-calls");
}

START_TEST(per_call_says_when_an_input_has_no_counts)
{
    write_file("stacks.folded", "main;set 5\n");
    assert_contains(refusal("stacks.folded --per-call set"), "It needs counts");
}

START_TEST(the_legend_explains_only_notes_that_are_shown)
{
    write_file("app.c", "#include <unistd.h>\n"
                        "void down(int n) { if (n) down(n - 1); }\n"
                        "int main(void) { down(2000); usleep(1); }\n");
    run("iflame-cc app.c && ./a.out");
    assert_contains(run("iflame-report --weight calls"), "folded: ");
    ck_assert_ptr_null(strstr(run("iflame-report --weight calls --callers usleep"), "folded"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, sample_set_up, sample_tear_down);
    tcase_add_test(tests, callees_have_the_counts_of_the_source);
    tcase_add_test(tests, a_count_that_lacks_folded_calls_is_a_lower_bound);
    tcase_add_test(tests, per_call_gives_the_lookups_for_each_set);
    tcase_add_test(tests, a_folder_keeps_its_functions_in_every_output);
    tcase_add_test(tests, a_folder_narrows_a_diff_and_its_gates);
    tcase_add_test(tests, an_uncounted_function_says_why);
    tcase_add_test(tests, a_template_of_the_standard_library_says_why);
    tcase_add_test(tests, info_says_which_modules_are_counted);
    tcase_add_test(tests, what_a_library_calls_back_is_not_said_to_be_outside_it);
    tcase_add_test(tests, per_call_says_when_an_input_has_no_counts);
    tcase_add_test(tests, the_legend_explains_only_notes_that_are_shown);
}
