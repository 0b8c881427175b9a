#include "wrapper/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "wrapper/support/quoting.h"

/* Linux grants every command 128 KiB of arguments and environment, whatever the stack limit. */
enum { COMMAND_SIZE_LIMIT = 96 << 10, OPEN_FOLDER_LIMIT = 8, CANNOT_RUN = 127 };

static const int ending_signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};

static bool verbose;
static char *folder;
static volatile sig_atomic_t child;
static volatile sig_atomic_t received_signal;

void print_commands(void)
{
    verbose = true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

static void remove_temporaries(void)
{
    if (folder)
        nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
}

static void die_by(int number)
{
    remove_temporaries();
    /* A core file of the wrapper would replace the compiler's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

static void clean_up(void)
{
    remove_temporaries();
    if (received_signal)
        die_by(received_signal);
}

static void pass_signal_on(int number)
{
    int saved_errno = errno;
    received_signal = number;
    if (child > 0)
        kill(child, number);
    errno = saved_errno;
}

static void catch_signals(void)
{
    static bool done;
    if (done)
        return;
    done = true;
    atexit(clean_up);
    signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < LENGTH(ending_signals); i++) {
        struct sigaction action;
        sigaction(ending_signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &(struct sigaction){.sa_handler = pass_signal_on}, NULL);
    }
}

static const char *temporary_folder(void)
{
    if (folder)
        return folder;
    catch_signals();
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "."};
    for (size_t i = 0; i < LENGTH(parents) && !folder; i++)
        if (parents[i] && *parents[i])
            folder = mkdtemp(format("%s/iflame-XXXXXX", parents[i]));
    if (!folder)
        fail("cannot create a temporary folder: %s; set TMPDIR to a writable one", strerror(errno));
    return folder;
}

const char *temporary_path(const char *name)
{
    return format("%s/%s", temporary_folder(), name);
}

/* Moves the arguments of a long command to a response file. Its leading words may name a launcher and
 * its compiler, so they stay. */
static struct words prepare(struct words command)
{
    if (verbose)
        say("%s", join_quoted(command.items));
    size_t size = 0;
    FOR_EACH (word, command)
        size += strlen(word) + 1 + sizeof word;
    if (size < COMMAND_SIZE_LIMIT)
        return command;
    struct words shorter = {0};
    const char **rest = command.items;
    for (; *rest && shorter.count < 4 && **rest != '-'; rest++)
        add(&shorter, *rest);
    const char *path = temporary_path("arguments");
    write_file(path, join_quoted(rest));
    add(&shorter, format("@%s", path));
    return shorter;
}

static _Noreturn void become(struct words command)
{
    execvp(command.items[0], (char *const *)command.items);
    say("error: cannot run %s: %s", command.items[0], strerror(errno));
    _exit(CANNOT_RUN);
}

/* Compilers choose colours and line widths by the terminal, so they get one like the user's. */
static bool open_terminal(int ends[2])
{
    struct termios settings;
    if (tcgetattr(STDERR_FILENO, &settings) != 0 ||
        (ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
        return false;
    const char *name = unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    if (!name || (ends[1] = open(name, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) {
        close(ends[0]);
        return false;
    }
    settings.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &settings);
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static const char *drain(int descriptor, bool show)
{
    char *messages;
    size_t size;
    FILE *memory = open_memstream(&messages, &size);
    if (!memory)
        fail("out of memory");
    char block[4096];
    for (ssize_t length; !received_signal && (length = read(descriptor, block, sizeof block)) > 0;) {
        fwrite(block, 1, (size_t)length, memory);
        if (show)
            fwrite(block, 1, (size_t)length, stderr);
    }
    close(descriptor);
    finish_file(memory, "the compiler's messages");
    return messages;
}

static void start(struct words command, enum run_mode mode, int message_descriptor)
{
    catch_signals();
    if (received_signal)
        die_by(received_signal);
    pid_t started = fork();
    if (started < 0)
        fail("cannot start %s: %s", command.items[0], strerror(errno));
    if (started == 0) {
        if (mode != RUN_SHOWN)
            dup2(message_descriptor, STDERR_FILENO);
        if (mode == RUN_QUERIED)
            dup2(message_descriptor, STDOUT_FILENO);
        become(command);
    }
    child = started;
    if (received_signal)
        kill(started, received_signal);
}

static struct outcome run_prepared(struct words command, enum run_mode mode)
{
    int ends[2] = {-1, -1};
    if (mode != RUN_SHOWN && (mode == RUN_QUERIED || !open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
    start(command, mode, ends[1]);
    const char *messages = "";
    if (mode != RUN_SHOWN) {
        close(ends[1]);
        messages = drain(ends[0], mode == RUN_COPIED);
    }
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for %s: %s", command.items[0], strerror(errno));
    child = 0;
    if (received_signal)
        die_by(received_signal);
    if (WIFSIGNALED(status)) {
        fputs(mode == RUN_QUERIED ? messages : "", stderr);
        die_by(WTERMSIG(status));
    }
    return (struct outcome){WEXITSTATUS(status), messages};
}

struct outcome run(struct words command, enum run_mode mode)
{
    return run_prepared(prepare(command), mode);
}

void finish_with(struct words command)
{
    command = prepare(command);
    if (folder || received_signal)
        exit(run_prepared(command, RUN_SHOWN).status);
    become(command);
}
