#include "runtime/system/proc.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/system/lock.h"

#include <fcntl.h>
#include <sys/auxv.h>

enum { STAT_STATE_FIELD = 3, STAT_PARENT_FIELD = 4, STAT_THREADS_FIELD = 20, STAT_START_FIELD = 22 };
enum { LOADAVG_PID_FIELD = 5, STATM_DATA_FIELD = 6, USUAL_MOST_MAPPINGS = 65530 };

uint32_t iflame_tid(void)
{
    long tid = SYSCALL(gettid);
    return tid < 0 ? 0 : (uint32_t)tid;
}

uint32_t iflame_pid(void)
{
    long pid = SYSCALL(getpid);
    if (!iflame_fork_page.pid) /* the first to ask is a process's first thread */
        iflame_fork_page.pid = pid < 0 ? iflame_tid() : (uint32_t)pid;
    return pid < 0 ? iflame_fork_page.pid : (uint32_t)pid;
}

static bool read_numbered(const char *before, uint32_t number, const char *after, char *content, size_t size)
{
    char buffer[48];
    struct text path = TEXT_IN(buffer);
    iflame_append(&path, before);
    iflame_append_number(&path, number);
    iflame_append(&path, after);
    return iflame_read_text(buffer, content, size);
}

static uint64_t number_after_spaces(const char *at, int spaces)
{
    for (; *at && spaces > 0; at++)
        spaces -= *at == ' ';
    uint64_t number;
    return iflame_parse_number(at, &number) ? number : 0;
}

/* It follows the command, which may itself hold spaces and brackets. */
static const char *state_field(const char *line)
{
    const char *state = NULL;
    for (const char *at = line; *at; at++)
        if (at[0] == ')' && at[1] == ' ')
            state = at + 2;
    return state;
}

uint32_t iflame_thread_count(void)
{
    char line[400];
    const char *state = iflame_read_text("/proc/self/stat", line, sizeof line) ? state_field(line) : NULL;
    return state ? (uint32_t)number_after_spaces(state, STAT_THREADS_FIELD - STAT_STATE_FIELD) : 0;
}

struct process_facts iflame_process_facts(uint32_t pid)
{
    char line[400];
    const char *state = read_numbered("/proc/", pid, "/stat", line, sizeof line) ? state_field(line) : NULL;
    if (!state || (*state == 'Z' && number_after_spaces(state, STAT_THREADS_FIELD - STAT_STATE_FIELD) <= 1))
        return (struct process_facts){0};
    return (struct process_facts){
        .start = number_after_spaces(state, STAT_START_FIELD - STAT_STATE_FIELD),
        .parent = (uint32_t)number_after_spaces(state, STAT_PARENT_FIELD - STAT_STATE_FIELD),
    };
}

struct process_size iflame_process_size(void)
{
    char line[96] = "";
    uint64_t page = getauxval(AT_PAGESZ);
    iflame_read_text("/proc/self/statm", line, sizeof line);
    return (struct process_size){page * number_after_spaces(line, 0),
                                 page * number_after_spaces(line, STATM_DATA_FIELD - 1)};
}

uint64_t iflame_most_mappings(void)
{
    static volatile uint32_t most;
    char line[16];
    if (!most)
        most = iflame_read_text("/proc/sys/vm/max_map_count", line, sizeof line)
                   ? (uint32_t)number_after_spaces(line, 0)
                   : USUAL_MOST_MAPPINGS;
    return most;
}

uint32_t iflame_newest_pid(void)
{
    char line[96];
    if (!iflame_read_text("/proc/loadavg", line, sizeof line))
        return 0;
    return (uint32_t)number_after_spaces(line, LOADAVG_PID_FIELD - 1);
}

uint64_t iflame_seccomp_level(void)
{
    static char status[4096];
    uint64_t level = 0, number;
    if (!iflame_read_text("/proc/thread-self/status", status, sizeof status))
        return 0;
    for (const char *at = status; *at; at++) {
        const char *mode = iflame_after(at, "\nSeccomp:\t");
        const char *value = mode ? mode : iflame_after(at, "\nSeccomp_filters:\t"); /* since Linux 5.9 */
        if (value && iflame_parse_number(value, &number))
            level += number;
    }
    return level;
}

bool iflame_thread_name(uint32_t tid, char *name, size_t size)
{
    char line[32];
    if (!read_numbered("/proc/self/task/", tid, "/comm", line, sizeof line))
        return false;
    struct text text = iflame_text(name, size);
    iflame_append_bytes(&text, line, iflame_length(line) - 1);
    return true;
}

bool iflame_mapped_path(const void *address, size_t mapped_size, char *path, size_t size)
{
    char buffer[64];
    struct text link = TEXT_IN(buffer);
    iflame_append(&link, "/proc/self/map_files/");
    iflame_append_hexadecimal(&link, (uintptr_t)address);
    iflame_append(&link, "-");
    iflame_append_hexadecimal(&link, (uintptr_t)address + mapped_size);
    long length = SYSCALL(readlinkat, AT_FDCWD, buffer, path, size - 1);
    path[length > 0 ? length : 0] = '\0';
    return length > 0;
}
