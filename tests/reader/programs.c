/* Names and frames of real programs, built with the wrapper and recorded by the runtime. */
#include "tests/reader/builder.h"

#include <inttypes.h>
#include <stdlib.h>

#define SOURCES "main.c left/util.c right/util.c"

static const char *const compilers[] = {"gcc", "clang"};

static void record(const char *compiler, const char *flags)
{
    run("cp -R \"$SOURCE_ROOT\"/tests/symbolizer/program/. . && IFLAME_CC=%s iflame-cc %s " SOURCES
        " -o prog && { ./prog; test -s trace.bin; }",
        compiler, flags);
}

static const char calls[] = "main;host;middle;innermost=1 main;host;middle=1 main;host=1 "
                            "main;left;step;from_header=1 main;left;step=1 main;left=1 "
                            "main;right;step;from_header=1 main;right;step=1 main;right=1 main=1\n";

/* The order of a tree's nodes depends on how the calls were counted. */
static const char *sorted_calls(void)
{
    return run("printf '%%s' '%s' | tr ' ' '\\n' | LC_ALL=C sort | xargs", listing(METRIC_CALLS));
}

static int count_frames(const char *name)
{
    int count = 0;
    for (uint32_t i = 0; i < loaded.frames.count; i++)
        count += strcmp(loaded.frames.items[i].name, name) == 0;
    return count;
}

static const struct frame *frame_named(const char *name)
{
    for (uint32_t i = 0; i < loaded.frames.count; i++)
        if (strcmp(loaded.frames.items[i].name, name) == 0)
            return &loaded.frames.items[i];
    ck_abort_msg("no frame %s in %s", name, listing(METRIC_CALLS));
}

static const char *const optimizations[] = {"-O0", "-O2", "-O2 -g -flto -fuse-ld=gold", "-O2 -static"};

START_TEST(tells_statics_apart_and_joins_a_headers_copies)
{
    record(compilers[_i % 2], optimizations[_i / 2]);
    load("trace.bin", false);
    ck_assert_str_eq(sorted_calls(), calls);
    ck_assert_int_eq(count_frames("step"), 2);
    ck_assert_int_eq(count_frames("from_header"), 1);
    assert_contains(frame_named("from_header")->file, "/include/shared.h");
    ck_assert_str_eq(notices(), "");
}
END_TEST

START_TEST(keeps_ids_across_checkouts_compilers_and_flags)
{
    record("gcc", "-O0");
    run("mkdir other && cp -R include left right main.c other && cd other && sed -i '1i int added;' "
        "left/util.c && "
        "IFLAME_CC=clang iflame-cc -O2 right/util.c left/util.c main.c -o prog && { ./prog; test -s "
        "trace.bin; }");
    load("trace.bin", false);
    uint32_t frame_count = loaded.frames.count;
    load("other/trace.bin", false);
    ck_assert_uint_eq(loaded.frames.count, frame_count);
    const char *merged =
        run("iflame-report trace.bin other/trace.bin --json | jq -c '[.functions[].calls] | sort'");
    ck_assert_str_eq(merged, "[2,2,2,2,2,2,2,2,4]\n");
}
END_TEST

START_TEST(keeps_namesakes_apart_when_each_run_calls_one)
{
    write_file("choose.c", "int left(int), right(int); volatile int sink;\n"
                           "int main(int count, char **words) { (count > 1 ? left : right)(1); }\n");
    run("cp -R \"$SOURCE_ROOT\"/tests/symbolizer/program/. . && iflame-cc choose.c left/util.c right/util.c "
        "&& "
        "IFLAME_OUTPUT=right.bin ./a.out && IFLAME_OUTPUT=left.bin ./a.out left");
    load("right.bin", false);
    uint64_t id = frame_named("step")->id;
    load("left.bin", false);
    ck_assert_int_eq(count_frames("step"), 2);
    assert_lacks(run("iflame-report left.bin --json"), text("%016" PRIx64, id));
    assert_contains(run("iflame-report right.bin --json"), text("%016" PRIx64, id));
}
END_TEST

static const struct {
    const char *script;
    const char *notice;
} losses[] = {
    {"rm prog", "prog: deleted or moved since the run, so its source lines are missing"},
    {"gcc -g " SOURCES " -o prog", "prog: rebuilt since the run, so its source lines are missing"},
    {"strip prog", ""},
};

START_TEST(keeps_names_and_counts_without_the_binary)
{
    record("gcc", "-O2 --iflame-no-pass");
    run("%s", losses[_i].script);
    load("trace.bin", false);
    ck_assert_str_eq(sorted_calls(), calls);
    ck_assert_int_eq(count_frames("step"), 2);
    ck_assert_ptr_null(frame_named("main")->file);
    ck_assert_ptr_nonnull(loaded.runs->modules[0].problem);
    ck_assert_uint_eq(loaded.notice_count, losses[_i].notice[0] != '\0');
    assert_contains(notices(), losses[_i].notice);
}
END_TEST

START_TEST(keeps_lines_too_under_the_pass)
{
    record("gcc", "-O2");
    run("%s", losses[_i].script);
    load("trace.bin", false);
    ck_assert_str_eq(sorted_calls(), calls);
    ck_assert_int_eq(count_frames("step"), 2);
    assert_contains(frame_named("main")->file, "/main.c");
    ck_assert_uint_gt(frame_named("main")->line, 0);
    assert_lacks(notices(), "source lines");
}
END_TEST

START_TEST(shows_offsets_until_it_is_given_the_debug_file)
{
    record("gcc", "-O2 --iflame-no-pass");
    run("mkdir debug && objcopy --only-keep-debug prog debug/prog.debug && strip prog && ./prog; test -s "
        "trace.bin");
    const char *offset = run("nm debug/prog.debug | sed -n 's/^0*\\(.*\\) T main$/\\1/p' | tr -d '\\n'");
    load("trace.bin", false);
    ck_assert_int_eq(frame_named(text("prog+0x%s", offset))->kind, FRAME_UNNAMED);
    ck_assert(loaded.notice_count == 1 && loaded.notices[0].kind == NOTICE_HINT);
    assert_contains(run("IFLAME_DEBUG_PATH=debug iflame-report --folded --weight calls"),
                    "main;left;step 1\n");
}
END_TEST

START_TEST(finds_a_binary_that_moved_with_its_trace)
{
    record("gcc", "-O2");
    run("mkdir moved && mv prog trace.bin moved");
    load("moved/trace.bin", false);
    assert_contains(frame_named("main")->file, "/main.c");
    ck_assert_str_eq(notices(), "");
}
END_TEST

START_TEST(finds_the_definition_behind_a_plt_slot)
{
    write_file("part.c", "\nint square(int x) { return x * x; }\n");
    write_file("main.c",
               "int square(int);\n"
               "__attribute__((target_clones(\"avx2\", \"default\"))) int kernel(int x) { return x; }\n"
               "int main(void) { int (*volatile call)(int) = square; return call(0) ? 1 : kernel(0); }\n");
#ifndef __x86_64__
    run("sed -i 's/^__attribute__.*))) //' main.c");
#endif
    run("export IFLAME_CC=%s && iflame-cc -g -fPIC -shared part.c -o libpart.so && "
        "iflame-cc -g -fno-pie -no-pie main.c ./libpart.so -o prog && ./prog && %s",
        compilers[_i % 2], _i < 2 ? ":" : "rm prog");
    load("trace.bin", false);
    ck_assert_str_eq(listing(METRIC_CALLS), "main=1 main;square=1 main;kernel=1");
    ck_assert_str_eq(frame_named("square")->module, "libpart.so");
    ck_assert_uint_eq(frame_named("square")->line, 2);
}
END_TEST

START_TEST(finds_the_definition_of_an_import_that_was_inlined)
{
    write_file("part.h", "inline int square(int x) { return x * x; }\n");
    write_file("part.c", "#include \"part.h\"\nextern int square(int);\n");
    write_file("main.c",
               "#include \"part.h\"\n__attribute__((flatten)) int main(void) { return square(0); }\n");
    /* Under the pass nothing refers to the library, so the linker would drop it. */
    run("iflame-cc -fPIC -shared part.c -o libpart.so && "
        "iflame-cc -O2 -fno-pie -no-pie %s main.c ./libpart.so && ./a.out",
        _i ? "--iflame-no-pass" : "-Wl,--no-as-needed");
    load("trace.bin", false);
    ck_assert_str_eq(listing(METRIC_CALLS), "main=1 main;square=1");
    assert_lacks(run("objdump -d a.out | grep -w -e call -e bl"), "square");
    ck_assert_str_eq(frame_named("square")->module, "libpart.so");
    assert_contains(frame_named("square")->file, "/part.h");
}
END_TEST

START_TEST(names_a_killed_process_from_its_binary)
{
    write_file("main.c",
               "#include <signal.h>\nstatic void die(void) { raise(SIGKILL); }\nint main(void) { die(); }\n");
    run("iflame-cc main.c && ! ./a.out");
    load("trace.bin", false);
    ck_assert_str_eq(listing(METRIC_OPEN), "main=1 main;die=1 main;die;raise=?");
    ck_assert(loaded.runs->ending == RUN_DIED && loaded.runs->threads->stack_depth == 2);
}
END_TEST

START_TEST(keeps_the_ids_of_constructors_across_compilers)
{
    run("{ for i in $(seq 8); do echo \"struct S$i { S$i() {} ~S$i() {} };\"; done; echo 'int main() {'; "
        "for i in $(seq 8); do echo \"S$i s$i;\"; done; echo '}'; } > main.cpp");
    run("for compiler in g++ clang++; do mkdir $compiler && IFLAME_CXX=$compiler iflame-c++ main.cpp -o "
        "$compiler/prog "
        "&& IFLAME_OUTPUT=$compiler.bin $compiler/prog || exit; done");
    load("g++.bin", false);
    uint32_t frame_count = loaded.frames.count;
    load("clang++.bin", false);
    ck_assert_uint_eq(loaded.frames.count, frame_count);
}
END_TEST

void add_tests(TCase *tests)
{
    /* A sample could add a frame or a notice. */
    setenv("IFLAME_SAMPLE", "off", 1);
    tcase_add_loop_test(tests, tells_statics_apart_and_joins_a_headers_copies, 0, 2 * LENGTH(optimizations));
    tcase_add_test(tests, keeps_ids_across_checkouts_compilers_and_flags);
    tcase_add_test(tests, keeps_namesakes_apart_when_each_run_calls_one);
    tcase_add_loop_test(tests, keeps_names_and_counts_without_the_binary, 0, LENGTH(losses));
    tcase_add_loop_test(tests, keeps_lines_too_under_the_pass, 0, LENGTH(losses));
    tcase_add_test(tests, shows_offsets_until_it_is_given_the_debug_file);
    tcase_add_test(tests, finds_a_binary_that_moved_with_its_trace);
    tcase_add_loop_test(tests, finds_the_definition_behind_a_plt_slot, 0, 4);
    tcase_add_loop_test(tests, finds_the_definition_of_an_import_that_was_inlined, 0, 2);
    tcase_add_test(tests, names_a_killed_process_from_its_binary);
    tcase_add_test(tests, keeps_the_ids_of_constructors_across_compilers);
}
