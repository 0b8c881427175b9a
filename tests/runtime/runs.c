#include "tests/runtime/runs.h"

#include "runtime/trace_format.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void build_variant(int variant, const char *source)
{
    static const char *const settings[ALL_VARIANTS][2] = {
        {"IFLAME_CC=gcc IFLAME_CXX=g++", ""},
        {"IFLAME_CC=clang IFLAME_CXX=clang++", ""},
        {"IFLAME_CC=gcc IFLAME_CXX=g++", "-static"},
        {"IFLAME_CC=gcc IFLAME_CXX=g++", "--iflame-no-pass"},
    };
    const char *command =
        text("%s %s " PROGRAM_FLAGS " %s -o app " PROGRAMS "%s", settings[variant][0],
             strstr(source, ".cpp") ? "iflame-c++" : "iflame-cc", settings[variant][1], source);
    /* Later tests take a copy, unless the build uses a file of this one. */
    const char *kept = text("'%s/app %d %s'", shared_folder(), variant, strchr(source, '/') + 1);
    if (strstr(source, ".o") || strstr(source, ".so"))
        run("%s", command);
    else
        run("if [ -e %s ]; then rm -f app && cp %s app; else %s && cp app %s; fi", kept, kept, command, kept);
}

void build(const char *source)
{
    build_variant(0, source);
}

const char *run_quietly(const char *command)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_msg(outcome.status == 0 && !*outcome.err, "`%s` exited %d:\n%.2000s", command, outcome.status,
                  outcome.err);
    return outcome.out;
}

const char *run_with_warning(const char *command, const char *cause)
{
    struct outcome outcome = shell("%s", command);
    ck_assert_msg(outcome.status == 0, "`%s` exited %d:\n%.2000s", command, outcome.status, outcome.err);
    assert_contains(outcome.err, "iflame: ");
    assert_contains(outcome.err, cause);
    ck_assert_str_eq(strchr(outcome.err, '\n'), "\n");
    return outcome.out;
}

const char *paths(const char *traces)
{
    return run("iflame-report --folded --weight calls %s", traces);
}

const char *field(const char *traces, const char *function, const char *column)
{
    return run("iflame-report --csv %s >table.csv && tr -d '\\r\"' <table.csv | awk -F, '"
               "NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; if (!(\"%s\" in at)) exit 1 }"
               "$at[\"name\"] == \"%s\" { printf \"%%s\", $at[\"%s\"] }'",
               traces, column, function, column);
}

uint64_t number(const char *traces, const char *function, const char *column)
{
    return strtoull(field(traces, function, column), NULL, 10);
}

const char *info(const char *traces)
{
    return run("iflame-report --info %s 2>&1", traces);
}

void assert_no_warning(const char *traces)
{
    write_file("facts", info(traces));
    assert_lacks(run("grep -v -e 'the slow kind of build' -e 'of waiting could not be put on a path' "
                     "-e 'samples were lost' -e 'of CPU time is on no path' facts"),
                 "warning");
}

void assert_tally(const char *traces, const char *tally)
{
    ck_assert_msg(*tally, "the program printed no counts");
    while (*tally) {
        const char *function = text("%.*s", (int)strcspn(tally, " "), tally);
        char *end;
        uint64_t expected = strtoull(tally + strlen(function), &end, 10);
        uint64_t reported = number(traces, function, "calls");
        ck_assert_msg(*end == '\n' && reported == expected, "%s was called %ju times, but reported %ju",
                      function, (uintmax_t)expected, (uintmax_t)reported);
        tally = end + 1;
    }
}

uint64_t recorded_size(const char *path)
{
    struct trace_header header;
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file && fread(&header, sizeof header, 1, file) == 1, "%s is missing", path);
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);
    uint64_t size = header.flags & TRACE_FLAG_PACKED ? header.used : (uint64_t)ftell(file);
    fclose(file);
    return size;
}

int count_files(const char *pattern)
{
    return (int)strtol(run("ls -d %s | wc -l", pattern), NULL, 10);
}

bool can_become_nobody(void)
{
    return shell("chmod 711 .. && chmod 755 . && " AS_NOBODY "test -x \"$PWD\"").status == 0;
}

bool nobody_has_perf_events(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(setuid(65534) != 0 || !has_perf_events());
    int status;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return status == 0;
}
