#include "tests/fortran/programs.h"

const char heat_calls[] = "heat 1\n"
                          "heat;Solver_Export 1\n"
                          "heat;apply 1\n"
                          "heat;apply;half_of 1\n"
                          "heat;heat::inner 1\n"
                          "heat;heat::inner;solver::grid [copy] 2\n"
                          "heat;heat::inner;solver::grid [finalize] 2\n"
                          "heat;heat::inner;solver::grid [finalize];solver::release 2\n"
                          "heat;heat::inner;solver::total 1\n"
                          "heat;peek 1\n"
                          "heat;peek;push [body] 1\n"
                          "heat;push 1\n"
                          "heat;push;push [body] 1\n"
                          "heat;solver::depth 1\n"
                          "heat;solver::depth;solver::depth 1\n"
                          "heat;solver::relax 1\n"
                          "heat;solver::relax;solver::details::left 1\n"
                          "heat;solver::relax;solver::details::right 2\n"
                          "heat;solver::square 7\n"
                          "heat;solver::step 1\n"
                          "heat;solver::step;solver::step::inner 3\n"
                          "heat;solver::step;solver::step::inner;solver::hidden 3\n"
                          "heat;solver::twice 150\n";

/* The indent suits fixed form too. */
void write_small_program(const char *path)
{
    write_file(path, "      module tools\n"
                     "      contains\n"
                     "      subroutine bump(i)\n"
                     "      i = i + 1\n"
                     "      end subroutine\n"
                     "      end module\n"
                     "      program small\n"
                     "      use tools\n"
                     "      i = 0\n"
                     "      call bump(i)\n"
                     "      call bump(i)\n"
                     "      end\n");
}

const char *calls_after(const char *build)
{
    ck_assert_str_eq(run("rm -f a.out trace.bin && (%s) 2>&1", build), "");
    return run("./a.out >printed && iflame-report --folded --weight calls");
}
