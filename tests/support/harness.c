#include "tests/support/harness.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps a string reachable, so that LeakSanitizer reports only the product's leaks. */
static const char *keep(char *string)
{
    static struct kept {
        struct kept *next;
        char *string;
    } *volatile all;
    struct kept *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = (struct kept){all, string};
    all = kept;
    return string;
}

__attribute__((format(printf, 1, 0))) static const char *text_from_list(const char *format, va_list arguments)
{
    char *string;
    if (vasprintf(&string, format, arguments) < 0)
        abort();
    return keep(string);
}

#define FORMATTED(result, format)                                                                            \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *result = text_from_list(format, arguments); /* NOLINT(bugprone-macro-parentheses) */         \
    va_end(arguments)

const char *text(const char *format, ...)
{
    FORMATTED(string, format);
    return string;
}

const char *read_file(const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file) /* An assertion would not do, as even one that holds may only run inside a test. */
        ck_abort_msg("cannot open %s: %s", path, strerror(errno));
    char *content;
    size_t size;
    FILE *copy = open_memstream(&content, &size);
    char block[4096];
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, length, copy);
    fclose(copy);
    fclose(file);
    return keep(content);
}

void write_file(const char *path, const char *content)
{
    FILE *file = fopen(path, "w");
    ck_assert_msg(file != NULL, "cannot create %s: %s", path, strerror(errno));
    fputs(content, file);
    ck_assert_int_eq(fclose(file), 0);
}

static const char *take_output(int descriptor)
{
    const char *content = read_file(text("/proc/self/fd/%d", descriptor));
    close(descriptor);
    return content;
}

static struct outcome execute(const char *command)
{
    int out = memfd_create("out", MFD_CLOEXEC);
    int err = memfd_create("err", MFD_CLOEXEC);
    pid_t child = fork();
    ck_assert(out >= 0 && err >= 0 && child >= 0);
    if (child == 0) {
        dup2(out, STDOUT_FILENO);
        dup2(err, STDERR_FILENO);
        closefrom(STDERR_FILENO + 1);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            take_output(out), take_output(err)};
}

struct outcome shell(const char *format, ...)
{
    FORMATTED(command, format);
    return execute(command);
}

const char *run(const char *format, ...)
{
    FORMATTED(command, format);
    struct outcome outcome = execute(command);
    ck_assert_msg(outcome.status == 0, "`%s` exited %d:\n%.2000s%.2000s", command, outcome.status,
                  outcome.out, outcome.err);
    return outcome.out;
}

uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ (*state >> 32);
}

void check_contains(const char *haystack, const char *needle, int wanted, const char *file, int line)
{
    ck_assert_msg((strstr(haystack, needle) != NULL) == wanted, "%s:%d: \"%s\" is %s:\n%.4000s", file, line,
                  needle, wanted ? "missing from" : "in", haystack);
}

bool is_thorough(void)
{
    return getenv("TEST_THOROUGH") != NULL;
}

void add_listed_variants(TCase *tests, const TTest *test, int count, const int *usual)
{
    if (is_thorough())
        tcase_add_loop_test(tests, test, 0, count);
    else
        for (; *usual >= 0; usual++)
            tcase_add_loop_test(tests, test, *usual, *usual + 1);
}
