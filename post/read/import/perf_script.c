/* The text that 'perf script' prints: for each sample a head, and then its stack. */
#include "post/read/import/perf_stack.h"
#include "post/read/import/text.h"
#include "post/support/numbers.h"

#include <stdlib.h>

/* More events than this are not listed for choosing. */
enum { LISTED_EVENTS_MAX = 32 };

enum sample_state {
    NO_SAMPLE,
    OTHER_SAMPLE, /* of an event that is not read */
    HEAD_ONLY,    /* its stack is at most the frame on its head's line */
    WITH_STACK,
};

struct script {
    struct importer *importer;
    struct perf_stack stack;
    bool has_times, has_events; /* in the first head, and so in every good one */
    bool has_heads;
    bool closes_stacks; /* with a blank line */
    bool is_closed;     /* the latest one */
    const char *events[LISTED_EVENTS_MAX];
    size_t event_count;

    const char *event; /* the one that is read, once a sample of it was seen */
    bool has_rivals;   /* other events that the options would fit as well */
    bool has_periods, is_clock;
    uint64_t first_ns, last_ns;

    enum sample_state state;
    struct thread *thread;
    uint32_t node; /* that of its command */
    uint64_t period;
};

static bool is_record(const struct perf_head *head)
{
    static const char start[] = "PERF_RECORD_";
    return strncmp(head->event.length ? head->event.at : skip_blanks(head->rest.text), start,
                   strlen(start)) == 0;
}

static unsigned vouch_for_script(struct line line)
{
    struct perf_head head;
    struct perf_frame frame;
    if (parse_perf_head(line, &head)) {
        bool ends_well = !*head.rest.text || parse_perf_head_frame(&head, &frame);
        if (head.has_time ? ends_well || head.has_tid || head.event.length : ends_well && head.event.length)
            return 1;
    }
    /* An indented folded stack could start with "add", but would end in its value. */
    return parse_perf_frame(line, &frame) && (*line.text == '\t' || frame.module.length);
}

static void list_event(struct script *script, struct span event)
{
    for (size_t i = 0; i < script->event_count; i++)
        if (span_is(event, script->events[i]))
            return;
    if (event.length && script->event_count < LISTED_EVENTS_MAX)
        script->events[script->event_count++] =
            arena_print(&script->importer->profile->arena, "%.*s", (int)event.length, event.at);
}

static const char *join_events(const struct script *script)
{
    const char *list = NULL;
    for (size_t i = 0; i < script->event_count; i++)
        list = arena_join(&script->importer->profile->arena, list, ", ", script->events[i]);
    return list;
}

/* A clock's period is in nanoseconds. Without periods, all that is known is how many samples there were. */
static void choose_event(struct script *script, const struct perf_head *head)
{
    struct arena *arena = &script->importer->profile->arena;
    struct span event = head->event.length ? head->event : (struct span){head->rest.text, 0};
    script->event = arena_print(arena, "%.*s", (int)event.length, event.at);
    const char *name = arena_print(arena, "%.*s", (int)perf_event_length(event), event.at);
    bool is_clock = strcmp(name, "cpu-clock") == 0 || strcmp(name, "task-clock") == 0;
    script->has_periods = head->has_period;
    script->is_clock = is_clock && head->has_period;
    if (!script->is_clock)
        script->importer->run->unit.name = head->has_period     ? (*name ? name : "events")
                                           : is_clock || !*name ? "samples"
                                                                : arena_print(arena, "samples of %s", name);
}

static bool is_named(struct span event, const char *name)
{
    return event.length &&
           (span_is(event, name) || span_is((struct span){event.at, perf_event_length(event)}, name));
}

static bool is_wanted(struct script *script, const struct perf_head *head)
{
    const char *asked = script->importer->options->event;
    struct span event = head->event;
    if (asked && !is_named(event, asked))
        return false;
    if (!script->event)
        choose_event(script, head);
    bool is_chosen = event.length ? span_is(event, script->event) : !*script->event;
    script->has_rivals |= !is_chosen;
    return is_chosen;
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
    command.at[command.length] = '\0';
    uint32_t frame =
        importer_function(script->importer, &(struct frame){.name = command.at, .module = COMMAND_MODULE});
    script->node = importer_child(script->importer, &thread->tree, ROOT_NODE, frame);
    if (thread->is_unknown)
        return;
    thread->name = profile->frames.items[frame].name;
    thread->heading = NULL;
}

static bool begin_sample(struct script *script, const struct perf_head *head, struct error *error)
{
    if (!end_sample(script, error))
        return false;
    if (is_record(head))
        return true;
    if (!script->has_heads) {
        script->has_heads = true;
        script->has_times = head->has_time;
        script->has_events = head->event.length;
    }
    list_event(script, head->event);
    script->state = is_wanted(script, head) ? HEAD_ONLY : OTHER_SAMPLE;
    if (script->state == OTHER_SAMPLE)
        return true;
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

static bool is_head(const struct script *script, struct line line, struct perf_head *head)
{
    if (*line.text == '\t' || !parse_perf_head(line, head))
        return false;
    if (!script->has_heads || is_record(head))
        return true;
    return head->has_time == script->has_times && (head->event.length > 0) == script->has_events;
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
static bool is_remark(struct line line)
{
    return (line.text[0] == '|' && is_digit(line.text[1])) || skip_word(&line.text, "PERF_RECORD_");
}

static bool read_line(struct script *script, struct lines *lines, struct line line, struct error *error)
{
    struct perf_head head;
    struct perf_frame frame;
    struct perf_source source;
    bool is_trailer = script->state != NO_SAMPLE && is_perf_trailer(line);
    if ((lines->follows_blank || is_trailer) && script->state == WITH_STACK)
        script->closes_stacks = script->is_closed = true;
    if (is_trailer || is_remark(line))
        return true;
    if (comment_of(line)) {
        read_comment(script, comment_of(line));
    } else if (is_head(script, line, &head)) {
        return begin_sample(script, &head, error);
    } else if (script->state != NO_SAMPLE && parse_perf_frame(line, &frame)) {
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

/* A file that stops after a frame, as one from 'head' does, may lack the callers. An editor or a shell that
 * takes the blank line off the end takes the newline too. */
static void drop_open_stack(struct script *script, const struct lines *lines)
{
    if (script->state != WITH_STACK || !script->closes_stacks || script->is_closed || lines->follows_blank ||
        lines->lacks_ending)
        return;
    script->state = NO_SAMPLE;
    profile_notice(
        script->importer->profile, NOTICE_WARNING,
        "%s: left out the last sample, which may be cut short. If it is whole, add the blank line that "
        "perf ends it with.",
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
    drop_open_stack(script, lines);
    if (!end_sample(script, error))
        return false;
    if (!script->event && importer->options->event)
        return importer_refuse_event(importer, join_events(script), error);
    if (!script->event)
        return fail(error, "Print them with 'perf script' and its default fields.",
                    "%s: no sample can be read from this output of perf", importer->input->path);
    if (script->has_rivals)
        profile_notice(importer->profile, NOTICE_HINT, "%s: this shows %s. --event chooses among: %s",
                       importer->input->path, script->event, join_events(script));
    note_executable(script);
    importer->run->duration_ns = script->last_ns - least_number(script->first_ns, script->last_ns);
    uint32_t metrics = script->is_clock ? 1U << METRIC_SELF_NS | 1U << METRIC_CPU_NS : 1U << METRIC_AMOUNT;
    importer_complete(importer, metrics | 1U << METRIC_SAMPLES,
                      script->is_clock ? SELF_MARKS | TOTAL_MARKS : 0);
    return true;
}

static bool read_script(struct importer *importer, struct lines *lines, struct error *error)
{
    struct script script = {.importer = importer, .stack.importer = importer};
    bool succeeded = true;
    for (struct line line; succeeded && lines_take(lines, &line);)
        succeeded = read_line(&script, lines, line, error);
    succeeded = succeeded && finish(&script, lines, error);
    perf_stack_deinit(&script.stack);
    return succeeded;
}

const struct text_format perf_script_format = {
    .name = "perf script",
    .expected = "the head of a sample or one of its frames",
    .vouches = vouch_for_script,
    .read = read_script,
};
