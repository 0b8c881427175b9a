#include "post/commands/ctl/serve.h"

#include "post/commands/ctl/control.h"
#include "post/commands/ctl/guard.h"
#include "post/support/text.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONNECTIONS_MAX = 64, IDLE_SECONDS = 30 };

#define PLAIN_TEXT "text/plain; charset=utf-8"

/* Nothing is kept from one request to the next, so the trace may be replaced at any time. */
struct server {
    struct guard guard;
    const struct served *served;
};

static const struct {
    const char *name, *value;
} fixed_headers[] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "connect-src 'self'; frame-ancestors 'none'; form-action 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "strict-origin"}, /* no-referrer would also blank the Origin of a POST */
    {"X-Content-Type-Options", "nosniff"},
};

/* Takes over `body`. */
static struct MHD_Response *make_response(char *body, size_t length, const char *type)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(length, body, MHD_RESPMEM_MUST_FREE);
    if (!response)
        out_of_memory();
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT_OF(fixed_headers); i++)
        MHD_add_response_header(response, fixed_headers[i].name, fixed_headers[i].value);
    return response;
}

static struct MHD_Response *make_message(const char *message)
{
    return make_response(allocate_text("%s\n", message), strlen(message) + 1, PLAIN_TEXT);
}

static enum MHD_Result send_response(struct MHD_Connection *connection, unsigned status,
                                     struct MHD_Response *response)
{
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result send_error(struct MHD_Connection *connection, struct error *error)
{
    SCOPED_FREE char *message = allocate_text("%s. %s", error->cause, or_empty(error->remedy));
    struct MHD_Response *response = make_message(message);
    error_deinit(error);
    return send_response(connection, MHD_HTTP_CONFLICT, response);
}

static enum MHD_Result send_answer(struct MHD_Connection *connection, const struct served *served,
                                   const struct route *route, uint32_t number)
{
    struct text_buffer buffer;
    struct error error = {0};
    text_buffer_open(&buffer);
    bool answered = route->answer(buffer.stream, served, number, &error);
    char *body = text_buffer_close(&buffer);
    if (!answered) {
        free(body);
        return send_error(connection, &error);
    }
    struct MHD_Response *response = make_response(body, buffer.length, route->type);
    if (route->download) {
        SCOPED_FREE char *disposition = allocate_text("attachment; filename=\"%s\"", route->download);
        MHD_add_response_header(response, "Content-Disposition", disposition);
    }
    return send_response(connection, MHD_HTTP_OK, response);
}

static bool read_number(struct MHD_Connection *connection, const char *name, uint32_t *number)
{
    *number = 0;
    const char *text = name ? MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name) : NULL;
    if (!text)
        return true;
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return *text >= '0' && *text <= '9' && !*end && value <= UINT32_MAX;
}

static const char *find_refusal(const struct guard *guard, struct MHD_Connection *connection)
{
    struct credentials credentials = {
        .token = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
        .host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
        .origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"),
    };
    return guard_check(guard, &credentials);
}

static enum MHD_Result dispatch(const struct served *served, struct MHD_Connection *connection,
                                const char *path, const char *method)
{
    const struct route *route = find_route(path);
    if (!route)
        return send_response(connection, MHD_HTTP_NOT_FOUND, make_message("There is no such page."));
    if (strcmp(method, route->method) != 0) {
        struct MHD_Response *response = make_message("This page takes another method.");
        MHD_add_response_header(response, "Allow", route->method);
        return send_response(connection, MHD_HTTP_METHOD_NOT_ALLOWED, response);
    }
    uint32_t number;
    if (!read_number(connection, route->parameter, &number))
        return send_response(connection, MHD_HTTP_BAD_REQUEST, make_message("A whole number is expected."));
    return send_answer(connection, served, route, number);
}

/* Is called once with the headers, then for each piece of a body, and once more at the request's end. An
 * answer before the end would close the connection. */
static enum MHD_Result handle_request(void *context, struct MHD_Connection *connection, const char *path,
                                      const char *method, const char *version, const char *body,
                                      size_t *body_size, void **admitted)
{
    (void)version;
    (void)body;
    struct server *server = context;
    if (!*admitted) {
        const char *refusal = find_refusal(&server->guard, connection);
        if (refusal)
            return send_response(connection, MHD_HTTP_FORBIDDEN, make_message(refusal));
        *admitted = server;
        return MHD_YES;
    }
    if (*body_size) {
        *body_size = 0;
        return MHD_YES;
    }
    return dispatch(server->served, connection, path, method);
}

/* Returns the socket, or -1. Sets `port` to the one that it got. */
static int listen_on_loopback(unsigned *port, struct error *error)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)*port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    socklen_t size = sizeof(address);
    int reuse = 1;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof(reuse)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, CONNECTIONS_MAX) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    fail(error, "Choose another --port, or leave it out to get a free one.",
         "cannot listen on 127.0.0.1:%u: %s", *port, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

/* Blocks them, for the threads that start later too. A shell ignores SIGINT in a background job, which would
 * discard it. */
static void reserve_stop_signals(sigset_t *signals)
{
    static const int numbers[] = {SIGINT, SIGTERM};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(signals, numbers[i]);
    pthread_sigmask(SIG_BLOCK, signals, NULL);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        signal(numbers[i], SIG_DFL);
}

static bool run_server(struct server *server, unsigned port, struct error *error)
{
    sigset_t signals;
    reserve_stop_signals(&signals);
    int listener = listen_on_loopback(&port, error);
    if (listener < 0)
        return false;
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handle_request, server,
                         MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX,
                         MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon)
        return fail(error, "Check the limits on threads and open files.", "cannot start the HTTP server");

    printf("http://127.0.0.1:%u/?token=%s\n", port, server->guard.token);
    bool announced = fflush(stdout) == 0 || fail(error, NULL, "cannot print the URL: %s", strerror(errno));
    if (announced && isatty(STDERR_FILENO))
        fputs("Open this in a browser. Ctrl-C stops the server and leaves the program running.\n", stderr);
    int number;
    if (announced)
        sigwait(&signals, &number);
    MHD_stop_daemon(daemon);
    return announced;
}

bool serve(const struct served *served, unsigned port, struct error *error)
{
    struct control_status status;
    bool is_trace = control_read_status(served->trace_path, &status, error);
    free(status.threads);
    struct server server = {.served = served};
    return is_trace && guard_init(&server.guard, error) && run_server(&server, port, error);
}
