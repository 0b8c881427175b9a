/* A release installs to a fresh prefix, and works with its source gone. */
#include "tests/support/harness.h"

/* A repository of the files as they are now, whether or not the source folder is one. */
static void make_repository(void)
{
    run("mkdir origin && cd \"$SOURCE_ROOT\" && "
        "tar -c --exclude='./build*' --exclude=./.git --exclude=node_modules . | tar -x -C "
        "\"$OLDPWD/origin\"");
    run("cd origin && git init -q && git add -A && "
        "git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm "
        "snapshot");
}

static void install_and_use(void)
{
    /* With the same commands as in the main build, ccache can supply the objects. */
    run("export CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 && "
        "werror=$(grep -q ' -Werror ' \"$BUILD_ROOT/compile_commands.json\" && echo true || echo false) && "
        "meson setup source/build source --prefix \"$PWD/first\" --libdir lib -Dtests=disabled "
        "-Dserve=disabled -Dwerror=$werror && "
        "meson install -C source/build && rm -rf origin source && mv first 'moved prefix'");
    write_file("app.c", "#include <iflame.h>\n#include <unistd.h>\n"
                        "static int twice(int x) { return usleep(20000) + 2 * x; }\n"
                        "int main(void) { iflame_fiber_switch(0); return twice(1) + twice(2) - 6; }\n");
    const char *enter = "export PATH=\"$PWD/moved prefix/bin:/usr/bin:/bin\"";
    assert_contains(shell("%s && iflame-ctl serve", enter).err, "built without its web server");
    assert_contains(run("%s; iflame-cc -O2 app.c && ./a.out && iflame-report trace.bin --svg", enter),
                    "twice ×2");
    ck_assert_str_eq(run("%s; iflame-report --folded --weight calls", enter), "main 1\nmain;twice 2\n");

    /* Each compiler on PATH has got a pass, and one that is lost can be added again. */
    const char *uses_hooks = "iflame-cc -c app.c && nm app.o | grep -c __cyg_profile_func_enter; true";
    ck_assert_str_eq(run("%s; for cc in gcc clang aarch64-linux-gnu-gcc; do export IFLAME_CC=$cc; %s; done",
                         enter, uses_hooks),
                     "0\n0\n0\n");
    enter = text("%s XDG_DATA_HOME=\"$PWD/user's data\"", enter);
    ck_assert_str_eq(run("%s; rm -r 'moved prefix'/lib/iflame/pass/gcc-*; %s", enter, uses_hooks), "1\n");
    ck_assert_str_eq(run("%s; iflame-add-compiler gcc >&2; %s", enter, uses_hooks), "0\n");

    run("mv 'moved prefix' prefix && export PKG_CONFIG_PATH=\"$PWD/prefix/lib/pkgconfig\" && "
        "cc -Wall -Werror $(pkg-config --cflags --libs iflame) app.c -o plain && ./plain && "
        "test -x \"$(pkg-config --variable=cc iflame)\"");
    run("cd prefix/share/man && ls man1/iflame-cc.1 man1/iflame-c++.1 man1/iflame-report.1 man3/iflame.3 "
        "man7/iflame.7 man1/iflame-add-compiler.1 man1/iflame-fortran.1 ../../bin/iflame-fortran "
        "../../bin/iflame-gcc-ar ../../bin/iflame-llvm-ranlib");
}

/* The two have the same files, so one build stands for both. */
START_TEST(an_archive_and_a_clone_install)
{
    make_repository();
    run("meson setup origin/build origin -Dtests=disabled && meson dist -C origin/build --no-tests --formats "
        "gztar && "
        "mkdir source && tar -xf origin/build/meson-dist/iflame-*.tar.gz -C source --strip-components=1");
    run("git clone -q \"file://$PWD/origin\" clone && diff -r --exclude=.git clone source && rm -rf clone");
    install_and_use();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_archive_and_a_clone_install);
}
