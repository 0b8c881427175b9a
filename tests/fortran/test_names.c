/* Fortran procedures have the names of the source, in reports and in exclusions. */
#include "symbolizer/names/demangle.h"
#include "symbolizer/names/fortran.h"
#include "tests/fortran/programs.h"

#include <stdlib.h>

static const char *const symbols[][2] = {
    {"__solver_MOD_step", "solver::step"},
    {"__my_mod__MOD_step_.constprop.0.isra.0", "my_mod_::step_"},
    {"__solver.details_MOD_left.part.0", "solver::details::left"},
    {"__solver_MOD_step_MOD_inner.3", "solver::step::inner"},
    {"__solver_MOD___final_solver_Grid_2d", "solver::grid_2d [finalize]"},
    {"__solver_MOD___copy_4F2A9C1", "solver::__copy_4F2A9C1"},
    {"__heat_MOD___copy_INTEGER_4_.3", "heat::__copy_INTEGER_4_"},
    {"__main_MOD___copy_MAIN___T.3", "main::t [copy]"},
    {"__solver.details_MOD___copy_solver.details_Cell.part.0", "solver::details::cell [copy]"},
    {"master.12.push_.isra.0", "push [body]"},
    {"master.1.stack_MOD_push.isra.0", "stack::push [body]"},
    {"_QMsolverPstep", "solver::step"},
    {"_QMsolverSdetailsFstepPinner", "solver::details::step::inner"},
    {"_QFPinner", "inner"},
    {"_QPdgemm", "dgemm"},
    /* These may be C. */
    {"dgemm_", "dgemm_"},
    {"MAIN__", "MAIN__"},
    {"master.1.isra.0", "master"},
    {"master.1.cold", "master"},
    {"__libc_read.part.0", "__libc_read"},
    {"__GI_MOD_x", "__GI_MOD_x"},
    {"__crc_MOD_TABLE", "__crc_MOD_TABLE"},
    {"__solver_MOD_", "__solver_MOD_"},
    {"_QMsolver", "_QMsolver"},
};

START_TEST(a_symbol_is_read_only_where_it_is_plainly_fortran)
{
    for (int i = 0; i < LENGTH(symbols); i++) {
        char *name = demangle_name(symbols[i][0]);
        ck_assert_str_eq(name, symbols[i][1]);
        free(name);
    }
    ck_assert(!linkage_name_is_clone("__solver.details_MOD_left") &&
              !linkage_name_is_clone("master.1.push_"));
    ck_assert_str_eq(fortran_declared_name("dgemm_.isra.0", "dgemm"), "dgemm");
    ck_assert_str_eq(fortran_declared_name("MAIN__", "MAIN__"), "main");
    ck_assert_ptr_null(fortran_declared_name("helper_", "helper_"));
    ck_assert_ptr_null(fortran_declared_name("helper_", "help"));
}

START_TEST(any_string_is_safe)
{
    static const char *const pieces[] = {"__",      "_MOD_", "a", ".", "1",       "_",
                                         "master.", "_Q",    "M", "P", "__copy_", "@"};
    uint64_t state = 1;
    for (int round = 0; round < 20000; round++) {
        char symbol[4096] = "", name[FORTRAN_NAME_SIZE], *end = symbol;
        for (uint64_t left = next_random(&state) % (round % 100 ? 9 : 500); left > 0; left--)
            end = stpcpy(end, pieces[next_random(&state) % LENGTH(pieces)]);
        if (symbol_stem_length(symbol) > strlen(symbol) || fortran_called_length(symbol) > strlen(symbol) ||
            (write_fortran_name(name, symbol) && !name[0]))
            ck_abort_msg("%s", symbol);
    }
}

/* Those paths of busy.f90 that end in a loop and have time, from its main program on. */
static const char *busy_paths(const char *arguments)
{
    return run("iflame-report %s --folded | sed 's/.*;main;//; s/ [1-9][0-9]*$//' | "
               "grep -E '^busy(;outer|;work::step;work::[a-z:]*)?$'",
               arguments);
}

#define BUSY_PATHS "busy\nbusy;outer\nbusy;work::step;work::hidden\nbusy;work::step;work::step::inner\n"

static const char *const sampled_builds[] = {
    "-O2 --iflame-no-hooks",
    "-O2 -g0",
    "-O2 -g --iflame-exclude=outer --iflame-exclude=work::hidden --iflame-exclude=work::step::inner",
    "-O2",
    "-O0 --iflame-no-hooks",
    "-O2 -g -flto --iflame-no-hooks",
};

START_TEST(samples_and_saved_traces_have_the_same_names)
{
    run("iflame-fortran %s " PROGRAMS "busy.f90 && ./a.out", sampled_builds[_i]);
    ck_assert_str_eq(busy_paths("trace.bin"), BUSY_PATHS);
    run("iflame-report --trace -o saved.bin && rm a.out");
    ck_assert_str_eq(busy_paths("saved.bin"), BUSY_PATHS);
    ck_assert_str_eq(
        run("iflame-report saved.bin --callgrind --uncounted-calls | grep -c 'MAIN__\\|outer_\\|_MOD_' || :"),
        "0\n");
}

START_TEST(samples_in_openmp_constructs_show_no_symbols)
{
    const char *paths = run("iflame-fortran -O2 -fopenmp --iflame-no-hooks " PROGRAMS
                            "busy.f90 && ./a.out && iflame-report --folded");
    assert_contains(paths, "busy;outer;");
    assert_lacks(paths, "outer_");
    assert_lacks(paths, "MAIN__");
}

START_TEST(regions_have_names_and_lines_without_debug_information)
{
    const char *regions = run("iflame-fortran -O2 -g0 -fopenmp " PROGRAMS "busy.f90 && ./a.out && "
                              "iflame-report | grep -o '[^ ]* .parallel.*' | sed 's| *[^ ]*/| |' | sort");
    assert_contains(regions, "busy [parallel] busy.f90:44\nouter [parallel] busy.f90:31\n");
}

START_TEST(another_profilers_symbols_find_their_procedures)
{
    write_file("plain.folded",
               "main;MAIN__ 10\nmain;MAIN__;outer_ 20\nmain;MAIN__;__work_MOD_step;inner.0 30\n"
               "main;MAIN__;__work_MOD_step;__work_MOD_hidden.isra.0 40\n");
    ck_assert_str_eq(run("iflame-report plain.folded --folded"),
                     "main;MAIN__ 10\nmain;MAIN__;outer_ 20\nmain;MAIN__;work::step;inner.0 30\n"
                     "main;MAIN__;work::step;work::hidden 40\n");
    run("iflame-fortran -O2 " PROGRAMS "busy.f90 && ./a.out");
    ck_assert_str_eq(run("iflame-report --times-from plain.folded --folded | cut -d ' ' -f 1"), BUSY_PATHS);
}

START_TEST(c_functions_keep_their_underscores)
{
    write_file("caller.f90", "program caller\ncall counted()\ncall uncounted()\ncall foreign()\nend\n");
    write_file("counted.c", "void private_(void);\nvoid counted_(void) { private_(); }\n");
    write_file("uncounted.c", "void uncounted_(void) {}\nvoid private_(void) {}\n");
    write_file("foreign.f90", "subroutine foreign()\nend\n");
    run("cc -g -c uncounted.c && gfortran -shared -fPIC foreign.f90 -o libforeign.so && "
        "iflame-fortran caller.f90 counted.c uncounted.o \"$PWD\"/libforeign.so && ./a.out");
    ck_assert_str_eq(
        run("iflame-report --folded --weight calls --library-calls"),
        "caller 1\ncaller;counted_ 1\ncaller;counted_;private_ 1\ncaller;foreign 1\ncaller;uncounted_ 1\n");
}

START_TEST(a_librarys_procedure_has_one_name_whoever_calls_it)
{
    write_file("library.f90", "subroutine solve(x)\ncall spin(x)\nx = x + 1\nend\n"
                              "subroutine spin(x)\ndo i = 1, 10000000\nx = sqrt(x + i)\nend do\nend\n");
    write_file("caller.f90", "subroutine caller(x)\ncall solve(x)\nend\n");
    write_file("main.c", "void caller_(float *), solve_(float *);\n"
                         "int main(int count, char **words)\n"
                         "{ float x = 1; if (count > 1) caller_(&x); else solve_(&x); }\n");
    run("gfortran -shared -fPIC library.f90 -o library.so && "
        "iflame-fortran main.c caller.f90 \"$PWD\"/library.so && "
        "IFLAME_OUTPUT=c.bin ./a.out && IFLAME_OUTPUT=fortran.bin ./a.out fortran && "
        "iflame-report c.bin --trace -o saved.bin");
    assert_contains(run("iflame-report c.bin --folded"), "main;solve_;spin_ ");
    static const char *const inputs[] = {"fortran.bin", "fortran.bin c.bin", "c.bin fortran.bin",
                                         "saved.bin fortran.bin"};
    for (int i = 0; i < LENGTH(inputs); i++)
        assert_contains(run("iflame-report %s --folded", inputs[i]), "main;caller;solve;spin ");
}

START_TEST(hosts_with_entries_or_c_names_keep_their_modules)
{
    write_file("hosts.f90",
               "module a\ncontains\n"
               "subroutine setup()\nentry again()\ncall init()\ncontains\nsubroutine init()\nend\nend\n"
               "subroutine run() bind(C, name='Run')\ncall init()\ncontains\nsubroutine init()\nend\nend\n"
               "end\nuse a\ncall setup()\ncall run()\nend\n");
    const char *calls = calls_after("iflame-fortran hosts.f90");
    assert_contains(calls, ";Run;a::run::init 1\n");
    assert_contains(calls, ";a::setup [body];a::setup::init 1\n");
    assert_contains(run("iflame-report | grep -F '[body]'"), "hosts.f90:3");
    assert_contains(calls_after("iflame-fortran --iflame-exclude=setup hosts.f90"), "a::setup [body] 1\n");
    assert_lacks(calls_after("iflame-fortran --iflame-exclude=a::setup hosts.f90"), "[body]");
}

START_TEST(exclusions_take_names_and_symbols_in_any_case)
{
    write_file("list",
               "HEAT::Inner\nsolver::grid\nSolver::Step\n__solver_MOD_hidden\n__solver.details_MOD_left\n"
               "PUSH\npeek_\nHalf_Of\nsolver::twice\nsolver_export\nsolver::depth\n"
               "square  # is no whole name\n");
    ck_assert_str_eq(
        calls_after("iflame-fortran -O2 --iflame-exclude-from=list " HEAT),
        "heat 1\nheat;apply 1\nheat;solver::relax 1\nheat;solver::relax;solver::details::right 2\n"
        "heat;solver::release 2\nheat;solver::square 7\nheat;solver::step::inner 3\n"
        "heat;solver::total 1\n");

    write_file("both.c", "void bump(void) {}\nvoid small_(void) {}\nint main(void) { bump(); small_(); }\n");
    ck_assert_str_eq(calls_after("iflame-cc --iflame-exclude=BUMP --iflame-exclude=small both.c"),
                     "main 1\nmain;bump 1\nmain;small_ 1\n");
}

START_TEST(an_exclusion_takes_no_more_than_its_label_and_any_spelling_of_a_symbol)
{
    write_file("list", "push [body]\nSolver::Grid [COPY]\n__solver_mod_hidden\n__SOLVER_MOD_TWICE\n"
                       "__SOLVER.DETAILS_MOD_LEFT\n");
    write_file("all", heat_calls);
    ck_assert_str_eq(calls_after("iflame-fortran --iflame-exclude-from=list " HEAT),
                     run("grep -vE 'body|copy|hidden|twice|left' all"));
}

START_TEST(suggested_exclusions_take_effect)
{
    write_file("hot.f90", "module m\ncontains\nsubroutine inside(i)\ncall outside(i)\nend\nend\n"
                          "subroutine outside(i)\ni = i + 1\nentry other(i)\ni = i + 1\nend\n"
                          "program hot\nuse m\ni = 0\ndo k = 1, 5000000\ncall own()\nend do\n"
                          "contains\nsubroutine own()\ncall inside(i)\nend\nend\n");
    run("iflame-fortran hot.f90 && ./a.out && iflame-report --suggest-excludes --max-slowdown 1.001 -o list");
    ck_assert_str_eq(run("sed 's/ *#.*//; /^$/d' list | sort"), "hot::own\nm::inside\noutside\n");
    ck_assert_str_eq(calls_after("iflame-fortran --iflame-exclude-from=list hot.f90"), "hot 1\n");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_symbol_is_read_only_where_it_is_plainly_fortran);
    tcase_add_test(tests, any_string_is_safe);
    add_variants(tests, samples_and_saved_traces_have_the_same_names, LENGTH(sampled_builds), 0, 1, 2);
    tcase_add_test(tests, samples_in_openmp_constructs_show_no_symbols);
    tcase_add_test(tests, another_profilers_symbols_find_their_procedures);
    tcase_add_test(tests, c_functions_keep_their_underscores);
    tcase_add_test(tests, exclusions_take_names_and_symbols_in_any_case);
    tcase_add_test(tests, suggested_exclusions_take_effect);
    tcase_add_test(tests, a_librarys_procedure_has_one_name_whoever_calls_it);
    tcase_add_test(tests, regions_have_names_and_lines_without_debug_information);
    tcase_add_test(tests, an_exclusion_takes_no_more_than_its_label_and_any_spelling_of_a_symbol);
    tcase_add_test(tests, hosts_with_entries_or_c_names_keep_their_modules);
}
