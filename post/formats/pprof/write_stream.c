#include "post/formats/pprof/write_stream.h"

#include "post/support/hash.h"
#include "post/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 1 << 16, GZIP_WINDOW_BITS = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

void pprof_stream_open(struct pprof_stream *stream, FILE *out)
{
    *stream = (struct pprof_stream){.out = out};
    if (deflateInit2(&stream->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    pprof_stream_string(stream, "");
}

static void compress_pending(struct pprof_stream *stream, int flush)
{
    uint8_t block[BLOCK_SIZE];
    stream->zlib.next_in = stream->pending;
    stream->zlib.avail_in = (uInt)stream->length;
    do {
        stream->zlib.next_out = block;
        stream->zlib.avail_out = sizeof(block);
        deflate(&stream->zlib, flush);
        fwrite(block, 1, sizeof(block) - stream->zlib.avail_out, stream->out);
    } while (stream->zlib.avail_out == 0);
    stream->length = 0;
}

void pprof_stream_add(struct pprof_stream *stream, const Pprof__Profile *piece)
{
    size_t size = pprof__profile__get_packed_size(piece);
    stream->pending = grow(stream->pending, &stream->capacity, stream->length + size, 1);
    stream->length += pprof__profile__pack(piece, stream->pending + stream->length);
    if (stream->length >= BLOCK_SIZE)
        compress_pending(stream, Z_NO_FLUSH);
}

int64_t pprof_stream_string(struct pprof_stream *stream, const char *text)
{
    text = or_empty(text);
    uint32_t next = (uint32_t)stream->strings.count;
    uint32_t index = map_intern(&stream->strings, hash_text(text, 0), next);
    if (index != next)
        return index;

    /* Most protobuf libraries refuse a whole file for one string that is not UTF-8. */
    SCOPED(arena_deinit) struct arena arena = {0};
    text = text_repair(&arena, text);
    Pprof__Profile piece = PPROF__PROFILE__INIT;
    piece.n_strings = 1;
    piece.strings = &(ProtobufCBinaryData){strlen(text), (uint8_t *)text};
    pprof_stream_add(stream, &piece);
    return index;
}

void pprof_stream_close(struct pprof_stream *stream)
{
    compress_pending(stream, Z_FINISH);
    deflateEnd(&stream->zlib);
    free(stream->pending);
    map_deinit(&stream->strings);
}
