#include "post/formats/pprof/read_frames.h"

#include "post/formats/pprof/vocabulary.h"
#include "post/read/import/symbol_names.h"
#include "post/support/hash.h"
#include "post/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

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
static void find_shared_names(struct pprof_frames *frames)
{
    struct pprof_file *file = frames->file;
    struct map firsts = {0};
    for (uint32_t i = 0; i < file->functions.count; i++) {
        const Pprof__Function *function = file->functions.items[i];
        if (!function->first_line)
            continue;
        uint64_t hash = hash_names(file, function);
        const Pprof__Function *first = file->functions.items[map_intern(&firsts, hash, i)];
        if (first->first_line != function->first_line || first->file_at != function->file_at)
            map_intern(&frames->shared_names, hash, 0);
    }
    map_deinit(&firsts);
}

void pprof_frames_init(struct pprof_frames *frames, struct pprof_file *file, struct importer *importer,
                       bool is_own)
{
    *frames = (struct pprof_frames){.file = file, .importer = importer, .is_own = is_own};
    frames->places = allocate(file->locations.count + 1, sizeof(*frames->places));
    find_shared_names(frames);
}

void pprof_frames_deinit(struct pprof_frames *frames)
{
    free(frames->places);
    map_deinit(&frames->by_function);
    map_deinit(&frames->shared_names);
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

static bool is_offset_in(const char *name, const char *module)
{
    size_t length = strlen(module);
    return strncmp(name, module, length) == 0 && strncmp(name + length, "+0x", strlen("+0x")) == 0;
}

static uint32_t intern_unnamed(struct pprof_frames *frames, const Pprof__Mapping *mapping, uint64_t address)
{
    const char *module = module_of(frames->file, mapping);
    char *name = module
                     ? allocate_text("%s+0x%" PRIx64, module, address - mapping->start + mapping->file_offset)
                     : allocate_text("0x%" PRIx64, address);
    uint32_t index = intern_address(&frames->importer->profile->frames, name, module);
    free(name);
    frames->unnamed_count++;
    return index;
}

static enum frame_kind kind_of_marker(const char *name)
{
    if (strcmp(name, "[truncated]") == 0)
        return FRAME_TRUNCATED;
    return strcmp(name, "[hidden]") == 0 || strcmp(name, "[deeper]") == 0 ? FRAME_OMITTED : FRAME_UNPLACED;
}

static uint32_t intern_named(struct pprof_frames *frames, const Pprof__Function *function,
                             struct frame *frame)
{
    struct frames *all = &frames->importer->profile->frames;
    if (frames->is_own && frame->full_name && strcmp(frame->full_name, PPROF_ZONE_SYSTEM_NAME) == 0)
        return frames_intern_marker(all, FRAME_ZONE, frame->name);
    bool is_bracketed = *frame->name == '[' && strchr(frame->name, '\0')[-1] == ']';
    if (frames->is_own && is_bracketed && !frame->module && !frame->file)
        return frames_intern_marker(all, kind_of_marker(frame->name), frame->name);
    if (frames->is_own && frame->module && is_offset_in(frame->name, frame->module))
        return intern_address(all, frame->name, frame->module);
    uint64_t hash = hash_names(frames->file, function);
    if (!frame->line || map_find(&frames->shared_names, hash) == MAP_ABSENT)
        return importer_function(frames->importer, frame);
    frame->id = hash_text(frame->file ? frame->file : "",
                          hash_text(frame->module ? frame->module : "", hash + frame->line));
    return frames_intern(all, frame);
}

static uint32_t intern_function(struct pprof_frames *frames, const Pprof__Function *function,
                                const Pprof__Mapping *mapping)
{
    struct pprof_file *file = frames->file;
    const char *system_name = optional_string(file, function->system_name_at);
    struct frame frame = {.name = pprof_string(file, function->name_at),
                          .full_name = system_name,
                          .module = module_of(file, mapping),
                          .file = optional_string(file, function->file_at),
                          .line = line_number(function->first_line)};
    if (frames->is_own)
        return intern_named(frames, function, &frame);

    /* pprof demangles without parameters, so only the system's name tells overloads apart. */
    bool is_better = system_name && (!*frame.name || strncmp(system_name, "_Z", 2) == 0);
    struct symbol_names names = symbol_names_of(is_better ? system_name : frame.name);
    frame.name = names.name;
    frame.full_name = names.full_name;
    uint32_t index = intern_named(frames, function, &frame);
    symbol_names_deinit(&names);
    return index;
}

/* Returns MAP_ABSENT if the file lacks the function. */
static uint32_t find_frame(struct pprof_frames *frames, const Pprof__Location *location, uint64_t function_id)
{
    struct pprof_file *file = frames->file;
    const Pprof__Mapping *mapping = pprof_find(&file->mappings, location->mapping_id);
    const Pprof__Function *function = pprof_find(&file->functions, function_id);
    if (function_id && !function)
        return MAP_ABSENT;
    if (!function || (!function->name_at && !function->system_name_at))
        return intern_unnamed(frames, mapping, location->address);

    const uint64_t ids[] = {function_id, mapping ? mapping->id : 0};
    uint64_t key = hash_bytes(ids, sizeof(ids), 0);
    uint32_t frame = map_find(&frames->by_function, key);
    return frame != MAP_ABSENT
               ? frame
               : map_intern(&frames->by_function, key, intern_function(frames, function, mapping));
}

const struct pprof_place *pprof_place(struct pprof_frames *frames, uint64_t location_id)
{
    uint32_t index = map_find(&frames->file->locations.by_id, location_id);
    if (index == MAP_ABSENT)
        return NULL;
    struct pprof_place *place = &frames->places[index];
    if (place->count)
        return place;

    const Pprof__Location *location = frames->file->locations.items[index];
    size_t count = location->n_lines ? location->n_lines : 1;
    place->frames = arena_allocate(&frames->file->arena, count, sizeof(*place->frames));
    for (size_t i = 0; i < count; i++) {
        uint32_t frame =
            find_frame(frames, location, location->n_lines ? location->lines[i]->function_id : 0);
        if (frame == MAP_ABSENT)
            return NULL;
        place->frames[count - 1 - i] = frame;
    }
    place->count = count;

    /* Where iflame knows no line, it writes the function's first. */
    const struct frame *last = &frames->importer->profile->frames.items[place->frames[count - 1]];
    uint32_t line = location->n_lines ? line_number(location->lines[0]->number) : 0;
    place->line = last->kind != FRAME_FUNCTION || (frames->is_own && line == last->line) ? 0 : line;
    return place;
}
