#include "post/commands/fleet/database/names.h"

#include "post/commands/fleet/influx/syntax.h"
#include "post/support/numbers.h"

#include <inttypes.h>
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

static void print_text(struct influx *influx, struct arena *arena, const char *field, const char *text)
{
    if (!text)
        return;
    text = influx_encode(arena, text);
    unsigned piece = 0;
    do {
        size_t length = strnlen(text, PIECE_BYTES_MAX);
        while ((text[length] & 0xc0) == 0x80) /* within a character */
            length--;
        influx_print(influx, ",%s=%s", piece_field(arena, field, piece++),
                     double_quoted(arena, arena_print(arena, "%.*s", (int)length, text)));
        text += length;
    } while (*text);
}

void print_frame(struct influx *influx, const char *tags, const struct frame *frame)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    influx_print(influx, FRAMES_MEASUREMENT "%s,frame=%s frame_line=%" PRIu32 "i", tags,
                 format_id(frame->id).text, frame->line);
    print_text(influx, &arena, "kind", frame->kind < COUNT_OF(kind_names) ? kind_names[frame->kind] : NULL);
    print_text(influx, &arena, "name", frame->name);
    print_text(influx, &arena, "full_name",
               strcmp(frame->full_name, frame->name) != 0 ? frame->full_name : NULL);
    print_text(influx, &arena, "module", frame->module);
    print_text(influx, &arena, "file", frame->file);
}

static const char *take_text(struct arena *arena, const struct row *row, const char *field)
{
    const char *stored = NULL, *piece;
    for (unsigned i = 0; (piece = row_text(row, piece_field(arena, field, i))); i++)
        stored = arena_join(arena, stored, "", piece);
    return stored ? influx_decode(arena, stored) : NULL;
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
    struct map wanted; /* has their ids as keys */
};

static bool take_frame(void *context, const struct row *row)
{
    const struct naming *naming = context;
    struct frame frame = {0};
    if (!parse_id(row_tag(row, "frame"), &frame.id))
        return false;
    if (!map_has(&naming->wanted, frame.id))
        return true;
    SCOPED(arena_deinit) struct arena arena = {0};
    frame.kind = kind_named(row_text(row, "frame_kind"));
    frame.name = take_text(&arena, row, "name");
    frame.full_name = take_text(&arena, row, "full_name");
    frame.module = take_text(&arena, row, "module");
    frame.file = take_text(&arena, row, "file");
    frame.line = (uint32_t)row_integer(row, "frame_line");
    if (frame.name)
        frames_intern(naming->frames, &frame);
    return true;
}

bool query_frames(struct frames *frames, const struct totals *totals, struct influx *influx,
                  const char *condition, struct error *error)
{
    struct naming naming = {.frames = frames};
    for (uint32_t i = 0; i < totals->count; i++)
        map_add(&naming.wanted, totals->items[i].frame);
    bool answered = influx_query(influx, take_frame, &naming, error,
                                 "SELECT last(frame_line), *::field FROM " FRAMES_MEASUREMENT
                                 " WHERE %s GROUP BY \"frame\"",
                                 condition);
    map_deinit(&naming.wanted);
    return answered;
}
