#include "runtime/store/packing.h"

#include "runtime/store/heading.h"
#include "runtime/store/spans.h"
#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/system/memory.h"
#include "runtime/trace_packing.h"

#include <endian.h>
#include <errno.h>

enum { WORDS_AT_ONCE = 8 << 10 };

struct packer {
    int descriptor;
    uint64_t written;
    struct trace_packing history;
    unsigned zeros; /* that the next tag is to stand for */
};

static uint8_t buffer[WORDS_AT_ONCE * TRACE_LONGEST_ITEM];

/* Returns how much of the buffer they fill. The loop has no branch, since none could be predicted: an item is
 * always written, and then kept or not. */
static size_t pack_words(struct packer *packer, const uint64_t *words, size_t count)
{
    struct trace_packing history = packer->history;
    unsigned zeros = packer->zeros;
    size_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i], change = word ^ history.second_last;
        uint64_t stored = change < word ? change : word;
        unsigned size = (unsigned)(63 - __builtin_clzll(stored | 1)) / 8 + (stored != 0);
        unsigned tag =
            zeros << TRACE_TAG_ZEROS_SHIFT | (unsigned)(change < word) * TRACE_TAG_CHANGE | (size - size / 8);
        unsigned kept = -(unsigned)((word != 0) | (zeros == TRACE_TAG_MOST_ZEROS));
        buffer[filled] = (uint8_t)tag;
        stored = htole64(stored);
        __builtin_memcpy(&buffer[filled + 1], &stored, sizeof stored);
        filled += (1 + trace_tag_size(tag)) & kept;
        zeros = (zeros + 1) & ~kept;
        trace_packing_advance(&history, word);
    }
    packer->history = history;
    packer->zeros = zeros;
    return filled;
}

static int write_buffer(struct packer *packer, size_t size)
{
    uint64_t at = packer->written;
    packer->written += size;
    return packer->written > iflame_spans.used ? -EFBIG
                                               : iflame_write_at(packer->descriptor, buffer, size, at);
}

static const struct span *span_at(uint64_t offset, uint64_t *end)
{
    const struct span *span = iflame_spans.last;
    for (*end = iflame_spans.used; span->first > offset; span = span->previous)
        *end = span->first;
    return span;
}

int iflame_pack_trace(int descriptor, const char *const places[TRACE_PLACE_COUNT])
{
    static struct trace_header header;
    int heading_size = iflame_heading_write(descriptor, iflame_header, TRACE_FLAG_PACKED, places);
    int error = heading_size < 0 ? heading_size : 0;
    struct packer packer = {descriptor, .written = (uint64_t)heading_size};
    for (uint64_t at = sizeof header, end; at < iflame_spans.used && !error; at = end) {
        const struct span *span = span_at(at, &end);
        end = iflame_smaller(end, at + WORDS_AT_ONCE * sizeof(uint64_t));
        const uint64_t *words = (const void *)(span->memory + (at - span->start));
        error = write_buffer(&packer, pack_words(&packer, words, (size_t)(end - at) / sizeof *words));
    }
    buffer[0] = (uint8_t)(packer.zeros << TRACE_TAG_ZEROS_SHIFT); /* a reader stops before the extra word */
    if (error || (error = write_buffer(&packer, 1)))
        return error;
    iflame_copy(&header, iflame_header, sizeof header);
    header.flags |= TRACE_FLAG_PACKED;
    header.file_size = packer.written;
    header.places = sizeof header / TRACE_ALIGNMENT;
    return iflame_write_at(descriptor, &header, sizeof header, 0);
}
