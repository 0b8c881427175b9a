#include "post/commands/ctl/routes.h"

#include "post/commands/ctl/control.h"
#include "post/commands/progress.h"
#include "post/commands/report/prepare.h"
#include "post/support/text.h"
#include "post/write/html/html.h"
#include "post/write/html/values.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define JSON "application/json"

/* They are sent again each second. */
enum { LIVE_EVENT_LIMIT = 250000 };

static bool write_prepared(FILE *out, const struct options *options, struct error *error)
{
    struct profile profile;
    struct view view;
    profile_init(&profile);
    bool prepared = prepare_view(&view, &profile, options, error);
    progress_hide();
    if (prepared) {
        write_html_data(out, &view, &options->write);
        view_deinit(&view);
    }
    profile_deinit(&profile);
    return prepared;
}

/* Reads the trace as iflame-report --html does. */
static bool answer_data(FILE *out, const struct served *served, uint32_t with_sources, struct error *error)
{
    char program[] = "iflame-ctl", format[] = "--html";
    char *arguments[] = {program, format, NULL};
    struct options options;
    optind = 0; /* starts getopt afresh */
    bool succeeded = options_parse(&options, 2, arguments, error);
    if (succeeded) {
        /* A program that starts paused has no calls, and needs the page to be resumed from. */
        struct writer writer = *options.writer;
        writer.needs_no_calls = true;
        const char *trace_path = served->trace_path;
        struct options live = options;
        live.writer = &writer;
        live.is_live = true;
        live.inputs = (struct inputs){&trace_path, 1};
        live.view.heap = served->heap;
        live.write.with_source = with_sources;
        live.write.event_limit = LIVE_EVENT_LIMIT;
        succeeded = write_prepared(out, &live, error);
    }
    options_deinit(&options);
    return succeeded;
}

static bool answer_page(FILE *out, const struct served *served, uint32_t unused, struct error *error)
{
    (void)unused;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    bool succeeded = answer_data(buffer.stream, served, true, error);
    char *data = text_buffer_close(&buffer);
    if (succeeded)
        write_html_page(out, data, true);
    free(data);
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
    struct error problem = {0};
    json_t *answer = control_read_status(served->trace_path, &status, &problem)
                         ? describe_status(&status)
                         : json_pack("{so}", "problem", page_text(problem.cause));
    if (json_dumpf(answer, out, JSON_COMPACT) != 0)
        out_of_memory();
    json_decref(answer);
    free(status.threads);
    error_deinit(&problem);
    return true;
}

static bool answer_snapshot(FILE *out, const struct served *served, uint32_t unused, struct error *error)
{
    (void)unused;
    return control_snapshot(served->trace_path, out, error);
}

/* Thread 0 stands for the whole process. */
static bool switch_and_answer(FILE *out, const struct served *served, trace_ref thread, bool on,
                              struct error *error)
{
    bool switched = thread ? control_set_thread(served->trace_path, thread, on, error)
                           : control_set_paused(served->trace_path, !on, error);
    return switched && answer_status(out, served, 0, error);
}

static bool answer_pause(FILE *out, const struct served *served, uint32_t thread, struct error *error)
{
    return switch_and_answer(out, served, thread, false, error);
}

static bool answer_resume(FILE *out, const struct served *served, uint32_t thread, struct error *error)
{
    return switch_and_answer(out, served, thread, true, error);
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
