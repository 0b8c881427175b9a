#include "runtime/store/run.h"

#include "runtime/store/file.h"
#include "runtime/store/heading.h"
#include "runtime/store/hidden.h"
#include "runtime/store/naming.h"
#include "runtime/store/sweep.h"
#include "runtime/system/arch.h"
#include "runtime/system/proc.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { MOST_ANCESTORS = 64 };

static struct trace_children own_counters;
static struct trace_children *volatile counters = &own_counters;
static char path[PATH_MAX]; /* of the page's file, or empty */

static bool is_trace_of(const struct trace_header *header, uint32_t pid, uint64_t start)
{
    return header->pid == pid && header->process_start == start && header->run_id;
}

static bool find_own_named(uint32_t pid, uint64_t start, struct trace_header *found)
{
    static char buffer[PATH_MAX];
    for (unsigned attempt = 0;; attempt++) {
        struct text name = TEXT_IN(buffer);
        if (!iflame_naming_own(&name, pid, attempt) || !iflame_heading_read_at(buffer, found))
            return false;
        if (is_trace_of(found, pid, start))
            return true;
    }
}

/* Pids start again from the bottom once they have reached the system's limit. */
static bool was_given_during(uint32_t pid, const struct trace_header *other)
{
    return other->last_pid && pid - other->pid - 1 < other->last_pid - other->pid;
}

/* A child can reach its own start-up after its parent has ended. Start times are too coarse to tell
 * it from the next run, and pids get reused, so both must agree. */
static bool born_during(const struct trace_header *own, const struct trace_header *other)
{
    if (!was_given_during(own->pid, other) || !other->ticks_per_second)
        return false;
    uint64_t lifetime = (other->end_ticks - other->start_ticks) / other->ticks_per_second + 2;
    return own->process_start - other->process_start <= lifetime * getauxval(AT_CLKTCK) &&
           own->start_unix_ns >= other->start_unix_ns;
}

static bool read_holder(struct trace_header *holder)
{
    return iflame_naming_is_shared() && iflame_heading_read_at(iflame_naming_wanted(), holder);
}

/* The process itself comes first, for the program that it ran before an exec. */
static bool find_ancestor(const struct trace_header *own, struct trace_header *found)
{
    struct trace_header holder;
    bool is_held = read_holder(&holder);
    uint32_t pid = own->pid;
    for (int i = 0; pid && i < MOST_ANCESTORS; i++) {
        struct process_facts process = iflame_process_facts(pid);
        if (!process.start)
            break;
        if (is_held && is_trace_of(&holder, pid, process.start)) {
            iflame_copy(found, &holder, sizeof holder);
            return true;
        }
        if (find_own_named(pid, process.start, found))
            return true;
        pid = process.parent;
    }
    /* A parent that has ended since the first look has written its end only now. */
    return is_held && read_holder(found) && found->run_id && born_during(own, found);
}

static struct trace_children *map_page(uint64_t run_id)
{
    int access = PROT_READ | PROT_WRITE;
    int descriptor =
        iflame_check_file_size(sizeof *counters) ? -1 : iflame_hidden_create(path, run_id, RUN_SUFFIX, 0);
    struct trace_children *page = NULL;
    if (descriptor >= 0) {
        struct file_status status;
        if (iflame_lock_file(descriptor, F_RDLCK) && !iflame_status_of_descriptor(descriptor, &status) &&
            (status.size > 0 || !iflame_write_at(descriptor, &own_counters, sizeof own_counters, 0)))
            page = iflame_map(sizeof *page, access, MAP_SHARED, descriptor, 0);
        iflame_close(descriptor);
    }
    if (page)
        return page;
    if (descriptor >= 0) {
        iflame_unlink(path);
        iflame_hidden_remove_folder(path);
    }
    path[0] = '\0';
    return iflame_map(sizeof *page, access, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

/* The page is new if all other processes of the run have ended. */
static void share_counters(uint64_t run_id)
{
    struct trace_children *page = map_page(run_id);
    if (page && page->count == 0)
        *page = own_counters;
    if (page)
        counters = page;
}

static uint64_t new_id(const struct trace_header *own)
{
    return ((own->start_unix_ns * HASH_FACTOR + own->start_ticks) * HASH_FACTOR + own->pid) * HASH_FACTOR | 1;
}

static void start_afresh(struct trace_header *own)
{
    static struct trace_header ancestor;
    bool has_ancestor = find_ancestor(own, &ancestor);
    own->run_id = has_ancestor ? ancestor.run_id : own->trace_id;
    if (has_ancestor) {
        own->name_holder = ancestor.name_holder;
        own_counters = ancestor.children;
    }
    share_counters(own->run_id);
    if (!has_ancestor && path[0])
        iflame_sweep(path);
}

void iflame_run_join(struct trace_header *own)
{
    own->trace_id = new_id(own);
    if (own->flags & TRACE_FLAG_FORKED)
        iflame_run_return(own); /* daemon() forks after its caller has left the run */
    else
        start_afresh(own);
    if (trace_is_child(own))
        SHARED_ADD(&counters->count, 1);
}

bool iflame_run_note_unrecorded(bool is_over_budget)
{
    SHARED_ADD(&counters->refused, is_over_budget);
    return SHARED_ADD(&counters->unrecorded, 1) == 0;
}

void iflame_run_note_recorded(void)
{
    SHARED_ADD(&counters->unrecorded, UINT64_MAX);
}

void iflame_run_tell(struct trace_header *own)
{
    own->children = *counters;
}

uint64_t iflame_run_children_bytes(void)
{
    return counters->bytes;
}

void iflame_run_add_children_bytes(int64_t bytes)
{
    SHARED_ADD(&counters->bytes, (uint64_t)bytes);
}

bool iflame_run_leave(void)
{
    struct trace_children *page = counters;
    if (!path[0] || page == &own_counters)
        return false;
    own_counters = *page;
    counters = &own_counters;
    /* Another thread may be reading it, so it is replaced and not unmapped. */
    iflame_map_at(page, sizeof *page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    int descriptor = iflame_open(path, O_RDWR | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool was_last = iflame_lock_file(descriptor, F_WRLCK);
    if (was_last)
        iflame_unlink(path);
    iflame_close(descriptor);
    return was_last;
}

void iflame_run_tidy_up(void)
{
    if (iflame_hidden_remove_folder(path))
        return;
    iflame_sweep(path);
    iflame_hidden_remove_folder(path);
}

void iflame_run_return(const struct trace_header *own)
{
    if (counters == &own_counters)
        share_counters(own->run_id);
}
