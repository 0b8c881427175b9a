#include "tests/fleet/relay.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int listener;

static struct sockaddr_in loopback(unsigned port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

void relay_open(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof(address);
    listener = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert_int_eq(listen(listener, 16), 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    setenv("RELAY", text("http://127.0.0.1:%u", ntohs(address.sin_port)), 1);
}

static void send_all(int connection, const char *bytes)
{
    for (ssize_t sent; *bytes && (sent = send(connection, bytes, strlen(bytes), MSG_NOSIGNAL)) > 0;)
        bytes += sent;
}

bool relay_take(struct request *request, pid_t client)
{
    while (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 5) == 0)
        if (has_ended(client))
            return false;
    request->connection = accept(listener, NULL, NULL);
    FILE *in = fdopen(dup(request->connection), "r");
    char line[1024], target[1024];
    ck_assert(fgets(line, sizeof(line), in) && sscanf(line, "POST %1023s", target) == 1);
    int size = 0;
    request->headers = "";
    while (fgets(line, sizeof(line), in) && *line != '\r') {
        request->headers = text("%s%s", request->headers, line);
        if (strncmp(line, "Content-Length:", strlen("Content-Length:")) == 0)
            size = (int)strtol(line + strlen("Content-Length:"), NULL, 10);
    }
    request->target = text("%s", target);
    request->body = (char *)text("%*s", size, "");
    ck_assert_int_eq(fread(request->body, 1, size, in), size);
    fclose(in);
    return true;
}

const char *relay_forward(const struct request *request)
{
    struct sockaddr_in address = loopback(server_port);
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert_int_eq(connect(connection, (struct sockaddr *)&address, sizeof(address)), 0);
    send_all(connection,
             text("POST %s HTTP/1.0\r\nContent-Type: %s\r\nContent-Length: %zu\r\n\r\n%s", request->target,
                  request_is_write(request) ? "text/plain" : "application/x-www-form-urlencoded",
                  strlen(request->body), request->body));
    FILE *in = fdopen(connection, "r");
    char *reply = NULL;
    size_t capacity = 0;
    ck_assert_int_gt(getdelim(&reply, &capacity, '\0', in), 0);
    fclose(in);
    const char *kept = text("%s", reply);
    free(reply);
    return kept;
}

void relay_answer(const struct request *request, const char *reply)
{
    send_all(request->connection, reply);
    close(request->connection);
}

int relay_finish(pid_t client)
{
    for (struct request request; relay_take(&request, client);)
        relay_answer(&request, relay_forward(&request));
    return wait_for(client);
}

bool request_is_write(const struct request *request)
{
    return strncmp(request->target, "/write", strlen("/write")) == 0;
}
