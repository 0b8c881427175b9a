/* iflame-fortran stands in for gfortran, and no wrapper leaves a source uncounted without saying so. */
#include "tests/fortran/programs.h"

static const char *const build_systems[] = {
    "make -f project/Makefile VPATH=project",
    "cmake -G Ninja -DCMAKE_BUILD_TYPE=Release project && ninja",
    "meson setup --buildtype=release . project && ninja",
    "cmake -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON project && make",
};

START_TEST(a_mixed_project_builds_with_either_driver)
{
    run("cp -r \"$SOURCE_ROOT\"/tests/fortran/project . && "
        "export CC=iflame-cc CXX=iflame-c++ FC=iflame-fortran IFLAME_OUTPUT=none && %s",
        build_systems[_i]);
    for (int i = 0; i < 2; i++) {
        ck_assert_str_eq(run("rm -f trace.bin && ./%s", i ? "host" : "driver"), "55\n");
        write_file("paths", run("iflame-report --folded --weight calls"));
        assert_contains(read_file("paths"), i ? "main;sweep 1\n" : "driver;sweep 1\n");
        ck_assert_str_eq(run("awk '/kernels::cell;from_c / { calls += $NF } END { print calls }' paths"),
                         "10\n");
    }
}

/* autoconf finds FCLIBS in this way, and libtool gives them to shared libraries too. */
START_TEST(the_archives_of_a_verbose_link_do_no_harm_in_a_library)
{
    write_small_program("small.f90");
    write_file("lock.c",
               "#include <pthread.h>\nvoid lock(pthread_mutex_t *it) { pthread_mutex_lock(it); }\n");
    run("iflame-fortran -v small.f90 2>&1 | grep collect2 | tr ' ' '\\n' | grep '^/.*[.]a$' >archives");
    ck_assert_str_eq(calls_after("iflame-cc -shared -fPIC lock.c @archives -o liblock.so && "
                                 "iflame-fortran small.f90 @archives \"$PWD\"/liblock.so"),
                     SMALL_CALLS);
}

START_TEST(the_manuals_recipes_reach_fortran_77)
{
    write_small_program("small.f");
    write_file("configure.ac",
               "AC_INIT([small], [1])\nAC_PROG_F77\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
    write_file("Makefile.in", "F77 = @F77@\na.out:\n\t$(F77) small.f\n");
    run("autoconf && sed 's/@F77@/gfortran/' Makefile.in >Makefile");
    for (int i = 0; i < 2; i++) {
        run("sed -n 's/^| %s | `\\(.*\\)` |$/\\1/p' \"$SOURCE_ROOT\"/docs/fortran.md >recipe",
            i ? "autoconf" : "make");
        ck_assert_str_eq(calls_after("sh recipe >log 2>&1"), SMALL_CALLS);
    }
}

START_TEST(every_suffix_is_counted)
{
    static const char *const suffixes[] = {"f",   "F",   "for", "FOR", "ftn", "FTN", "fpp", "FPP",
                                           "f90", "F90", "f95", "F95", "f03", "F03", "f08", "F08"};
    for (int i = 0; i < LENGTH(suffixes); i++) {
        write_small_program(text("small.%s", suffixes[i]));
        assert_contains(run("iflame-fortran -Werror -S small.%s -o -", suffixes[i]), ".rodata.iflame");
    }
}

static const char *const commands[] = {
    "iflame-fortran -x f95 -ffree-form small.txt",
    "mkdir modules && iflame-fortran -Wall -Werror -cpp -J modules -c small.f90 && iflame-fortran small.o",
    "iflame-cc --iflame-compiler=gfortran small.f90",
    "iflame-c++ small.f90 -lgfortran",
    "ln -s \"$(command -v iflame-fortran)\" gfortran && PATH=$PWD:$PATH gfortran small.f90",
    "MPICH_FC=iflame-fortran mpif90.mpich small.f90",
    "IFLAME_FC=mpif90.mpich MPICH_FC=iflame-fortran iflame-fortran small.f90",
    "iflame-fortran -x f77-cpp-input - <small.txt",
    "IFLAME_CC=mpicc.mpich iflame-cc small.f90 -lgfortran",
    "CCACHE_DIR=$PWD/cache IFLAME_FC='ccache gfortran' iflame-fortran small.f90",
};

START_TEST(each_way_to_compile_fortran_counts)
{
    write_small_program("small.txt");
    write_small_program("small.f90");
    ck_assert_str_eq(calls_after(commands[_i]), SMALL_CALLS);
}

START_TEST(objective_c_is_counted)
{
    write_file("plain.m", "static void step(void) {}\nint main(void) { step(); }\n");
    ck_assert_str_eq(calls_after("IFLAME_CC=clang iflame-cc plain.m"), "main 1\nmain;step 1\n");
}

/* Like flang, it knows none of gcc's options for counting, and takes neither -Xlinker nor C. */
static void write_other_compiler(void)
{
    write_file("other",
               "#!/bin/sh\n"
               "case \" $* \" in *' -###'* | *' -fplugin'* | *' -finstrument'* | *' -Xlinker'* | *' -xc'*)\n"
               "    echo 'other: unknown option' >&2; exit 1 ;;\n"
               "esac\n"
               "exec gfortran \"$@\"\n");
    run("chmod +x other");
}

START_TEST(another_fortran_compiler_builds_with_a_warning)
{
    write_other_compiler();
    write_file("caller.f90", "call work()\nend\n");
    write_file("work.c", "void work_(void) {}\n");
    struct outcome built = shell("export IFLAME_FC=./other; iflame-cc -c -fPIC work.c && "
                                 "iflame-fortran -shared work.o -o libwork.so && "
                                 "iflame-fortran caller.f90 \"$PWD\"/libwork.so && ./a.out");
    ck_assert_int_eq(built.status, 0);
    assert_contains(
        built.err, "warning: caller.f90 is built without counters: iflame counts Fortran only with gfortran");
    ck_assert_str_eq(run("iflame-report --folded --weight calls"), "work_ 1\n");
    ck_assert_str_eq(run("IFLAME_FC=./other iflame-fortran --iflame-no-hooks -c caller.f90 2>&1"), "");
    assert_contains(shell("IFLAME_CC=clang iflame-cc -c caller.f90").err,
                    "caller.f90 is built without counters");
}

START_TEST(other_languages_are_warned_of_but_assembly_is_not)
{
    static const char *const sources[] = {"p.adb", "p.go", "p.d", "p.rs", "p.cl", "p.mod", "-x ada p.txt"};
    write_file("p.mod", "MODULE p; END p.\n");
    for (int i = 0; i < LENGTH(sources); i++)
        assert_contains(run("IFLAME_CC=true iflame-cc -c %s 2>&1", sources[i]), "is built without counters");
    struct outcome mixed = shell("iflame-cc -c p.adb main.c");
    ck_assert_int_eq(mixed.status, 1);
    assert_contains(mixed.err, "p.adb needs a command of its own");

    write_small_program("small.f90");
    ck_assert_str_eq(run("touch a.s b.S c.txt && iflame-cc -c a.s b.S -x assembler c.txt 2>&1 && "
                         "gfortran -c small.f90 && IFLAME_CC=true iflame-cc -c tools.mod 2>&1"),
                     "");
}

START_TEST(what_the_compiler_takes_for_no_source_is_passed_on)
{
    write_file("main.c", "int main(void) {}\n");
    run("touch main.d notes.cl");
    const char *said = run("IFLAME_CC=clang iflame-cc -c main.c main.d 2>&1 && "
                           "IFLAME_CC=gcc iflame-cc -c main.c notes.cl 2>&1");
    assert_lacks(said, "without counters");
    ck_assert_str_eq(calls_after("iflame-cc main.o"), "main 1\n");
}

void add_tests(TCase *tests)
{
    add_variants(tests, a_mixed_project_builds_with_either_driver, LENGTH(build_systems), 0, 1, 2);
    tcase_add_test(tests, the_archives_of_a_verbose_link_do_no_harm_in_a_library);
    tcase_add_test(tests, every_suffix_is_counted);
    add_variants(tests, each_way_to_compile_fortran_counts, LENGTH(commands), 0, 1, 2, 3, 4, 5, 6);
    tcase_add_test(tests, objective_c_is_counted);
    tcase_add_test(tests, another_fortran_compiler_builds_with_a_warning);
    tcase_add_test(tests, other_languages_are_warned_of_but_assembly_is_not);
    tcase_add_test(tests, the_manuals_recipes_reach_fortran_77);
    tcase_add_test(tests, what_the_compiler_takes_for_no_source_is_passed_on);
}
