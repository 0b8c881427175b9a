/* The text that 'perf script' prints: for each sample a head, and then its stack. */
#include "post/read/import/perf_events.h"
#include "post/read/import/perf_header.h"
#include "post/read/import/perf_stack.h"
#include "post/read/import/perf_survey.h"
#include "post/read/import/text.h"
#include "post/support/numbers.h"

#include <inttypes.h>

enum sample_state {
    NO_SAMPLE,
    OTHER_SAMPLE, /* of an event that is not read */
    HEAD_ONLY,    /* its stack is at most the frame on its head's line */
    WITH_STACK,
};

struct script {
    struct importer *importer;
    struct perf_stack stack;
    struct perf_events events;
    unsigned head_fields; /* those of every good head */
    bool indents_frames, names_modules;
    uint64_t doubtful_line; /* the first whose head may have been taken apart wrongly, or 0 */
    bool closes_stacks;     /* a blank line has been seen to end a stack */
    bool is_closed;         /* the latest stack has had its blank line */

    bool has_periods, is_clock;
    uint64_t first_ns, last_ns;

    enum sample_state state;
    struct thread *thread;
    uint32_t node; /* that of its command */
    uint64_t period;
};

/* A clock's period is in nanoseconds. Without periods, all that is known is how many samples there were. */
static void choose_unit(struct script *script, const struct perf_head *head)
{
    struct arena *arena = &script->importer->profile->arena;
    const char *name = script->events.chosen->unit;
    bool is_clock = strcmp(name, "cpu-clock") == 0 || strcmp(name, "task-clock") == 0;
    script->has_periods = head->has_period;
    script->is_clock = is_clock && head->has_period;
    if (!script->is_clock)
        script->importer->run->unit.name = head->has_period     ? (*name ? name : "events")
                                           : is_clock || !*name ? "samples"
                                                                : arena_print(arena, "samples of %s", name);
}

static bool end_sample(struct script *script, struct error *error)
{
    bool is_open = script->state >= HEAD_ONLY;
    script->state = NO_SAMPLE;
    if (!is_open)
        return true;
    struct tree *tree = &script->thread->tree;
    if (!perf_stack_follow(&script->stack, tree, &script->node, error))
        return false;
    struct measures *measures = &tree->nodes[script->node].measures;
    measures_record(measures, METRIC_SAMPLES, 1);
    measures_record(measures, script->is_clock ? METRIC_SELF_NS : METRIC_AMOUNT, script->period);
    if (script->is_clock)
        measures_record(measures, METRIC_CPU_NS, script->period);
    return true;
}

/* Without process ids, the lowest thread id is the likeliest to be the main thread's. */
static void note_process(struct script *script, const struct perf_head *head)
{
    struct run *run = script->importer->run;
    uint64_t pid = head->pid ? head->pid : head->tid;
    if (pid && pid <= UINT32_MAX && (!run->pid || pid < run->pid))
        run->pid = (uint32_t)pid;
    if (head->has_time && (!script->first_ns || head->time_ns < script->first_ns))
        script->first_ns = head->time_ns;
    if (head->has_time && head->time_ns > script->last_ns)
        script->last_ns = head->time_ns;
}

static void enter_command(struct script *script, struct span command)
{
    struct profile *profile = script->importer->profile;
    struct thread *thread = script->thread;
    script->node = ROOT_NODE;
    if (!command.length)
        return;
    command.text[command.length] = '\0';
    uint32_t frame =
        importer_function(script->importer, &(struct frame){.name = command.text, .module = COMMAND_MODULE});
    script->node = importer_child(script->importer, &thread->tree, ROOT_NODE, frame);
    if (thread->is_unknown)
        return;
    thread->name = profile->frames.items[frame].name;
    thread->heading = NULL;
}

static bool begin_sample(struct script *script, struct lines *lines, struct span line,
                         const struct perf_head *head, struct error *error)
{
    if (!end_sample(script, error))
        return false;
    if (is_perf_record(head))
        return true;
    script->state = OTHER_SAMPLE;
    bool is_first = !script->events.chosen;
    if (!perf_events_select(&script->events, head->event))
        return true;
    if (is_first)
        choose_unit(script, head);
    if (script->has_periods && !head->has_period) {
        lines_reject(lines, line);
        script->state = NO_SAMPLE;
        return true;
    }
    script->state = HEAD_ONLY;
    if (!script->doubtful_line && head->may_hide_period)
        script->doubtful_line = lines->number;
    note_process(script, head);
    script->period = script->has_periods ? head->period : 1;
    script->thread = head->has_tid ? importer_thread(script->importer, head->tid, head->tid)
                                   : importer_unknown_thread(script->importer);
    struct perf_frame frame;
    bool has_frame = parse_perf_head_frame(head, &frame);
    enter_command(script, head->command);
    return !has_frame || perf_stack_add_caller(&script->stack, &frame, error);
}

static bool add_frame(struct script *script, const struct perf_frame *frame, struct error *error)
{
    if (script->state == OTHER_SAMPLE)
        return true;
    if (script->state == HEAD_ONLY)
        script->stack.depth = 0;
    script->state = WITH_STACK;
    script->is_closed = false;
    return perf_stack_add_caller(&script->stack, frame, error);
}

/* A command may start with '#', but then no blank follows that. */
static bool is_head(const struct script *script, struct span line, struct perf_head *head)
{
    const char *comment = comment_of(line);
    bool needs_colon = comment || script->head_fields & (HEAD_TIME | HEAD_EVENT);
    if ((comment && comment[-1] != '#') || (needs_colon && !may_have_time_or_event(line)) ||
        !parse_perf_head(line, head) || (comment && !head->has_tid))
        return false;
    return is_perf_record(head) || perf_head_fields(head) == script->head_fields;
}

/* Among indented frames, a line such as "1 out of order events recorded" is none. */
static bool is_frame(struct script *script, struct span line, struct perf_frame *frame)
{
    if (script->state == NO_SAMPLE || !parse_perf_frame(line, frame))
        return false;
    script->indents_frames |= is_blank(*line.text);
    script->names_modules |= frame->is_certain && frame->module.length;
    return frame->is_certain || is_blank(*line.text) || !(script->indents_frames || script->names_modules);
}

static const char *take_fact(struct script *script, char *comment, const char *key)
{
    return skip_word(&comment, key) ? arena_copy(&script->importer->profile->arena, comment) : NULL;
}

static void read_comment(struct script *script, char *comment)
{
    struct run *run = script->importer->run;
    uint64_t count;
    run->host = run->host ? run->host : take_fact(script, comment, "hostname : ");
    run->cpu = run->cpu ? run->cpu : take_fact(script, comment, "cpudesc : ");
    if (skip_word(&comment, "nrcpus avail : ") && take_number(&comment, &count) && count <= UINT32_MAX)
        run->cpu_count = (uint32_t)count;
}

/* Source code, as in "|12   return 0;", or a record that belongs to no thread. */
static bool is_remark(struct span line)
{
    char *text = skip_blanks(line.text);
    return (text[0] == '|' && is_digit(text[1])) || skip_word(&text, "PERF_RECORD_");
}

static bool read_line(struct script *script, struct lines *lines, struct span line, struct error *error)
{
    struct perf_head head;
    struct perf_frame frame;
    struct perf_source source;
    bool is_trailer = script->state != NO_SAMPLE && is_perf_trailer(line);
    if ((lines->follows_blank || is_trailer) && script->state == WITH_STACK)
        script->closes_stacks = script->is_closed = true;
    if (is_trailer || is_remark(line))
        return true;
    if (is_head(script, line, &head))
        return begin_sample(script, lines, line, &head, error);
    if (comment_of(line)) {
        read_comment(script, comment_of(line));
        hide_perf_command_line_after(lines, line);
    } else if (is_frame(script, line, &frame)) {
        return add_frame(script, &frame, error);
    } else if (script->state != NO_SAMPLE && parse_perf_source(line, &source)) {
        if (script->stack.depth)
            perf_stack_set_source(&script->stack, &source);
    } else {
        lines_reject(lines, line);
        /* It may have been a head, whose frames must not lengthen the stack before it. */
        return !lines->follows_blank || end_sample(script, error);
    }
    return true;
}

/* perf ends each stack with a blank line. An editor may have trimmed the last, or 'head' may have cut the
 * stack short of its callers. A whole one most likely starts where another did. */
static void note_open_stack(const struct script *script, const struct lines *lines)
{
    if (script->state == WITH_STACK && script->closes_stacks && !script->is_closed && !lines->follows_blank &&
        !perf_stack_starts_as_usual(&script->stack))
        profile_notice(script->importer->profile, NOTICE_WARNING,
                       "%s: the last sample may be cut short, and then counts without its callers",
                       lines->input->path);
}

/* Another build's executable is paired with this one, whatever they are called. */
static void note_executable(struct script *script)
{
    struct run *run = script->importer->run;
    const struct thread *first = run->threads;
    while (first && first->tid != run->pid)
        first = first->next;
    const char *path = first && first->name ? perf_stack_find_executable(&script->stack, first->name) : NULL;
    if (!path)
        return;
    struct arena *arena = &script->importer->profile->arena;
    run->modules = arena_allocate(arena, 1, sizeof(*run->modules));
    run->modules[run->module_count++] = (struct run_module){.path = arena_copy(arena, path), .is_main = true};
}

static bool finish(struct script *script, const struct lines *lines, struct error *error)
{
    struct importer *importer = script->importer;
    note_open_stack(script, lines);
    if (!end_sample(script, error))
        return false;
    if (!script->events.chosen && importer->options->event)
        return importer_refuse_event(importer, perf_events_list(&script->events), error);
    if (!script->events.chosen)
        return fail(error, "Print them with 'perf script' and its default fields.",
                    "%s: no sample can be read from this output of perf", importer->run->input);
    if (script->events.is_ambiguous)
        profile_notice(importer->profile, NOTICE_HINT, "%s: this shows %s. --event chooses among: %s",
                       importer->run->input, script->events.chosen->name, perf_events_list(&script->events));
    if (script->doubtful_line)
        profile_notice(importer->profile, NOTICE_WARNING,
                       "%s: line %" PRIu64
                       " is read as a command that ends in a number, and a thread id. If those "
                       "are a thread id and a period, print the samples again with their times.",
                       importer->run->input, script->doubtful_line);
    perf_stack_find_missing_modules(&script->stack);
    note_executable(script);
    importer->run->duration_ns = saturating_subtract(script->last_ns, script->first_ns);
    uint32_t metrics = script->is_clock ? 1U << METRIC_SELF_NS | 1U << METRIC_CPU_NS : 1U << METRIC_AMOUNT;
    importer_complete(importer, metrics | 1U << METRIC_SAMPLES,
                      (script->is_clock ? SELF_MARKS | TOTAL_MARKS : 0) |
                          (script->stack.has_inlined_frames ? 0 : MARK_HIDES_INLINED));
    return true;
}

static bool read_script(struct importer *importer, struct lines *lines, struct error *error)
{
    struct script script = {
        .importer = importer,
        .stack.importer = importer,
        .events = {.arena = &importer->profile->arena, .asked = importer->options->event}};
    bool succeeded = true;
    script.head_fields = find_perf_head_fields(&lines->preview);
    for (struct span line; succeeded && lines_take(lines, &line);)
        succeeded = read_line(&script, lines, line, error);
    succeeded = succeeded && finish(&script, lines, error);
    perf_stack_deinit(&script.stack);
    pointer_map_deinit(&script.events.seen);
    return succeeded;
}

const struct text_format perf_script_format = {
    .name = "perf script",
    .expected = "the head of a sample or one of its frames",
    .read = read_script,
};
