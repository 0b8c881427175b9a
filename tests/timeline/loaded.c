#include "tests/timeline/loaded.h"

#include "post/commands/readers.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

struct profile profile;

const struct timeline *load_timeline(const char *path)
{
    if (profile.runs)
        profile_deinit(&profile);
    profile_init(&profile);
    struct reader *reader = reader_create(input_formats, &(struct read_options){.timeline = TIMELINE_EVENTS});
    struct error error = {0};
    bool succeeded = reader_read(reader, path, &profile, &error);
    ck_assert_msg(succeeded, "%s", error.cause);
    reader_destroy(reader);
    for (uint32_t i = 0; i < profile.notice_count; i++)
        assert_lacks(profile.notices[i].text, "damaged");
    ck_assert_ptr_nonnull(profile.runs->threads->timeline);
    return profile.runs->threads->timeline;
}

const char *path_name(const struct timeline *timeline, uint32_t path)
{
    return profile.frames.items[timeline->paths[path].frame].name;
}

size_t count_events(const struct timeline *timeline, enum event_kind kind, uint8_t flags, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        count += event->kind == kind && event->flags == flags &&
                 (!name || strcmp(path_name(timeline, event->subject), name) == 0);
    }
    return count;
}

static uint64_t end_of(const struct event *event)
{
    return event->start_ns + event->duration_ns;
}

static bool is_below(const struct timeline *timeline, uint32_t path, uint32_t above)
{
    do
        path = timeline->paths[path].parent;
    while (path > above);
    return path == above;
}

/* Check's assertions cost a system call each, so these loops only call it when they fail. */
void assert_nested(const struct timeline *timeline)
{
    const struct event **open = allocate(timeline->path_count, sizeof(const struct event *));
    size_t depth = 0;
    for (size_t i = 0; i < timeline->event_count; i++) {
        const struct event *event = &timeline->events[i];
        if ((i > 0 && event->start_ns < event[-1].start_ns) || end_of(event) > timeline->end_ns)
            ck_abort_msg("event %zu is out of order", i);
        if (event->kind != EVENT_CALL || event->duration_ns == 0)
            continue;
        while (depth > 0 && end_of(open[depth - 1]) <= event->start_ns)
            depth--;
        if (depth > 0 && (end_of(event) > end_of(open[depth - 1]) ||
                          !is_below(timeline, event->subject, open[depth - 1]->subject)))
            ck_abort_msg("event %zu, of %s, does not nest in %s", i, path_name(timeline, event->subject),
                         path_name(timeline, open[depth - 1]->subject));
        open[depth++] = event;
    }
    free(open);
}

static uint64_t assert_every_call_of(const struct timeline *timeline)
{
    assert_nested(timeline);
    ck_assert_uint_eq(timeline->overwritten_events + timeline->dropped_events, 0);
    ck_assert_uint_eq(timeline->complete_from_ns, timeline->start_ns);
    uint64_t *calls = allocate(timeline->path_count, sizeof(*calls));
    for (size_t i = 0; i < timeline->event_count; i++)
        if (timeline->events[i].kind == EVENT_CALL && !(timeline->events[i].flags & EVENT_SUSPENDED))
            calls[timeline->events[i].subject]++;
    uint64_t all = 0;
    for (uint32_t i = 1; i < timeline->path_count; i++) {
        if (calls[i] != timeline->paths[i].calls - timeline->paths[i].untimed_calls)
            ck_abort_msg("%s has %ju events for %ju calls", path_name(timeline, i), (uintmax_t)calls[i],
                         (uintmax_t)timeline->paths[i].calls);
        all += calls[i];
    }
    free(calls);
    return all;
}

uint64_t assert_every_call(void)
{
    uint64_t all = 0;
    for (const struct thread *thread = profile.runs->threads; thread; thread = thread->next)
        all += thread->timeline ? assert_every_call_of(thread->timeline) : 0;
    return all;
}

int start_app(const char *scenario)
{
    pid_t pid = fork();
    ck_assert_int_ge(pid, 0);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl("./app", "./app", scenario, NULL);
        _exit(EXIT_FAILURE);
    }
    run("timeout 60 sh -c 'until [ -e ready ]; do sleep 0.01; done'");
    return pid;
}
