#include "wrapper/c_library.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "wrapper/support/path.h"
#include "wrapper/support/process.h"
#include "wrapper/support/quoting.h"

enum { OLDEST_GLIBC = 28 };

/* What a file may hold other than a version of glibc. */
enum { NO_C_LIBRARY = -1, OTHER_C_LIBRARY = 0 };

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

/* Has the compiler print a link without running it. -print-file-name would not do: it ignores -L, and the
 * specs by which musl-gcc chooses its library. */
static struct words describe_link(const struct compiler *compiler, const struct command *command)
{
    const char *const *choices = LIST("-L", "--library-directory", "-specs", "--specs", "--config");
    struct words question = compiler_with(compiler, command->target_options.items);
    for (size_t i = 0; i < command->arguments.count; i++) {
        const char *const *at = &command->arguments.items[i];
        bool has_value = takes_separate_value(*at);
        if (starts_with_any(*at, choices) || equal(*at, "--no-default-config"))
            add_each(&question, LIST(*at, has_value ? at[1] : NULL));
        i += has_value;
    }
    add_each(&question, LIST("-###", "-lc", "-o", "/dev/null"));
    struct words lines = split(run(question, RUN_QUERIED).messages, "\n"), link = {0};
    FOR_EACH (line, lines)
        if (line[0] == ' ')
            add_each(&link, split_quoted(line).items);
    return link;
}

/* glibc's libc.so.6 and libc.a both hold the text that the first prints when it is run. */
static int version_in(const char *path)
{
    static const char lead[] = " release version 2.", function[] = "sigaltstack";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NO_C_LIBRARY;
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return NO_C_LIBRARY;
    const char *found = size > 2 ? memmem(bytes, size - 2, lead, strlen(lead)) : NULL;
    if (found)
        return (int)strtol(copy(found + strlen(lead), 2), NULL, 10);
    /* A project's own library may be named c too. */
    return memmem(bytes, size, function, strlen(function)) ? OTHER_C_LIBRARY : NO_C_LIBRARY;
}

/* glibc's libc.so is a linker script. Its paths start at the sysroot, which is one of the folders above. */
static const char *library_behind(const char *script)
{
    struct words words = split(read_file(script), " \t\n(),");
    FOR_EACH (word, words) {
        if (!starts_with(base_name(word), "libc.so."))
            continue;
        for (const char *root = resolve_links(script); strlen(root) > 1;) {
            root = folder_of(root);
            const char *library = format("%s/%s", root, word);
            if (path_exists(library))
                return library;
        }
    }
    return script;
}

int find_glibc(const struct compiler *compiler, const struct command *command, bool is_static)
{
    int glibc = NO_C_LIBRARY;
    struct words link = describe_link(compiler, command);
    for (size_t i = 0; i < link.count && glibc == NO_C_LIBRARY; i++) {
        const char *folder = equal(link.items[i], "-L") ? link.items[i + 1] : after(link.items[i], "-L");
        if (folder && !is_static)
            glibc = version_in(library_behind(format("%s/libc.so", folder)));
        if (folder && glibc == NO_C_LIBRARY)
            glibc = version_in(format("%s/libc.a", folder));
    }
    if (glibc == NO_C_LIBRARY)
        return FIRST_GLIBC_IN_ONE_PIECE;
    if (glibc < OLDEST_GLIBC)
        fail(
            "%s links with %s, but iflame needs glibc 2.%d or later. Profile a build that uses such a glibc.",
            base_name(compiler->path),
            glibc == OTHER_C_LIBRARY ? "another C library, such as musl" : format("glibc 2.%d", glibc),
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
        /* The runtime refers to it, but will never call it. It reaches execveat by --wrap in every link, as
         * it does all of exec's family, and the others only in a static one. */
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
     * the runtime defines the functions that the program calls, libpthread.so may seem unneeded. */
    add(arguments, is_static
                       ? "-Wl,--push-state,--whole-archive,-lpthread,--no-whole-archive,-ldl,--pop-state"
                       : "-Wl,--push-state,-Bdynamic,--no-as-needed,-lpthread,-ldl,--pop-state");
}

/* `previous` is the linker's word before it. */
static bool is_libpthread(const char *word, const char *previous)
{
    if (is_one_of(previous, LIST("-l", "--library")))
        word = format("-l%s", word);
    else if (starts_with(word, "--library="))
        word = format("-l%s", after(word, "--library="));
    /* These take a file's name, but do not link the file. */
    if (is_one_of(previous + starts_with(previous, "--"),
                  LIST("-exclude-libs", "-soname", "-h", "-o", "-output", "-Map", "-R", "-just-symbols")))
        return false;
    const char *file = starts_with(word, "-l:") ? after(word, "-l:") : word[0] == '-' ? "" : base_name(word);
    return equal(word, "-lpthread") || equal(file, "libpthread.a") || starts_with(file, "libpthread.so");
}

struct filter {
    struct words kept;
    const char *previous; /* the latest word for the linker */
    struct words held;    /* its spelling, if it is a -l that awaits the library's name */
};

static void filter_word(struct filter *filter, const char *word, const char *const *spelling)
{
    add_each(&filter->held, spelling);
    if (!is_one_of(word, LIST("-l", "--library"))) {
        if (!is_libpthread(word, filter->previous))
            add_each(&filter->kept, filter->held.items);
        filter->held = (struct words){0};
    }
    filter->previous = word;
}

struct words without_libpthread(struct words arguments)
{
    struct filter filter = {.previous = ""};
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        const char *value = takes_separate_value(word) ? arguments.items[++i] : NULL;
        struct words pieces = split(after(word, "-Wl,"), ",");
        if (pieces.count)
            FOR_EACH (piece, pieces)
                filter_word(&filter, piece, LIST(format("-Wl,%s", piece)));
        else if (value && is_one_of(word, LIST("-Xlinker", "--for-linker")))
            filter_word(&filter, value, LIST(word, value));
        else if (word[0] != '-' || starts_with(word, "-l"))
            filter_word(&filter, format("%s%s", word, value ? value : ""), LIST(word, value));
        else
            add_each(&filter.kept, LIST(word, value));
    }
    add_each(&filter.kept, filter.held.items);
    return filter.kept;
}
