/* The packed form of a trace's records.
 *
 * A large trace is packed when its process exits with one thread left, since no call can follow then. It
 * has TRACE_FLAG_PACKED, and a PLACES record after its header. Then come all the records, as a series of
 * 64-bit words. `used` and all references count as if the unpacked records followed the header. */
#ifndef IFLAME_TRACE_PACKING_H
#define IFLAME_TRACE_PACKING_H

#include <stdint.h>

/* A tag is one byte. It stands for some words of 0 and then one more, whose low bytes follow the tag. */
enum {
    TRACE_TAG_SIZE = 7,        /* how many bytes follow; 7 stands for 8 */
    TRACE_TAG_CHANGE = 1 << 3, /* they are to be XORed with the second last word */
    TRACE_TAG_ZEROS_SHIFT = 4,
    TRACE_TAG_MOST_ZEROS = 15,
    TRACE_LONGEST_ITEM = 9, /* a tag and its bytes */
};

static inline unsigned trace_tag_size(unsigned tag)
{
    return (tag & TRACE_TAG_SIZE) + ((tag & TRACE_TAG_SIZE) == TRACE_TAG_SIZE);
}

/* Starts zeroed. */
struct trace_packing {
    uint64_t last, second_last;
};

static inline void trace_packing_advance(struct trace_packing *history, uint64_t word)
{
    *history = (struct trace_packing){word, history->last};
}

#endif
