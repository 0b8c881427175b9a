#include "runtime/store/workers.h"

#include "runtime/store/file.h"
#include "runtime/store/heading.h"
#include "runtime/store/hidden.h"
#include "runtime/store/room.h"
#include "runtime/support/text.h"
#include "runtime/system/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static struct own_file file;
static struct trace_header *shared_header; /* its `used` hands out the extents */
static bool is_own;
static uint64_t last_extent;

static bool start_file(int descriptor, const char *home)
{
    const char *const places[TRACE_PLACE_COUNT] = {"", home, ""};
    size_t size = iflame_round_up(sizeof *shared_header + iflame_places_size(places), getauxval(AT_PAGESZ));
    if (iflame_check_file_size(size) ||
        iflame_heading_write(descriptor, iflame_header, TRACE_FLAG_WORKERS, places) < 0 ||
        iflame_truncate(descriptor, size) ||
        !(shared_header =
              iflame_map(sizeof *shared_header, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)))
        return false;
    shared_header->used = shared_header->file_size = size;
    return true;
}

/* The mapping of its header holds the file's lock, for as long as any worker lives. */
bool iflame_workers_prepare(const char *home)
{
    if (iflame_file_exists(&file))
        return false;
    int descriptor = iflame_hidden_create(file.path, iflame_header->trace_id, WORKERS_SUFFIX, O_EXCL);
    if (descriptor < 0)
        return false;
    iflame_status_of_descriptor(descriptor, &file.identity);
    iflame_lock_file(descriptor, F_WRLCK);
    is_own = start_file(descriptor, home);
    if (is_own) {
        iflame_file_keep_descriptor(&file, descriptor);
    } else {
        iflame_unlink(file.path);
        iflame_file_forget(&file);
    }
    iflame_close(descriptor);
    return is_own;
}

const char *iflame_workers_own_path(void)
{
    return is_own ? file.path : "";
}

/* An extent's header has a page to itself, so that the span is on whole pages. */
static int add_extent(int descriptor, struct span *span, bool is_vital)
{
    uint64_t page = getauxval(AT_PAGESZ);
    struct trace_extent extent = {.size = page + iflame_span_size(span),
                                  .first = span->first,
                                  .first_at = page + span->first - span->start};
    iflame_copy(extent.magic, TRACE_EXTENT_MAGIC, sizeof extent.magic);
    int error = iflame_check_file_size(shared_header->used + extent.size);
    if (!error && !is_vital)
        error = iflame_room_on_disk(iflame_disk_of_descriptor(descriptor), extent.size, span->end);
    if (error)
        return error;
    uint64_t at = SHARED_ADD(&shared_header->used, extent.size);
    if ((error = iflame_check_file_size(at + extent.size)) ||
        (error = iflame_reserve_blocks(descriptor, at, extent.size)))
        return error;
    if (span->memory) {
        struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)at, .l_len = 1};
        SYSCALL(fcntl64, descriptor, F_SETLK, &lock);
        error = iflame_write_at(descriptor, span->memory, (size_t)iflame_spans.used, at + page);
    }
    if (!error)
        error = iflame_span_map(span, descriptor, at + page) ? 0 : -ENOMEM;
    if (!error)
        error = iflame_write_at(descriptor, &extent, sizeof extent, at);
    if (!error && last_extent)
        error =
            iflame_write_at(descriptor, &at, sizeof at, last_extent + offsetof(struct trace_extent, next));
    if (!error)
        last_extent = at;
    return error;
}

int iflame_workers_extend(struct span *next, bool is_vital)
{
    int descriptor = iflame_file_acquire(&file);
    int error = descriptor < 0 ? descriptor : add_extent(descriptor, next, is_vital);
    iflame_file_release(&file, descriptor);
    return error;
}

int iflame_workers_join(void)
{
    return iflame_workers_extend(iflame_spans.last, false);
}

void iflame_workers_remove_if_unused(void)
{
    if (is_own && shared_header->used == shared_header->file_size)
        iflame_unlink(file.path);
}

void iflame_workers_inherit(void)
{
    is_own = false;
    last_extent = 0;
}
