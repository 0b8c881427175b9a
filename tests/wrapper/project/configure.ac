AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_PROG_CXX
LT_INIT
AC_C_BIGENDIAN
AC_C_INLINE
AC_FUNC_FORK
AC_CHECK_SIZEOF([long])
AC_CHECK_HEADERS([pthread.h missing.h])
AC_CHECK_FUNCS([setjmp sigsetjmp longjmp swapcontext execvpe dlopen cos missing])
AC_SEARCH_LIBS([sin], [m])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
