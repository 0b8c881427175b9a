#include "tests/import/checks.h"

void copy_samples(void)
{
    run("cp \"$SOURCE_ROOT\"/tests/import/samples/* . && \"$SOURCE_ROOT\"/tests/import/write_hpl.pl "
        "< samples.hpl.txt > samples.hpl");
}

struct outcome fold(const char *content, const char *options)
{
    write_file("in", content);
    return shell("iflame-report in --folded %s", options);
}

void assert_refused(const char *command, const char *cause)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, cause);
}
