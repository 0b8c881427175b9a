#include "tests/conformance/cases.h"

#include "tests/support/harness.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const char *case_folder(const char *name)
{
    return text("%s/tests/conformance/cases/%s", getenv("SOURCE_ROOT"), name);
}

static const glob_t *all_cases(void)
{
    static glob_t found;
    if (!found.gl_pathc && glob(case_folder("*"), GLOB_ONLYDIR, NULL, &found))
        abort();
    return &found;
}

int case_count(void)
{
    return (int)all_cases()->gl_pathc;
}

const char *case_name(int index)
{
    return strrchr(all_cases()->gl_pathv[index], '/') + 1;
}

bool case_has(const char *name, const char *file)
{
    return access(text("%s/%s", case_folder(name), file), F_OK) == 0;
}

static bool is_known_limit(const char *name, const struct target *target)
{
    if (!case_has(name, "limit"))
        return false;
    const char *limit = read_file(text("%s/limit", case_folder(name)));
    const char *compilers = text("%.*s", (int)strcspn(limit, ":"), limit);
    return strstr(compilers, strstr(target->cc, "clang") ? "clang" : "gcc") != NULL;
}

static const char *build_command(const char *name)
{
    if (case_has(name, "build.sh"))
        return "sh -e \"$SRC/build.sh\"";
    return text("%s %s -o prog",
                case_has(name, "main.cpp") ? "$CXX $FLAGS \"$SRC\"/*.cpp" : "$CC $FLAGS \"$SRC\"/*.c",
                case_has(name, "flags") ? "$(cat \"$SRC/flags\")" : "");
}

/* Folded lines with only the functions that `expected` names, or with only the last of each path. */
static const char *reduce(const char *folded, const char *expected, bool last_only)
{
    static const char program[] =
        "{ count = $NF; sub(/ [0-9]+$/, \"\"); depth = split($0, names, \";\") }"
        "NR == FNR { for (i = 1; i <= depth; i++) wanted[names[i]]; next }"
        "names[depth] in wanted {"
        "    path = \"\";"
        "    for (i = last_only ? depth : 1; i <= depth; i++)"
        "        if (names[i] in wanted) path = path (path == \"\" ? \"\" : \";\") names[i];"
        "    sums[path] += count }"
        "END { for (path in sums) printf \"%s %d\\n\", path, sums[path] }";
    return run("awk -v last_only=%d '%s' '%s' '%s' | LC_ALL=C sort", last_only, program, expected, folded);
}

static void judge(const char *name, const char *label)
{
    ck_assert_msg(*run("iflame-report trace.bin --folded --weight calls | tee calls"), "%s: no calls", label);
    const char *whole = text("%s/expected.folded", case_folder(name));
    const char *user = text("%s/expected.user.folded", case_folder(name));
    const char *got = "", *expected = "";
    if (case_has(name, "counts-only")) {
        got = reduce("calls", whole, true);
        expected = reduce(whole, whole, true);
    } else if (case_has(name, "expected.user.folded")) {
        got = reduce("calls", user, false);
        expected = read_file(user);
    } else if (case_has(name, "expected.folded")) {
        got = read_file("calls");
        expected = read_file(whole);
    }
    if (case_has(name, "expected.child.folded")) {
        got = text("%schild:\n%s", got, run("iflame-report trace.*.bin --folded --weight calls"));
        expected =
            text("%schild:\n%s", expected, read_file(text("%s/expected.child.folded", case_folder(name))));
    }
    ck_assert_msg(strcmp(got, expected) == 0, "%s: expected\n%sbut got\n%s", label, expected, got);
}

/* Unless thorough, each level of optimization takes one sampler. */
static void judge_under_samplers(const char *name, const struct target *target, int level, const char *label)
{
    /* An emulator has only the timer. */
    for (int i = 0; i < SAMPLERS && !*target->runner; i++) {
        if (!is_thorough() && i != (level > 0 ? PERF_SAMPLER : TIMER_SAMPLER))
            continue;
        const char *settings = text("%s%s", sampler(i), i == PERF_SAMPLER ? " IFLAME_UNWIND=dwarf" : "");
        run("rm -f trace*.bin && IFLAME_SAMPLE=9973 %s ./prog", settings);
        judge(name, text("%s with %s", label, settings));
    }
}

void check_case(const char *name, const struct target *target, int level)
{
    const char *label = text("%s (%s -O%d)", name, target->cc, level);
    char folder[] = "case-XXXXXX";
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("IFLAME_CC", target->cc, 1);
    setenv("IFLAME_CXX", target->cxx, 1);
    struct outcome outcome =
        shell("export CC=iflame-cc CXX=iflame-c++ PLAIN_CC='%s' FLAGS=-O%d SRC='%s'; %s && %s ./prog",
              target->cc, level, case_folder(name), build_command(name), target->runner);
    if (is_known_limit(name, target)) {
        ck_assert_msg(outcome.status != 0, "%s: works now, so its limit file is out of date", label);
    } else {
        ck_assert_msg(outcome.status == 0, "%s exited %d:\n%.3000s", label, outcome.status, outcome.err);
        judge(name, label);
        judge_under_samplers(name, target, level, label);
    }
    ck_assert_int_eq(chdir(".."), 0);
}
