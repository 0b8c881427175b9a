/* What holds for every imported format. */
#include "tests/import/checks.h"
#include "tests/reader/exercise.h"

#include <stdio.h>

enum { TEXT_SAMPLE_COUNT = 4 };

static const struct {
    const char *file, *function;
} samples[] = {
    {"stacks.folded", "read line"},
    {"script.txt", "Box::put"},
    {"samples.hprof.txt", "org.example.Shop.main"},
    {"times.hprof.txt", "org.example.Cart.add"},
    {"samples.hpl", "org.example.Shop.main"},
};

static const char *const savings[] = {
    "gzip",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "printf '\\357\\273\\277'; cat",
    "printf '\\377\\376'; sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16LE",
    "{ printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE; } | gzip",
    "printf '\\n# a comment\\n \\n'; sed 's/$/ \\t/'; printf '\\n\\n# the end'",
    "sed G",
    "expand",
    "unexpand -a",
    "sed 's/^[ \t]*//'",
    "sed 's/^/    /'",
    "sed 's/^/\t/'",
    "sed '/^$/d'",
    "sed 's/[ \t][ \t]*/ /g; s/ $//'",
    "expand | sed 's/ /\u00a0/g'",
    "printf %s \"$(cat)\"",
};

START_TEST(ordinary_files_read_as_clean_ones)
{
    copy_samples();
    const char *report = "iflame-report - --folded --by-thread --lines 2>&1";
    const char *clean = run("%s < %s", report, samples[_i].file);
    assert_contains(clean, samples[_i].function);
    for (int i = 0; i < LENGTH(savings); i++)
        ck_assert_str_eq(run("{ %s; } < %s | %s", savings[i], samples[_i].file, report), clean);
}

START_TEST(every_view_takes_it)
{
    copy_samples();
    const char *file = samples[_i].file, *function = samples[_i].function;
    static const char *const views[] = {"table", "tree", "json",       "csv",
                                        "svg",   "html", "speedscope", "callgrind"};
    for (int i = 0; i < LENGTH(views); i++)
        assert_contains(run("iflame-report %s --%s", file, views[i]), function);
    assert_contains(run("iflame-report %s --callers '%s'", file, function), function);
    assert_contains(run("gzip < %s > in.gz && iflame-report in.gz --info", file), "Paths");
    assert_contains(run("iflame-report %s --pprof | iflame-report - --tree", file), function);
    ck_assert_str_eq(
        run("iflame-report %s --trace -o saved.bin && iflame-report saved.bin --folded --by-thread", file),
        run("iflame-report %s --folded --by-thread", file));
    bool has_counts = strstr(run("iflame-report %s", file), "calls");
    ck_assert_int_eq(has_counts, strcmp(file, "times.hprof.txt") == 0);
    assert_refused(text("iflame-report %s --since saved.bin", file), "--since needs an iflame trace");
}

START_TEST(a_diff_finds_what_grew)
{
    write_file("before", "main;parse 5000\nmain;print 5000\n");
    write_file("after", "main;parse 20000\nmain;print 5000\nmain;new 700\n");
    const char *diff = run("iflame-report diff before after");
    assert_contains(diff, "(x4");
    assert_contains(diff, "new");
    copy_samples();
    ck_assert_int_eq(
        shell(
            "sed 's/ 700 / 701 /' times.hprof.txt | iflame-report diff times.hprof.txt - --fail-on calls=0%%")
            .status,
        1);
    run("iflame-report diff times.hprof.txt times.hprof.txt --fail-on calls=0%%");
}

START_TEST(its_costs_join_counts)
{
    write_file("app.c", "__attribute__((noinline)) void app(void) { __asm__(\"\"); }\n"
                        "int main(void) { app(); app(); }\n");
    run("iflame-cc app.c -o app && IFLAME_SAMPLE=off ./app");
    write_file("folded", "_start;main;app.part.0 30\n_start;main 10\n");
    write_file("script", "app 7 1.5: 30 cpu-clock:\n\t1 app (/old)\n\t2 main (/old)\n\n"
                         "app 7 1.6: 10 cpu-clock:\n\t2 main (/old)\n\n");
    static const char *const inputs[] = {"folded", "script"};
    for (int i = 0; i < LENGTH(inputs); i++) {
        ck_assert_str_eq(run("iflame-report trace.bin --times-from %s --folded", inputs[i]),
                         "main 10\nmain;app 30\n");
        ck_assert_str_eq(run("iflame-report trace.bin --times-from %s --folded --weight calls", inputs[i]),
                         "main 1\nmain;app 2\n");
    }
    assert_contains(shell("iflame-report trace.bin folded").err,
                    "trace.bin has no samples, so it adds nothing");
}

START_TEST(other_files_are_refused_with_a_cause)
{
    assert_refused("printf 'Dear all,\\nsee you\\nin room 12\\nsoon.\\n' | iflame-report -",
                   "nor a profile in a known format");
    assert_refused("echo '# nothing' | iflame-report -", "only blank lines and comments");
    assert_refused("printf 'PERFILE2\\0' | iflame-report -", "perf script -i");
    assert_refused("yes 'a;b 1' | head -n 9999 | gzip | head -c 60 | iflame-report -", "cut short");
    assert_refused("yes \"# $(printf %0999d 0)\" | gzip -4 | iflame-report -", "limit");
}

/* Inverted in full, the stack would have 200 million paths, which is past the limit. */
START_TEST(every_view_inverts_a_deep_stack)
{
    run("{ seq -f f%%g -s ';' 20000 | tr -d '\\n'; echo ' 5'; } > deep");
    ck_assert_str_eq(run("iflame-report deep --invert --folded | tr ';' '\\n' | sed -n '1p; $p'"),
                     "f20000\nf1 5\n");
    static const char *const views[] = {"--tree",           "--svg",           "--speedscope",
                                        "diff deep --tree", "diff deep --svg", "diff deep --html"};
    for (int i = 0; i < LENGTH(views); i++)
        run("iflame-report %s deep --invert > out && grep -q f20000 out", views[i]);
}

/* Every frame has a value, so the inverted tree has half a million paths. */
START_TEST(a_diff_cuts_both_inverted_sides_alike)
{
    run("awk 'BEGIN { for (i = 1; i <= 1000; i++) print stack = stack \"f\" i \";\", i }' > old && sed "
        "'$s/1000$/90000/' old > new");
    assert_contains(run("iflame-report old --invert --tree -n 5"), "of more than");
    struct outcome outcome = shell("iflame-report diff old new --invert --tree > out && grep -c ' f1$' out");
    ck_assert_str_eq(outcome.out, "2\n");
    assert_contains(outcome.err, "followed only the heaviest");
    ck_assert_str_eq(run("iflame-report old --invert --folded --max-depth 2 | sed -n 1,3p"),
                     "f1 1\nf1000;f999 1000\nf100;f99 100\n");
}

/* The fuzzer goes further. */
START_TEST(no_damage_breaks_the_reader)
{
    copy_samples();
    uint8_t whole[4096], bytes[sizeof(whole)];
    FILE *file = fopen(samples[_i].file, "rb");
    size_t size = fread(whole, 1, sizeof(whole), file);
    fclose(file);
    ck_assert(exercise_reader(whole, size));
    uint64_t seed = 6;
    for (int round = 0; round < 500; round++) {
        memcpy(bytes, whole, size);
        for (int i = 0; i < 3; i++)
            bytes[next_random(&seed) % size] = whole[next_random(&seed) % size];
        exercise_reader(bytes, round % 2 ? size : next_random(&seed) % size);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ordinary_files_read_as_clean_ones, 0, TEXT_SAMPLE_COUNT);
    tcase_add_loop_test(tests, every_view_takes_it, 0, LENGTH(samples));
    tcase_add_test(tests, a_diff_finds_what_grew);
    tcase_add_test(tests, its_costs_join_counts);
    tcase_add_test(tests, other_files_are_refused_with_a_cause);
    tcase_add_test(tests, every_view_inverts_a_deep_stack);
    tcase_add_test(tests, a_diff_cuts_both_inverted_sides_alike);
    tcase_add_loop_test(tests, no_damage_breaks_the_reader, 0, LENGTH(samples));
}
