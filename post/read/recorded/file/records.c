#include "post/read/recorded/file/records.h"

#include "post/support/memory.h"

#include <endian.h>
#include <stdlib.h>

/* Memory grows with the words that have been unpacked, not with the size that a record claims. */
enum { WORDS_AT_ONCE = 4096 };

void record_source_init(struct record_source *source, struct input *input, const struct trace_header *header)
{
    *source = (struct record_source){input, header, .offset = header->header_size};
    struct trace_record places = {0};
    if (header->flags & TRACE_FLAG_PACKED)
        cursor_peek(input_move_to(input, source->offset, sizeof(places)), 0, &places, sizeof(places));
    source->tag_at = source->offset + places.size;
}

void record_source_deinit(struct record_source *source)
{
    free(source->words);
}

static bool unpack_word(struct record_source *source, struct cursor *bytes, uint64_t *word)
{
    uint8_t tag;
    if (!cursor_peek(*bytes, 0, &tag, 1))
        return false;
    *word = 0;
    if (source->zeros_taken < (unsigned)tag >> TRACE_TAG_ZEROS_SHIFT) {
        source->zeros_taken++;
    } else {
        unsigned size = trace_tag_size(tag);
        if (!cursor_peek(*bytes, 1, word, size))
            return false;
        *word = le64toh(*word) ^ (tag & TRACE_TAG_CHANGE ? source->history.second_last : 0);
        cursor_skip(bytes, 1 + size);
        source->tag_at += 1 + size;
        source->zeros_taken = 0;
    }
    trace_packing_advance(&source->history, *word);
    return true;
}

/* Makes `words` hold `end` words, of which it has `count` already. */
static bool unpack_words(struct record_source *source, size_t count, size_t end)
{
    while (count < end) {
        size_t step = end - count < WORDS_AT_ONCE ? end - count : WORDS_AT_ONCE;
        source->words = grow(source->words, &source->capacity, count + step, sizeof(*source->words));
        struct cursor bytes = input_move_to(source->input, source->tag_at, step * TRACE_LONGEST_ITEM);
        while (step-- > 0)
            if (!unpack_word(source, &bytes, &source->words[count++]))
                return false;
    }
    return true;
}

/* The record's first `size` bytes, of which `known` have been loaded already. */
static bool load(struct record_source *source, size_t known, size_t size, struct cursor *bytes)
{
    if (!(source->header->flags & TRACE_FLAG_PACKED))
        return (*bytes = input_move_to(source->input, source->offset, size)).left == size;
    bool is_whole = unpack_words(source, known / sizeof(uint64_t), size / sizeof(uint64_t));
    *bytes = (struct cursor){(const uint8_t *)source->words, size};
    return is_whole;
}

bool record_source_next(struct record_source *source, struct cursor *bytes)
{
    struct trace_record record;
    if (!load(source, 0, sizeof(record), bytes) || !cursor_peek(*bytes, 0, &record, sizeof(record)) ||
        record.size == 0 || record.size % TRACE_ALIGNMENT != 0 ||
        record.size > source->header->used - source->offset ||
        !load(source, sizeof(record), record.size, bytes))
        return false;
    source->offset += record.size;
    return true;
}
