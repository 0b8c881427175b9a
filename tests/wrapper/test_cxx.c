/* C++ under every compiler: the standard library, exceptions, and a large header-only library. */
#include "tests/wrapper/toolchains.h"

#define PROGRAMS "\"$SOURCE_ROOT/tests/wrapper/programs\""

static const char exception_calls[] = "main 1\n"
                                      "main;catcher 2\n"
                                      "main;catcher;guarded 2\n"
                                      "main;catcher;guarded;Guard::~Guard 2\n"
                                      "main;catcher;guarded;Guard::~Guard;note 2\n"
                                      "main;catcher;guarded;thrower 2\n"
                                      "main;catcher;note 2\n"
                                      "main;deferrer 1\n"
                                      "main;deferrer;Task::operator() 1\n"
                                      "main;deferrer;Task::operator();thrower 1\n"
                                      "main;deferrer;note 1\n"
                                      "main;sorter 1\n"
                                      "main;sorter;Less::operator() 1\n"
                                      "main;sorter;Less::operator();thrower 1\n"
                                      "main;sorter;note 1\n";

START_TEST(exceptions_leave_true_paths)
{
    use_toolchain(_i);
    assert_builds("iflame-c++ -O0 " PROGRAMS "/exceptions.cpp", exception_calls);
    assert_builds("iflame-c++ -O2 -flto " PROGRAMS "/exceptions.cpp", exception_calls);
    run("iflame-c++ -O2 -c " PROGRAMS "/exceptions.cpp");
    static const char *const links[] = {
        "iflame-c++ exceptions.o",
        "iflame-c++ exceptions.o -static",
        "iflame-c++ exceptions.o -static-libstdc++",
        "iflame-cc exceptions.o -Wl,--as-needed -lstdc++",
        "iflame-cc exceptions.o -static -lstdc++",
    };
    for (int i = 0; i < LENGTH(links); i++)
        assert_builds(links[i], exception_calls);
}
END_TEST

START_TEST(the_standard_library_costs_nothing)
{
    use_toolchain(_i);
    write_file("library.cpp", "#include <map>\n#include <string>\n"
                              "template class std::map<int, std::string>;\n");
    const char *wanted = run("iflame-c++ -O2 -c library.cpp && nm -u library.o");
    assert_contains(wanted, "__gxx_personality_v0");
    assert_lacks(wanted, "__cyg_profile");
    assert_lacks(wanted, "iflame_pass");
}
END_TEST

START_TEST(the_standard_library_can_be_instrumented)
{
    use_toolchain(_i);
    write_file("main.cpp",
               "#include <string>\n#include <vector>\n"
               "int main() { std::vector<std::string> v; v.push_back(\"a\"); return v[0] != \"a\"; }\n");
    run("iflame-c++ -std=c++20 -O2 --iflame-system-headers main.cpp");
    assert_contains(calls_of("./a.out"), "::push_back 1\n");
}
END_TEST

START_TEST(thunks_are_not_calls)
{
    use_toolchain(_i);
    write_file("main.cpp", "struct Left { virtual void left() {} };\n"
                           "struct Right { virtual int right() = 0; };\n"
                           "struct Both : Left, Right { int right() override { return 0; } };\n"
                           "Both both;\nRight *volatile pointer = &both;\n"
                           "int main() { return pointer->right(); }\n");
    assert_builds("iflame-c++ main.cpp", "main 1\nmain;Both::right 1\n");
}
END_TEST

START_TEST(constructors_and_destructors_count_once)
{
    use_toolchain(_i);
    write_file("main.cpp", "struct Base { Base(); ~Base(); };\n"
                           "Base::Base() {}\nBase::~Base() {}\n"
                           "struct Empty : Base { Empty() {} ~Empty() {} };\n"
                           "struct Node { Node *next; ~Node() { delete next; } };\n"
                           "int start() { return 0; }\nthread_local int local = start();\n"
                           "int main() { Empty empty; Node node{new Node{}}; return local + local; }\n");
    const char *expected = "main 1\n"
                           "main;Empty::Empty 1\nmain;Empty::Empty;Base::Base 1\n"
                           "main;Empty::~Empty 1\nmain;Empty::~Empty;Base::~Base 1\n"
                           "main;Node::~Node 1\nmain;Node::~Node;Node::~Node 1\n"
                           "main;start 1\n";
    assert_builds("iflame-c++ -O0 main.cpp", expected);
    assert_builds("iflame-c++ -O2 main.cpp", expected);
}
END_TEST

START_TEST(builds_a_user_of_nlohmann_json)
{
    use_toolchain(_i);
    assert_builds("iflame-c++ -std=c++20 -O1 " PROGRAMS "/json.cpp",
                  "main 1\nmain;total 3\nmain;total;from_json 3\nmain;total;rejected 2\n");
}
END_TEST

START_TEST(instruments_a_precompiled_module)
{
    use_toolchain(_i);
    write_file("part.cppm", "export module part;\nexport int inside() { return 0; }\n");
    write_file("main.cpp", "import part;\nint main() { return inside(); }\n");
    run("iflame-c++ -std=c++20 --precompile part.cppm -o part.pcm && iflame-c++ -Werror -c part.pcm && "
        "iflame-c++ -std=c++20 -fmodule-file=part=part.pcm main.cpp part.o");
    assert_contains(calls_of("./a.out"), "main;inside");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, instruments_a_precompiled_module, CLANG, TOOLCHAIN_COUNT);
    add_for_all(tests, exceptions_leave_true_paths);
    add_for_all(tests, the_standard_library_costs_nothing);
    add_for_all(tests, the_standard_library_can_be_instrumented);
    add_for_both(tests, thunks_are_not_calls);
    add_for_all(tests, constructors_and_destructors_count_once);
    add_for_either(tests, builds_a_user_of_nlohmann_json, GCC);
}
