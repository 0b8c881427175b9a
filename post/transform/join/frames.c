/* Gives the runs that times come from the frames of the counted runs. Ids cannot do it alone: they change
 * with the executable's file name, and a format from elsewhere may give only names. */
#include "post/identity/matcher.h"
#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/transform/join/steps.h"

/* Returns, for each frame, whether these runs have it. The caller frees the array. */
static bool *survey_runs(const struct frames *frames, const struct run *runs, struct map *executables)
{
    bool *is_used = allocate(frames->count, sizeof(*is_used));
    for (const struct run *run = runs; run; run = run->next) {
        if (run_executable(run))
            map_add(executables, hash_text(run_executable(run), 0));
        for (const struct thread *thread = run->threads; thread; thread = thread->next)
            for (uint32_t i = 1; i < thread->tree.count; i++)
                is_used[thread->tree.nodes[i].frame] = true;
    }
    return is_used;
}

static struct function_description describe(const struct frames *frames, uint32_t frame,
                                            const struct map *executables)
{
    struct function_description function = description_of_frame(frames, frame);
    function.is_in_executable = map_has(executables, hash_text(function.module_name, 0));
    return function;
}

static void note_namesakes(struct profile *profile, const struct function_matcher *counted,
                           const struct frame *frame)
{
    bool is_ambiguous;
    function_matcher_first(counted, CLUE_NAME, &(struct function_description){.name = frame->name},
                           &is_ambiguous);
    if (is_ambiguous && !is_bare_call_operator(frame->name) && !frame_is_command(frame))
        profile_notice(profile, NOTICE_WARNING,
                       "%s: several counted functions are called '%s', so their time is in a frame of its "
                       "own. For overloads, use 'perf script --no-demangle'.",
                       profile->times.runs->input, frame->name);
}

uint32_t *pair_frames(struct profile *profile)
{
    const struct frames *frames = &profile->frames;
    SCOPED(map_deinit) struct map executables = {0}; /* by a hash of the file name */
    SCOPED_FREE bool *is_counted = survey_runs(frames, profile->runs, &executables);
    SCOPED_FREE bool *is_timed = survey_runs(frames, profile->times.runs, &executables);
    SCOPED_FREE struct function_description *functions = allocate(frames->count, sizeof(*functions));
    SCOPED_FREE struct function_description *aliases = allocate(frames->count, sizeof(*aliases));
    SCOPED(function_matcher_deinit) struct function_matcher counted = {0};
    for (uint32_t i = 0; i < frames->count; i++) {
        if (is_counted[i] && frames->items[i].kind == FRAME_FUNCTION) {
            functions[i] = describe(frames, i, &executables);
            function_matcher_add(&counted, times_from_rules, &functions[i]);
            if (describe_by_symbol(&aliases[i], &functions[i], frames))
                function_matcher_add(&counted, times_from_rules, &aliases[i]);
        }
    }
    uint32_t *partners = allocate(frames->count, sizeof(*partners));
    for (uint32_t i = 0; i < frames->count; i++) {
        partners[i] = i;
        if (!is_timed[i] || is_counted[i])
            continue;
        const struct function_description timed = describe(frames, i, &executables);
        const struct function_description *partner =
            function_matcher_find(&counted, times_from_rules, &timed);
        if (partner)
            partners[i] = partner->frame;
        else if (profile->times.runs->is_imported)
            note_namesakes(profile, &counted, &frames->items[i]);
    }
    return partners;
}

/* The name of the task, with which perf starts each stack, is left out: no counted path has it. */
static void rename_frames(struct tree *tree, const struct frames *frames, const uint32_t *partners)
{
    struct tree renamed;
    tree_init(&renamed);
    SCOPED_FREE uint32_t *targets = allocate(tree->count, sizeof(*targets));
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct node *node = &tree->nodes[i];
        if (frame_is_command(&frames->items[node->frame]))
            continue;
        targets[i] = tree_child(&renamed, targets[node->parent], partners[node->frame]);
        measures_add(&renamed.nodes[targets[i]].measures, &node->measures);
    }
    tree_deinit(tree);
    *tree = renamed;
}

void use_counted_frames(struct profile *profile)
{
    SCOPED_FREE uint32_t *partners = pair_frames(profile);
    FOR_EACH_THREAD (run, thread, profile->times.runs)
        rename_frames(&thread->tree, &profile->frames, partners);
}
