#include "runtime/store/spans.h"

#include "runtime/support/text.h"
#include "runtime/system/footprint.h"
#include "runtime/system/kernel.h"
#include "runtime/system/memory.h"

#include <sys/auxv.h>
#include <sys/mman.h>

struct spans iflame_spans;
struct trace_header *iflame_header;

static struct span *spare;

struct span *iflame_spans_next(uint64_t end)
{
    uint64_t page = getauxval(AT_PAGESZ), used = iflame_spans.used;
    if (!spare && !(spare = iflame_allocate(sizeof *spare)))
        return NULL;
    *spare = (struct span){iflame_spans.last, NULL, used / page * page, used, (end + page - 1) / page * page};
    return spare;
}

void iflame_spans_append(struct span *next)
{
    /* A fork by another thread may copy the list at any moment. */
    __atomic_store_n(&iflame_spans.last, next, __ATOMIC_RELEASE);
    spare = NULL;
    iflame_footprint_add(MEMORY_FOR_PATHS, next->memory, iflame_span_size(next));
}

/* Last span first, so that the header never promises records that are not there yet. */
int iflame_spans_write(int descriptor)
{
    int error = 0;
    uint64_t end = iflame_spans.used;
    for (const struct span *span = iflame_spans.last; span && !error; span = span->previous) {
        const char *bytes = span->memory + (span->first - span->start);
        error = iflame_write_at(descriptor, bytes, (size_t)(end - span->first), span->first);
        end = span->first;
    }
    return error;
}

/* Unlike mmap with MAP_FIXED, it leaves the old memory there if it fails. */
static bool replace_memory(const struct span *span, void *memory)
{
    size_t size = iflame_span_size(span);
    if (!memory || SYSCALL(mremap, memory, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, span->memory) ==
                       (long)span->memory)
        return memory != NULL;
    SYSCALL(munmap, memory, size);
    return false;
}

bool iflame_span_map(struct span *span, int descriptor, uint64_t offset)
{
    iflame_spans.any_is_shared = true;
    char *memory = iflame_map(iflame_span_size(span), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    if (span->memory)
        return replace_memory(span, memory);
    span->memory = memory;
    return memory != NULL;
}

/* The parent may have trimmed its file by now, so only the records are read. */
static void *copy_of(const struct span *span, uint64_t records_end)
{
    char *copy = iflame_map_zeros(iflame_span_size(span));
    size_t skipped = (size_t)(span->first - span->start);
    if (copy)
        iflame_copy(copy + skipped, span->memory + skipped, (size_t)(records_end - span->first));
    return copy;
}

bool iflame_spans_make_private(int descriptor)
{
    bool all = true;
    uint64_t end = iflame_spans.used;
    for (const struct span *span = iflame_spans.last; span; end = span->first, span = span->previous)
        all &=
            replace_memory(span, descriptor < 0 ? copy_of(span, end)
                                                : iflame_map(iflame_span_size(span), PROT_READ | PROT_WRITE,
                                                             MAP_PRIVATE, descriptor, span->start));
    iflame_spans.any_is_shared = false;
    return all;
}
