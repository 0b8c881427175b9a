#include "wrapper/c_library.h"

#include <string.h>

#include "wrapper/support/path.h"
#include "wrapper/support/process.h"

enum { OLDEST_GLIBC = 28 };

/* The functions that the runtime stands in for, and that came later than the oldest glibc. In a dynamic
 * executable, runtime/meson.build must give each an object of its own. */
static const struct {
    const char *name;
    int since;
} newer_functions[] = {
    {"pthread_cond_clockwait", 30},
    {"pthread_mutex_clocklock", 30},
    {"pthread_rwlock_clockrdlock", 30},
    {"pthread_rwlock_clockwrlock", 30},
    {"_Fork", 34},
    {"execveat", 34},
};

static struct outcome list_macros(const struct compiler *compiler, const struct command *command)
{
    struct words question = compiler_with(compiler, command->target_options.items);
    for (size_t i = 0; i < command->arguments.count; i++) {
        const char *const *at = &command->arguments.items[i];
        if (starts_with_any(*at, LIST("-specs", "--specs")))
            add_each(&question, LIST(*at, strchr(*at, '=') ? NULL : at[1]));
    }
    add_each(&question, LIST("-E", "-dM", "-include", "features.h", "-xc", "/dev/null"));
    return run(question, RUN_QUERIED);
}

int find_glibc(const struct compiler *compiler, const struct command *command)
{
    static const char lead[] = "#define __GLIBC_MINOR__ ";
    struct outcome macros = list_macros(compiler, command);
    if (macros.status != 0 || !strstr(macros.messages, "#define __STDC"))
        return FIRST_GLIBC_IN_ONE_PIECE;
    const char *line = strstr(macros.messages, lead);
    int glibc = line ? (int)strtol(line + strlen(lead), NULL, 10) : 0;
    if (glibc < OLDEST_GLIBC)
        fail(
            "%s links with %s, but iflame needs glibc 2.%d or later. Profile a build that uses such a glibc.",
            base_name(compiler->path), line ? format("glibc 2.%d", glibc) : "another C library, such as musl",
            OLDEST_GLIBC);
    return glibc;
}

bool concerns_missing_function(int glibc, const char *argument)
{
    for (size_t i = 0; i < LENGTH(newer_functions); i++)
        if (glibc < newer_functions[i].since && ends_with(argument, newer_functions[i].name))
            return true;
    return false;
}

/* runtime/link/lock_calls.c knows these by the second names that they have in a newer libc.a. For C11's
 * names, see runtime/link/old_glibc.c. */
static void add_static_lock_names(struct words *arguments)
{
    struct words posix =
        split("mutex_lock mutex_trylock rwlock_rdlock rwlock_tryrdlock rwlock_wrlock rwlock_trywrlock", " ");
    FOR_EACH (name, posix)
        add(arguments, format("-Wl,--defsym=___pthread_%s=__pthread_%s", name, name));
    struct words c11 = split(
        "mtx_lock mtx_timedlock mtx_trylock mtx_unlock mtx_init mtx_destroy cnd_wait cnd_timedwait", " ");
    FOR_EACH (name, c11)
        add(arguments, format("-Wl,--wrap=%s,--defsym=__%s=iflame_real_%s", name, name, name));
}

void add_old_glibc_options(struct words *arguments, int glibc, bool is_static, bool is_executable)
{
    for (size_t i = 0; i < LENGTH(newer_functions); i++) {
        const char *name = newer_functions[i].name;
        if (glibc >= newer_functions[i].since)
            continue;
        /* The runtime refers to it, but will never call it. */
        if (is_static || equal(name, "execveat"))
            add(arguments, format("-Wl,--defsym=__real_%s=iflame_anchor", name));
        /* A configure script must not find it. So the runtime's object for it gets a reference that fails. */
        if (is_executable && !is_static)
            add(arguments, format("-Wl,--wrap=iflame_libc_%s", name));
    }
    if (is_executable)
        add(arguments, "-Wl,-u,iflame_old_glibc");
    if (is_static)
        add_static_lock_names(arguments);
}

void add_old_glibc_libraries(struct words *arguments, bool is_static)
{
    /* With only a part of libpthread.a, libstdc++ and libgfortran would call the rest at address 0. And since
     * the runtime defines the functions that the program calls, libpthread.so may seem unneeded. The
     * spelling is one that is_libpthread() does not know. */
    add(arguments, is_static
                       ? "-Wl,--push-state,--whole-archive,-l,pthread,--no-whole-archive,-ldl,--pop-state"
                       : "-Wl,--push-state,-Bdynamic,--no-as-needed,-l,pthread,-ldl,--pop-state");
}

static bool is_libpthread(const char *word)
{
    const char *file = starts_with(word, "-l:") ? after(word, "-l:") : word[0] == '-' ? "" : base_name(word);
    return equal(word, "-lpthread") || equal(file, "libpthread.a") || starts_with(file, "libpthread.so");
}

/* Null if nothing is left of a -Wl list. */
static const char *list_without_libpthread(const char *list)
{
    const char *rest = "-Wl";
    struct words words = split(after(list, "-Wl,"), ",");
    FOR_EACH (word, words)
        if (!is_libpthread(word))
            rest = format("%s,%s", rest, word);
    return equal(rest, "-Wl") ? NULL : rest;
}

struct words without_libpthread(struct words arguments)
{
    struct words rest = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i], *next = i + 1 < arguments.count ? arguments.items[i + 1] : "";
        if ((equal(word, "-l") && equal(next, "pthread")) || (equal(word, "-Xlinker") && is_libpthread(next)))
            i++;
        else if (starts_with(word, "-Wl,"))
            add_each(&rest, LIST(list_without_libpthread(word)));
        else if (!is_libpthread(word))
            add(&rest, word);
    }
    return rest;
}
