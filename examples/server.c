/* A key-value store with a pool of workers, and clients of its own that talk to it over socket pairs.
 *
 * It has two faults for a profiler to find. Now and then a `put` fills the log and compacts it while holding
 * the store's lock, which stalls every worker. And a `search` compares its word with every value.
 *
 * Usage: server [SECONDS [REQUESTS]]. It stops at whichever limit it meets first. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for pthread_setname_np */
#endif

#include <iflame.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    WORKERS = 3,
    CLIENTS = 4,
    KEYS = 512,
    VALUE_SIZE = 96,
    LOG_SIZE = 768,
    WORD_SIZE = 3,
    SIGNING_ROUNDS = 200,
    THINKING_MICROSECONDS = 2000,
};

enum kind { GET, PUT, SEARCH, KIND_COUNT };

struct request {
    enum kind kind;
    uint32_t key;
    char text[VALUE_SIZE];
};

struct entry {
    uint32_t key;
    char value[VALUE_SIZE];
};

struct job {
    int socket;
    struct request request;
};

/* A client waits for each reply, so there is never more than one job for each. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t filled;
    struct job jobs[CLIENTS];
    unsigned first, count;
    bool closed;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER};

/* A put appends, and the latest entry for a key counts. */
static struct {
    pthread_mutex_t lock;
    struct entry log[LOG_SIZE];
    unsigned count;
} store = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct client {
    pthread_t thread;
    int sockets[2]; /* its own end, and the server's */
    uint32_t seed;
} clients[CLIENTS];

static time_t deadline;
static atomic_long requests_left;
static atomic_long requests_served;

static void name_thread(const char *role, int number)
{
    char name[16];
    snprintf(name, sizeof(name), "%s-%d", role, number);
    pthread_setname_np(pthread_self(), name);
}

static uint32_t checksum(const char *bytes, uint32_t sum)
{
    for (int i = 0; i < VALUE_SIZE; i++)
        sum = (sum ^ (uint8_t)bytes[i]) * 16777619U;
    return sum;
}

static uint32_t sign(const char *bytes, uint32_t signature)
{
    for (int round = 0; round < SIGNING_ROUNDS; round++)
        signature = checksum(bytes, signature);
    return signature;
}

static const struct entry *find_entry(uint32_t key)
{
    for (unsigned i = store.count; i-- > 0;)
        if (store.log[i].key == key)
            return &store.log[i];
    return NULL;
}

static void drop_old_entries(void)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < store.count; i++)
        if (find_entry(store.log[i].key) == &store.log[i])
            store.log[kept++] = store.log[i];
    store.count = kept;
}

static uint32_t sign_log(void)
{
    uint32_t signature = 0;
    for (unsigned i = 0; i < store.count; i++)
        signature = sign(store.log[i].value, signature);
    return signature;
}

static uint32_t compact_log(void)
{
    iflame_mark("log is full");
    drop_old_entries();
    return sign_log();
}

static void lock_store(void)
{
    pthread_mutex_lock(&store.lock);
}

static uint32_t handle_get(const struct request *request)
{
    struct entry copy = {0};
    lock_store();
    const struct entry *entry = find_entry(request->key);
    if (entry)
        copy = *entry;
    pthread_mutex_unlock(&store.lock);
    return sign(copy.value, 0);
}

static uint32_t handle_put(const struct request *request)
{
    uint32_t signature = sign(request->text, 0);
    lock_store();
    if (store.count == LOG_SIZE)
        signature ^= compact_log();
    struct entry *entry = &store.log[store.count++];
    entry->key = request->key;
    memcpy(entry->value, request->text, VALUE_SIZE);
    pthread_mutex_unlock(&store.lock);
    return signature;
}

static bool contains_word(const char *value, const char *word)
{
    for (int i = 0; i + WORD_SIZE <= VALUE_SIZE; i++)
        if (memcmp(value + i, word, WORD_SIZE) == 0)
            return true;
    return false;
}

static uint32_t scan_values(const char *word)
{
    uint32_t matches = 0;
    for (unsigned i = 0; i < store.count; i++)
        matches += contains_word(store.log[i].value, word);
    return matches;
}

static uint32_t handle_search(const struct request *request)
{
    lock_store();
    uint32_t matches = scan_values(request->text);
    pthread_mutex_unlock(&store.lock);
    return sign(request->text, matches);
}

static const struct handler {
    const char *name;
    uint32_t (*handle)(const struct request *request);
} handlers[KIND_COUNT] = {
    [GET] = {"get", handle_get},
    [PUT] = {"put", handle_put},
    [SEARCH] = {"search", handle_search},
};

static void serve_request(const struct job *job)
{
    const struct handler *handler = &handlers[job->request.kind];
    uint32_t reply = handler->handle(&job->request);
    IFLAME_ZONE("send reply");
    send(job->socket, &reply, sizeof(reply), MSG_NOSIGNAL);
    requests_served++;
}

static bool take_job(struct job *job)
{
    pthread_mutex_lock(&queue.lock);
    while (!queue.count && !queue.closed)
        pthread_cond_wait(&queue.filled, &queue.lock);
    bool found = queue.count > 0;
    if (found) {
        *job = queue.jobs[queue.first];
        queue.first = (queue.first + 1) % CLIENTS;
        queue.count--;
    }
    pthread_mutex_unlock(&queue.lock);
    return found;
}

static void add_job(const struct job *job)
{
    pthread_mutex_lock(&queue.lock);
    queue.jobs[(queue.first + queue.count++) % CLIENTS] = *job;
    pthread_mutex_unlock(&queue.lock);
    pthread_cond_signal(&queue.filled);
}

static void close_queue(void)
{
    pthread_mutex_lock(&queue.lock);
    queue.closed = true;
    pthread_mutex_unlock(&queue.lock);
    pthread_cond_broadcast(&queue.filled);
}

static void *run_worker(void *number)
{
    name_thread("worker", (int)(intptr_t)number);
    struct job job;
    while (take_job(&job)) {
        iflame_label_set("request", handlers[job.request.kind].name);
        serve_request(&job);
        iflame_label_clear("request");
    }
    return NULL;
}

/* Returns false once the client has hung up. */
static bool receive_request(int socket)
{
    struct job job = {.socket = socket};
    if (recv(socket, &job.request, sizeof(job.request), 0) != sizeof(job.request))
        return false;
    add_job(&job);
    return true;
}

static void dispatch_requests(void)
{
    struct pollfd sockets[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        sockets[i] = (struct pollfd){.fd = clients[i].sockets[1], .events = POLLIN};
    for (int connected = CLIENTS; connected > 0;) {
        if (poll(sockets, CLIENTS, -1) < 0)
            continue;
        for (int i = 0; i < CLIENTS; i++) {
            if (sockets[i].revents && !receive_request(sockets[i].fd)) {
                sockets[i].fd = -1;
                connected--;
            }
        }
    }
}

static uint32_t random_below(struct client *client, uint32_t limit)
{
    client->seed = client->seed * 1664525U + 1013904223U;
    return (client->seed >> 8) % limit;
}

static struct request make_request(struct client *client)
{
    static const enum kind mix[] = {GET, GET, GET, GET, PUT, PUT, PUT, SEARCH};
    struct request request = {.kind = mix[random_below(client, sizeof(mix) / sizeof(mix[0]))]};
    request.key = random_below(client, KEYS);
    for (int i = 0; i < VALUE_SIZE; i++)
        request.text[i] = (char)('a' + random_below(client, 26));
    return request;
}

static bool call_server(const struct client *client, const struct request *request)
{
    uint32_t reply;
    return send(client->sockets[0], request, sizeof(*request), MSG_NOSIGNAL) == sizeof(*request) &&
           recv(client->sockets[0], &reply, sizeof(reply), 0) == sizeof(reply);
}

static void think(struct client *client)
{
    usleep(random_below(client, THINKING_MICROSECONDS));
}

static time_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *run_client(void *argument)
{
    struct client *client = argument;
    name_thread("client", (int)(client - clients));
    while (milliseconds_now() < deadline && requests_left-- > 0) {
        struct request request = make_request(client);
        if (!call_server(client, &request))
            break;
        think(client);
    }
    close(client->sockets[0]);
    return NULL;
}

static void require(bool succeeded, const char *action)
{
    if (succeeded)
        return;
    fprintf(stderr, "server: cannot %s\n", action);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 2;
    requests_left = argc > 2 ? strtol(argv[2], NULL, 10) : INT32_MAX;
    require(seconds > 0 && seconds < 1e6 && requests_left > 0, "use these limits: give [SECONDS [REQUESTS]]");
    deadline = milliseconds_now() + (time_t)(seconds * 1000);

    pthread_t workers[WORKERS];
    for (intptr_t i = 0; i < WORKERS; i++)
        require(pthread_create(&workers[i], NULL, run_worker, (void *)i) == 0, "start a worker");
    for (uint32_t i = 0; i < CLIENTS; i++) {
        clients[i].seed = i + 1;
        require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, clients[i].sockets) == 0, "make a socket pair");
        require(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]) == 0, "start a client");
    }

    dispatch_requests();
    close_queue();
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i].thread, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    printf("served %ld requests\n", (long)requests_served);
    return EXIT_SUCCESS;
}
