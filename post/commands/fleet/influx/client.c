#include "post/commands/fleet/influx/client.h"

#include "post/commands/fleet/influx/syntax.h"
#include "post/commands/fleet/support/console.h"
#include "post/commands/fleet/support/times.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 20 };

#define IN_CHUNKS "&chunked=true&chunk_size=500" /* the end of a query's target */
#define PUSH_AGAIN " Then push again, which sends only what is missing."
#define LOOK_AT_SERVER "Check that InfluxDB is running at that address, and look at its log."
#define TOO_OLD "The run is older than what the database keeps. Use one with a longer retention policy."

/* InfluxDB's status codes say little, and an error in a query comes with 200. The first row that fits is
 * used. */
static const struct known_error {
    const char *words; /* a part of the message, in which * stands for any text */
    enum influx_failure failure;
    const char *remedy;
} known_errors[] = {
    {"max-values-per-tag", INFLUX_REFUSED,
     "A tag has as many values as the server allows, 100,000 by default; 'path' has one for each call path. "
     "Raise max-values-per-tag in its [data] settings, or use another database." PUSH_AGAIN},
    {"max-series-per-database", INFLUX_REFUSED,
     "The database has as many series as the server allows, a million by default; there is one for each call "
     "path and set of tags. Raise max-series-per-database in its [data] settings, or use fewer tags or "
     "another database." PUSH_AGAIN},
    {"Write Window Upper Bound", INFLUX_REFUSED,
     "The run lies in the server's future. Set the clocks of both machines." PUSH_AGAIN},
    {"beyond retention policy", INFLUX_HOPELESS, TOO_OLD},
    {"outside*retention p", INFLUX_HOPELESS, TOO_OLD}, /* a policy since 1.12 and 2.7, or a period */
    {"field type conflict", INFLUX_REFUSED,
     "Something else writes to iflame's measurements. Use a database of its own."},
    {"Query would*file limit", INFLUX_REFUSED,
     "Raise the server's --query-file-limit, or let the database keep less."},
    {"max-select-", INFLUX_REFUSED,
     "Select less, or raise that limit in the server's [coordinator] settings."},
    {"query-timeout", INFLUX_REFUSED,
     "Select less, or raise that limit in the server's [coordinator] settings."},
    {"database not found", INFLUX_NO_DATABASE, "Check --db."},
    {"Database * not found", INFLUX_NO_DATABASE, "Check --db."},
    {"not authorized", INFLUX_DENIED, "Pulling needs the READ privilege on the database, and pushing ALL."},
    {"max-concurrent-queries", INFLUX_UNAVAILABLE, LOOK_AT_SERVER},
    {"engine is closed", INFLUX_UNAVAILABLE, LOOK_AT_SERVER},
    {"shutdown", INFLUX_UNAVAILABLE, LOOK_AT_SERVER},
    {"query interrupted", INFLUX_UNAVAILABLE, LOOK_AT_SERVER},
};

static struct known_error diagnose(const struct http_response *response, const char *message)
{
    long status = response->status;
    if (response->outcome == HTTP_UNTRUSTED)
        return (struct known_error){
            .failure = INFLUX_DENIED,
            .remedy = "Use the host name that the certificate has, and name its authority with --ca-file."};
    if (response->outcome == HTTP_BROKEN)
        return (struct known_error){.failure = INFLUX_UNAVAILABLE, .remedy = LOOK_AT_SERVER};
    for (size_t i = 0; i < COUNT_OF(known_errors); i++) {
        SCOPED_FREE char *pattern = allocate_text("*%s*", known_errors[i].words);
        if (fnmatch(pattern, message, 0) == 0)
            return known_errors[i];
    }
    if (status == 401 || status == 403)
        return (struct known_error){.failure = INFLUX_DENIED, .remedy = CREDENTIALS_REMEDY};
    if (status / 100 == 3)
        return (struct known_error){.failure = INFLUX_DENIED,
                                    .remedy = "Redirects are not followed. Give the server's own address."};
    if (status == 404 || status == 405)
        return (struct known_error){.failure = INFLUX_DENIED,
                                    .remedy = "Give the server's address, without /write or /query."};
    if (status == 413)
        return (struct known_error){.failure = INFLUX_TOO_LARGE,
                                    .remedy = "Raise max-body-size in the server's [http] settings."};
    if (status >= 500 || status == 408 || status == 429)
        return (struct known_error){.failure = INFLUX_UNAVAILABLE, .remedy = LOOK_AT_SERVER};
    return (struct known_error){.failure = INFLUX_REFUSED,
                                .remedy = "The server has answered, and its log may tell more."};
}

/* The caller frees it. */
static char *message_of(const struct http_response *response, const struct reply *reply)
{
    if (response->outcome != HTTP_ANSWERED)
        return allocate_text("%s%s", reply && response->status == 200 ? "the reply is cut short: " : "",
                             response->text);
    if (reply && reply->problem)
        return allocate_text("%s", reply->problem);
    json_t *body = json_loads(response->text, 0, NULL);
    const char *text =
        json_string_value(json_object_get(body, json_object_get(body, "error") ? "error" : "message"));
    if (!text)
        text = response->text;
    char *message = allocate_text("HTTP %ld: %.*s", response->status, (int)strcspn(text, "\r\n"), text);
    json_decref(body);
    return message;
}

static bool post_once(struct influx *influx, const struct http_request *request, struct error *error)
{
    struct http_response response;
    http_post(influx->http, request, &response);
    struct reply *reply = request->reply;
    /* InfluxDB 3 sends no chunk for an empty result. A reply that was cut before its first chunk looks the
     * same, and to believe it would have a push send everything again. A reply in one piece leaves no doubt.
     */
    if (reply && !reply->has_begun && response.outcome == HTTP_ANSWERED && response.status == 200) {
        struct http_request in_one_piece = *request;
        SCOPED_FREE char *target = allocate_text(
            "%.*s", (int)(strstr(request->target, IN_CHUNKS) - request->target), request->target);
        in_one_piece.target = target;
        http_post(influx->http, &in_one_piece, &response);
        /* It was that version, then, which does not promise that the later of two writes wins. */
        influx->may_keep_old_values |= reply->is_whole && !reply->problem && reply->row_count == 0;
    }
    /* A write is answered with 204, so a 200 comes from something else. */
    if (response.outcome == HTTP_ANSWERED && response.status == (reply ? 200 : 204)) {
        if (!reply || (reply->is_whole && !reply->problem))
            return true;
        if (!reply->problem) {
            response.outcome = HTTP_BROKEN;
            strcpy(response.text, "its last chunk is missing");
        }
    }
    SCOPED_FREE char *message = message_of(&response, reply);
    struct known_error known = diagnose(&response, message);
    influx->failure = known.failure;
    influx->was_cut = known.failure == INFLUX_UNAVAILABLE && reply && reply->row_count > 0;
    credentials_conceal(&influx->settings->http.credentials, message);
    fail(error, known.remedy, "%s: %.500s", influx->settings->http.url, message);
    return false;
}

static bool post(struct influx *influx, const struct http_request *request, struct error *error)
{
    int64_t deadline = 0;
    for (unsigned failures = 0; !post_once(influx, request, error); failures++) {
        int64_t now = monotonic_ns();
        if (failures == 0)
            deadline = now + influx->settings->retry_ns;
        if (influx->failure != INFLUX_UNAVAILABLE || influx->was_cut || now >= deadline ||
            stop_is_requested())
            return false;
        if (request->reply)
            reply_clear(request->reply);
        if (failures == 0)
            say("%s; trying again", error->cause);
        int64_t next = now + back_off_ns(failures);
        sleep_until(next < deadline ? next : deadline);
    }
    influx->has_answered = true;
    influx->was_cut = false;
    return true;
}

bool influx_init(struct influx *influx, const struct influx_settings *settings, struct error *error)
{
    *influx = (struct influx){.settings = settings, .batch_size = BATCH_BYTES};
    influx->http = http_create(&settings->http, error);
    if (influx->http)
        text_buffer_open(&influx->lines);
    return influx->http != NULL;
}

void influx_deinit(struct influx *influx)
{
    free(text_buffer_close(&influx->lines));
    http_destroy(influx->http);
}

/* The size of as many whole lines as fit in `limit`, and of one at least. */
static size_t whole_lines(const char *lines, size_t size, size_t limit)
{
    const char *end = memrchr(lines, '\n', size < limit ? size : limit);
    return (size_t)((end ? end : strchr(lines, '\n')) - lines) + 1;
}

bool influx_flush(struct influx *influx, struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    const char *database = url_escape(&arena, influx->settings->database);
    struct http_request request = {.target = arena_print(&arena, "/write?db=%s", database)};
    SCOPED_FREE char *lines = text_buffer_close(&influx->lines);
    text_buffer_open(&influx->lines);
    request.body = lines;
    size_t left = strlen(lines);
    while (left > 0) {
        request.size = whole_lines(request.body, left, influx->batch_size);
        if (post(influx, &request, error)) {
            request.body += request.size;
            left -= request.size;
        } else if (influx->failure == INFLUX_TOO_LARGE && request.size > whole_lines(request.body, left, 1)) {
            influx->batch_size = request.size / 2;
        } else {
            break;
        }
    }
    return left == 0;
}

void influx_print(struct influx *influx, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(influx->lines.stream, format, arguments);
    va_end(arguments);
}

bool influx_end_point(struct influx *influx, int64_t time, struct error *error)
{
    influx_print(influx, " %" PRId64 "\n", time);
    /* Stopping short of the size leaves no stray line for a request of its own. */
    return (size_t)ftell(influx->lines.stream) < influx->batch_size / 8 * 7 || influx_flush(influx, error);
}

bool influx_query(struct influx *influx, row_handler *handle, void *context, struct error *error,
                  const char *format, ...)
{
    SCOPED_FREE char *statement = FORMAT_ARGUMENTS(format);
    SCOPED(arena_deinit) struct arena arena = {0};
    struct reply reply = {.handle = handle, .context = context};
    struct http_request request = {
        .target = arena_print(&arena, "/query?db=%s&epoch=ns" IN_CHUNKS,
                              url_escape(&arena, influx->settings->database)),
        .body = arena_print(&arena, "q=%s", url_escape(&arena, statement)),
        .reply = &reply,
    };
    request.size = strlen(request.body);
    bool answered = post(influx, &request, error);
    reply_clear(&reply);
    return answered;
}

bool influx_create_database(struct influx *influx, struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    if (influx_query(influx, NULL, NULL, error, "CREATE DATABASE %s",
                     double_quoted(&arena, influx->settings->database)))
        return true;
    if (!strstr(error->cause, "feature is not implemented: CREATE DATABASE"))
        return false;
    /* That is InfluxDB 3, where the first write creates a database. */
    influx_print(influx, "iflame_database created=1i");
    return influx_end_point(influx, unix_ns(), error) && influx_flush(influx, error);
}
