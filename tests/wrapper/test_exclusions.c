/* Which functions a pass counts: the same ones under every compiler. */
#include "tests/wrapper/toolchains.h"

#define NAMES "\"$SOURCE_ROOT/tests/wrapper/programs/names.cpp\""

START_TEST(excludes_whole_names_in_c)
{
    use_toolchain(_i);
    write_file("main.c", "int parse_row(void) { return 0; }\n"
                         "static int (*parse(void))(void) { return parse_row; }\n"
                         "static inline int reparse(void) { return parse()(); }\n"
                         "int main(void) { return reparse(); }\n");
    const char *expected = "main 1\nmain;reparse 1\nmain;reparse;parse_row 1\n";
    assert_builds("iflame-cc -O2 --iflame-exclude=parse main.c", expected);
    assert_builds("iflame-cc -O2 -flto -g0 --iflame-exclude=parse --iflame-exclude=row main.c", expected);
    assert_contains(run("iflame-report --info"), "parse");
    run("iflame-cc --iflame-exclude=parse -c main.c");
    ck_assert_str_eq(hooked_functions("main.o"), "main\nparse_row\nreparse\n");
}
END_TEST

START_TEST(excludes_names_outside_ascii)
{
    use_toolchain(_i);
    write_file("main.c", "int café(void) { return 0; }\nint été(void) { return 0; }\n"
                         "int main(void) { return café() + été(); }\n");
    assert_builds("iflame-cc --iflame-exclude=café main.c", "main 1\nmain;été 1\n");
    assert_builds("iflame-cc --iflame-exclude=été main.c", "main 1\nmain;café 1\n");
}
END_TEST

START_TEST(excludes_a_coroutine_with_its_parts)
{
    use_toolchain(_i);
    ck_assert_str_eq(run("iflame-c++ -std=c++20 --iflame-exclude=steps "
                         "\"$SOURCE_ROOT\"/tests/conformance/cases/coroutine_cpp20/main.cpp 2>&1"),
                     "");
    const char *calls = calls_of("./a.out");
    assert_contains(calls, "\nmain;drive;work 2\n");
    assert_lacks(calls, "steps");
}
END_TEST

START_TEST(excludes_whole_names_in_cxx)
{
    use_toolchain(_i);
    write_file("list",
               "# the hot ones\n\n  parse\r\nio::twice\nio::Box<int>::open\nio::Box::operator<\nfar_right\n"
               "(anonymous namespace)::hidden\nio::Implicit::~Implicit\nio::Member::Member\nreparse\n");
    const char *expected = "main 1\n"
                           "main;far_left 1\n"
                           "main;io::Box<int>::operator<< 1\n"
                           "main;io::Implicit::Implicit 1\n"
                           "main;io::Member::~Member 1\n"
                           "main;io::parse 1\n"
                           "main;parse_row 1\n";
    assert_builds("iflame-c++ --iflame-exclude-from=list " NAMES, expected);
    assert_builds("iflame-c++ -O2 -g3 --iflame-exclude-from=list " NAMES, expected);
}
END_TEST

#define MEMBER "struct M { M() {} ~M() {} };\n"

START_TEST(excludes_one_implicit_member_wherever_its_class_is)
{
    use_toolchain(_i);
    write_file("main.cpp", MEMBER "namespace { struct Hidden { M m; }; }\n"
                                  "void make(int) { struct Inner { M m; } inner; }\n"
                                  "int main() { struct Local { M m; } local; Hidden hidden; make(0); }\n");
    write_file("list", "M::M\nM::~M\nmain::Local::Local\nmake(int)::Inner::~Inner\n"
                       "(anonymous namespace)::Hidden::Hidden\n");
    assert_builds("iflame-c++ -O2 --iflame-exclude-from=list main.cpp",
                  "main 1\nmain;(anonymous namespace)::Hidden::~Hidden 1\nmain;main::Local::~Local 1\n"
                  "main;make 1\nmain;make;make(int)::Inner::Inner 1\n");
}
END_TEST

/* gcc's name for the lambda has "Node::Node" in it, and the demangled one does not. */
START_TEST(gcc_takes_nothing_for_its_own_spelling_of_a_name)
{
    use_toolchain(GCC);
    write_file("main.cpp", MEMBER "struct Node { typedef int *NodePtr; M m; };\nstruct Leaf { M m; };\n"
                                  "void walk(Node::NodePtr p) { [](Node::NodePtr) {}(p); }\n"
                                  "int main() { Node node; Leaf leaf; walk(0); }\n");
    write_file("list", "M::M\nM::~M\nNode::Node\nLeaf::Leaf\n");
    assert_builds("iflame-c++ -O2 --iflame-exclude-from=list main.cpp",
                  "main 1\nmain;Leaf::~Leaf 1\nmain;Node::~Node 1\nmain;walk 1\n"
                  "main;walk;walk(int*)::{lambda(int*)#1}::operator() 1\n");
}
END_TEST

START_TEST(takes_back_every_name_that_reports_print)
{
    use_toolchain(_i);
    run("iflame-c++ " NAMES " && ./a.out");
    run("iflame-report --folded --weight calls | sed 's/ [0-9]*$//; s/.*;//' | grep -vx main > list");
    ck_assert_str_eq(run("sort -u list | wc -l"), "17\n");
    run("iflame-report --folded --weight calls --full-names | sed 's/ [0-9]*$//' | tr ';' '\\n' | grep -vx "
        "main > full");
    assert_contains(run("cat full"), "parse(int)");
    assert_builds("iflame-c++ --iflame-exclude-from=list " NAMES, "main 1\n");
    assert_builds("iflame-c++ --iflame-exclude-from=full " NAMES, "main 1\n");
}
END_TEST

START_TEST(tells_parameters_from_the_parentheses_of_a_name)
{
    use_toolchain(_i);
    write_file("main.cpp", "namespace { struct Call { void operator()(int) const {} void kept() {} }; }\n"
                           "void take(void (*)(int, char *)) {}\n"
                           "int main() { Call()(1); Call().kept(); take(nullptr); }\n");
    const char *expected = "main 1\nmain;(anonymous namespace)::Call::kept 1\n";
    write_file("list", "(anonymous namespace)::Call::operator()\n::take()\n");
    assert_builds("iflame-c++ --iflame-exclude-from=list main.cpp", expected);
    write_file("list", "(anonymous namespace)::Call::operator()(int) const\ntake(void (*)(int, char *))\n");
    assert_builds("iflame-c++ --iflame-exclude-from=list main.cpp", expected);
}
END_TEST

START_TEST(reads_exclusion_files_as_editors_save_them)
{
    static const char *const lists[] = {
        "\ufeffstep\r\nfile:main.c\r\n",
        "\ufeff# joined\nstep\n\ufefffile:main.c",
        "# old line ends\rstep\rfile:main.c\r",
        "step  # small, and hot\nfile:main.c\t# dull\n",
        "\"step\"\nFile:main.c\n",
        "\u201cstep\u201d,\nFILE : 'main.c'\n",
        "\u00a0step();\u00a0# copied\n\"file:main.c\"\n",
    };
    use_toolchain(GCC);
    write_sample();
    for (int i = 0; i < LENGTH(lists); i++) {
        write_file("list", lists[i]);
        assert_builds("iflame-cc --iflame-exclude-from=list main.c work.c", "work 3\n");
    }
    run("echo step | iconv -t UTF-16 > list");
    assert_contains(failure_of("iflame-cc --iflame-exclude-from=list -c work.c"), "save the file as UTF-8");
}
END_TEST

START_TEST(refuses_lists_and_patterns_as_names)
{
    use_toolchain(_i);
    write_sample();
    assert_contains(failure_of("iflame-cc -c work.c --iflame-exclude=step,work"),
                    "cannot exclude 'step,work'");
    assert_contains(failure_of("iflame-cc -c work.c '--iflame-exclude=st*'"), "no wildcard");
    run("iflame-cc -c work.c '--iflame-exclude=Map<int, char*>::at' '--iflame-exclude=Box::operator*'");
}
END_TEST

static const char *const hopeless[][2] = {
    {"int step()", "return type"},
    {"static inline int step(void)", "return type"},
    {"std::vector<int> step()", "return type"},
    {"bool operator==", "return type"},
    {"int construct()", "return type"},
    {"int restrict_it", "return type"},
    {"step volatile_read", "one whole function name"},
    {"step const", "one whole function name"},
    {"step() constant", "one whole function name"},
    {"geo::P::operator+ geo::P::operator-", "one whole function name"},
    {"P::operator+,P::operator-", "one whole function name"},
    {"P::operator bool P::operator int", "one whole function name"},
    {"P::operator new step", "one whole function name"},
    {"P::operator+*", "no wildcard"},
    {"my::operator_new *", "no wildcard"},
    {"operators*", "no wildcard"},
    {"step@", "one whole function name"},
    {"step@M work@M", "one whole function name"},
    {"step work", "one whole function name"},
    {"step\twork", "one whole function name"},
    {"step() work()", "one whole function name"},
    {"main;step", "one whole function name"},
    {"- step", "one whole function name"},
    {"\u2022step", "one whole function name"},
    {"step:12", "one whole function name"},
    {"step(", "one whole function name"},
    {"\"step", "one whole function name"},
    {"Box::", "one whole function name"},
    {"caf\xe9", "UTF-8"},
    {"work.c", "file:TEXT"},
    {"vendor/", "file:TEXT"},
    {"file:", "a part of a path"},
    {"file:*.c", "no wildcard"},
    {"file:vendor\\a.c", "backslash"},
    {"file:~/vendor", "not expanded"},
};

START_TEST(an_exclusion_that_cannot_match_is_refused_with_its_line)
{
    use_toolchain(GCC);
    write_sample();
    for (int i = 0; i < LENGTH(hopeless); i++) {
        write_file("list", text("# hot\r\n\r\n%s\r\n", hopeless[i][0]));
        const char *message = failure_of("iflame-cc --iflame-exclude-from=list -c work.c");
        assert_contains(message, "list:3: cannot exclude");
        assert_contains(message, hopeless[i][1]);
    }
    assert_contains(failure_of("IFLAME_FLAGS=--iflame-exclude=file:work.c iflame-cc -c work.c"),
                    "--iflame-exclude-file");
    assert_contains(failure_of("iflame-cc -c work.c '--iflame-exclude-file=*.c'"), "no wildcard");
    assert_contains(failure_of("iflame-cc -c work.c --iflame-exclude-file=file:work.c"), "leave out 'file:'");
    run("echo step | iconv -t UTF-16LE > list");
    assert_contains(failure_of("iflame-cc --iflame-exclude-from=list -c work.c"), "save the file as UTF-8");
}
END_TEST

START_TEST(an_exclusion_that_matches_nothing_here_is_silent)
{
    use_toolchain(GCC);
    write_sample();
    write_file(
        "list",
        "absent\nfile::open\nFile::open\nBox::operator unsigned long\noperator new[]\noperator,\n"
        "Box::get() const &::{lambda(int, char*)#2}::operator()\n{unnamed type#1}::f\nmain::$_0::__invoke\n"
        "Map<unsigned int, Box<char const*> >::at(int) const\nsteps [resume]\n.omp_outlined.\n"
        "TLS init function for x\nfile:my folder/\n");
    ck_assert_str_eq(run("iflame-cc --iflame-exclude-from=list -c work.c 2>&1"), "");
}
END_TEST

static const char *const unusual_names[] = {
    "hot@M",
    "B@M::m",
    "B@app.core:part.one<int>::~B",
    "io::f@M:part(int) const::{lambda()#1}::operator()",
    "operator+@M",
    "initializer for module M",
    "name[abi:cxx11](int)",
    "f(int, char*)::Local::get",
    "Box::get() const volatile && noexcept",
    "Box::operator char const*",
    "Box::operator void (*)(int)",
    "Box::operator bool() const::{lambda()#1}::operator()",
    "Box::operator< <int>",
    "Box::operator/=",
    "Box::operator delete[](void*)",
    "Box::operator co_await",
    "operator\"\" _km",
    "Call<&Box::operator> >::run",
    "g<2>(B<(2)>=(1)>, B<(2)<(9)>)::Local::get",
    "my::operator_new",
    "a\u200cb::a\u203fb",
    "_Zbad",
    "file:a.c:12",
    "file:a.c,b.c",
};

START_TEST(an_exclusion_that_could_match_is_accepted)
{
    use_toolchain(GCC);
    write_sample();
    for (int i = 0; i < LENGTH(unusual_names); i++) {
        write_file("list", unusual_names[i]);
        ck_assert_str_eq(shell("iflame-cc --iflame-exclude-from=list -c work.c").err, "");
    }
}
END_TEST

START_TEST(every_function_of_the_cxx_library_can_be_named)
{
    use_toolchain(GCC);
    write_sample();
    run("nm -D --defined-only \"$(g++ -print-file-name=libstdc++.so)\" | awk '$2 ~ /[TW]/ { print $3 }' | "
        "sed 's/@.*//' > list && test $(wc -l < list) -gt 1000");
    ck_assert_str_eq(shell("iflame-cc --iflame-exclude-from=list -E work.c -o work.i").err, "");
}
END_TEST

START_TEST(a_blank_may_precede_the_sign_of_an_operator)
{
    use_toolchain(GCC);
    write_file("main.cpp",
               "struct P {};\nint operator<(P, P) { return 0; }\nint main() { return P() < P(); }\n");
    assert_builds("iflame-c++ '--iflame-exclude=operator <' main.cpp", "main 1\n");
}
END_TEST

START_TEST(takes_a_mangled_name)
{
    use_toolchain(GCC);
    write_file("main.cpp", "int step(int) { return 0; }\nint main() { return step(1); }\n");
    assert_builds("iflame-c++ --iflame-exclude=_Z4stepi main.cpp", "main 1\n");
}
END_TEST

START_TEST(excludes_files)
{
    use_toolchain(_i);
    run("mkdir -p vendor_project/vendor");
    write_file("vendor_project/vendor/a,b.h", "static inline int borrowed(void) { return 0; }\n");
    write_file("vendor_project/main.c", "#include \"vendor/a,b.h\"\nint main(void) { return borrowed(); }\n");
    static const char *const arguments[] = {
        "--iflame-exclude-file=vendor main.c",
        "--iflame-exclude-file=vendor $PWD/main.c",
        "--iflame-exclude-file=/vendor/ main.c",
        "--iflame-exclude-file=a,b.h main.c",
        "--iflame-exclude-file=$PWD/vendor/ $PWD/main.c -ffile-prefix-map=$PWD=/elsewhere",
        "--iflame-exclude-from=../list main.c",
    };
    write_file("list", "file: vendor/\n");
    for (int i = 0; i < LENGTH(arguments); i++)
        assert_builds(text("cd vendor_project && iflame-cc %s -o ../a.out", arguments[i]), "main 1\n");
    assert_builds("iflame-cc vendor_project/main.c --iflame-exclude-file=main.c", "borrowed 1\n");
}
END_TEST

START_TEST(reports_exclusions_made_at_compile_time)
{
    use_toolchain(_i);
    write_sample();
    run("iflame-cc -c work.c --iflame-exclude=step --iflame-exclude=absent && "
        "IFLAME_FLAGS=--iflame-exclude-file=main.c iflame-cc -c main.c");
    assert_builds("iflame-cc main.o work.o -Wl,--gc-sections", "work 3\n");
    const char *info = run("iflame-report --info");
    assert_contains(info, "step");
    assert_contains(info, "main.c");
    assert_lacks(info, "absent");
}
END_TEST

START_TEST(leaves_system_headers_alone)
{
    use_toolchain(_i);
    run("mkdir library");
    write_file("library/library.h", "static inline int helper(void) { return 0; }\n");
    write_file("main.c",
               "#include <endian.h>\n#include <library.h>\n"
               "int main(int count, char **values) { return helper() + !__uint32_identity(count); }\n");
    assert_builds("iflame-cc -isystem library main.c", "main 1\n");
    assert_builds("iflame-cc -O2 -isystem $PWD/library main.c -ffile-prefix-map=$PWD=.", "main 1\n");
    assert_builds("C_INCLUDE_PATH=$PWD/library iflame-cc main.c", "main 1\n");
    assert_builds("iflame-cc -I library main.c", "main 1\nmain;helper 1\n");
    assert_builds("iflame-cc -isystem $PWD -I library main.c", "main 1\nmain;helper 1\n");
    assert_builds("iflame-cc --iflame-system-headers -isystem library main.c",
                  "main 1\nmain;__uint32_identity 1\nmain;helper 1\n");
}
END_TEST

START_TEST(keeps_user_files_that_look_like_system_headers)
{
    use_toolchain(_i);
    run("mkdir -p root/usr/include include source/deep/include");
    write_file("root/usr/include/mine.h",
               "#include <endian.h>\nstatic int mine(void) { return __uint32_identity(0); }\n");
    write_file("main.c", "#include <mine.h>\nint main(void) { return mine(); }\n");
    run("sed 's|<mine.h>|\"usr/include/mine.h\"|' main.c > root/main.c && cp main.c root/usr/include/ && "
        "cp root/usr/include/mine.h source/deep/include/ && "
        "sed 's|<mine.h>|\"deep/include/mine.h\"|' main.c > source/main.c");
    static const char *const arguments[] = {
        "-I root/usr/include main.c",
        "root/main.c",
        "-I root/usr/include $PWD/root/usr/include/main.c",
        "-isystem include source/main.c",
    };
    for (int i = 0; i < LENGTH(arguments); i++)
        assert_builds(text("iflame-cc %s", arguments[i]), "main 1\nmain;mine 1\n");
}
END_TEST

START_TEST(keeps_user_functions_that_system_headers_declare)
{
    use_toolchain(_i);
    run("mkdir library");
    write_file("library/library.h",
               "int api(void);\nint(bracketed)(void);\nstatic inline int helper(void) { return 0; }\n");
    write_file("main.c", "#include <library.h>\n#include <stdlib.h>\n"
                         "int rand(void) { return helper(); }\n"
                         "int api(void) { return rand(); }\n"
                         "int bracketed(void) { return api(); }\n"
                         "int main(void) { return bracketed(); }\n");
    static const char *const builds[] = {
        "$CC main.c",
        "$CC -O2 -c main.c && $CC main.o",
        "$CC -O2 -c main.c -ffunction-sections -oother.o && $CC other.o",
        "$CC -flto -c main.c && $CC -flto main.o",
        "iflame-c++ -isystem library -x c++ main.c",
    };
    setenv("CC", text("iflame-cc -isystem %s", run("printf %%s $PWD/library")), 1);
    for (int i = 0; i < LENGTH(builds); i++)
        assert_builds(builds[i],
                      "main 1\nmain;bracketed 1\nmain;bracketed;api 1\nmain;bracketed;api;rand 1\n");
    assert_builds("$CC main.c --iflame-exclude=api", "main 1\nmain;bracketed 1\nmain;bracketed;rand 1\n");
}
END_TEST

START_TEST(keeps_such_a_function_when_it_holds_inlined_hooks)
{
    use_toolchain(_i);
    write_file("main.c", "#include <stdlib.h>\nint main(void) { return rand(); }\n");
    write_file("own.c", "#include <stdlib.h>\nstatic volatile int left = 1;\n"
                        "static int take(void) { return left--; }\n"
                        "int rand(void) { return take() ? rand() * left : 0; }\n");
    assert_builds("iflame-cc -O2 -c own.c && iflame-cc main.c own.o",
                  "main 1\nmain;rand 1\nmain;rand;rand 1\nmain;rand;rand;take 1\nmain;rand;take 1\n");
}
END_TEST

START_TEST(puts_no_hooks_in_naked_functions)
{
    use_toolchain(_i);
    write_file("naked.c", "#define NAKED __attribute__((noinline, naked))\n"
                          "NAKED void bare(void) { __asm__(\"ret\"); }\n"
                          "int dressed(int naked) { return naked; }\n");
    run("iflame-cc -c naked.c");
    ck_assert_str_eq(hooked_functions("naked.o"), "dressed\n");
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_both(tests, excludes_names_outside_ascii);
    add_for_both(tests, excludes_a_coroutine_with_its_parts);
    add_for_all(tests, excludes_whole_names_in_c);
    add_for_all(tests, excludes_whole_names_in_cxx);
    add_for_both(tests, excludes_one_implicit_member_wherever_its_class_is);
    tcase_add_test(tests, gcc_takes_nothing_for_its_own_spelling_of_a_name);
    add_for_both(tests, takes_back_every_name_that_reports_print);
    add_for_both(tests, tells_parameters_from_the_parentheses_of_a_name);
    tcase_add_test(tests, reads_exclusion_files_as_editors_save_them);
    add_for_both(tests, refuses_lists_and_patterns_as_names);
    tcase_add_test(tests, an_exclusion_that_cannot_match_is_refused_with_its_line);
    tcase_add_test(tests, an_exclusion_that_matches_nothing_here_is_silent);
    tcase_add_test(tests, an_exclusion_that_could_match_is_accepted);
    tcase_add_test(tests, every_function_of_the_cxx_library_can_be_named);
    tcase_add_test(tests, a_blank_may_precede_the_sign_of_an_operator);
    tcase_add_test(tests, takes_a_mangled_name);
    add_for_all(tests, excludes_files);
    add_for_both(tests, reports_exclusions_made_at_compile_time);
    add_for_all(tests, leaves_system_headers_alone);
    add_for_both(tests, keeps_user_files_that_look_like_system_headers);
    add_for_both(tests, keeps_user_functions_that_system_headers_declare);
    add_for_both(tests, keeps_such_a_function_when_it_holds_inlined_hooks);
    add_for_all(tests, puts_no_hooks_in_naked_functions);
}
