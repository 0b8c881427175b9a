/* Functions, lines and inline chains in what real compilers and linkers make. */
#include "symbolizer/names/demangle.h"
#include "tests/symbolizer/program.h"

#include <stdlib.h>

static const struct build {
    const char *command;
    const char *afterwards;
} builds[] = {
    {"gcc -O0 -g", ":"},
    {"gcc -O2 -g1", ":"},
    {"gcc -O2 -gdwarf-4 -fno-pie -no-pie", ":"},
    {"gcc -O2 -gdwarf-5 -static -ffunction-sections -Wl,--gc-sections", ":"},
    {"gcc -O2 -g -fPIC -shared -fuse-ld=gold", ":"},
    {"gcc -O2 -g -fvisibility=hidden", ":"},
    {"gcc -O2 -g -flto", ":"},
    {"gcc -O2 -g -gz", ":"},
    {"gcc -O2 -g", "objcopy --compress-debug-sections=zlib-gnu prog"},
    {"gcc -O2 -g", "objcopy --compress-debug-sections=zstd prog"},
    {"gcc -O2 -g",
     "cp prog twin && dwz -m common.debug prog twin && objcopy --compress-debug-sections=zstd common.debug"},
    {"gcc -O2 -gdwarf-4 -gsplit-dwarf", ":"},
    {"gcc -O2 -gdwarf-5 -gsplit-dwarf", ":"},
    {"gcc -O2 -g", "cp prog twin && dwz -m common.debug prog twin && test -f common.debug"},
    {"gcc -O2 -g",
     "objcopy --only-keep-debug prog lines && strip prog && objcopy --add-gnu-debuglink=lines prog"},
    {"clang -O0 -g", ":"},
    {"clang -O2 -gdwarf-4", ":"},
    {"clang -O2 -gdwarf-5 -ffunction-sections -fuse-ld=lld", ":"},
    {"clang -O2 -g -flto -fuse-ld=lld", ":"},
    {"clang -O2 -g -flto=thin -fuse-ld=lld", ":"},
    {"clang -O2 -gdwarf-4 -gsplit-dwarf", ":"},
    {"clang -O2 -gdwarf-5 -gsplit-dwarf", ":"},
    {"aarch64-linux-gnu-gcc -O2 -g", ":"},
};

static void assert_function(struct symbol function, const char *name, const char *file, uint32_t line,
                            bool local)
{
    char *plain = demangle_name(function.linkage_name);
    ck_assert_str_eq(plain, name);
    free(plain);
    ck_assert_pstr_eq(function.file, file ? source(file) : NULL);
    ck_assert_uint_eq(function.line, line);
    ck_assert_int_eq(function.local, local);
}

START_TEST(finds_functions_and_inline_chains)
{
    build_program(builds[_i].command);
    run("%s", builds[_i].afterwards);
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    assert_function(function_at(symbolizer, address_of("main", 0)), "main", "main.c", 17, false);
    assert_function(function_at(symbolizer, address_of("right", 0) + 1), "right", "right/util.c", 8, false);
    assert_function(function_at(symbolizer, address_of("from_header", 0)), "from_header", "include/shared.h",
                    18, true);

    struct symbol step = function_at(symbolizer, address_of("step", 0));
    struct symbol other = function_at(symbolizer, address_of("step", 1));
    bool left_first = step.file && strstr(step.file, "/left/");
    assert_function(left_first ? step : other, "step", "left/util.c", 3, true);
    assert_function(left_first ? other : step, "step", "right/util.c", 3, true);

    struct inline_frame chain[4];
    uint64_t spot = address_of("inlined_spot", 0);
    ck_assert_uint_eq(symbolizer_inline_chain(symbolizer, spot, chain, 4), 3);
    assert_function(chain[0].function, "innermost", "include/shared.h", 10, true);
    assert_function(chain[1].function, "middle", "main.c", 5, true);
    assert_function(chain[2].function, "host", "main.c", 11, true);
    ck_assert_pstr_eq(chain[0].file, source("include/shared.h"));
    ck_assert_pstr_eq(chain[1].file, source("main.c"));
    ck_assert_str_eq(text("%u %u %u", chain[0].line, chain[1].line, chain[2].line), "14 7 13");
    ck_assert_uint_eq(symbolizer_inline_chain(symbolizer, spot, chain, 1), 1);
    ck_assert_str_eq(chain[0].function.linkage_name, "innermost");

    ck_assert(!symbolizer_function_at(symbolizer, 1, &step));
    ck_assert_uint_eq(symbolizer_inline_chain(symbolizer, UINT64_MAX, chain, 4), 0);
    symbolizer_close(symbolizer);
}
END_TEST

static const struct build line_tables_only[] = {
    {"clang -O2 -gline-tables-only", ":"},
    {"gcc -O2 -g -gsplit-dwarf", "rm main.dwo"},
    {"gcc -O2 -g -gsplit-dwarf", "rm main.dwo && mkfifo main.dwo"},
    {"gcc -O2 -g -gsplit-dwarf", "sed -i '1i int added;\\n\\n' main.c && gcc -O2 -g -gsplit-dwarf -c main.c"},
};

START_TEST(falls_back_on_the_line_table)
{
    build_program(line_tables_only[_i].command);
    run("%s", line_tables_only[_i].afterwards);
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    assert_function(function_at(symbolizer, address_of("main", 0)), "main", "main.c", 18, false);
    symbolizer_close(symbolizer);
}
END_TEST

START_TEST(uses_the_symbol_table_alone)
{
    build_program("gcc -O0");
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    assert_function(function_at(symbolizer, address_of("left", 0)), "left", NULL, 0, false);
    struct symbol step = function_at(symbolizer, address_of("step", 0) + 2);
    assert_function(step, "step", NULL, 0, true);
    ck_assert_pstr_eq(step.unit_name, "util.c");

    struct symbol found[4];
    ck_assert_uint_eq(symbolizer_namesakes(symbolizer, &step, found, 4), 1);
    ck_assert_uint_eq(found[0].address, address_of("step", 1));
    ck_assert(!symbolizer_function_named(symbolizer, "step", found));
    ck_assert(symbolizer_function_named(symbolizer, "right", found));
    ck_assert_uint_eq(found[0].address, address_of("right", 0));
    symbolizer_close(symbolizer);
}
END_TEST

START_TEST(names_only_the_exports_of_a_stripped_library)
{
    build_program("gcc -O0 -fPIC -shared");
    run("strip prog");
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    assert_function(function_at(symbolizer, address_of("left", 0)), "left", NULL, 0, false);
    struct symbol function;
    ck_assert(!symbolizer_function_at(symbolizer, address_of("step", 1), &function));
    symbolizer_close(symbolizer);
}
END_TEST

START_TEST(names_the_slot_that_stands_for_an_import)
{
    write_file("main.c", "#include <stdio.h>\nint main(void) { return printf(\"%lx\", (long)puts) < 0; }\n");
    uint64_t slot =
        strtoull(run("gcc -fno-pie -no-pie main.c -o prog && nm prog >symbols && ./prog"), NULL, 16);
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    ck_assert(symbolizer_is_stub(symbolizer, slot));
    const char *name = symbolizer_import_at(symbolizer, slot);
    ck_assert_str_eq(text("%.*s", (int)linkage_name_length(name), name), "puts");
    ck_assert(!symbolizer_is_stub(symbolizer, address_of("main", 0)));
    ck_assert_ptr_null(symbolizer_import_at(symbolizer, address_of("main", 0)));
    symbolizer_close(symbolizer);
}
END_TEST

static const char *const cpp_compilers[] = {"g++", "clang++"};

START_TEST(finds_members_and_lambdas)
{
    write_file("main.cpp", "namespace geo { struct Square {\n"
                           "    int area() const;\n"
                           "}; }\n"
                           "int geo::Square::area() const { return 4; }\n"
                           "namespace { struct Adder { int add() { return 1; } }; }\n"
                           "int main() {\n"
                           "    auto twice = [](int x) { return 2 * x; };\n"
                           "    return twice(geo::Square().area()) + Adder().add();\n"
                           "}\n");
    run("%s -g main.cpp -o prog && nm prog >symbols", cpp_compilers[_i]);
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    assert_function(function_at(symbolizer, address_of("_Z.*area.*", 0)), "geo::Square::area", "main.cpp", 4,
                    false);
    assert_function(function_at(symbolizer, address_of("_Z.*Adder.*", 0)),
                    "(anonymous namespace)::Adder::add", "main.cpp", 5, true);
    struct symbol lambda = function_at(symbolizer, address_of("_ZZ4main.*", 0));
    ck_assert_uint_eq(lambda.line, 7);
    ck_assert(lambda.local);
    symbolizer_close(symbolizer);
}
END_TEST

START_TEST(keeps_mapped_paths_relative)
{
    build_program("gcc -g -ffile-prefix-map=\"$PWD\"=./project");
    struct symbolizer *symbolizer = open_module(identity_of("prog"), NULL);
    ck_assert_pstr_eq(function_at(symbolizer, address_of("main", 0)).file, "project/main.c");
    ck_assert_pstr_eq(function_at(symbolizer, address_of("from_header", 1)).file, "project/include/shared.h");
    symbolizer_close(symbolizer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, finds_functions_and_inline_chains, 0, LENGTH(builds));
    tcase_add_loop_test(tests, falls_back_on_the_line_table, 0, LENGTH(line_tables_only));
    tcase_add_test(tests, uses_the_symbol_table_alone);
    tcase_add_test(tests, names_only_the_exports_of_a_stripped_library);
    tcase_add_test(tests, names_the_slot_that_stands_for_an_import);
    tcase_add_loop_test(tests, finds_members_and_lambdas, 0, LENGTH(cpp_compilers));
    tcase_add_test(tests, keeps_mapped_paths_relative);
}
