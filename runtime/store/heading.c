#include "runtime/store/heading.h"

#include "runtime/support/text.h"
#include "runtime/system/kernel.h"
#include "runtime/system/memory.h"

#include <fcntl.h>
#include <linux/limits.h>

static struct heading {
    struct trace_header header;
    struct trace_places places;
    char text[TRACE_PLACE_COUNT * PATH_MAX + TRACE_ALIGNMENT];
} heading;

bool iflame_heading_read(int descriptor, struct trace_header *header)
{
    long size = iflame_read_at(descriptor, header, sizeof *header, 0);
    if (size < TRACE_SHORTEST_HEADER ||
        !iflame_same_bytes(header->magic, TRACE_MAGIC, sizeof header->magic) ||
        header->version > TRACE_VERSION)
        return false;
    for (size_t at = TRACE_SHORTEST_HEADER; at < sizeof *header; at++)
        if (at >= header->header_size || at >= (size_t)size)
            ((char *)header)[at] = 0;
    return true;
}

bool iflame_heading_read_at(const char *path, struct trace_header *header)
{
    int descriptor = iflame_open(path, O_RDONLY | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    bool is_trace = iflame_heading_read(descriptor, header);
    iflame_close(descriptor);
    return is_trace;
}

const char *iflame_heading_place(int descriptor, const struct trace_header *header, enum trace_place place)
{
    uint64_t at = (uint64_t)header->places * TRACE_ALIGNMENT;
    if (!at ||
        iflame_read_at(descriptor, &heading.places, sizeof heading.places, at) != sizeof heading.places)
        return "";
    long size =
        iflame_read_at(descriptor, heading.text, sizeof heading.text - 1, at + heading.places.text_at);
    const char *text = heading.text, *end = text + (size > 0 ? size : 0);
    heading.text[end - text] = '\0';
    for (unsigned i = 0; i < place && text < end; i++)
        text += iflame_length(text) + 1;
    return text < end ? text : "";
}

size_t iflame_places_size(const char *const places[TRACE_PLACE_COUNT])
{
    size_t size = sizeof(struct trace_places);
    for (int i = 0; i < TRACE_PLACE_COUNT; i++)
        size += iflame_length(places[i]) + 1;
    return iflame_round_up(size, TRACE_ALIGNMENT);
}

void iflame_places_fill(struct trace_places *record, const char *const places[TRACE_PLACE_COUNT])
{
    size_t size = iflame_places_size(places);
    *record = (struct trace_places){{TRACE_RECORD_PLACES, (uint32_t)size}, .text_at = sizeof *record};
    char *text = (char *)record + sizeof *record;
    for (int i = 0; i < TRACE_PLACE_COUNT; i++) {
        iflame_copy(text, places[i], iflame_length(places[i]) + 1);
        text += iflame_length(places[i]) + 1;
    }
    while (text < (char *)record + size)
        *text++ = '\0';
}

int iflame_heading_write(int descriptor, const struct trace_header *own, uint32_t flags,
                         const char *const places[TRACE_PLACE_COUNT])
{
    size_t size = sizeof heading.header + iflame_places_size(places);
    iflame_copy(&heading.header, own, sizeof *own);
    heading.header.flags |= flags;
    heading.header.used = heading.header.file_size = size;
    heading.header.places = sizeof heading.header / TRACE_ALIGNMENT;
    iflame_places_fill((void *)((char *)&heading + offsetof(struct heading, places)), places);
    int error = iflame_check_file_size(size);
    if (!error)
        error = iflame_write_at(descriptor, &heading, size, 0);
    return error ? error : (int)size;
}
