/* Turns a pprof file's locations into frames, as samples come to use them. */
#include "post/formats/pprof/reading.h"
#include "post/formats/pprof/vocabulary.h"
#include "post/read/import/symbol_names.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <inttypes.h>

static const char *optional_string(struct pprof_file *file, int64_t index)
{
    const char *text = pprof_string(file, index);
    return *text ? text : NULL;
}

static uint32_t line_number(int64_t number)
{
    return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

static uint64_t hash_names(struct pprof_file *file, const Pprof__Function *function)
{
    return hash_text(pprof_string(file, function->name_at),
                     hash_text(pprof_string(file, function->system_name_at), 0));
}

/* Some writers repeat a function for each file that its lines are in, and give no first line. Those that
 * start in different places are namesakes, such as statics or lambdas. */
void pprof_find_shared_names(struct pprof_reading *reading)
{
    struct pprof_file *file = reading->file;
    SCOPED(map_deinit) struct map firsts = {0};
    for (uint32_t i = 0; i < file->functions.count; i++) {
        const Pprof__Function *function = file->functions.items[i];
        if (!function->first_line)
            continue;
        uint64_t hash = hash_names(file, function);
        const Pprof__Function *first = file->functions.items[map_intern(&firsts, hash, i)];
        if (first->first_line != function->first_line || first->file_at != function->file_at)
            map_add(&reading->shared_names, hash);
    }
}

static const char *module_of(struct pprof_file *file, const Pprof__Mapping *mapping)
{
    const char *name = mapping ? base_name(pprof_string(file, mapping->path_at)) : "";
    return *name ? name : NULL;
}

static uint32_t intern_address(struct frames *frames, const char *name, const char *module)
{
    const struct frame frame = {
        .id = hash_text(name, FRAME_UNNAMED), .name = name, .module = module, .kind = FRAME_UNNAMED};
    return frames_intern(frames, &frame);
}

static uint32_t intern_unnamed(struct pprof_reading *reading, const Pprof__Mapping *mapping, uint64_t address)
{
    const char *module = module_of(reading->file, mapping);
    SCOPED_FREE char *name =
        module ? allocate_text("%s+0x%" PRIx64, module, address - mapping->start + mapping->file_offset)
               : allocate_text("0x%" PRIx64, address);
    uint32_t index = intern_address(&reading->importer->profile->frames, name, module);
    reading->unnamed_count++;
    return index;
}

static enum frame_kind kind_of_marker(const char *name)
{
    if (strcmp(name, "[truncated]") == 0)
        return FRAME_TRUNCATED;
    return strcmp(name, "[hidden]") == 0 || strcmp(name, "[deeper]") == 0 ? FRAME_OMITTED : FRAME_UNPLACED;
}

static uint32_t intern_named(struct pprof_reading *reading, const Pprof__Function *function,
                             struct frame *frame)
{
    struct frames *all = &reading->importer->profile->frames;
    if (reading->is_own && frame->full_name && strcmp(frame->full_name, PPROF_ZONE_SYSTEM_NAME) == 0)
        return frames_intern_marker(all, FRAME_ZONE, frame->name);
    bool is_bracketed = *frame->name == '[' && strchr(frame->name, '\0')[-1] == ']';
    if (reading->is_own && is_bracketed && !frame->module && !frame->file)
        return frames_intern_marker(all, kind_of_marker(frame->name), frame->name);
    const char *after_module = frame->module ? after_prefix(frame->name, frame->module) : NULL;
    if (reading->is_own && after_module && starts_with(after_module, "+0x"))
        return intern_address(all, frame->name, frame->module);
    uint64_t hash = hash_names(reading->file, function);
    if (!frame->line || !map_has(&reading->shared_names, hash))
        return importer_function(reading->importer, frame);
    frame->id = hash_text(or_empty(frame->file), hash_text(or_empty(frame->module), hash + frame->line));
    return frames_intern(all, frame);
}

static uint32_t intern_function(struct pprof_reading *reading, const Pprof__Function *function,
                                const Pprof__Mapping *mapping)
{
    struct pprof_file *file = reading->file;
    const char *system_name = optional_string(file, function->system_name_at);
    struct frame frame = {.name = pprof_string(file, function->name_at),
                          .full_name = system_name,
                          .module = module_of(file, mapping),
                          .file = optional_string(file, function->file_at),
                          .line = line_number(function->first_line)};
    if (reading->is_own)
        return intern_named(reading, function, &frame);

    /* pprof demangles without parameters, so only the system's name tells overloads apart. */
    bool is_better = system_name && (!*frame.name || starts_with(system_name, "_Z"));
    SCOPED(symbol_names_deinit)
    struct symbol_names names = symbol_names_of(is_better ? system_name : frame.name);
    frame.name = names.name;
    frame.full_name = names.full_name;
    return intern_named(reading, function, &frame);
}

/* Returns MAP_ABSENT if the file lacks the function. */
static uint32_t find_frame(struct pprof_reading *reading, const Pprof__Location *location,
                           uint64_t function_id)
{
    struct pprof_file *file = reading->file;
    const Pprof__Mapping *mapping = pointer_map_find(&file->mappings, location->mapping_id);
    const Pprof__Function *function = pointer_map_find(&file->functions, function_id);
    if (function_id && !function)
        return MAP_ABSENT;
    if (!function || (!function->name_at && !function->system_name_at))
        return intern_unnamed(reading, mapping, location->address);

    struct map *known = &reading->importer->known_frames;
    const uint64_t ids[] = {function_id, mapping ? mapping->id : 0};
    uint64_t key = hash_bytes(ids, sizeof(ids), 0);
    uint32_t frame = map_find(known, key);
    return frame != MAP_ABSENT ? frame : map_intern(known, key, intern_function(reading, function, mapping));
}

const struct location_frames *pprof_find_frames(struct pprof_reading *reading, uint64_t location_id)
{
    uint32_t index = map_find(&reading->file->locations.indexes, location_id);
    if (index == MAP_ABSENT)
        return NULL;
    struct location_frames *found = &reading->locations[index];
    if (found->count)
        return found;

    const Pprof__Location *location = reading->file->locations.items[index];
    size_t count = location->n_lines ? location->n_lines : 1;
    found->frames = arena_allocate(&reading->file->arena, count, sizeof(*found->frames));
    for (size_t i = 0; i < count; i++) {
        uint32_t frame =
            find_frame(reading, location, location->n_lines ? location->lines[i]->function_id : 0);
        if (frame == MAP_ABSENT)
            return NULL;
        found->frames[count - 1 - i] = frame;
    }
    found->count = count;

    /* Where iflame knows no line, it writes the function's first. */
    const struct frame *last = &reading->importer->profile->frames.items[found->frames[count - 1]];
    uint32_t line = location->n_lines ? line_number(location->lines[0]->number) : 0;
    found->line = last->kind != FRAME_FUNCTION || (reading->is_own && line == last->line) ? 0 : line;
    return found;
}
