#include "tests/wrapper/toolchains.h"

void use_toolchain(int toolchain)
{
    static const char *const names[][2] = {{"gcc", "g++"}, {"clang", "clang++"}, {"clang-19", "clang++-19"}};
    /* Most tests take that version as their only clang, so where it is not to be had, the usual one stands
     * in. */
    if (toolchain == NEWER_CLANG && !incomplete_unless(shell("command -v clang-19").status == 0, "clang-19"))
        toolchain = CLANG;
    setenv("IFLAME_CC", names[toolchain][0], 1);
    setenv("PLAIN_CC", names[toolchain][0], 1);
    setenv("IFLAME_CXX", names[toolchain][1], 1);
    setenv("PLAIN_CXX", names[toolchain][1], 1);
}

void use_called_hooks(void)
{
    setenv("IFLAME_FLAGS", text("%s --iflame-no-pass", getenv("IFLAME_FLAGS") ? getenv("IFLAME_FLAGS") : ""),
           1);
}

void write_sample(void)
{
    write_file("main.c", "int work(int x);\n"
                         "int main(void) { return work(1) + work(2) + work(3) != 18; }\n");
    write_file("work.c", "int work(int x);\n"
                         "static int step(int x) { return x + 1; }\n"
                         "int work(int x) { return step(x) + step(x); }\n");
}

const char *calls_of(const char *command)
{
    run("rm -f trace.bin && %s", command);
    return run("iflame-report trace.bin --folded --weight calls");
}

struct outcome assert_like_plain(const char *script)
{
    struct outcome plain = shell("CC=$PLAIN_CC CXX=$PLAIN_CXX; %s", script);
    struct outcome wrapped = shell("CC=iflame-cc CXX=iflame-c++; %s", script);
    ck_assert_msg(strcmp(plain.err, wrapped.err) == 0 && strcmp(plain.out, wrapped.out) == 0 &&
                      plain.status == wrapped.status,
                  "`%s` exits %d with\n%.2000s%.2000s\nbut wrapped, %d with\n%.2000s%.2000s", script,
                  plain.status, plain.out, plain.err, wrapped.status, wrapped.out, wrapped.err);
    return wrapped;
}

const char *failure_of(const char *command)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_msg(outcome.status != 0, "`%s` succeeded:\n%.2000s", command, outcome.err);
    return outcome.err;
}

const char *hooked_functions(const char *object)
{
    return run("objdump -dr %s | awk -F'[<>]' '/>:$/ { name = $2 } "
               "/__cyg_profile_func_enter|iflame_pass2_thread/ { print name }' | "
               "c++filt -p | LC_ALL=C sort -u",
               object);
}
