#include "post/read/gunzip.h"

#include "post/support/numbers.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <zlib.h>

enum { BUFFER_SIZE = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

struct gunzip {
    const char *path;
    gunzip_source *source;
    void *context;
    z_stream stream;
    uint64_t packed_size, unpacked_size; /* so far */
    bool between_members;
    bool ended;
    uint8_t buffer[];
};

bool is_gzip(struct cursor start)
{
    static const uint8_t magic[] = {0x1f, 0x8b, Z_DEFLATED};
    return start.left >= sizeof(magic) && memcmp(start.at, magic, sizeof(magic)) == 0;
}

struct gunzip *gunzip_create(const char *path, struct cursor start, gunzip_source *source, void *context)
{
    struct gunzip *gunzip = allocate(1, sizeof(*gunzip) + start.left + BUFFER_SIZE);
    *gunzip = (struct gunzip){.path = path, .source = source, .context = context};
    gunzip->stream.next_in = memcpy(gunzip->buffer, start.at, start.left);
    gunzip->stream.avail_in = (uInt)start.left;
    if (inflateInit2(&gunzip->stream, GZIP_WINDOW_BITS) != Z_OK)
        out_of_memory();
    return gunzip;
}

void gunzip_destroy(struct gunzip *gunzip)
{
    if (gunzip)
        inflateEnd(&gunzip->stream);
    free(gunzip);
}

static bool refill(struct gunzip *gunzip)
{
    z_stream *stream = &gunzip->stream;
    if (stream->avail_in == 0) {
        stream->next_in = gunzip->buffer;
        stream->avail_in = (uInt)gunzip->source(gunzip->context, gunzip->buffer, BUFFER_SIZE);
    }
    return stream->avail_in > 0;
}

static bool check_limits(const struct gunzip *gunzip, struct error *error)
{
    static const char remedy[] = "If you trust the file, unpack it yourself: zcat FILE | iflame-report -";
    if (gunzip->unpacked_size > UNPACKED_SIZE_MAX)
        return fail(error, remedy, "%s: it unpacks to more than the limit of %s", gunzip->path,
                    format_size(UNPACKED_SIZE_MAX).text);
    if (gunzip->unpacked_size > UNPACKED_SIZE_AT_ANY_RATIO &&
        gunzip->unpacked_size / UNPACKED_RATIO_MAX > gunzip->packed_size)
        return fail(error, remedy, "%s: it unpacks to more than the limit of %s and %d times its size",
                    gunzip->path, format_size(UNPACKED_SIZE_AT_ANY_RATIO).text, UNPACKED_RATIO_MAX);
    return true;
}

/* Returns whether there is more to unpack. */
static bool step(struct gunzip *gunzip, struct error *error)
{
    static const char remedy[] =
        "Copy the file again. 'zcat FILE | iflame-report -' reads what is left of it.";
    z_stream *stream = &gunzip->stream;
    bool has_input = refill(gunzip);
    /* Tapes and some archivers pad a file with zeros. */
    if (gunzip->between_members && (!has_input || *stream->next_in == 0))
        return false;

    uInt packed = stream->avail_in;
    uInt room = stream->avail_out;
    int status = inflate(stream, Z_NO_FLUSH);
    gunzip->packed_size += packed - stream->avail_in;
    gunzip->unpacked_size += room - stream->avail_out;
    gunzip->between_members = status == Z_STREAM_END;
    if (status == Z_STREAM_END)
        inflateReset(stream);
    else if (status != Z_OK)
        return fail(error, remedy, "%s: the gzip data is %s at byte %" PRIu64, gunzip->path,
                    has_input ? "damaged" : "cut short", gunzip->packed_size);
    return check_limits(gunzip, error);
}

size_t gunzip_read(struct gunzip *gunzip, uint8_t *into, size_t size, struct error *error)
{
    uInt room = (uInt)least_number(size, UINT_MAX);
    gunzip->stream.next_out = into;
    gunzip->stream.avail_out = room;
    while (!gunzip->ended && gunzip->stream.avail_out > 0)
        gunzip->ended = !step(gunzip, error);
    return room - gunzip->stream.avail_out;
}
