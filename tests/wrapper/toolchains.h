/* The compilers that the wrapper is tested over, and the programs and checks that its tests share. */
#ifndef IFLAME_TESTS_WRAPPER_TOOLCHAINS_H
#define IFLAME_TESTS_WRAPPER_TOOLCHAINS_H

#include <stdbool.h>
#include <stdlib.h>

#include "tests/support/harness.h"

enum toolchain { GCC, CLANG, NEWER_CLANG, TOOLCHAIN_COUNT };

/* Makes the wrappers use a toolchain, and names its plain compilers in $PLAIN_CC and $PLAIN_CXX. */
void use_toolchain(int toolchain);

/* Makes the wrappers build as they do where no pass fits. */
void use_called_hooks(void);

/* Adds a test that runs for gcc and one clang, with the toolchain in _i. The first takes the newer clang, and
 * both if thorough. The last is for a costly test, which takes only `usual` unless thorough. */
#define add_for_all(tests, test) add_variants(tests, test, TOOLCHAIN_COUNT, GCC, NEWER_CLANG)
#define add_for_both(tests, test) tcase_add_loop_test(tests, test, GCC, NEWER_CLANG)
#define add_for_either(tests, test, usual) add_variants(tests, test, NEWER_CLANG, usual)

/* Writes main.c and work.c, which together make the calls in SAMPLE_CALLS. */
void write_sample(void);
#define SAMPLE_CALLS "main 1\nmain;work 3\nmain;work;step 6\n"

/* Runs a program, and returns the entries on each path of its trace. */
const char *calls_of(const char *command);

/* Checks that a build succeeds without a word, and that ./a.out then makes the expected calls. */
#define assert_builds(command, expected)                                                                     \
    do {                                                                                                     \
        ck_assert_str_eq(run("rm -f a.out && (%s) 2>&1", command), "");                                      \
        ck_assert_str_eq(calls_of("./a.out"), expected);                                                     \
    } while (0)

/* Runs a script with $CC and $CXX set to the plain compilers and then to the wrappers, and checks that its
 * status and output are the same. Returns them. */
struct outcome assert_like_plain(const char *script);

/* Checks that a command fails, and returns its messages. */
const char *failure_of(const char *command);

/* The functions in an object whose code counts calls, sorted, one a line. */
const char *hooked_functions(const char *object);

#endif
