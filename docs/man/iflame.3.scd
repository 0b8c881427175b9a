iflame(3)

# NAME

iflame_pause, iflame_resume, iflame_snapshot,
IFLAME_ZONE, iflame_zone_begin, iflame_zone_end,
iflame_label_set, iflame_label_clear, iflame_mark,
iflame_fiber_create, iflame_fiber_switch, iflame_fiber_destroy,
iflame_code_add, iflame_code_move, iflame_code_remove,
iflame_heap_alloc, iflame_heap_realloc, iflame_heap_move, iflame_heap_free,
iflame_heap_reset - steer and annotate the recording

# SYNOPSIS

```
#include <iflame.h>

void iflame_pause(void);
void iflame_resume(void);
int iflame_snapshot(const char *path);

IFLAME_ZONE(const char *name);
void iflame_zone_begin(const char *name);
void iflame_zone_end(void);

void iflame_label_set(const char *key, const char *value);
void iflame_label_clear(const char *key);

void iflame_mark(const char *name);

iflame_fiber *iflame_fiber_create(void *stack, size_t size);
void iflame_fiber_switch(iflame_fiber *fiber);
void iflame_fiber_destroy(iflame_fiber *fiber);

void iflame_code_add(const void *start, size_t size, const char *name);
void iflame_code_move(const void *from, const void *to);
void iflame_code_remove(const void *start, size_t size);

void iflame_heap_alloc(const char *heap, void *block, size_t size,
                       const char *type);
void iflame_heap_realloc(const char *heap, void *from, void *to,
                         size_t size);
void iflame_heap_move(const char *heap, void *from, void *to);
void iflame_heap_free(const char *heap, void *block);
void iflame_heap_reset(const char *heap, void *start, size_t size);
```

# DESCRIPTION

The header works in C and C++. *iflame-cc*(1) finds it and defines
*IFLAME_ENABLED*. With any other compiler every call compiles to nothing, and no
library is needed.

## Pausing and snapshots

*iflame_pause*() and *iflame_resume*() stop and start recording in all threads.
They do not nest, and may be called in a signal handler. Calls that are open
when recording starts are on the paths, without being counted.

*iflame_snapshot*() saves the trace so far at _path_. It returns 0, or an
*errno* value: *ENODATA* if nothing is being recorded, and *EEXIST* if _path_ is
the live trace or not a plain file.

## Zones

A zone is a named frame that is not a function. It is counted and timed, and
nests with calls. *IFLAME_ZONE*() declares one that lasts to the end of its
block. *iflame_zone_begin*() begins one, and *iflame_zone_end*() ends the latest,
which the same function must have begun. A zone that is still open when its
function returns, or that a jump or an exception leaves, ends there. So does one
that is open at a *co_await*. Zones of one name share a row in reports.

## Labels

*iflame_label_set*() charges the calling thread's calls, times, samples and waits
to _value_ from now on, beside its other keys. *iflame_label_clear*() takes _key_
away. Open calls keep their count where they were entered, and their time is
split. A new thread has no labels, a forked child keeps those of the thread that
forked, and a fiber has those of the thread that runs it. *iflame-report*(1) selects by them with
*--label* and *--by-label*.

Names, keys and values are copied, up to 255 bytes. Past 4,096 zone names, 256
values of a key or 1,024 sets of labels, the rest are [other]. Keys past 16 are
ignored. The report warns of these, of null names and of unbalanced zones.

## Marks

*iflame_mark*() puts an instant on the calling thread's timeline. _name_ is
copied, and bounded like a zone's. It may be called in a signal handler.

## Fibers

A program that switches stacks by its own means, such as assembly code or
*longjmp*(3), declares its fibers with these calls. Each fiber's paths then
start at its entry function, as a thread's do, and its clocks stand still while
it is away. Without them, calls are still counted exactly, but paths and times
may blur. Coroutines that use only *makecontext*(3), *swapcontext*(3) and
*setcontext*(3) need no declaration.

*iflame_fiber_create*() declares a fiber that runs on the _size_ bytes from
_stack_, its lowest address.

*iflame_fiber_switch*() says that the calling thread is about to switch to
_fiber_, or to its own stack if _fiber_ is NULL. No instrumented function may be
entered or left between this call and the switch. A fiber may move between
threads, but runs on one at a time.

*iflame_fiber_destroy*() says that _fiber_ will not run again. Its open calls
end, and are reported as left by a jump. Call it from another stack. It does
nothing with NULL.

## Generated code

A program that makes machine code while it runs names it with these calls.
Samples in it then appear under that name, with no count. A sample keeps the
name that its code had when it was taken. A JIT that writes _/tmp/perf-PID.map_
or maps a _jit-PID.dump_ file needs no calls. Each line of the map is _START_
_SIZE_ _NAME_, with both numbers in hexadecimal. Write it out before its code runs.

*iflame_code_add*() names the _size_ bytes from _start_, in place of any name
that they had. Call it before the code runs. It copies the first 2,000 bytes of
_name_.

*iflame_code_move*() says that the code that was added at _from_ is now at _to_.

*iflame_code_remove*() forgets the names of all code in the _size_ bytes from
_start_.

## Heaps

An arena, a pool or a garbage collector declares its blocks with these calls,
which do nothing unless *IFLAME_ALLOC* is *on*. _heap_ and _type_ are names, and
are copied. Past 64 heaps or 2,048 types, the rest are [other].
*iflame-report*(1) chooses a heap with *--heap*.

*iflame_heap_alloc*() charges _size_ bytes at _block_ to the current path.
_type_ may be NULL. A _block_ of NULL is ignored.

*iflame_heap_realloc*() gives the block at _from_ a new size and address. That
frees the old block and charges the new one, of the same type, to the current
path. A _to_ of NULL is a failure, or a free if _size_ is 0.
*iflame_heap_move*() only changes a block's address.

*iflame_heap_free*() frees one block, and *iflame_heap_reset*() every block that
starts in the _size_ bytes from _start_. NULL and SIZE_MAX are the whole heap.
An unknown block is ignored. Declare a
free, move or reset before another thread can be given the old address.

# RETURN VALUE

*iflame_fiber_create*() returns NULL if nothing is being recorded or memory has
run out. The other fiber calls accept that, so it needs no check.

None of the calls changes _errno_. All are safe in any thread and in a signal
handler.

# EXAMPLE

```
void resume(struct task *task)
{
    iflame_fiber_switch(task->fiber);
    switch_stacks(&scheduler, task->position);
}

void yield(struct task *task)
{
    iflame_fiber_switch(NULL);
    switch_stacks(&task->position, scheduler);
}
```

The whole of such a program is _examples/fibers.c_ in iflame's source.
_examples/jit.c_ names the code that libtcc generates, and _examples/heaps.c_
declares a pool, an arena and a copying collector.

# SEE ALSO

*iflame-cc*(1), *iflame-report*(1), *iflame*(7)
