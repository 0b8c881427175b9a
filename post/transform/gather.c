#include "post/transform/gather.h"

#include "post/model/teams.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NS_PER_US = 1000, NS_PER_SECOND = 1000 * 1000 * 1000 };

static bool glob_matches(const char *glob, const struct run *run, const struct thread *thread)
{
    char tid[sizeof("4294967295")];
    snprintf(tid, sizeof(tid), "%u", thread->tid);
    if (strcmp(glob, tid) == 0 || (strcmp(glob, "main") == 0 && thread->tid == run->pid))
        return true;
    if (thread->heading && fnmatch(glob, thread->heading, 0) == 0)
        return true;
    return thread->name && (strcmp(glob, thread->name) == 0 || fnmatch(glob, thread->name, 0) == 0);
}

bool glob_matches_any_thread(const char *glob, const struct profile *profile)
{
    FOR_EACH_THREAD (run, thread, profile->runs)
        if (thread->thread_count && glob_matches(glob, run, thread))
            return true;
    return false;
}

static bool has_chosen_name(const struct thread_choice *choice, const struct run *run,
                            const struct thread *thread)
{
    for (size_t i = 0; i < choice->glob_count; i++)
        if (thread->thread_count && glob_matches(choice->globs[i], run, thread))
            return true;
    return choice->glob_count == 0;
}

static bool has_chosen_value(const struct thread_choice *choice, const struct thread *thread, const char *key)
{
    const char *value = label_set_value(thread->labels, key);
    for (size_t i = 0; i < choice->label_count; i++)
        if (strcmp(choice->labels[i].key, key) == 0 && strcmp(choice->labels[i].value, or_empty(value)) == 0)
            return true;
    return false;
}

static bool is_chosen(const struct thread_choice *choice, const struct run *run, const struct thread *thread)
{
    for (size_t i = 0; i < choice->label_count; i++)
        if (!thread->thread_count || !has_chosen_value(choice, thread, choice->labels[i].key))
            return false;
    return has_chosen_name(choice, run, thread);
}

/* Threads that shared a tree and differed in name go by the start that their names share, and a '*'. */
static bool may_hold_chosen(const struct thread_choice *choice, const struct thread *thread)
{
    size_t shared = thread->name ? strcspn(thread->name, "*") : 0;
    if (thread->thread_count < 2 || !thread->name || strcmp(thread->name + shared, "*") != 0)
        return false;
    for (size_t i = 0; i < choice->glob_count; i++) {
        size_t literal = strcspn(choice->globs[i], "*?[\\");
        if (strncmp(choice->globs[i], thread->name, literal < shared ? literal : shared) == 0)
            return true;
    }
    return false;
}

static void weigh_samples(struct measures *measures, uint64_t sample_ns)
{
    uint64_t sample_us = sample_ns / NS_PER_US + 1;
    uint64_t us = saturating_multiply(measures->values[METRIC_SAMPLES], sample_us);
    measures_record(measures, METRIC_SAMPLE_US, us);
    measures_record(measures, METRIC_SAMPLE_US_SQUARED, saturating_multiply(us, sample_us));
}

static void add_up(const struct run *run, struct thread *thread, const struct thread_choice *choice)
{
    uint64_t sample_ns = thread->sample_ns;
    if (!sample_ns && run->sampling.hz)
        sample_ns = NS_PER_SECOND / run->sampling.hz;
    for (uint32_t i = 0; i < thread->tree.count; i++) {
        struct measures *measures = &thread->tree.nodes[i].measures;
        if (sample_ns && measures->values[METRIC_SAMPLES] && !measures_know(measures, METRIC_SAMPLE_US))
            weigh_samples(measures, sample_ns);
        if (choice->counts_library_calls && measures_count_metric(measures) == METRIC_LIBRARY_CALLS) {
            measures_record(measures, METRIC_CALLS, measures->values[METRIC_LIBRARY_CALLS]);
            measures->marks &= (uint16_t)~MARK_UNINSTRUMENTED;
        }
        measures_add_sums(&thread->sums, measures);
    }
}

static uint32_t add_heading(struct tree *tree, uint32_t parent, struct profile *profile, enum frame_kind kind,
                            char *name)
{
    uint32_t frame = frames_intern_marker(&profile->frames, kind, name);
    free(name);
    return tree_child(tree, parent, frame);
}

static uint32_t add_headings(struct tree *tree, struct profile *profile, const struct thread *thread,
                             const struct thread_choice *choice)
{
    if (choice->keep_each && thread->thread_count) {
        uint64_t id = thread_identity(thread->counterpart ? thread->counterpart : thread);
        const struct frame frame = {.id = id, .name = "thread", .kind = FRAME_THREAD};
        return tree_child(tree, ROOT_NODE, frames_intern(&profile->frames, &frame));
    }
    uint32_t node = ROOT_NODE;
    if (choice->keep_processes_apart && !choice->keep_each)
        node = add_heading(tree, node, profile, FRAME_THREAD, process_label(thread->run));
    if (!thread->thread_count)
        return node;
    if (choice->keep_apart && !thread->is_unknown)
        node = add_heading(tree, node, profile, FRAME_THREAD,
                           thread_label(thread->counterpart ? thread->counterpart : thread));
    for (size_t i = 0; i < choice->heading_key_count; i++) {
        const char *key = choice->heading_keys[i];
        const char *value = label_set_value(thread->labels, key);
        node = add_heading(tree, node, profile, FRAME_LABEL,
                           value ? allocate_text("%s=%s", key, value) : allocate_text("[no %s]", key));
    }
    return node;
}

/* The creator's calls are another thread's, so they have a count and a time of 0 here. */
uint32_t gather_heading(struct tree *tree, struct profile *profile, const struct thread *thread,
                        const struct thread_choice *choice)
{
    uint32_t node = add_headings(tree, profile, thread, choice);
    const struct thread *counted = thread->counterpart ? thread->counterpart : thread;
    for (uint32_t i = 0; choice->under_creators && i < counted->creator_depth; i++) {
        node = tree_child(tree, node, counted->creator[i]);
        if (frame_is_function(&profile->frames.items[counted->creator[i]]))
            tree->nodes[node].measures.known |= thread->sums.known & (COUNT_METRICS | TIME_METRICS);
    }
    return node;
}

static void gather_thread(struct tree *into, struct profile *profile, struct thread *thread,
                          const struct thread_choice *choice)
{
    if (thread->tree.count <= 1)
        return;
    uint32_t heading = gather_heading(into, profile, thread, choice);
    if (into->count > 1) {
        tree_merge(into, heading, &thread->tree);
    } else {
        struct tree empty = *into;
        *into = thread->tree;
        thread->tree = empty;
    }
}

void gather_sums(struct run *run, const struct thread_choice *choice)
{
    for (struct thread *thread = run->threads; thread; thread = thread->next) {
        add_up(run, thread, choice);
        thread->selected =
            thread->counterpart ? thread->counterpart->selected : is_chosen(choice, run, thread);
    }
}

void gather_trees(struct tree *into, struct profile *profile, struct run *run,
                  const struct thread_choice *choice)
{
    const char *what = choice->glob_count ? "thread" : "label";
    if (profile->compares_teams)
        teams_add(profile, run);
    for (struct thread *thread = run->threads; thread; thread = thread->next) {
        if (thread->selected)
            gather_thread(into, profile, thread, choice);
        else if (thread->thread_count == 0 && thread->sums.values[METRIC_CALLS])
            profile_notice(profile, NOTICE_WARNING,
                           "%s: --%s leaves out %s truncated calls, whose %s is unknown", run->input, what,
                           format_count(thread->sums.values[METRIC_CALLS]).text, what);
        else if (may_hold_chosen(choice, thread) && !has_chosen_name(choice, run, thread))
            profile_notice(profile, NOTICE_WARNING,
                           "%s: --thread leaves out %u threads of different names that share one call tree; "
                           "--thread '%s' takes them all",
                           run->input, thread->thread_count, thread->name);
        tree_deinit(&thread->tree);
        tree_deinit(&thread->site_tree);
    }
}

void gather_run(struct tree *into, struct profile *profile, struct run *run,
                const struct thread_choice *choice)
{
    gather_sums(run, choice);
    gather_trees(into, profile, run, choice);
}
