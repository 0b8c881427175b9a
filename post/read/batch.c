#include "post/read/batch.h"

#include "post/read/format.h"
#include "post/support/numbers.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>

enum {
    /* About a fifth of the work needs the lock, so more threads would only hold more inputs in memory. */
    MOST_THREADS = 8,
    LARGEST_PRELOAD = 64 << 20,
    LARGEST_KEPT_BLOCK = 32 << 20,
};

struct task {
    struct read_result result;
    struct run *earlier_run;
};

/* One lock guards this, the reader and the profile. Inputs start in order, and finish in order. */
struct batch {
    pthread_mutex_t lock;
    pthread_cond_t moved_on;
    size_t claimed, started, finished;
    struct task *starting; /* has held the lock since its start, so the newest runs are its own */
    bool stopped;

    struct reader *reader;
    const struct sources *sources;
    struct profile *profile;
    result_function *take_result;
    void *context;
};

static void note_runs(struct batch *batch)
{
    struct task *task = batch->starting;
    batch->starting = NULL;
    if (!task || batch->profile->last_run == task->earlier_run)
        return;
    task->result.first_run = task->earlier_run ? task->earlier_run->next : batch->profile->runs;
    task->result.last_run = batch->profile->last_run;
}

void reader_unlock(struct reader *reader)
{
    if (!reader->batch)
        return;
    note_runs(reader->batch);
    pthread_mutex_unlock(&reader->batch->lock);
}

void reader_lock(struct reader *reader)
{
    if (reader->batch)
        pthread_mutex_lock(&reader->batch->lock);
}

static void await(struct batch *batch, const size_t *counter, size_t index)
{
    while (*counter != index)
        pthread_cond_wait(&batch->moved_on, &batch->lock);
}

static void advance(struct batch *batch, size_t *counter)
{
    ++*counter;
    pthread_cond_broadcast(&batch->moved_on);
}

static void read_one(struct batch *batch, size_t index)
{
    SCOPED(error_deinit) struct error error = {0};
    struct task task = {.result = {.source = &batch->sources->items[index], .error = &error}};
    struct input input;
    pthread_mutex_unlock(&batch->lock);
    uint64_t preload = batch->sources->count > 1 ? LARGEST_PRELOAD : 0;
    bool done = open_input(&input, task.result.source->path, preload, &error);
    pthread_mutex_lock(&batch->lock);

    await(batch, &batch->started, index);
    advance(batch, &batch->started);
    task.earlier_run = batch->profile->last_run;
    batch->starting = &task;
    done = done && !batch->stopped && reader_read_input(batch->reader, &input, batch->profile, &error);
    note_runs(batch);
    input_deinit(&input);

    await(batch, &batch->finished, index);
    if (!done && task.result.first_run) {
        profile_drop_runs(batch->profile, task.result.first_run, task.result.last_run);
        task.result.first_run = task.result.last_run = NULL;
    }
    batch->stopped = batch->stopped || !batch->take_result(&task.result, batch->context);
    advance(batch, &batch->finished);
}

static void *work(void *argument)
{
    struct batch *batch = argument;
    pthread_mutex_lock(&batch->lock);
    while (!batch->stopped && batch->claimed < batch->sources->count)
        read_one(batch, batch->claimed++);
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

/* Twice the processors, so that none is idle while a thread waits for its turn. */
static uint64_t count_threads(void)
{
    cpu_set_t allowed;
    int processors =
        sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : MOST_THREADS;
    return processors > 1 ? least_number(2 * (uint64_t)processors, MOST_THREADS) : 1;
}

/* Each input takes and frees the same large blocks, and fresh pages would cost more than the reading. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 4 * LARGEST_KEPT_BLOCK);
}

bool reader_read_all(struct reader *reader, const struct sources *sources, const char *snapshot,
                     struct profile *profile, result_function *take_result, void *context)
{
    struct batch batch = {.lock = PTHREAD_MUTEX_INITIALIZER,
                          .moved_on = PTHREAD_COND_INITIALIZER,
                          .reader = reader,
                          .sources = sources,
                          .profile = profile,
                          .take_result = take_result,
                          .context = context};
    if (sources->count > MOST_THREADS)
        keep_freed_memory();
    reader->batch = &batch;
    reader->snapshot = snapshot;

    pthread_t others[MOST_THREADS];
    size_t wanted = (size_t)least_number(count_threads(), sources->count);
    size_t other_count = 0;
    while (other_count + 1 < wanted && pthread_create(&others[other_count], NULL, work, &batch) == 0)
        other_count++;
    work(&batch);
    while (other_count > 0)
        pthread_join(others[--other_count], NULL);

    reader->batch = NULL;
    return !batch.stopped;
}
