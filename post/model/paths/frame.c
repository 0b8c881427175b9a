#include "post/model/paths/frame.h"

#include "post/support/hash.h"

#include <inttypes.h>
#include <stdlib.h>

void frames_init(struct frames *frames)
{
    *frames = (struct frames){0};
    frames_intern_marker(frames, FRAME_ROOT, "all");
}

void frames_deinit(struct frames *frames)
{
    free(frames->items);
    map_deinit(&frames->by_id);
    arena_deinit(&frames->texts);
}

static void append(struct frames *frames, const struct frame *frame)
{
    const char *name = arena_copy(&frames->texts, frame->name);
    bool has_full_name = frame->full_name && strcmp(frame->full_name, frame->name) != 0;
    APPEND(frames, (struct frame){
                       .id = frame->id,
                       .name = name,
                       .full_name = has_full_name ? arena_copy(&frames->texts, frame->full_name) : name,
                       .module = arena_copy(&frames->texts, frame->module),
                       .kind = frame->kind,
                       .function_id = frame->function_id,
                   });
}

static const struct frame_symbol *copy_symbol(struct arena *arena, const struct frame_symbol *symbol)
{
    struct frame_symbol *copy = arena_duplicate(arena, symbol, sizeof(*copy));
    copy->linkage_name = arena_copy(arena, symbol->linkage_name);
    copy->source_name = arena_copy(arena, symbol->source_name);
    return copy;
}

/* Only a run that has counted Fortran can tell that dgemm_ is the procedure dgemm. */
static bool is_name_with_underscore(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    return strncmp(symbol, name, length) == 0 && strcmp(symbol + length, "_") == 0;
}

uint32_t frames_intern(struct frames *frames, const struct frame *frame)
{
    uint32_t index = map_intern(&frames->by_id, frame->id, frames->count);
    if (index == frames->count)
        append(frames, frame);

    struct frame *stored = &frames->items[index];
    if (frame->kind == FRAME_FUNCTION && is_name_with_underscore(stored->name, frame->name))
        stored->name = stored->full_name = arena_copy(&frames->texts, frame->name);
    if (frame->file && (!stored->file || (frame->line && !stored->line))) {
        stored->file = arena_copy(&frames->texts, frame->file);
        stored->line = frame->line;
    }
    if (frame->symbol && (!stored->symbol || (frame->symbol->is_counted && !stored->symbol->is_counted)))
        stored->symbol = copy_symbol(&frames->texts, frame->symbol);
    return index;
}

uint32_t frames_intern_marker(struct frames *frames, enum frame_kind kind, const char *name)
{
    struct frame frame = {.id = hash_text(name, kind), .name = name, .kind = kind};
    return frames_intern(frames, &frame);
}

uint32_t frames_intern_line(struct frames *frames, uint32_t function_index, const char *file, uint32_t line)
{
    struct frame function = frames->items[function_index];
    file = file ? file : function.file;
    /* A function can take in lines of another file, by #include. */
    SCOPED_FREE char *key = allocate_text("%s:%" PRIu32, file ? basename(file) : "", line);
    SCOPED_FREE char *name = allocate_text("%s:%" PRIu32, function.name, line);
    SCOPED_FREE char *full_name = allocate_text("%s:%" PRIu32, function.full_name, line);
    struct frame frame = {
        .id = hash_text(key, function.id),
        .name = name,
        .full_name = full_name,
        .module = function.module,
        .file = file,
        .line = line,
        .kind = FRAME_LINE,
        .function_id = function.id,
    };
    return frames_intern(frames, &frame);
}

uint32_t frames_intern_site(struct frames *frames, uint32_t callee_index, uint32_t caller_index,
                            const char *file, uint32_t line)
{
    const struct frame *caller = &frames->items[caller_index];
    struct frame frame = frames->items[callee_index];
    struct frame_site site = {caller->id, file && line ? file : caller->file, line};
    const char *file_name = site.file ? basename(site.file) : "line";
    const uint64_t facts[] = {frame.id, caller->id, line, line ? hash_text(file_name, 0) : 0};
    frame.function_id = frame.id;
    frame.id = hash_bytes(facts, sizeof(facts), 0);
    uint32_t index = map_find(&frames->by_id, frame.id);
    if (index != MAP_ABSENT)
        return index;

    SCOPED_FREE char *place =
        line ? allocate_text("%s:%" PRIu32, file_name, line) : allocate_text("any line");
    SCOPED_FREE char *name = allocate_text("%s (%s)", frame.name, place);
    SCOPED_FREE char *full_name = allocate_text("%s (%s)", frame.full_name, place);
    if (site.file != caller->file)
        site.file = arena_copy(&frames->texts, site.file);
    frame.name = name;
    frame.full_name = full_name;
    frame.symbol = NULL;
    index = frames_intern(frames, &frame);
    frames->items[index].site = arena_duplicate(&frames->texts, &site, sizeof(site));
    return index;
}

uint32_t frames_whole_function(const struct frames *frames, uint32_t frame)
{
    uint64_t id = frames->items[frame].function_id;
    uint32_t function = id ? map_find(&frames->by_id, id) : MAP_ABSENT;
    return function < frame ? function : ROOT_FRAME;
}

uint32_t frames_intern_truncated(struct frames *frames)
{
    return frames_intern_marker(frames, FRAME_TRUNCATED, "[truncated]");
}
