#include "post/commands/fleet/database/names.h"

#include "post/commands/fleet/database/schema.h"
#include "post/commands/fleet/influx/syntax.h"
#include "post/support/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A string field may hold 64 KB. A longer text goes on in FIELD_1, FIELD_2 and so on. */
enum { PIECE_BYTES_MAX = 60000 };

static const char *const kind_names[] = {
    [FRAME_FUNCTION] = "function", [FRAME_UNNAMED] = "unnamed",     [FRAME_ZONE] = "zone",
    [FRAME_UNPLACED] = "unplaced", [FRAME_TRUNCATED] = "truncated",
};

static const char *piece_field(struct arena *arena, const char *field, unsigned piece)
{
    return piece ? arena_print(arena, "frame_%s_%u", field, piece) : arena_print(arena, "frame_%s", field);
}

static void put_text(FILE *out, struct arena *arena, const char *field, const char *text)
{
    if (!text)
        return;
    text = influx_encode(arena, text);
    unsigned piece = 0;
    do {
        size_t length = strnlen(text, PIECE_BYTES_MAX);
        while ((text[length] & 0xc0) == 0x80) /* within a character */
            length--;
        fprintf(out, ",%s=", piece_field(arena, field, piece++));
        put_line_string(out, text, length);
        text += length;
    } while (*text);
}

void put_frame(FILE *out, const char *tags, const struct frame *frame)
{
    struct arena arena = {0};
    fprintf(out, FRAMES_MEASUREMENT "%s,frame=%s frame_line=%" PRIu32 "i", tags, format_id(frame->id).text,
            frame->line);
    put_text(out, &arena, "kind", frame->kind < COUNT_OF(kind_names) ? kind_names[frame->kind] : NULL);
    put_text(out, &arena, "name", frame->name);
    put_text(out, &arena, "full_name", strcmp(frame->full_name, frame->name) != 0 ? frame->full_name : NULL);
    put_text(out, &arena, "module", frame->module);
    put_text(out, &arena, "file", frame->file);
    arena_deinit(&arena);
}

static const char *take_text(struct arena *arena, const struct row *row, const char *field)
{
    struct text_buffer whole;
    text_buffer_open(&whole);
    unsigned count = 0;
    for (const char *piece; (piece = row_text(row, piece_field(arena, field, count))); count++)
        fputs(piece, whole.stream);
    char *stored = text_buffer_close(&whole);
    const char *text = count ? influx_decode(arena, stored) : NULL;
    free(stored);
    return text;
}

static enum frame_kind kind_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(kind_names); i++)
        if (kind_names[i] && strcmp(kind_names[i], name) == 0)
            return (enum frame_kind)i;
    return FRAME_UNPLACED;
}

struct naming {
    struct frames *frames;
    const struct map *wanted;
};

static bool take_frame(void *context, const struct row *row)
{
    const struct naming *naming = context;
    struct frame frame = {0};
    if (!parse_id(row_tag(row, "frame"), &frame.id))
        return false;
    if (map_find(naming->wanted, frame.id) == MAP_ABSENT)
        return true;
    struct arena arena = {0};
    frame.kind = kind_named(row_text(row, "frame_kind"));
    frame.name = take_text(&arena, row, "name");
    frame.full_name = take_text(&arena, row, "full_name");
    frame.module = take_text(&arena, row, "module");
    frame.file = take_text(&arena, row, "file");
    frame.line = (uint32_t)row_integer(row, "frame_line");
    if (frame.name)
        frames_intern(naming->frames, &frame);
    arena_deinit(&arena);
    return true;
}

bool load_frames(struct frames *frames, const struct map *wanted, struct influx *influx,
                 const char *condition, struct error *error)
{
    struct naming naming = {frames, wanted};
    return influx_query(influx, (struct row_taker){take_frame, &naming}, error,
                        "SELECT last(frame_line), *::field FROM " FRAMES_MEASUREMENT
                        " WHERE %s GROUP BY \"frame\"",
                        condition);
}
