#include "post/formats/saved/commands.h"
#include "post/formats/saved/heaps.h"
#include "post/formats/saved/layouts.h"
#include "post/formats/saved/saved.h"
#include "post/formats/saved/timelines.h"
#include "post/support/hash.h"
#include "runtime/trace_format.h"

#include <stdlib.h>
#include <xxhash.h>

struct saving {
    FILE *out;
    XXH3_state_t *checksum;
    struct packer head, body; /* of the record in the making */
    const struct frames *frames;
    uint32_t *numbers; /* for each frame, its number in the file; 0 if it is not used */
    struct map shared_texts;
    struct map executables; /* by a hash of their names */
    struct stand_ins stand_ins;
};

static void emit(struct saving *saving, struct packer *packer)
{
    if (packer->size > 0) {
        XXH3_64bits_update(saving->checksum, packer->bytes, packer->size);
        fwrite(packer->bytes, 1, packer->size, saving->out);
    }
    packer->size = 0;
}

static void end_record(struct saving *saving, enum saved_record type)
{
    pack_number(&saving->head, type);
    pack_number(&saving->head, saving->body.size);
    emit(saving, &saving->head);
    emit(saving, &saving->body);
}

static void write_fields(struct saving *saving, enum saved_record type, const struct layout *layout,
                         const void *object)
{
    pack_fields(&saving->body, layout, object);
    end_record(saving, type);
}

static void write_text(struct saving *saving, enum saved_record type, const char *text)
{
    pack_text(&saving->body, text);
    end_record(saving, type);
}

/* Returns the number of the text's record and clears it, or returns 0 and leaves it. */
static uint32_t share_text(struct saving *saving, const char **text)
{
    if (!*text || strlen(*text) > SAVED_SHARED_TEXT_MAX)
        return 0;
    uint32_t next = (uint32_t)saving->shared_texts.count + 1;
    uint32_t number = map_intern(&saving->shared_texts, hash_text(*text, 0), next);
    if (number == next)
        write_text(saving, SAVED_TEXT, *text);
    *text = NULL;
    return number;
}

static void mark_used_frames(uint32_t *used, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->tree.count; i++)
        used[thread->tree.nodes[i].frame] = true;
    for (uint32_t i = 0; i < thread->stack_depth; i++)
        used[thread->stack[i]] = true;
    for (uint32_t i = 0; thread->timeline && i < thread->timeline->path_count; i++)
        used[thread->timeline->paths[i].frame] = true;
}

static void write_frame(struct saving *saving, uint32_t index)
{
    struct saved_frame saved = {saving->frames->items[index],
                                .function = saving->numbers[frames_whole_function(saving->frames, index)]};
    if (saved.frame.symbol) {
        saved.symbol = *saved.frame.symbol;
        saved.is_in_executable =
            saved.frame.module &&
            map_find(&saving->executables, hash_text(saved.frame.module, 0)) != MAP_ABSENT;
    }
    if (strcmp(saved.frame.full_name, saved.frame.name) == 0)
        saved.frame.full_name = NULL;
    saved.shared_module = share_text(saving, &saved.frame.module);
    saved.shared_file = share_text(saving, &saved.frame.file);
    write_fields(saving, SAVED_FRAME, &frame_layout, &saved);
}

static void write_frames(struct saving *saving, const struct run *runs)
{
    const struct frames *frames = saving->frames;
    uint32_t *numbers = saving->numbers;
    for (const struct run *run = runs; run; run = run->next) {
        map_intern(&saving->executables, hash_text(run_executable(run), 0), 0);
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            mark_used_frames(numbers, thread);
    }
    for (uint32_t i = frames->count - 1; i > 0; i--)
        numbers[frames_whole_function(frames, i)] |= numbers[i];
    numbers[ROOT_FRAME] = 0;
    for (uint32_t i = 1, count = 0; i < frames->count; i++) {
        if (!numbers[i])
            continue;
        numbers[i] = ++count;
        write_frame(saving, i);
    }
}

static void write_part(struct saving *saving, const struct thread *part)
{
    for (size_t i = 0; part->labels && i < part->labels->count; i++)
        write_fields(saving, SAVED_LABEL, &label_layout, &part->labels->items[i]);
    write_fields(saving, SAVED_THREAD, &thread_layout, part);
    if (part->stack_depth) {
        pack_number(&saving->body, part->stack_depth);
        for (uint32_t i = 0; i < part->stack_depth; i++)
            pack_number(&saving->body, saving->numbers[part->stack[i]]);
        end_record(saving, SAVED_STACK);
    }
    if (part->tree.count > 1) {
        pack_tree(&saving->body, &part->tree, saving->numbers);
        end_record(saving, SAVED_TREE);
    }
}

static void write_timeline(struct saving *saving, const struct thread *thread)
{
    const struct timeline *timeline = thread->timeline;
    write_fields(saving, SAVED_TIMELINE, &timeline_layout, timeline);
    pack_paths(&saving->body, thread, saving->numbers);
    end_record(saving, SAVED_PATHS);
    for (uint32_t i = 0; i < timeline->mark_name_count; i++)
        write_text(saving, SAVED_MARK_NAME, timeline->mark_names[i]);
    pack_events(&saving->body, timeline);
    end_record(saving, SAVED_EVENTS);
    pack_slowest(&saving->body, timeline);
    end_record(saving, SAVED_SLOWEST);
}

static void write_heap(struct saving *saving, const struct heap *heap)
{
    write_fields(saving, SAVED_HEAP, &heap_layout, heap);
    pack_heap_classes(&saving->body, heap);
    end_record(saving, SAVED_HEAP_CLASSES);
    pack_heap_steps(&saving->body, heap);
    end_record(saving, SAVED_HEAP_STEPS);
}

static void write_run(struct saving *saving, const struct run *run)
{
    struct run facts = *run;
    if (facts.ending == RUN_STILL_RUNNING)
        facts.ending = RUN_SNAPSHOT;
    facts.saved.origin = run_origin(run);
    const struct saved_command command = command_to_save(&saving->stand_ins, run);
    pack_fields(&saving->body, &command_layout, &command);
    write_fields(saving, SAVED_RUN, &run_layout, &facts);
    for (size_t i = 0; i < run->tag_count; i++)
        write_fields(saving, SAVED_TAG, &label_layout, &run->tags[i]);
    for (size_t i = 0; i < run->module_count; i++)
        write_fields(saving, SAVED_MODULE, &module_layout, &run->modules[i]);
    for (size_t i = 0; i < run->build_note_count; i++)
        write_text(saving, SAVED_BUILD_NOTE, run->build_notes[i]);
    for (const struct heap *heap = run->heaps; heap; heap = heap->next)
        write_heap(saving, heap);
    for (const struct thread *thread = run->threads; thread; thread = thread->next) {
        if (thread->labels)
            continue;
        for (const struct thread *part = thread; part; part = thread_next_part(part))
            write_part(saving, part);
        if (thread->timeline)
            write_timeline(saving, thread);
    }
}

static void write_notices(struct saving *saving, const struct profile *profile)
{
    struct map families = {0};
    for (uint32_t i = 0; i < profile->notice_count; i++) {
        const struct notice *notice = &profile->notices[i];
        const struct saved_notice saved = {*notice, map_intern(&families, (uintptr_t)notice->format, i)};
        write_fields(saving, SAVED_NOTICE, &notice_layout, &saved);
    }
    map_deinit(&families);
}

void saved_write(FILE *out, const struct profile *profile)
{
    struct saving saving = {
        .out = out,
        .checksum = XXH3_createState(),
        .frames = &profile->frames,
        .numbers = allocate(profile->frames.count, sizeof(uint32_t)),
    };
    if (!saving.checksum)
        out_of_memory();
    XXH3_64bits_reset(saving.checksum);
    stand_ins_init(&saving.stand_ins, profile->runs);
    pack_bytes(&saving.head, TRACE_MAGIC, strlen(TRACE_MAGIC));
    pack_fixed(&saving.head, SAVED_VERSION, sizeof(uint32_t));
    emit(&saving, &saving.head);

    pack_metrics(&saving.body);
    end_record(&saving, SAVED_METRICS);
    write_frames(&saving, profile->runs);
    for (const struct run *run = profile->runs; run; run = run->next)
        write_run(&saving, run);
    write_notices(&saving, profile);
    pack_fixed(&saving.body, XXH3_64bits_digest(saving.checksum), SAVED_CHECKSUM_SIZE);
    end_record(&saving, SAVED_END);

    XXH3_freeState(saving.checksum);
    stand_ins_deinit(&saving.stand_ins);
    map_deinit(&saving.shared_texts);
    map_deinit(&saving.executables);
    free(saving.head.bytes);
    free(saving.body.bytes);
    free(saving.numbers);
}
