/* Names regions and tasks after the function that has their directive, which is called their *opener*. */
#include "post/model/paths/openmp.h"
#include "post/read/recorded/naming/naming.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "symbolizer/names/demangle.h"

/* Where no directive was noted, the code that a region runs is all there is to go by. */
static uint32_t request_code(struct trace_import *import, const struct construct_entry *construct)
{
    const struct trace_construct *record = &construct->record;
    return record->module && !record->line ? request_place(import, record->module, record->address)
                                           : MAP_ABSENT;
}

void request_construct_places(struct trace_import *import)
{
    FOR_EACH_ENTRY (function_entry, function, import->trace.functions)
        if (function->construct)
            request_code(import, function->construct);
}

/* Code without the pass, or without counts, may have the directive in a function that is on no path. */
static void place_by_code(struct trace_import *import, const struct construct_entry *construct,
                          struct frame *frame)
{
    uint32_t number = request_code(import, construct);
    const struct code_place *place = number == MAP_ABSENT ? NULL : &import->places[number];
    if (!place || place->depth == 0) {
        frame->id = hash_number(construct->record.address, frame->id);
        return;
    }
    const struct frame *code = &import->profile->frames.items[place->levels->frame];
    const char *label = strstr(code->name, OUTLINED_LABEL);
    if (label) {
        frame->name = arena_print(&import->trace.arena, "%.*s", (int)(label - code->name), code->name);
        frame->full_name = NULL;
    }
    frame->module = code->module;
    frame->file = place->levels->file;
    frame->line = place->levels->line;
    frame->id = hash_number(frame->line ? frame->line : construct->record.address, code->id);
}

/* The profile's frame has the place that the function had in the first input, which may be of another build.
 */
static struct frame frame_in_this_build(const struct naming *naming, const struct function_entry *function)
{
    const struct trace_import *import = naming->import;
    struct frame frame = import->profile->frames.items[import->frames[function->entry.index]];
    const struct symbol *symbol = &naming->requests[function->entry.index].symbol;
    if (symbol->file && symbol->line) {
        frame.file = symbol->file;
        frame.line = symbol->line;
    }
    return frame;
}

/* For a region or a task. */
static struct frame frame_of(const struct naming *naming, const struct construct_entry *construct)
{
    struct trace_import *import = naming->import;
    const struct trace_construct *record = &construct->record;
    const struct frame opener = construct->opener && !construct->opener->construct
                                    ? frame_in_this_build(naming, construct->opener)
                                    : (struct frame){0};
    struct frame frame = {opener.id,   opener.name, opener.full_name,      opener.module,
                          opener.file, opener.line, .kind = FRAME_FUNCTION};
    bool is_region = trace_construct_is_region(record->kind);
    if (is_region && record->line) {
        /* So that an edit above the function leaves the id alone. */
        frame.id = hash_number(record->line - opener.line, opener.id);
        frame.line = record->line;
        frame.file = construct->file ? construct->file : opener.file;
    } else if (is_region) {
        place_by_code(import, construct, &frame);
    }
    const char *suffix = record->kind == TRACE_CONSTRUCT_LEAGUE ? LEAGUE_SUFFIX
                         : is_region                            ? REGION_SUFFIX
                                                                : TASK_SUFFIX;
    frame.id = hash_text(suffix, frame.id);
    frame.name = arena_print(&import->trace.arena, "%s%s", frame.name ? frame.name : "OpenMP", suffix);
    if (frame.full_name)
        frame.full_name = arena_print(&import->trace.arena, "%s%s", frame.full_name, suffix);
    return frame;
}

static uint64_t build_of(const struct naming *naming, const struct frame *frame)
{
    for (size_t i = 0; frame->module && i < naming->import->trace.modules.count; i++)
        if (strcmp(naming->modules[i].name, frame->module) == 0)
            return naming->modules[i].build;
    return 0;
}

static uint32_t intern_construct(const struct naming *naming, const struct construct_entry *construct)
{
    struct trace_import *import = naming->import;
    if (construct->record.kind == TRACE_CONSTRUCT_BARRIER)
        return frames_intern_marker(&import->profile->frames, FRAME_FUNCTION, BARRIER_NAME);
    struct frame frame = frame_of(naming, construct);
    frame.id = region_pairing_id(&import->reader->regions, &frame, build_of(naming, &frame));
    return frames_intern(&import->profile->frames, &frame);
}

static void note_regions(const struct naming *naming)
{
    FOR_EACH_ENTRY (function_entry, function, naming->import->trace.functions) {
        if (!function->construct || !trace_construct_is_region(function->construct->record.kind))
            continue;
        const struct frame frame = frame_of(naming, function->construct);
        region_pairing_note(&naming->import->reader->regions, &frame, build_of(naming, &frame));
    }
    FOR_EACH_ENTRY (function_entry, function, naming->import->trace.functions) {
        if (function->construct || function->is_zone)
            continue;
        const struct frame frame = frame_in_this_build(naming, function);
        region_pairing_note_function(&naming->import->reader->regions, &frame,
                                     naming->requests[function->entry.index].module_build);
    }
}

void give_constructs_frames(const struct naming *naming)
{
    struct trace_import *import = naming->import;
    note_regions(naming);
    FOR_EACH_ENTRY (function_entry, function, import->trace.functions) {
        const struct construct_entry *construct = function->construct;
        if (construct && construct->record.kind != TRACE_CONSTRUCT_THREAD)
            import->frames[function->entry.index] = intern_construct(naming, construct);
        if (construct && construct->record.flags & TRACE_ORIGIN_TRUNCATED)
            import->truncated_frame = frames_intern_truncated(&import->profile->frames);
    }
}
