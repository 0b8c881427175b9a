#include "post/commands/ctl/routes.h"

#include "post/commands/ctl/control.h"
#include "post/commands/progress.h"
#include "post/commands/report/steps.h"
#include "post/support/text.h"
#include "post/write/html/html.h"
#include "post/write/html/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define JSON "application/json"

/* The timeline's events are sent again each second, so a live page gets fewer than a file. */
enum { LIVE_EVENT_LIMIT = 250000 };

/* Takes the steps of iflame-report --html, but writes only the page's data. */
static bool answer_data(FILE *out, const struct served *served, uint32_t with_sources, struct error *error)
{
    const char *trace_path = served->trace_path;
    SCOPED(options_deinit) struct options options;
    options_init(&options);
    options.inputs.paths = (struct paths){&trace_path, 1};
    options.is_live = true; /* a program that starts paused needs the page to be resumed from */
    options.view.heap = served->heap;
    options.writer = find_writer("html");
    options.write.event_limit = LIVE_EVENT_LIMIT;
    options.given = with_sources ? OPTION_SOURCE : 0;
    options_finish(&options);

    SCOPED(profile_deinit) struct profile profile;
    profile_init(&profile);
    SCOPED(report_deinit)
    struct report report = {.options = &options, .inputs = &options.inputs, .profile = &profile};
    bool succeeded = report_read(&report, error) && report_shape(&report, error);
    progress_hide();
    if (succeeded)
        write_html_data(out, &report.view, &options.write);
    return succeeded;
}

static bool answer_page(FILE *out, const struct served *served, uint32_t unused, struct error *error)
{
    (void)unused;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    bool succeeded = answer_data(buffer.stream, served, true, error);
    SCOPED_FREE char *data = text_buffer_close(&buffer);
    if (succeeded)
        write_html_page(out, data, true);
    return succeeded;
}

static json_t *describe_status(const struct control_status *status)
{
    json_t *threads = json_array();
    for (size_t i = 0; i < status->thread_count; i++) {
        const struct controlled_thread *thread = &status->threads[i];
        json_array_append_new(threads, json_pack("{sI sI so sb}", "ref", (json_int_t)thread->ref, "tid",
                                                 (json_int_t)thread->tid, "name", page_text(thread->name),
                                                 "recorded", thread->recorded));
    }
    return json_pack("{so sb sb so}", "run",
                     json_sprintf("%" PRIu32 "-%" PRIu64, status->pid, status->start_unix_ns), "running",
                     status->running, "paused", status->paused, "threads", threads);
}

/* That the trace is gone is a status too: a new run may bring it back. */
static bool answer_status(FILE *out, const struct served *served, uint32_t unused, struct error *error)
{
    (void)unused;
    (void)error;
    struct control_status status;
    SCOPED(error_deinit) struct error problem = {0};
    json_t *answer = control_read_status(served->trace_path, &status, &problem)
                         ? describe_status(&status)
                         : json_pack("{so}", "problem", page_text(problem.cause));
    if (json_dumpf(answer, out, JSON_COMPACT) != 0)
        out_of_memory();
    json_decref(answer);
    free(status.threads);
    return true;
}

static bool answer_snapshot(FILE *out, const struct served *served, uint32_t unused, struct error *error)
{
    (void)unused;
    return control_snapshot(served->trace_path, out, error);
}

static bool answer_pause(FILE *out, const struct served *served, uint32_t thread, struct error *error)
{
    return control_set_paused(served->trace_path, thread, true, error) &&
           answer_status(out, served, 0, error);
}

static bool answer_resume(FILE *out, const struct served *served, uint32_t thread, struct error *error)
{
    return control_set_paused(served->trace_path, thread, false, error) &&
           answer_status(out, served, 0, error);
}

static const struct route routes[] = {
    {"/", "GET", NULL, "text/html; charset=utf-8", NULL, answer_page},
    {"/data", "GET", "sources", JSON, NULL, answer_data},
    {"/status", "GET", NULL, JSON, NULL, answer_status},
    {"/snapshot", "GET", NULL, "application/octet-stream", "snapshot.bin", answer_snapshot},
    {"/pause", "POST", "thread", JSON, NULL, answer_pause},
    {"/resume", "POST", "thread", JSON, NULL, answer_resume},
};

const struct route *find_route(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0)
            return &routes[i];
    return NULL;
}
