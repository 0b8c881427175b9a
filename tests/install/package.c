/* The Debian package builds, and works where dpkg has installed it: in a root folder of the test's own. */
#include "tests/support/harness.h"

#define DPKG                                                                                                 \
    "PATH=$PATH:/usr/sbin:/sbin dpkg --root=\"$PWD/root\" --log=\"$PWD/dpkg.log\" --force-not-root "         \
    "--force-script-chrootless "
#define ENTER "export PATH=\"$PWD/root/usr/bin:/usr/bin:/bin\" XDG_DATA_HOME=\"$PWD/none\"; "
#define PASSES "root/usr/lib/*/iflame/pass"

static void profile_with(const char *compiler)
{
    run(ENTER "IFLAME_CC=%s iflame-cc -O2 -c app.c && IFLAME_CC=%s iflame-cc app.o && ./a.out", compiler,
        compiler);
    assert_contains(run("readelf -SW app.o"), ".line.iflame"); /* only a pass writes it */
    struct outcome counts = shell(ENTER "iflame-report --folded --weight calls");
    ck_assert_str_eq(counts.out, "main 1\nmain;twice 2\n");
    assert_lacks(counts.err, "warning");
    assert_contains(run(ENTER "iflame-report trace.bin --svg"), "twice ×2");
}

/* Any package with a file in gcc's folder stands for an upgrade of gcc. */
static void upgrade_a_compiler(void)
{
    run("mkdir -p other/DEBIAN other/usr/lib/gcc && touch other/usr/lib/gcc/file && chmod 755 other/DEBIAN");
    write_file("other/DEBIAN/control",
               "Package: other\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n");
    run("dpkg-deb --build other other.deb && " DPKG "--install other.deb");
}

START_TEST(the_package_installs_works_and_goes)
{
    /* That root's database says that it has what this machine has, so the dependencies are checked. */
    run("mkdir -p root/var/lib/dpkg/info && echo 1 >root/var/lib/dpkg/info/format && "
        "dpkg-query --status >root/var/lib/dpkg/status");
    run(DPKG "--install \"$(\"$SOURCE_ROOT\"/scripts/package.sh .)\"");
    ck_assert_str_eq(run("dpkg-deb --field iflame_*.deb Version"), IFLAME_VERSION "\n");
    const char *needs = run("dpkg-deb --field iflame_*.deb Depends Recommends");
    assert_contains(needs, "libdw");
    assert_contains(needs, "-plugin-dev");
    const char *files = run("dpkg-deb --contents iflame_*.deb");
    static const char *const expected[] = {
        "bin/iflame-ctl",
        "bin/iflame-fleet",
        "man1/iflame-report.1.gz",
        "iflame/docs/tutorial.md",
        "iflame/CHANGELOG.md",
        "completions/iflame-report",
        "vendor-completions/_iflame-report",
    };
    for (int i = 0; i < LENGTH(expected); i++)
        assert_contains(files, expected[i]);

    write_file("app.c", "#include <unistd.h>\n"
                        "static int twice(int x) { return usleep(20000) + 2 * x; }\n"
                        "int main(void) { return twice(1) + twice(2) - 6; }\n");
    profile_with("gcc");   /* its pass is in the package */
    profile_with("clang"); /* its pass was built by the installation */

    run("mkdir \"$(echo " PASSES ")/local-gone\"");
    upgrade_a_compiler();
    const char *passes = run("ls " PASSES);
    assert_contains(passes, "local-clang");
    assert_lacks(passes, "local-gone");

    run(DPKG "--purge iflame other");
    ck_assert_str_eq(run("find root -name '*iflame*'"), "");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_package_installs_works_and_goes);
}
