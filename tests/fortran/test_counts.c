/* Fortran programs have exact counts on the right paths. */
#include "tests/fortran/programs.h"

static const char *const levels[] = {"-O0",
                                     "-O2",
                                     "-O3 -flto",
                                     "-O1",
                                     "-Og",
                                     "-Os",
                                     "-O3 -g0",
                                     "-Ofast -g3",
                                     "-O2 -fcheck=all",
                                     "-O2 -static",
                                     "-O2 -fPIC -fno-underscoring",
                                     "-O2 -fsecond-underscore",
                                     "-O1 -fsanitize=address"};

START_TEST(every_kind_of_procedure_is_counted)
{
    ck_assert_str_eq(calls_after(text("iflame-fortran -fchecking %s " HEAT, levels[_i])), heat_calls);
    ck_assert_str_eq(read_file("printed"), "1508.0 65\n");
}

/* gfortran calls a function pure in its module file even if the source does not. */
START_TEST(pure_functions_of_other_files_keep_their_calls_and_paths)
{
    write_file("sums.f90", "module sums\ncontains\n"
                           "pure integer function declared(n)\ninteger, value :: n\ndeclared = n + 1\nend\n"
                           "integer function implied(n)\ninteger, value :: n\nimplied = declared(n)\nend\n"
                           "end\n");
    write_file("user.f90", "program user\nuse sums\nn = 0\ndo i = 1, 9\n"
                           "k = declared(1)\nn = n + declared(2)\nn = n + declared(2)\nn = n + implied(3)\n"
                           "end do\nprint *, n\nend\n");
    ck_assert_str_eq(
        calls_after("iflame-fortran -O2 sums.f90 user.f90"),
        "user 1\nuser;sums::declared 27\nuser;sums::implied 9\nuser;sums::implied;sums::declared 9\n");
}

START_TEST(called_hooks_count_the_same_below_main)
{
    run("iflame-fortran --iflame-no-pass -c " HEAT);
    write_file("with_hooks", calls_after("iflame-fortran *.o"));
    assert_contains(shell("iflame-report").err, "without the pass for gcc");
    /* Only the pass tells the host of a contained procedure. */
    write_file("with_pass", heat_calls);
    ck_assert_str_eq(run("sed 's/^main;//; /^main 1$/d' with_hooks | sort"),
                     run("sed 's/[a-z:]*::inner/inner/' with_pass | sort"));

    struct outcome refused = shell("iflame-fortran --iflame-no-pass -flto -c " PROGRAMS "legacy.f");
    ck_assert_int_eq(refused.status, 1);
    assert_contains(refused.err, "legacy.f is Fortran, so -flto or -S needs the compiler pass");
}

START_TEST(each_way_to_stop_keeps_its_status_and_the_counts)
{
    static const struct {
        const char *how;
        int status;
    } endings[] = {{"stop", 3}, {"error", 4}, {"abort", 134}, {"bounds", 2}};
    run("iflame-fortran -O2 -fcheck=bounds " PROGRAMS "endings.f90");
    for (int i = 0; i < LENGTH(endings); i++) {
        ck_assert_int_eq(shell("rm -f trace.bin; ./a.out %s", endings[i].how).status, endings[i].status);
        ck_assert_str_eq(run("iflame-report --folded --weight calls"),
                         "endings 1\nendings;endings::finish 1\n");
    }
}

START_TEST(openmp_constructs_count_exactly)
{
    write_file("paths", calls_after(text("iflame-fortran -fchecking -fopenmp %s " PROGRAMS "parallel.f90",
                                         levels[_i])));
    ck_assert_str_eq(read_file("printed"), "500520 1500.\n");
    ck_assert_str_eq(run("sed 's/.*;//' paths | awk '/^kernels::/ { calls[$1] += $2 } "
                         "END { for (name in calls) print name, calls[name] }' | sort"),
                     "kernels::in_loop 1000\nkernels::in_simd 501\nkernels::in_task 20\n"
                     "kernels::in_workshare 999\n");
}

START_TEST(mpi_calls_read_as_in_the_source)
{
    run("IFLAME_FC=mpif90.mpich iflame-fortran -O2 -DBINDINGS=%s " PROGRAMS "ranks.F90 && "
        "IFLAME_OUTPUT=traces/ timeout 200 mpiexec.mpich -launcher fork -hosts 127.0.0.1 -iface lo "
        "-n 2 ./a.out",
        _i ? "mpi" : "mpi_f08");
    ck_assert_str_eq(run("iflame-report traces --folded --weight calls --library-calls"),
                     "ranks 2\nranks;mpi_allreduce 2\nranks;mpi_comm_rank 2\nranks;mpi_finalize 2\n"
                     "ranks;mpi_init 2\nranks;ranks::work 4\n");
}

void add_tests(TCase *tests)
{
    add_variants(tests, every_kind_of_procedure_is_counted, LENGTH(levels), 0, 1, 2);
    tcase_add_test(tests, pure_functions_of_other_files_keep_their_calls_and_paths);
    tcase_add_test(tests, called_hooks_count_the_same_below_main);
    tcase_add_test(tests, each_way_to_stop_keeps_its_status_and_the_counts);
    add_variants(tests, openmp_constructs_count_exactly, 3, 1);
    tcase_add_loop_test(tests, mpi_calls_read_as_in_the_source, 0, 2);
}
