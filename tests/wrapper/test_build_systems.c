/* Real build systems, used as the manual says. */
#include "tests/wrapper/toolchains.h"

#define PROJECT_CALLS "main 1\nmain;length 1\nmain;work 2\nmain;work;step 4\n"

static void use_project(int toolchain)
{
    use_toolchain(toolchain);
    setenv("CC", "iflame-cc", 1);
    setenv("CXX", "iflame-c++", 1);
    run("cp -R \"$SOURCE_ROOT/tests/wrapper/project/.\" .");
}

START_TEST(make_builds)
{
    use_project(_i);
    run("make -f plain.mk");
    ck_assert_str_eq(calls_of("./program"), PROJECT_CALLS);
    ck_assert_str_eq(read_file("main.d"), "main.o: main.cpp common.h\n");
}
END_TEST

START_TEST(cmake_builds_with_makefiles)
{
    use_project(_i);
    run("cmake -B build -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=Release && cmake --build build");
    ck_assert_str_eq(calls_of("build/program"), PROJECT_CALLS);
}
END_TEST

START_TEST(cmake_builds_with_ninja_and_response_files)
{
    use_project(_i);
    run("cmake -B build -G Ninja -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON -DBUILD_SHARED_LIBS=ON");
    assert_contains(run("IFLAME_FLAGS=--iflame-exclude=length ninja -C build -v"), ".rsp");
    ck_assert_str_eq(calls_of("build/program"), "main 1\nmain;work 2\nmain;work;step 4\n");
    assert_contains(run("ninja -C build"), "no work to do");
}
END_TEST

/* It takes "iflame-" for a cross compiler's prefix, and looks for archivers of that name. */
START_TEST(cmake_builds_static_libraries_for_link_time_optimization)
{
    use_project(_i);
    run("cmake -B build -G Ninja -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON && ninja -C build");
    ck_assert_str_eq(calls_of("build/program"), PROJECT_CALLS);
}
END_TEST

START_TEST(archivers_belong_to_the_chosen_compiler)
{
    run("mkdir own && cd own && touch liblto_plugin.so && "
        "printf '#!/bin/sh\\necho \"$PWD/own/${1#*=}\"' >gcc-77 && cp gcc-77 clang-88 && "
        "printf '#!/bin/sh\\necho \"$0\" \"$@\"' | tee ar ranlib llvm-ar && chmod +x *");
    ck_assert_str_eq(
        run("export IFLAME_CC=own/clang-88 IFLAME_CXX= IFLAME_FC='env own/gcc-77'; "
            "for tool in gcc-ar gcc-ranlib llvm-ar; do iflame-$tool x.a; done | sed \"s|$PWD/||g\""),
        "own/ar --plugin own/liblto_plugin.so x.a\n"
        "own/ranlib --plugin own/liblto_plugin.so x.a\nown/llvm-ar x.a\n");
    /* CMake runs these for any library, even where LLVM's are not installed. */
    ck_assert_str_eq(run("ranlib=$(command -v iflame-llvm-ranlib); IFLAME_CC= PATH=own $ranlib x.a"),
                     "own/ranlib x.a\n");
}
END_TEST

START_TEST(meson_builds)
{
    use_project(_i);
    run("meson setup build -Db_lto=true && ninja -C build");
    ck_assert_str_eq(calls_of("build/program"), PROJECT_CALLS);
}
END_TEST

START_TEST(autoconf_and_libtool_build)
{
    use_project(_i);
    run("autoreconf -i && mkdir plain build");
    run("cd plain && CC=$PLAIN_CC CXX=$PLAIN_CXX ../configure > answers");
    run("cd build && ../configure > answers && make");
    run("sed -i \"s/iflame-cc/$PLAIN_CC/g; s/iflame-c++/$PLAIN_CXX/g\" build/answers");
    run("diff plain/answers build/answers && diff plain/config.h build/config.h");
    ck_assert_str_eq(calls_of("LD_LIBRARY_PATH=build/.libs build/.libs/program"), PROJECT_CALLS);
}
END_TEST

START_TEST(precompiled_headers_are_used)
{
    use_toolchain(_i);
    write_file("all.h",
               "#include <endian.h>\nstatic inline int shared(void) { return __uint32_identity(0); }\n");
    write_file("main.c", "int main(void) { return shared(); }\n");
    /* gcc reads the header only if it cannot use the precompiled one. clang needs it, and is told to. */
    run(_i == GCC ? "iflame-cc -O2 all.h && echo '#error' > all.h" : "iflame-cc -O2 all.h -o all.pch");
    assert_builds(
        text("iflame-cc -O2 -Winvalid-pch %s main.c", _i == GCC ? "-include all.h" : "-include-pch all.pch"),
        "main 1\nmain;shared 1\n");
}
END_TEST

static int cache_hits(void)
{
    return atoi(run("ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits }'"));
}

START_TEST(ccache_stores_objects_and_sees_settings)
{
    use_toolchain(_i);
    write_sample();
    setenv("CCACHE_DIR", run("printf %%s $PWD/cache"), 1);
    setenv("IFLAME_CC", text("ccache %s", getenv("PLAIN_CC")), 1);
    const char *build =
        "rm -f work.[od] && iflame-cc -O2 -MD -c work.c && test -s work.d && iflame-cc main.c work.o";
    for (int hits = 0; hits < 2; hits++) {
        assert_builds(build, SAMPLE_CALLS);
        ck_assert_int_eq(cache_hits(), hits);
    }
    setenv("IFLAME_FLAGS", "--iflame-exclude-from=list", 1);
    write_file("list", "step\n");
    for (int hits = 1; hits < 3; hits++) {
        assert_builds(build, "main 1\nmain;work 3\n");
        ck_assert_int_eq(cache_hits(), hits);
    }
    write_file("list", "work\n");
    assert_builds(build, "main 1\nmain;step 6\n");

    /* ccache can also stand in for the compiler on PATH, or be put in front of the wrapper. */
    run("mkdir links && ln -s $(command -v ccache) links/$PLAIN_CC");
    use_toolchain(_i);
    assert_builds(text("PATH=$PWD/links:$PATH && %s", build), "main 1\nmain;step 6\n");
    ck_assert_int_eq(cache_hits(), 3);
    assert_builds("ccache iflame-cc -c work.c && iflame-cc main.c work.o", "main 1\nmain;step 6\n");
}
END_TEST

void add_tests(TCase *tests)
{
    add_for_both(tests, make_builds);
    add_for_either(tests, cmake_builds_with_makefiles, GCC);
    add_for_either(tests, cmake_builds_with_ninja_and_response_files, CLANG);
    add_for_all(tests, cmake_builds_static_libraries_for_link_time_optimization);
    tcase_add_test(tests, archivers_belong_to_the_chosen_compiler);
    add_for_either(tests, meson_builds, CLANG);
    add_for_either(tests, autoconf_and_libtool_build, GCC);
    add_for_all(tests, precompiled_headers_are_used);
    add_for_both(tests, ccache_stores_objects_and_sees_settings);
}
