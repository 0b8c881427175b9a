/* The FRAME records, and the TEXT records in which frames share their modules and files. */
#include "post/formats/saved/records.h"
#include "post/support/hash.h"
#include "post/support/text.h"

/* Returns the number of the text's record and clears it, or returns 0 and leaves it. */
static uint32_t share_text(struct saving *saving, struct map *shared, const char **text)
{
    if (!*text || strlen(*text) > SAVED_SHARED_TEXT_MAX)
        return 0;
    uint32_t next = (uint32_t)shared->count + 1;
    uint32_t number = map_intern(shared, hash_text(*text, 0), next);
    if (number == next)
        save_text(saving, SAVED_TEXT, *text);
    *text = NULL;
    return number;
}

/* A site has no record of its own. */
static void mark_used_frames(uint32_t *used, const struct frames *frames, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->site_tree.count; i++) {
        uint32_t frame = thread->site_tree.nodes[i].frame;
        used[frames_without_site(frames, frame)] = true;
        if (frames->items[frame].site)
            used[frames_site_caller(frames, &frames->items[frame])] = true;
    }
    for (uint32_t i = 0; i < thread->tree.count; i++)
        used[thread->tree.nodes[i].frame] = true;
    for (uint32_t i = 0; i < thread->stack_depth; i++)
        used[thread->stack[i]] = true;
    for (uint32_t i = 0; i < thread->creator_depth; i++)
        used[thread->creator[i]] = true;
    for (uint32_t i = 0; thread->timeline && i < thread->timeline->path_count; i++)
        used[thread->timeline->paths[i].frame] = true;
    mark_frames_of_locks(used, thread);
    if (thread->timeline)
        mark_callee_frames(used, thread->timeline);
}

/* The frames that the runs use are numbered from 1, in their order. */
static void number_frames(uint32_t *numbers, const struct profile *profile)
{
    FOR_EACH_THREAD (run, thread, profile->runs)
        mark_used_frames(numbers, &profile->frames, thread);
    for (uint32_t i = profile->frames.count - 1; i > 0; i--)
        numbers[frames_whole_function(&profile->frames, i)] |= numbers[i];
    numbers[ROOT_FRAME] = 0;
    for (uint32_t i = 1, count = 0; i < profile->frames.count; i++)
        numbers[i] = numbers[i] ? ++count : 0;
}

void save_frames(struct saving *saving, const struct profile *profile)
{
    SCOPED(map_deinit) struct map shared_texts = {0}, executables = {0};
    for (const struct run *run = profile->runs; run; run = run->next)
        map_add(&executables, hash_text(run_executable(run), 0));
    number_frames(saving->frame_numbers, profile);
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        if (!saving->frame_numbers[i])
            continue;
        uint32_t function = frames_whole_function(&profile->frames, i);
        struct saved_frame saved = {profile->frames.items[i], .function = saving->frame_numbers[function]};
        struct frame *frame = &saved.frame;
        if (frame->symbol) {
            saved.symbol = *frame->symbol;
            saved.is_in_executable = frame->module && map_has(&executables, hash_text(frame->module, 0));
        }
        if (strcmp(frame->full_name, frame->name) == 0)
            frame->full_name = NULL;
        saved.shared_module = share_text(saving, &shared_texts, &frame->module);
        saved.shared_file = share_text(saving, &shared_texts, &frame->file);
        save_fields(saving, SAVED_FRAME, &frame_layout, &saved);
    }
}

void load_saved_text(struct loading *loading, struct unpacker *body)
{
    const char *text = unpack_text(body);
    unpack_require(body, strlen(text) <= SAVED_SHARED_TEXT_MAX);
    APPEND_TO(loading->texts, loading->text_count, loading->text_capacity, text);
}

static uint32_t intern_frame(struct loading *loading, struct unpacker *body, const struct frame *frame)
{
    struct frames *frames = &loading->profile->frames;
    uint32_t index = frames_intern(frames, frame);
    enum frame_kind kind = frames->items[index].kind;
    unpack_require(body, kind != FRAME_ROOT && !frame_kind_is_heading(kind));
    return index;
}

static struct function_description request_of(const struct saved_frame *saved)
{
    const struct frame_symbol *symbol = &saved->symbol;
    return (struct function_description){
        .module_name = or_empty(saved->frame.module),
        .module_build = symbol->module_build,
        .symbol.linkage_name = symbol->linkage_name,
        .symbol.source_name = symbol->source_name,
        .symbol.file = saved->frame.file,
        .symbol.line = saved->frame.line,
        .symbol.column = symbol->column,
        .symbol.address = symbol->address,
        .symbol.local = symbol->is_local,
        .symbol.lacks_linkage_name = symbol->lacks_linkage_name,
        .is_inlined = symbol->is_inlined,
        .id = saved->frame.id,
    };
}

/* As in a recorded trace, a sampled function that hooks have counted takes the identity that it has there. */
static uint32_t load_function(struct loading *loading, struct unpacker *body, struct saved_frame *saved)
{
    struct reader *reader = loading->reader;
    struct function_description request = request_of(saved);
    if (saved->is_in_executable && reader->pairs_executables && reader->executable_name)
        request.module_name = reader->executable_name;
    saved->frame.symbol = loading->options->keep_symbols ? &saved->symbol : NULL;
    if (saved->symbol.is_counted) {
        request.symbol.file = arena_copy(&reader->counted.texts, request.symbol.file);
        request.symbol.source_name = arena_copy(&reader->counted.texts, request.symbol.source_name);
        counted_functions_add(&reader->counted, &request);
        return intern_frame(loading, body, &saved->frame);
    }
    const struct function_description *counted = counted_functions_find(&reader->counted, &request);
    uint32_t frame = counted ? map_find(&loading->profile->frames.by_id, counted->id) : MAP_ABSENT;
    return frame != MAP_ABSENT ? frame : intern_frame(loading, body, &saved->frame);
}

/* A line goes with its function, if that has become another. It gets a copy of that one's name, so a long
 * name keeps the lines that were saved. */
static uint32_t load_line(struct loading *loading, struct unpacker *body, const struct saved_frame *saved)
{
    struct frames *frames = &loading->profile->frames;
    uint32_t function = loading->frames[saved->function].frame;
    if (!saved->function || strlen(frames->items[function].full_name) + strlen(frames->items[function].name) >
                                SAVED_SHARED_TEXT_MAX)
        return intern_frame(loading, body, &saved->frame);
    return frames_intern_line(frames, function, saved->frame.file, saved->frame.line);
}

/* An imported function at one of its lines is that, the whole function, or the whole with a line below it. */
static struct loaded_frame load_function_at_line(struct loading *loading, struct unpacker *body,
                                                 struct frame frame, uint32_t function)
{
    const struct read_options *options = loading->options;
    frame.function_id = loading->profile->frames.items[function].id;
    if (read_splits_callers_by_line(options))
        return (struct loaded_frame){.frame = intern_frame(loading, body, &frame)};
    frame.id = ~frame.id;
    frame.function_id = 0;
    frame.kind = FRAME_LINE;
    return (struct loaded_frame){function, .line = options->lines ? intern_frame(loading, body, &frame) : 0};
}

static bool unpack_saved_frame(const struct loading *loading, struct unpacker *body,
                               struct saved_frame *saved)
{
    struct frame *frame = &saved->frame;
    *saved = (struct saved_frame){0};
    unpack_fields(body, &frame_layout, saved, NULL);
    if (!unpack_require(body, frame->name && saved->shared_module <= loading->text_count &&
                                  saved->shared_file <= loading->text_count))
        return false;
    frame->module = saved->shared_module ? loading->texts[saved->shared_module - 1] : frame->module;
    frame->file = saved->shared_file ? loading->texts[saved->shared_file - 1] : frame->file;
    return true;
}

/* A region has no symbol, but the functions of its module have. */
void note_saved_build(struct loading *loading, struct unpacker *body)
{
    struct saved_frame saved;
    uint32_t next = (uint32_t)loading->build_count;
    if (unpack_saved_frame(loading, body, &saved) && saved.symbol.module_build &&
        map_intern(&loading->modules, hash_text(saved.frame.module, 0), next) == next)
        APPEND_TO(loading->builds, loading->build_count, loading->build_capacity, saved.symbol.module_build);
}

static uint64_t build_of(const struct loading *loading, const struct frame *frame)
{
    uint32_t index = map_find(&loading->modules, hash_text(frame->module, 0));
    return index == MAP_ABSENT ? 0 : loading->builds[index];
}

void note_saved_region(struct loading *loading, struct unpacker *body)
{
    struct saved_frame saved;
    if (unpack_saved_frame(loading, body, &saved) && !saved.function)
        region_pairing_note(&loading->reader->regions, &saved.frame, build_of(loading, &saved.frame));
}

void note_saved_function(struct loading *loading, struct unpacker *body)
{
    struct saved_frame saved;
    if (unpack_saved_frame(loading, body, &saved) && saved.symbol.is_counted)
        region_pairing_note_function(&loading->reader->regions, &saved.frame, saved.symbol.module_build);
}

void load_saved_frame(struct loading *loading, struct unpacker *body)
{
    struct saved_frame saved;
    struct frame *frame = &saved.frame;
    if (!unpack_saved_frame(loading, body, &saved) ||
        !unpack_require(body,
                        saved.function < loading->frame_count && !loading->frames[saved.function].is_line))
        return;
    frame->id = region_pairing_id(&loading->reader->regions, frame, build_of(loading, frame));
    if (frame->kind > FRAME_LABEL)
        frame->kind = FRAME_UNPLACED;

    struct loaded_frame loaded = {.is_line = frame->kind == FRAME_LINE};
    if (loaded.is_line)
        loaded.frame = loading->options->lines ? load_line(loading, body, &saved) : ROOT_FRAME;
    else if (saved.function)
        loaded = load_function_at_line(loading, body, *frame, loading->frames[saved.function].frame);
    else if (saved.symbol.linkage_name || saved.symbol.address)
        loaded.frame = load_function(loading, body, &saved);
    else
        loaded.frame = intern_frame(loading, body, frame);
    APPEND_TO(loading->frames, loading->frame_count, loading->frame_capacity, loaded);
}

const struct loaded_frame *unpack_frame(const struct loading *loading, struct unpacker *body)
{
    uint64_t number = unpack_at_most(body, loading->frame_count - 1);
    unpack_require(body, number > 0);
    return &loading->frames[number];
}

uint32_t unpack_called_frame(const struct loading *loading, struct unpacker *body)
{
    const struct loaded_frame *frame = unpack_frame(loading, body);
    unpack_require(body, !frame->is_line);
    return frame->frame;
}
