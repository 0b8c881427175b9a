#include "runtime/code/jit_files.h"

#include "runtime/code/jit_formats.h"
#include "runtime/support/text.h"
#include "runtime/system/clock.h"
#include "runtime/system/kernel.h"
#include "runtime/trace/records.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { TAIL_SIZE = 256 };

struct jit_file {
    char path[PATH_MAX]; /* empty until it is known */
    struct file_status seen;
    uint64_t first, offset; /* this process's entries have been read from the one to the other */
    uint64_t tail_hash;     /* of the bytes before `offset`, which shows if it has been written anew */
    bool exists, refused;
};

static struct jit_file map, dump;
static struct map_problems problems;
static uint64_t problems_stored;

static void refuse(struct jit_file *file)
{
    if (!file->refused)
        iflame_records_add_property(0, "jit-refused", file->path);
    file->refused = true;
}

/* Anyone can put something at that name in /tmp. */
static bool is_own_file(const struct file_status *status)
{
    return S_ISREG(status->mode) && status->owner == (uint32_t)SYSCALL(geteuid);
}

static bool is_unchanged(const struct file_status *one, const struct file_status *other)
{
    return iflame_same_file(one, other) && one->size == other->size && one->modified_ns == other->modified_ns;
}

static int open_own_file(const struct jit_file *file, struct file_status *status)
{
    int descriptor = iflame_open(file->path, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0 || (!iflame_status_of_descriptor(descriptor, status) && is_own_file(status)))
        return descriptor;
    iflame_close(descriptor);
    return -1;
}

static uint64_t hash_tail(int descriptor, uint64_t end)
{
    static unsigned char tail[TAIL_SIZE];
    size_t size = end < sizeof tail ? (size_t)end : sizeof tail;
    long length = iflame_read_at(descriptor, tail, size, end - size);
    uint64_t hash = 0;
    for (long i = 0; i < length; i++)
        hash = hash * 257 + tail[i] + 1;
    return hash;
}

/* The kernel gives the start in coarse ticks since boot, and stamps files by a coarse clock. */
static bool is_older_than_process(const struct file_status *status)
{
    uint64_t tick_ns = NS_PER_SECOND / getauxval(AT_CLKTCK);
    uint64_t age_ns = iflame_clock_ns(CLOCK_BOOTTIME) - iflame_header->process_start * tick_ns;
    return iflame_header->process_start &&
           status->modified_ns + age_ns + tick_ns < iflame_clock_ns(CLOCK_REALTIME);
}

static void append_pid(struct text *text, const char *before, const char *after)
{
    iflame_append(text, before);
    iflame_append_number(text, iflame_header->pid);
    iflame_append(text, after);
}

static void forget(struct jit_file *file)
{
    file->path[0] = '\0';
    file->seen = (struct file_status){0};
    file->first = file->offset = file->tail_hash = 0;
    file->exists = file->refused = false;
}

void iflame_jit_files_start(bool is_early)
{
    forget(&map);
    forget(&dump);
    problems.count = problems_stored = 0;
    struct text path = TEXT_IN(map.path);
    append_pid(&path, "/tmp/perf-", ".map");

    struct file_status status;
    if (iflame_status_of_path(map.path, AT_SYMLINK_NOFOLLOW, &status) || !is_own_file(&status) ||
        !(is_early || is_older_than_process(&status)))
        return;
    /* Some JITs append to what they find. */
    int descriptor = open_own_file(&map, &map.seen);
    if (descriptor < 0)
        return;
    map.first = map.offset = map.seen.size;
    map.tail_hash = hash_tail(descriptor, map.offset);
    iflame_close(descriptor);
}

void iflame_jit_files_search(void)
{
    struct lines maps = {.descriptor = dump.path[0] ? -1 : iflame_open("/proc/self/maps", O_RDONLY)};
    if (maps.descriptor < 0)
        return;
    char name[32];
    struct text text = TEXT_IN(name);
    append_pid(&text, "jit-", ".dump");
    for (struct mapping mapping; !dump.path[0] && iflame_next_mapping(&maps, &mapping);) {
        if (iflame_equal(iflame_base_name(mapping.path), name)) {
            text = TEXT_IN(dump.path);
            iflame_append(&text, mapping.path);
        }
    }
    iflame_close(maps.descriptor);
}

/* Returns a descriptor if there may be more to read, from the file's `offset`. */
static int open_if_changed(struct jit_file *file, bool is_last)
{
    struct file_status status;
    if (!file->path[0] || iflame_status_of_path(file->path, AT_SYMLINK_NOFOLLOW, &status))
        return -1;
    if (!is_own_file(&status)) {
        refuse(file);
        return -1;
    }
    file->exists = true;
    if (is_unchanged(&status, &file->seen) && !(is_last && file->offset < status.size))
        return -1;
    int descriptor = open_own_file(file, &status);
    if (descriptor < 0)
        return -1;
    bool stale_was_rewritten = file->offset == file->first && status.size <= file->first;
    if (stale_was_rewritten || !iflame_same_file(&status, &file->seen) ||
        hash_tail(descriptor, file->offset) != file->tail_hash)
        file->first = file->offset = 0;
    file->seen = status;
    return descriptor;
}

static void finish_reading(struct jit_file *file, int descriptor, uint64_t offset)
{
    file->offset = offset;
    file->tail_hash = hash_tail(descriptor, offset);
    iflame_close(descriptor);
}

void iflame_jit_files_read(const struct jit_listener *listener, bool is_last)
{
    int descriptor = open_if_changed(&map, is_last);
    if (descriptor >= 0) {
        struct lines lines = {.descriptor = descriptor, .offset = map.offset, .takes_unfinished = is_last};
        iflame_read_perf_map(&lines, map.seen.size, listener, &problems);
        finish_reading(&map, descriptor, lines.offset);
    }
    descriptor = dump.refused ? -1 : open_if_changed(&dump, is_last);
    if (descriptor >= 0) {
        uint64_t offset = dump.offset;
        if (!iflame_read_jitdump(descriptor, &offset, dump.seen.size, listener)) {
            iflame_records_add_property(0, "jit-damaged", dump.path);
            dump.refused = true;
        }
        finish_reading(&dump, descriptor, offset);
    }
    /* The first at once, for a process that is killed, and then ever more rarely. */
    if (problems.count > 2 * problems_stored)
        iflame_jit_files_store_problems();
}

void iflame_jit_files_repeat(const struct jit_listener *listener)
{
    struct file_status status;
    int descriptor = map.exists ? open_own_file(&map, &status) : -1;
    if (descriptor >= 0) {
        static struct map_problems counted_before;
        struct lines lines = {.descriptor = descriptor, .offset = map.first, .takes_unfinished = true};
        iflame_read_perf_map(&lines, map.offset, listener, &counted_before);
        iflame_close(descriptor);
    }
    descriptor = dump.exists ? open_own_file(&dump, &status) : -1;
    if (descriptor >= 0) {
        iflame_read_jitdump(descriptor, &(uint64_t){0}, dump.offset, listener);
        iflame_close(descriptor);
    }
}

void iflame_jit_files_store_problems(void)
{
    if (problems.count == problems_stored)
        return;
    static char value[sizeof problems.first + 32];
    struct text text = TEXT_IN(value);
    iflame_append_number(&text, problems.count);
    iflame_append(&text, " ");
    iflame_append(&text, problems.first);
    iflame_records_add_property(0, "jit-malformed", value);
    problems_stored = problems.count;
}
