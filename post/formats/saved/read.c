/* Checks a saved trace as a whole, and then hands each record to its loader. */
#include "post/formats/saved/records.h"
#include "post/formats/saved/saved.h"
#include "post/read/stored.h"
#include "post/support/hash.h"

#include <inttypes.h>
#include <stdlib.h>

static const char copy_again[] = "Copy the whole file again, or save it again with --trace.";

static uint64_t version_of(struct cursor start)
{
    uint32_t version = 0;
    bool has_header = cursor_peek(start, strlen(TRACE_MAGIC), &version, sizeof(version));
    return has_header && memcmp(start.at, TRACE_MAGIC, strlen(TRACE_MAGIC)) == 0 ? le32toh(version) : 0;
}

/* A recorded trace of the other byte order has a still greater version. */
static bool recognizes_saved(struct cursor start)
{
    return version_of(start) >= SAVED_FIRST_VERSION && version_of(start) <= UINT16_MAX;
}

bool file_is_saved_trace(const char *path)
{
    SCOPED(input_deinit) struct input input;
    SCOPED(error_deinit) struct error error = {0};
    return input_init(&input, path, &error) && input.is_regular &&
           recognizes_saved(input_load(&input, SAVED_HEADER_SIZE));
}

static struct unpacker first_record(struct cursor file)
{
    cursor_skip(&file, SAVED_HEADER_SIZE);
    return (struct unpacker){.cursor = file};
}

static bool check_whole(struct cursor file, const char *path, struct error *error)
{
    if (version_of(file) > SAVED_VERSION)
        return fail(error, "Use the iflame-report that saved it, or a newer one.",
                    "%s: the saved trace has format version %" PRIu64
                    ", newer than the version %d that this iflame reads",
                    path, version_of(file), SAVED_VERSION);
    struct unpacker records = first_record(file);
    for (;;) {
        size_t offset = (size_t)(records.cursor.at - file.at);
        uint64_t type = unpack_number(&records);
        struct unpacker body = unpack_sized(&records);
        if (records.failed)
            return fail(error, copy_again, "%s: the saved trace is cut short or damaged after byte %zu", path,
                        offset);
        if (type != SAVED_END)
            continue;
        if (unpack_fixed(&body, SAVED_CHECKSUM_SIZE) != hash_bytes(file.at, offset, 0))
            return fail(error, copy_again, "%s: the saved trace is damaged: its checksum is wrong", path);
        return records.cursor.left == 0 ||
               fail(error, "To merge traces, name each of them as an input.",
                    "%s: something follows the end of the saved trace, at byte %zu", path,
                    file.left - records.cursor.left);
    }
}

/* What must have come before a record. */
enum place { ANYWHERE, IN_RUN, IN_HEAP, IN_THREAD, IN_TIMELINE };

static const struct {
    record_loader *load;
    enum place place;
} loaders[] = {
    [SAVED_END] = {load_saved_end, ANYWHERE},
    [SAVED_METRICS] = {load_saved_metrics, ANYWHERE},
    [SAVED_TEXT] = {load_saved_text, ANYWHERE},
    [SAVED_FRAME] = {load_saved_frame, ANYWHERE},
    [SAVED_NOTICE] = {load_saved_notice, ANYWHERE},
    [SAVED_RUN] = {load_saved_run, ANYWHERE},
    [SAVED_TAG] = {load_saved_tag, IN_RUN},
    [SAVED_MODULE] = {load_saved_module, IN_RUN},
    [SAVED_BUILD_NOTE] = {load_saved_build_note, IN_RUN},
    [SAVED_LABEL] = {load_saved_label, IN_RUN},
    [SAVED_THREAD] = {load_saved_thread, IN_RUN},
    [SAVED_STACK] = {load_saved_stack, IN_THREAD},
    [SAVED_TREE] = {load_saved_tree, IN_THREAD},
    [SAVED_TIMELINE] = {load_saved_timeline, IN_THREAD},
    [SAVED_PATHS] = {load_saved_paths, IN_THREAD},
    [SAVED_MARK_NAME] = {load_saved_mark_name, IN_TIMELINE},
    [SAVED_EVENTS] = {load_saved_events, IN_TIMELINE},
    [SAVED_SLOWEST] = {load_saved_slowest, IN_TIMELINE},
    [SAVED_HEAP] = {load_saved_heap, IN_RUN},
    [SAVED_HEAP_CLASSES] = {load_saved_heap_classes, IN_HEAP},
    [SAVED_HEAP_STEPS] = {load_saved_heap_steps, IN_HEAP},
    [SAVED_LOCK] = {load_saved_lock, IN_RUN},
    [SAVED_LOCK_USES] = {load_saved_lock_uses, IN_THREAD},
    [SAVED_LOCK_SPANS] = {load_saved_lock_spans, IN_TIMELINE},
    [SAVED_SITE_TREE] = {load_saved_site_tree, IN_THREAD},
    [SAVED_CREATOR] = {load_saved_creator, IN_THREAD},
};

static bool is_in_place(const struct loading *loading, enum place place)
{
    const struct thread *thread = loading->thread;
    if (place == IN_TIMELINE)
        return thread && thread->timeline && thread->timeline->paths;
    return place == ANYWHERE || (place == IN_RUN && loading->run) || (place == IN_HEAP && loading->heap) ||
           (place == IN_THREAD && thread);
}

/* A type that a later version has added is skipped. */
static bool is_wanted(const struct read_options *options, uint64_t type)
{
    bool is_of_timeline = (type >= SAVED_TIMELINE && type <= SAVED_SLOWEST) || type == SAVED_LOCK_SPANS;
    return type < COUNT_OF(loaders) && !(is_of_timeline && options->timeline == TIMELINE_NONE);
}

/* Shows `note` the frames, which come before the runs. load_records() will report any that is impossible. */
static void preview_frames(struct loading *loading, struct cursor file, record_loader *note)
{
    struct unpacker records = first_record(file);
    for (uint64_t type; records.cursor.left > 0 && (type = unpack_number(&records)) != SAVED_RUN;) {
        struct unpacker body = unpack_sized(&records);
        if (type == SAVED_TEXT)
            load_saved_text(loading, &body);
        else if (type == SAVED_FRAME)
            note(loading, &body);
        if (body.failed)
            break;
    }
    loading->text_count = 0;
}

static bool load_records(struct loading *loading, struct cursor file, struct error *error)
{
    struct unpacker records = first_record(file);
    while (records.cursor.left > 0) {
        size_t offset = file.left - records.cursor.left;
        uint64_t type = unpack_number(&records);
        struct unpacker body = unpack_sized(&records);
        if (is_wanted(loading->options, type) &&
            unpack_require(&body, is_in_place(loading, loaders[type].place)))
            loaders[type].load(loading, &body);
        if (body.failed || (type == SAVED_END && !loading->run))
            return fail(error, copy_again, "%s: the saved trace has an impossible record at byte %zu",
                        loading->path, offset);
    }
    return true;
}

/* These options were settled when the file was saved. */
static bool check_options(const struct read_options *options, const struct run *run, struct error *error)
{
    if (run->knows_overhead && run->saved.raw_times && !options->raw_times)
        return fail(error, "Add --raw-times, or save the recorded trace again without it.",
                    "%s: it was saved with --raw-times, so its times hold the profiler's own cost",
                    run->input);
    if (run->knows_overhead && !run->saved.raw_times && options->raw_times)
        return fail(error, "Use the recorded trace, or save that with --trace --raw-times.",
                    "%s: --raw-times needs the profiler's own cost, which was taken out before saving",
                    run->input);
    if (options->event && run->is_imported &&
        (!run->unit.name || strcmp(run->unit.name, options->event) != 0))
        return fail(error, "Leave out --event, or use it on the profile that this was saved from.",
                    "%s: a saved trace holds only the event that it was saved with", run->input);
    const struct heap *heap = heap_on_paths(run);
    if (options->heap && (!heap || strcmp(heap->name, options->heap) != 0))
        return fail(error, "Leave out --heap, or use it on the trace that this was saved from.",
                    "%s: a saved trace has only the heap that it was saved with on its paths", run->input);
    return true;
}

static bool finish_run(struct reader *reader, struct profile *profile, struct run *run, struct error *error)
{
    /* A timeline without paths is no use, and its users expect at least the root. */
    for (struct thread *thread = run->threads; thread; thread = thread->next)
        if (thread->timeline && !thread->timeline->paths)
            thread->timeline = NULL;
    if (!reader->executable_name && run_executable(run))
        reader->executable_name = allocate_text("%s", run_executable(run));
    profile->times.preemption_by_samples |= run->saved.preemption_by_samples;
    if (run->saved.selection)
        profile_notice(profile, NOTICE_HINT, "%s: it was saved with %s", run->input, run->saved.selection);
    return check_options(&reader->options, run, error);
}

static bool read_saved(struct reader *reader, struct input *input, struct profile *profile,
                       struct error *error)
{
    if (reader->snapshot)
        return fail(error, "Use --since on the recorded trace, and add --trace to save the result.",
                    "%s: --since cannot subtract from a saved trace", input->path);
    struct cursor file = input_load(input, UINT64_MAX);
    if (!check_whole(file, input->path, error))
        return false;
    struct loading loading = {
        .reader = reader,
        .options = &reader->options,
        .profile = profile,
        .arena = &profile->arena,
        .path = input->path,
        .frames = allocate(1, sizeof(struct loaded_frame)), /* the root */
        .frame_count = 1,
        .frame_capacity = 1,
    };
    preview_frames(&loading, file, note_saved_build);
    preview_frames(&loading, file, note_saved_region);
    if (reader->regions.region_count)
        preview_frames(&loading, file, note_saved_function);
    bool done = load_records(&loading, file, error);
    const char *format =
        arena_print(&profile->arena, "saved iflame trace, version %" PRIu64, version_of(file));
    for (struct run *run = loading.first_run; done && run; run = run->next) {
        run->format = format;
        run->input_size = file.left;
        done = finish_run(reader, profile, run, error);
    }
    free(loading.frames);
    free(loading.texts);
    free(loading.locks);
    free(loading.builds);
    map_deinit(&loading.modules);
    map_deinit(&loading.notices_by_family);
    return done;
}

const struct format saved_format = {.recognizes = recognizes_saved, .read = read_saved};
