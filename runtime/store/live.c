#include "runtime/store/live.h"

#include "runtime/store/hidden.h"
#include "runtime/store/room.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

enum { POPULATE_WRITE = 23 /* since Linux 5.14 */ };

struct own_file iflame_live;

/* It holds a lock of its own, and every kind of fork inherits it along with the records. */
static void *heirs_page;

static void watch_for_heirs(void)
{
    int descriptor = iflame_file_acquire(&iflame_live);
    bool is_locked = descriptor >= 0 && SYSCALL(flock, descriptor, LOCK_SH | LOCK_NB) == 0;
    heirs_page = is_locked ? iflame_map(1, PROT_NONE, MAP_PRIVATE, descriptor, 0) : NULL;
    iflame_file_release(&iflame_live, descriptor);
}

bool iflame_live_is_inherited(void)
{
    if (!heirs_page)
        return true;
    SYSCALL(munmap, heirs_page, 1);
    heirs_page = NULL;
    int descriptor = iflame_file_acquire(&iflame_live);
    bool is_free = descriptor >= 0 && SYSCALL(flock, descriptor, LOCK_EX | LOCK_NB) == 0;
    iflame_file_release(&iflame_live, descriptor);
    return !is_free;
}

static int move_records(int descriptor)
{
    uint64_t size = iflame_spans.last->end;
    int error = iflame_check_file_size(size);
    if (!error)
        error = iflame_room_on_disk(iflame_disk_of_descriptor(descriptor), size, size);
    if (!error)
        error = iflame_reserve_blocks(descriptor, 0, size);
    if (!error)
        error = iflame_spans_write(descriptor);
    for (struct span *span = iflame_spans.last; span && !error; span = span->previous)
        error = iflame_span_map(span, descriptor, span->start) ? 0 : -ENOMEM;
    return error;
}

int iflame_live_create(void)
{
    int descriptor = iflame_hidden_create(iflame_live.path, iflame_header->trace_id, "", O_EXCL);
    if (descriptor < 0)
        return descriptor;
    iflame_file_hold(&iflame_live, descriptor);
    iflame_close(descriptor);
    descriptor = iflame_file_acquire(&iflame_live);
    int error = descriptor < 0 ? descriptor : move_records(descriptor);
    iflame_file_release(&iflame_live, descriptor);
    if (error)
        iflame_live_remove();
    else
        watch_for_heirs();
    return error;
}

static int add_span(int descriptor, struct span *next, bool is_vital)
{
    uint64_t size = iflame_spans.last->end, growth = next->end - size;
    int error = is_vital ? 0 : iflame_room_on_disk(iflame_disk_of_descriptor(descriptor), growth, next->end);
    if (error || (error = iflame_reserve_blocks(descriptor, size, growth)))
        return error;
    if (!iflame_span_map(next, descriptor, next->start))
        return -ENOMEM;
    /* One call costs less than a fault for each page. */
    SYSCALL(madvise, next->memory, iflame_span_size(next), POPULATE_WRITE);
    return 0;
}

int iflame_live_extend(struct span *next, bool is_vital)
{
    int descriptor = iflame_file_acquire(&iflame_live);
    int error = descriptor < 0 ? descriptor : add_span(descriptor, next, is_vital);
    iflame_file_release(&iflame_live, descriptor);
    return error;
}

int iflame_live_trim(void)
{
    int descriptor = iflame_file_acquire(&iflame_live);
    if (descriptor < 0)
        return descriptor;
    iflame_header->file_size = iflame_spans.last->end = iflame_spans.used;
    int error = iflame_truncate(descriptor, iflame_spans.used);
    iflame_file_release(&iflame_live, descriptor);
    return error;
}

void iflame_live_remove(void)
{
    iflame_unlink(iflame_live.path);
    iflame_hidden_remove_folder(iflame_live.path);
    iflame_file_let_go(&iflame_live);
}
