/* The one definition of the trace format, shared by the runtime and the reader.
 * docs/trace-format.md explains it and gives the rules for changing it.
 *
 * A trace is a header followed by sized records, in the byte order of the machine that wrote it.
 * The runtime updates it in place, so it must be valid at every instant: a record is filled in
 * before `used` grows over it, and a node before its `function` is set. */
#ifndef IFLAME_TRACE_FORMAT_H
#define IFLAME_TRACE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TRACE_MAGIC "\211IFLAME\n"

enum {
    TRACE_VERSION = 2,
    TRACE_ALIGNMENT = 8,    /* of every record and node */
    TRACE_COST_SCALE = 256, /* hook costs are in 1/256 of a tick */
    TRACE_BUILD_ID_MAX = 64,
    TRACE_THREAD_NAME_SIZE = 16,
    TRACE_SHORTEST_HEADER = 184, /* one that ends before `trace_id` */
};

#define TRACE_UNKNOWN UINT64_MAX

/* While a thread runs it updates `last_ticks` at least this often, if it is sampled. */
#define TRACE_HEARTBEAT_NS 25000000

/* A record, node or site, named by its file offset divided by TRACE_ALIGNMENT. 0 is none. */
typedef uint32_t trace_ref;

/* How the process ended. A trace that says RUNNING belongs to a live process as long as an open
 * file description lock (F_OFD_GETLK) is held on it, and to one that died otherwise. */
enum trace_state {
    TRACE_STATE_RUNNING,
    TRACE_STATE_EXITED,
    TRACE_STATE_EXECUTED,
    TRACE_STATE_SNAPSHOT, /* a copy of a live one */
    TRACE_STATE_SIGNALLED /* by `end_signal` */
};

enum trace_timing { TRACE_TIMING_AUTO, TRACE_TIMING_ALL, TRACE_TIMING_OFF };
enum trace_clock { TRACE_CLOCK_MONOTONIC, TRACE_CLOCK_CYCLE_COUNTER };

enum trace_unwind { TRACE_UNWIND_OFF, TRACE_UNWIND_FP, TRACE_UNWIND_DWARF };
enum trace_sampler { TRACE_SAMPLER_PERF = 1 << 0, TRACE_SAMPLER_TIMER = 1 << 1 };

/* Why a thread that could have had perf events took the timer, beside an errno. */
enum {
    TRACE_PERF_FILTERED = 1 << 16, /* a seccomp filter might have ended the process for asking */
    TRACE_PERF_COSTLY,             /* it switched so often that they would have slowed it */
};

/* Why a trace could not grow, beside an errno: it would have taken too much of its disk. */
enum { TRACE_DISK_RESERVED = 1 << 16 };

enum trace_flag {
    TRACE_FLAG_FORKED = 1 << 0,         /* began at a fork, with its parent's calls open */
    TRACE_FLAG_BUDGET_REACHED = 1 << 1, /* paths were truncated to keep within `budget` */
    TRACE_FLAG_CANNOT_GROW = 1 << 2,    /* paths were truncated because of `grow_errno` */
    TRACE_FLAG_OUT_OF_MEMORY = 1 << 3,  /* paths were truncated because an allocation failed */
    TRACE_FLAG_NOT_LIVE = 1 << 4,       /* has no records until the process ends normally */
    TRACE_FLAG_NO_HOOKS = 1 << 5,       /* the executable was built to be sampled only */
    TRACE_FLAG_POINTER = 1 << 6,        /* and meanwhile names a live file that has them */
    TRACE_FLAG_COPIED = 1 << 7,         /* a live file that is not needed any more */
    TRACE_FLAG_WORKERS = 1 << 8,        /* holds extents; see trace_extent */
    TRACE_FLAG_CHILDREN_FULL = 1 << 9,  /* paths were truncated to keep the run's children within `budget` */
    TRACE_FLAG_END_UNWATCHED = 1 << 10, /* the runtime would not hear of an _exit, an exec or a signal */
    TRACE_FLAG_PACKED = 1 << 11,        /* see trace_packing.h; `used` and references are as if it were not */
    TRACE_FLAG_FOLDED_EARLY = 1 << 12,  /* shallow recursion was folded to keep within `budget` */
    TRACE_FLAG_SAMPLES_YIELDED = 1 << 13, /* a thread got no signal, to leave the program its memory */
    TRACE_FLAG_CALLS_MISSING = 1 << 14,  /* some blocks or CALLS records had no room, so tallies fall short */
    TRACE_FLAG_CHAINS_MISSING = 1 << 20, /* some CHAINED_PART sites had no room */
    TRACE_FLAG_TARGETS_MISSING = 1 << 21, /* some TARGET sites had none */
};

/* All the children of a run. */
struct trace_children {
    uint64_t count;
    uint64_t unrecorded; /* those that have no trace */
    uint64_t refused;    /* those among them for which the budget had no room */
    uint64_t bytes;      /* of their traces */
};

struct trace_header {
    char magic[8];
    uint32_t version;
    uint32_t header_size; /* where the first record starts */
    uint64_t used;        /* where the last record ends */
    uint64_t file_size;   /* a shorter file has been cut */
    uint64_t budget;

    uint32_t state;  /* enum trace_state */
    uint32_t flags;  /* enum trace_flag */
    uint32_t timing; /* enum trace_timing */
    uint32_t clock;  /* enum trace_clock */
    uint32_t grow_errno;

    uint32_t pid;
    uint32_t parent_pid;
    uint32_t last_pid;      /* the system's newest pid when the process ended */
    uint64_t process_start; /* field 22 of /proc/PID/stat, which tells a reused pid */

    uint64_t ticks_per_second;
    uint64_t start_ticks;
    uint64_t start_monotonic_ns; /* CLOCK_MONOTONIC at start_ticks */
    uint64_t start_unix_ns;
    uint64_t end_ticks; /* 0 while RUNNING */

    /* What one call's pair of hooks costs, as the runtime measured it, in ticks * TRACE_COST_SCALE. */
    uint32_t counted_cost;     /* a call that is only counted */
    uint32_t timed_cost;       /* a call that is timed */
    uint32_t timed_inner_cost; /* the part of timed_cost that falls between its two timestamps */
    uint32_t detour_cost;      /* a call that is folded or truncated */

    uint64_t lost_calls;  /* calls that could not be recorded at all */
    uint64_t early_calls; /* calls made before the runtime could start, as by ifunc resolvers */

    uint32_t sample_hz;    /* asked for; 0 without sampling */
    uint32_t unwind;       /* enum trace_unwind */
    uint32_t perf_refusal; /* the first errno or TRACE_PERF value, or 0 */
    /* Under the timer sampler, a wait longer than this is on the right path even in a call that is
     * not timed. 0 if no wait is sure to be. */
    uint32_t wait_precision_ns;

    /* These two, and each thread's `pause_switch`, are all that another process may write. */
    uint64_t pause_switch; /* see trace_switch_set */
    uint64_t switch_count; /* goes up after any switch has been set from outside */

    /* A run is a process with all that it forks and executes. Those are its children. */
    uint64_t trace_id;
    uint64_t run_id; /* the trace_id of the run's first process */
    /* The run that had the wanted name, such as trace.bin, once this run had started: one that was still
     * running, or else itself. 0 if every process gets a name of its own. */
    uint64_t name_holder;
    struct trace_children children; /* when this process last looked */
    uint32_t burst; /* how many runs had the wanted name just before, one right after another */
    uint32_t end_signal;
    trace_ref places; /* the latest PLACES record */

    /* As the costs above, for a call that a block counts with a timer. */
    uint32_t inline_counted_cost, inline_timed_cost, inline_timed_inner_cost;

    uint64_t cpu_ns; /* of all the process's threads from start to end; 0 until it has ended */
    /* The node of the call that ended the process. 0 if that is not known, or if there were coroutines, whose
     * calls may be open on other paths. */
    trace_ref end_node;
    uint32_t unused;
};

enum trace_record_type {
    TRACE_RECORD_PADDING,
    TRACE_RECORD_PROPERTY,
    TRACE_RECORD_MODULE,
    TRACE_RECORD_FUNCTION,
    TRACE_RECORD_NAME,
    TRACE_RECORD_THREAD,
    TRACE_RECORD_NODES,
    TRACE_RECORD_SITES,
    TRACE_RECORD_CODE,
    TRACE_RECORD_TEXT,
    TRACE_RECORD_LABELS,
    TRACE_RECORD_MISUSE,
    TRACE_RECORD_EVENTS,
    TRACE_RECORD_SLOWEST,
    TRACE_RECORD_HEAP, /* these three only with IFLAME_ALLOC=on */
    TRACE_RECORD_ACCOUNT,
    TRACE_RECORD_HEAP_SERIES,
    TRACE_RECORD_PLACES,
    TRACE_RECORD_FILE, /* these four since version 2, for code that a compiler pass has counted */
    TRACE_RECORD_DEFINITION,
    TRACE_RECORD_LAYOUT,
    TRACE_RECORD_BLOCK,
    TRACE_RECORD_CALLEE, /* these two are in trace_calls.h */
    TRACE_RECORD_CALLS,
    TRACE_RECORD_HISTORY, /* see trace_history.h */
    TRACE_RECORD_LOCK,    /* these two are in trace_locks.h */
    TRACE_RECORD_LOCK_ACCOUNT,
    TRACE_RECORD_BREAKDOWN, /* see trace_breakdowns.h */
    TRACE_RECORD_CONSTRUCT, /* see trace_constructs.h */
};

/* Starts every record. A reader skips types that it does not know, and bytes past the fields that
 * it knows. `text_at` fields give where a record's strings start, from the start of the record. */
struct trace_record {
    uint32_t type;
    uint32_t size; /* with this header; a multiple of TRACE_ALIGNMENT */
};

/* A fact about the run. Its text is a key and a value, each ended by a zero byte. Keys may repeat:
 * "argument" (one for each of argv, in order), "host", "build" (a note that the wrapper left
 * in `module`, such as "exclude=NAME"), "compiler", "cpu", "cpu-count", "load", "tags", "rank", "ranks" and
 * "job". Keys that start with "jit-" tell of trouble with a JIT's files. */
struct trace_property {
    struct trace_record record;
    trace_ref module;
    uint32_t text_at;
};

enum trace_place {
    TRACE_PLACE_LIVE,    /* the hidden file that the process records into */
    TRACE_PLACE_HOME,    /* the name that the user sees; not in a pointer */
    TRACE_PLACE_WORKERS, /* the hidden file for children that can make none */
    TRACE_PLACE_COUNT,
};

/* A process's files. Its text is a path, or nothing, for each enum trace_place, each ended by a zero byte. */
struct trace_places {
    struct trace_record record;
    uint32_t text_at;
    uint32_t unused;
};

#define TRACE_EXTENT_MAGIC "\211EXTENT\n"

enum { TRACE_EXTENT_ALIGNMENT = 4096 };

/* A piece of one child's trace in a file of workers. That file has the header of the process that made it,
 * a PLACES record, and then extents from `file_size` up to `used`, with zeros where a child died too early.
 * A running child holds a lock on the first byte of its first extent. */
struct trace_extent {
    char magic[8];
    uint64_t size;     /* with this header; a multiple of TRACE_EXTENT_ALIGNMENT */
    uint64_t next;     /* where the same child's next extent is, or 0 */
    uint64_t first;    /* the offset in the child's trace from which on this extent holds, up to the next's */
    uint64_t first_at; /* where that byte is, from the start of the extent */
};

enum trace_module_flag { TRACE_MODULE_MAIN = 1 << 0 };

/* An executable or shared library. Its text is its absolute path. One that was loaded at several
 * addresses has a record for each. Without a build ID, the size and time identify the file. */
struct trace_module {
    struct trace_record record;
    uint32_t flags;
    uint32_t text_at;
    uint64_t bias; /* run-time address minus the address in the file's own headers */
    uint64_t file_size;
    uint64_t modified_ns;
    uint32_t build_id_size;
    uint32_t unused;
    uint8_t build_id[TRACE_BUILD_ID_MAX];
};

/* A function that was called. Addresses have their module's bias taken off; with no module they
 * are run-time addresses. `address` is what the hooks were given, which can be a PLT slot. `site`
 * is the return address of its first entry hook, so it lies in the function's real code. */
struct trace_function {
    struct trace_record record;
    trace_ref module;
    trace_ref site_module;
    uint64_t address;
    uint64_t site;
    /* Calls, by all threads, on paths that have no node. */
    uint64_t truncated_entries;
    uint64_t truncated_exits;
    uint64_t truncated_jumps;
    int64_t truncated_adopted; /* as a node's `adopted`; an older record ends before it */
};

enum trace_name_flag {
    TRACE_NAME_LOCAL = 1 << 0,
    TRACE_NAME_ZONE = 1 << 1, /* the function is a zone, and this is its name, stored at once */
};

/* A function's ELF symbol, stored when the process ends. Its text is the symbol and then, for a
 * local one, the name of its STT_FILE symbol, which may be empty; each ends with a zero byte. */
struct trace_name {
    struct trace_record record;
    trace_ref function;
    uint32_t flags;
    uint32_t text_at;
    uint32_t unused;
};

enum trace_definition_flag {
    TRACE_DEFINITION_LOCAL = 1 << 0,
    /* This copy was only for inlining. Other calls go to a definition that may not be counted. */
    TRACE_DEFINITION_EXTERNAL = 1 << 1,
    TRACE_DEFINITION_SYSTEM = 1 << 2, /* it is in a system header */
};

/* What the compiler knew of a function, whose FUNCTION record then has no address. Its text is its linkage
 * name, its name as declared, and for a local one the name of the source that was compiled. Each ends with a
 * zero byte, and the last two may be empty. */
struct trace_definition {
    struct trace_record record;
    trace_ref function;
    trace_ref file; /* a FILE record, which is a trace_text of any length */
    uint32_t line;
    uint16_t column;
    uint16_t flags; /* enum trace_definition_flag */
    uint32_t text_at;
    uint32_t unused;
};

#define TRACE_NO_FRAME UINT32_MAX

/* The frame's timer counts only the calls that came to a call which never returns. */
enum trace_frame_flag {
    TRACE_FRAME_LATE = 1 << 0,
    TRACE_FRAME_SUMMED = 1 << 1, /* its calls in some loop are counted only when that loop ends */
};

/* A machine function, or a call that was inlined into it. A parent precedes its children. */
struct trace_layout_frame {
    trace_ref function; /* 0 for a machine function that is not counted itself */
    uint32_t parent;    /* TRACE_NO_FRAME for the first */
    uint32_t timer;     /* or TRACE_NO_FRAME */
    uint32_t flags;     /* enum trace_frame_flag */
};

/* Each count of a block's word is a call of the frame, and its return. */
struct trace_credit {
    uint32_t frame, word;
};

/* What the words of one machine function's blocks mean. A block has two for each timer, its entries and its
 * exits; then one for each pulse, which is the countdown of a loop; and then one for each counter. The frames
 * are followed by the credits. */
struct trace_layout {
    struct trace_record record;
    uint32_t frame_count, credit_count;
    uint32_t timer_count, pulse_count, counter_count;
    uint32_t frames_at; /* from the start of the record */
    uint64_t code;      /* an address in the function, minus its module's bias */
};

#define TRACE_NO_PATH UINT32_MAX
enum { TRACE_FOLDS = 1, TRACE_BLOCK_OWN_BYTES = 32 };

/* The counts of one machine function on one path. They add to those of the nodes, and a frame without a node
 * is a path all the same.
 *
 * It is followed by a 32-bit link for each timer, padding to TRACE_ALIGNMENT, TRACE_BLOCK_OWN_BYTES, and its
 * words. A link is the node that the timer counts for, with TRACE_FOLDS added if its calls are folded;
 * TRACE_NO_PATH if they are truncated; or 0. */
struct trace_block {
    struct trace_record record;
    trace_ref thread, layout;
    trace_ref parent; /* a node, 0 for a root, or TRACE_NO_PATH if its calls are truncated */
    /* TRACE_NO_FRAME, or a frame that has begun a zone. `parent` is then that zone, and only the frames below
     * this one count. */
    uint32_t anchor;
};

enum trace_thread_flag {
    TRACE_THREAD_SUSPENDED = 1 << 0, /* it has found a switch off, and has recorded nothing since */
    TRACE_THREAD_LEFT_OUT = 1 << 1,  /* it was only recorded before it got a name that is not selected */
    /* A jump has left folded or truncated calls that blocks had counted. Nothing led back to them all, so
     * some are missing from the counts of jumps, and look open. */
    TRACE_THREAD_LOST_TRACK = 1 << 2,
    /* A top-level call has no node, and a TRACE_SITE_TRUNCATED has its time. Without this flag, such a site
     * outside every call holds time that the clock of some top-level call has too. */
    TRACE_THREAD_TRUNCATED_AT_TOP = 1 << 3,
};

#define TRACE_SEVERAL UINT32_MAX

/* The owner of one call tree: a thread, or several that ran one after another.
 *
 * Nodes are timed by the thread's own clock, which is the trace's minus `stopped_ticks`. */
struct trace_thread {
    struct trace_record record;
    uint32_t tid;          /* of the first thread */
    uint32_t thread_count; /* how many have used this tree */
    uint32_t running;      /* 0 once the latest has ended */
    uint32_t samplers;     /* enum trace_sampler; 0 if it was not sampled, and its waits are unknown */
    uint64_t start_ticks;
    uint64_t last_ticks;               /* the latest clock reading, by the trace's clock */
    uint64_t stopped_ticks;            /* spent on the runtime's bookkeeping, or paused */
    uint64_t unmatched_exits;          /* exit hooks for which no call was open */
    char name[TRACE_THREAD_NAME_SIZE]; /* ends in '*' where the threads' names differ */

    uint64_t waited_ticks;        /* the sum of its BLOCKED and PREEMPTED sites */
    uint64_t unplaced_wait_ticks; /* waits that are on no path, and so pass for running time */
    /* How long it had been waiting, since `last_ticks`, when the process ended with it running.
     * TRACE_UNKNOWN if the process has not ended normally. */
    uint64_t open_wait_ticks;
    uint64_t cpu_ns;       /* by its CPU clock, when it or the process ended; else 0 */
    uint64_t lost_samples; /* taken but not stored */

    uint64_t pause_switch;
    uint64_t process_pause_seen_ns; /* how long the two switches had been off when it last looked */
    uint64_t own_pause_seen_ns;
    uint64_t unrecorded_ticks; /* the part of stopped_ticks in which a switch was off */
    uint32_t flags;            /* enum trace_thread_flag */
    uint32_t vacant_us;        /* at least this long passed between its threads */

    /* An older record ends here. Either of these may be 0 for none, or TRACE_SEVERAL. */
    trace_ref creator;    /* the FUNCTION of the construct that started it; see trace_constructs.h */
    uint32_t team_number; /* 1 more than its number in OpenMP teams */
};

/* Room for `capacity` nodes of one thread, as two parallel arrays, which keeps what every call
 * touches dense. A node's trace_ref is that of its trace_node. A parent precedes its children. */
struct trace_nodes {
    struct trace_record record;
    trace_ref thread;
    uint32_t capacity;
    uint32_t nodes_at; /* from the start of the record */
    uint32_t node_stride;
    uint32_t details_at;
    uint32_t details_stride;
    uint32_t details_size; /* how much of each stride is a trace_node_details */
    uint32_t moments_at;   /* where in each stride a trace_node_moments is, or 0 */
};

/* One call path. The bytes between its end and the stride are the runtime's own. */
struct trace_node {
    uint64_t entries;   /* with the folded ones */
    uint64_t exits;     /* normal returns */
    trace_ref parent;   /* 0 for a root */
    trace_ref function; /* 0 in a slot that is not in use */
};

enum { TRACE_HISTOGRAM_BUCKETS = 32, TRACE_HISTOGRAM_STEP_BITS = 4 };

/* Durations of a path's calls, in ticks. A duration is counted in
 *     buckets[(trace_histogram_position(ticks) >> scale) % TRACE_HISTOGRAM_BUCKETS],
 * and `scale` grows as needed to keep `shortest` to `longest` within one turn of that ring.
 * Only the proportions between buckets have meaning. */
struct trace_histogram {
    uint64_t shortest;
    uint64_t longest;
    uint16_t buckets[TRACE_HISTOGRAM_BUCKETS];
    uint8_t scale;
    uint8_t halvings; /* a call adds 2^-halvings to its bucket */
    uint8_t filled;   /* 0 until a timed call has ended */
    uint8_t split;    /* some calls spent a part of their time on this path under other labels */
    uint8_t unused[4];
};

/* A node has callees without a node, or samples that are on an outer path, and no clock has measured them. */
enum { TRACE_UNTIMED_TRUNCATION = 1 };

/* A path that has been timed for this long always gets sites, and enough samples to divide its time. */
#define TRACE_LONG_PATH_NS 100000000

/* The rest of a node. Calls still open are entries + adopted - exits - jumps. Calls that were only
 * counted are entries - folded - timed_calls. Times include the cost of the hooks, and waits
 * unless they say otherwise. */
struct trace_node_details {
    uint64_t jumps;       /* calls left by longjmp, an exception or the end of their thread */
    uint64_t folded;      /* deeper recursive calls, whose time is within the outer call's */
    int64_t adopted;      /* open calls taken over at a fork or from another thread, minus those given away */
    uint64_t timed_calls; /* with those still open */
    uint64_t timed_ticks; /* without the current stretch of a call that is still running */
    uint64_t running_since;    /* when that stretch began, or 0 */
    uint64_t estimated_calls;  /* how many of the calls that were only counted a sample stands for */
    uint64_t estimated_ticks;  /* their time without waits, going by those samples */
    uint64_t truncated_ticks;  /* time in callees that have no node, or TRACE_UNTIMED_TRUNCATION */
    uint64_t timed_wait_ticks; /* the part of timed_ticks in which the thread waited, here or below */
    uint64_t waited_before;    /* the thread's waited_ticks at running_since */
    struct trace_histogram histogram;
};

#define TRACE_HAS_LIST UINT32_MAX
#define TRACE_RESUMED (UINT64_C(1) << 63)

/* When some of a node's timed calls began, by the trace's clock. */
struct trace_node_moments {
    /* Goes with `running_since`. It has TRACE_RESUMED added unless the stretch is its call's first. */
    uint64_t stretch_start;
    /* The call that is the histogram's `longest`; a start of 0 is none. An ordinal of TRACE_HAS_LIST says
     * that the node has a SLOWEST record instead, and that the start is the runtime's own. Before a call has
     * ended, the start is that of the first one to be resumed. */
    uint64_t longest_start;
    uint32_t longest_ordinal;
    uint32_t unlisted_ticks; /* the longest call that is in neither place; UINT32_MAX if that is too small */
};

#define TRACE_AT_LEAST (UINT64_C(1) << 63)

struct trace_slow_call {
    uint64_t ticks; /* 0 in a slot that is not in use */
    uint64_t start_ticks;
    /* 1 for the first call on its path, and 0 if unknown. It has TRACE_AT_LEAST added for a call that was
     * not timed, but which the sampler found open for this long. */
    uint64_t ordinal;
};

/* The longest calls of one node, in no order. */
struct trace_slowest {
    struct trace_record record;
    trace_ref thread;
    trace_ref node;
    uint32_t capacity;
    uint32_t calls_at; /* an array of trace_slow_call, from the start of the record */
};

enum trace_event_kind {
    TRACE_EVENT_CALL,           /* a timed call, or its last stretch; the subject is its node */
    TRACE_EVENT_SUSPENDED_CALL, /* an earlier stretch */
    TRACE_EVENT_BLOCKED,        /* the subject of a wait is the node that was on top, or 0 */
    TRACE_EVENT_PREEMPTED,
    TRACE_EVENT_ABOUT_BLOCKED, /* these two have the right length, but may have been earlier or in pieces */
    TRACE_EVENT_ABOUT_PREEMPTED,
    TRACE_EVENT_MARK,   /* the subject is a TEXT record, or 0 */
    TRACE_EVENT_PAUSED, /* recording was */
    /* The subject of these two is a LOCK_ACCOUNT. A hold is the part of one in which others waited. */
    TRACE_EVENT_LOCK_WAIT,
    TRACE_EVENT_LOCK_HOLD,
};

/* The events that a thread has lost so far. */
struct trace_losses {
    uint64_t overwritten_until; /* none of the overwritten ones ended after this tick */
    uint64_t overwritten;
    uint64_t dropped; /* at other times */
};

enum { TRACE_ONE_EVENT = 1 << 16, TRACE_NODE_UNIT = 8 };

/* A chunk of one thread's timeline, which may be used again and again. Its last 8 bytes repeat `sequence`;
 * if the two differ, it was read while it was being emptied.
 *
 * An event is a few unsigned LEB128 numbers, of which the last is its duration. Differences are from the end
 * of the chunk's previous event, and from the node of its previous short form; both start as 0. Signed ones
 * are doubled, and complemented if negative.
 *     Long form:  0, kind, subject, the signed difference of its end, duration.
 *     Short form: 1 + 2 * the signed difference of its node / TRACE_NODE_UNIT + E, a difference, duration.
 * The short form is a TRACE_EVENT_CALL. The difference is of its end if E is 1, and of its start if E is 0.
 */
struct trace_events {
    struct trace_record record;
    trace_ref thread;
    uint32_t events_at;         /* from the start of the record */
    uint64_t sequence;          /* among the thread's chunks, from 1; 0 before its first use */
    uint64_t closed_ticks;      /* when it took its last event, or 0 while it may take more */
    struct trace_losses losses; /* the greatest among a thread's chunks hold */
    uint32_t filled;            /* its events' bytes, plus TRACE_ONE_EVENT for each */
    uint32_t unused;
};

/* Room for `capacity` sites of one thread. A site's trace_ref is that of its trace_site. */
struct trace_sites {
    struct trace_record record;
    trace_ref thread;
    uint32_t capacity;
    uint32_t sites_at; /* from the start of the record */
    uint32_t site_stride;
};

enum trace_site_kind {
    TRACE_SITE_UNUSED,
    TRACE_SITE_SAMPLE,     /* samples at the instruction at `address` */
    TRACE_SITE_CALLER,     /* an unwound frame; `address` is within its call instruction */
    TRACE_SITE_LOST_CHAIN, /* stands for the frames that unwinding could not reach */
    TRACE_SITE_PROFILER,   /* samples inside the hooks */
    TRACE_SITE_BLOCKED,    /* time asleep or waiting; `address` is the target of a call through a pointer */
    TRACE_SITE_PREEMPTED,  /* time spent runnable, but without a processor */
    TRACE_SITE_TRUNCATED,  /* stands for calls without a node, at any depth; `code` is their FUNCTION, or 0 */
    TRACE_SITE_ROUGH,      /* samples for whose instructions there was no room */
    TRACE_SITE_LINK,       /* these four are in trace_chains.h */
    TRACE_SITE_CHAINED_CALLS,
    TRACE_SITE_CHAINED_PART,
    TRACE_SITE_TARGET,
};

/* What the sampler found while a path was the top of the shadow stack. Unwound frames make a tree
 * of sites below the node, from the machine frame of the node's function inwards. */
struct trace_site {
    uint64_t address; /* without the bias if `code` is a module, and a run-time address otherwise */
    uint64_t count;   /* of samples or waits; 0 for a CALLER or LOST_CHAIN */
    uint64_t ns;      /* the time that they stand for */
    trace_ref parent; /* a node, or an earlier site, of the same thread; 0 outside every call */
    trace_ref code;   /* a MODULE or CODE record, or 0; but see TRACE_SITE_TRUNCATED */
    uint32_t kind;    /* enum trace_site_kind; set last */
    trace_ref call;   /* for a SAMPLE or BLOCKED site, the trace_call that was being made, or 0 */
};

/* A named piece of code that no symbol table tells of. Its text is its name. With no module it was
 * generated at run time, and `address` is a run-time address. */
struct trace_code {
    struct trace_record record;
    trace_ref module;
    uint32_t text_at;
    uint64_t address;
    uint64_t size; /* or 0 if unknown */
};

/* The bounds on what a program passes to iflame.h. */
enum {
    TRACE_LONGEST_TEXT = 255, /* in bytes */
    TRACE_MOST_NAMES = 4096,  /* of zones, and again of marks */
    TRACE_MOST_LABEL_KEYS = 16,
    TRACE_MOST_LABEL_VALUES = 256, /* of one key */
    TRACE_MOST_LABEL_SETS = 1024,
    TRACE_DEEPEST_ZONES = 65536,
    TRACE_MOST_HEAPS = 64,
    TRACE_MOST_TYPES = 2048, /* of all heaps together */
};

/* Stands for the names and values past those bounds. */
#define TRACE_OTHER_TEXT "[other]"

/* A string of the program's, which other records refer to. */
struct trace_text {
    struct trace_record record;
    uint32_t text_at;
    uint32_t unused;
};

struct trace_label {
    trace_ref key, value; /* TEXT records */
};

/* A set of labels. A node with no parent may have one as its `function`. It then stands for no call,
 * and is the root of the paths and sites that its thread had under these labels. */
struct trace_labels {
    struct trace_record record;
    uint32_t count;
    uint32_t labels_at; /* an array of trace_label, from the start of the record */
};

enum trace_misuse_kind {
    TRACE_MISUSE_NO_NAME,
    TRACE_MISUSE_LONG_TEXT,
    TRACE_MISUSE_ZONE_NAMES, /* these five: calls past one of the bounds */
    TRACE_MISUSE_MARK_NAMES,
    TRACE_MISUSE_LABEL_KEYS,
    TRACE_MISUSE_LABEL_VALUES,
    TRACE_MISUSE_LABEL_SETS,
    TRACE_MISUSE_ZONE_NOT_BEGUN,
    TRACE_MISUSE_ZONE_NOT_ENDED,
    TRACE_MISUSE_ZONE_DEPTH,
    TRACE_MISUSE_LABEL_IGNORED, /* no room for it, or set by a signal handler amid another change */
    TRACE_MISUSE_HEAP_NAMES,    /* these two: calls past one of the bounds */
    TRACE_MISUSE_TYPE_NAMES,
    TRACE_MISUSE_HEAP_IGNORED, /* an allocation in a declared heap that has no room for its record */
    TRACE_MISUSE_KINDS = 16,
};

/* How often the program misused iflame.h. A trace has one of these at most. */
struct trace_misuse {
    struct trace_record record;
    uint64_t counts[TRACE_MISUSE_KINDS];
};

enum trace_heap_state {
    TRACE_HEAP_OBSERVED,
    TRACE_HEAP_PARTLY_OBSERVED, /* its counts are lower bounds */
    TRACE_HEAP_UNOBSERVED,      /* its counts are unknown, and not zero */
};

/* Why the process's allocator was not observed in full. */
enum trace_heap_obstacle {
    TRACE_OBSTACLE_NONE,
    TRACE_OBSTACLE_PROCESSOR,    /* the runtime cannot divert calls on this one */
    TRACE_OBSTACLE_NOT_FOUND,    /* no module defines the function */
    TRACE_OBSTACLE_CODE,         /* the function's first instructions cannot be moved */
    TRACE_OBSTACLE_REFUSED,      /* the system would not let code be changed; see `obstacle_errno` */
    TRACE_OBSTACLE_THREADS,      /* libiflame.so was loaded after threads had started: preload it */
    TRACE_OBSTACLE_PROBE_FAILED, /* a trial allocation went past the runtime, as under valgrind */
    TRACE_OBSTACLE_INLINED,      /* the compiler has copied the program's own allocator into its callers */
    TRACE_OBSTACLE_NO_ROOM,      /* for the table of blocks */
};

enum trace_heap_flag {
    TRACE_HEAP_DECLARED = 1 << 0,   /* by iflame_heap_*; without it, this is the heap of malloc and new */
    TRACE_HEAP_LATE = 1 << 1,       /* blocks from before the trace are unknown: a fork, or a late runtime */
    TRACE_HEAP_SERIES_CUT = 1 << 2, /* there was no room for a HEAP_SERIES record after its last one */
};

enum { TRACE_SIZE_CLASSES = 48 };

/* The blocks of one heap for which trace_size_class_of gives one number. Each greatest value has its own
 * moment. A realloc takes a block out of one class, and is an allocation in another. */
struct trace_size_class {
    uint64_t allocations, bytes; /* these two only grow */
    uint64_t live_blocks, live_bytes;
    uint64_t greatest_blocks, greatest_bytes;
};

/* One heap. A trace has the one of malloc if and only if IFLAME_ALLOC was on, and one more for each name
 * given to iflame_heap_*. A declared heap often lies within blocks of another, and each has its own peak.
 *
 * Its allocations, bytes and live bytes are the sums over its size classes, and also over its accounts. In a
 * live or killed process those can disagree by the calls that were in progress.
 *
 * Its text is three strings, each ended by a zero byte: its name ("malloc" unless it is declared), the path
 * of the module that holds the allocator, and the function that met the obstacle. The last two may be empty.
 */
struct trace_heap {
    struct trace_record record;
    uint32_t text_at;
    uint32_t flags;    /* enum trace_heap_flag */
    uint32_t state;    /* enum trace_heap_state */
    uint32_t obstacle; /* enum trace_heap_obstacle */
    uint32_t obstacle_errno;
    uint32_t class_count;
    uint32_t classes_at; /* an array of trace_size_class, from the start of the record */
    uint32_t class_stride;

    uint64_t live_blocks, greatest_blocks;
    uint64_t greatest_bytes; /* the peak */
    uint64_t peak_ticks;     /* when it was first reached, by the trace's clock */
    uint64_t peak_number;    /* how many times it has risen */

    /* Losses, which only grow. */
    uint64_t untracked_blocks, untracked_bytes; /* no room in the table: allocated, but in no live count */
    uint64_t paused_allocations;                /* made while recording was off, and in no other count */
    uint64_t unknown_frees;                     /* of blocks that were not in the table; harmless */
    uint64_t missed_frees; /* a live block's address was given out again; it counts as freed then */
};

enum trace_account_flag {
    TRACE_ACCOUNT_TRUNCATED = 1 << 0, /* it is for the paths below `node` that had no room */
};

/* What one path has allocated itself, without its callees, in one heap and under one type name. A realloc
 * frees the old block from its account, and is an allocation of the new size by its caller; in version 1, by
 * the path that began the block. A reader adds up the accounts of one path. */
struct trace_account {
    struct trace_record record;
    trace_ref heap;
    trace_ref type;   /* a TEXT record, or 0 */
    trace_ref thread; /* or 0, if it has no record or the account is shared for lack of room */
    trace_ref node;   /* of that thread, and maybe the root of a set of labels; 0 outside every call */
    uint32_t flags;   /* enum trace_account_flag */
    uint32_t unused;
    uint64_t allocations, bytes; /* these two only grow */
    uint64_t live_blocks, live_bytes;
    /* Read these through trace_account_bytes_at_peak. Each has a turn in its low TRACE_TURN_BITS. Above that,
     * one has a `peak_number`, and the other the signed change of `live_bytes` since that peak, which holds
     * only if the turns are equal. So a new peak touches no account. */
    uint64_t peak_stamp, peak_change;
};

enum { TRACE_TURN_BITS = 16 };

/* Live bytes during one step of time. Both have 1 added. Either is 0 if nothing has happened in the step,
 * which then has the `last` of the step before. `greatest` leaves out the value that the step began with. */
struct trace_heap_point {
    uint64_t greatest, last;
};

/* A stretch of one heap's live bytes over time. Each stretch is as long as all the time before it, so there
 * are a few dozen at most, in order. One in which nothing happened is left out. A heap starts at 0 bytes. */
struct trace_heap_series {
    struct trace_record record;
    trace_ref heap;
    uint32_t count;
    uint32_t points_at; /* an array of trace_heap_point, from the start of the record */
    uint32_t unused;
    uint64_t start_ticks; /* of the first point, by the trace's clock */
    uint64_t step_ticks;
};

static inline bool trace_is_child(const struct trace_header *header)
{
    return header->run_id != header->trace_id;
}

/* The count in a timer's entries or in a pulse, whose low 16 bits count down to the rest. */
static inline uint64_t trace_countdown_count(uint64_t word)
{
    return (word >> 16) - (uint64_t)(int16_t)word;
}

/* The count in a timer's exits, whose highest bit is the runtime's own. */
static inline uint64_t trace_exit_count(uint64_t word)
{
    return word << 1 >> 1;
}

/* Class N has the sizes above 2^(N-1) up to 2^N. The first has 0 as well, and the last all greater ones. */
static inline uint32_t trace_size_class_of(uint64_t size)
{
    uint32_t bits = size <= 1 ? 0 : 64U - (uint32_t)__builtin_clzll(size - 1);
    return bits < TRACE_SIZE_CLASSES ? bits : TRACE_SIZE_CLASSES - 1;
}

/* The account's share of its heap's `greatest_bytes`. */
static inline uint64_t trace_account_bytes_at_peak(const struct trace_account *account, uint64_t peak_number)
{
    bool has_changed = account->peak_stamp >> TRACE_TURN_BITS >= peak_number &&
                       (uint16_t)account->peak_stamp == (uint16_t)account->peak_change;
    uint64_t change = has_changed ? (uint64_t)((int64_t)account->peak_change >> TRACE_TURN_BITS) : 0;
    return (int64_t)(account->live_bytes - change) > 0 ? account->live_bytes - change : 0;
}

/* A switch turns recording off and on, and keeps the time that it has been off, in one word so that any
 * process can set it at any moment. Its lowest bit is set while it is off. The rest is that time while it
 * is on, and CLOCK_MONOTONIC minus that time while it is off. */
static inline bool trace_switch_is_off(uint64_t word)
{
    return word & 1;
}

static inline uint64_t trace_switch_off_ns(uint64_t word, uint64_t now_ns)
{
    if (!trace_switch_is_off(word))
        return word >> 1;
    return now_ns > word >> 1 ? now_ns - (word >> 1) : 0;
}

static inline void trace_switch_set(uint64_t *word, bool off,
                                    uint64_t now_ns) /* NOLINT(readability-non-const-parameter) */
{
    uint64_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (trace_switch_is_off(old) != off &&
           !__atomic_compare_exchange_n(word, &old, (now_ns > old >> 1 ? now_ns - (old >> 1) : 0) << 1 | off,
                                        true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* How long a thread's recording has been off since it last looked, taking the two switches to overlap. */
static inline uint64_t trace_thread_unseen_pause_ns(const struct trace_thread *thread,
                                                    uint64_t process_switch, uint64_t own_switch,
                                                    uint64_t now_ns)
{
    uint64_t process = trace_switch_off_ns(process_switch, now_ns);
    uint64_t own = trace_switch_off_ns(own_switch, now_ns);
    process = process > thread->process_pause_seen_ns ? process - thread->process_pause_seen_ns : 0;
    own = own > thread->own_pause_seen_ns ? own - thread->own_pause_seen_ns : 0;
    return process > own ? process : own;
}

/* Maps ticks onto a scale with 16 even steps to each power of two. */
static inline uint32_t trace_histogram_position(uint64_t ticks)
{
    if (ticks < (1U << TRACE_HISTOGRAM_STEP_BITS))
        return (uint32_t)ticks;
    uint32_t shift = 63U - (uint32_t)__builtin_clzll(ticks) - TRACE_HISTOGRAM_STEP_BITS;
    return (shift << TRACE_HISTOGRAM_STEP_BITS) + (uint32_t)(ticks >> shift);
}

/* The fewest ticks at a position; UINT64_MAX past the last one. */
static inline uint64_t trace_histogram_ticks(uint32_t position)
{
    uint32_t steps = 1U << TRACE_HISTOGRAM_STEP_BITS;
    if (position < steps)
        return position;
    if (position > trace_histogram_position(UINT64_MAX))
        return UINT64_MAX;
    return (uint64_t)(steps + position % steps) << (position / steps - 1);
}

_Static_assert(sizeof(struct trace_header) == 280, "released layout");
_Static_assert(sizeof(struct trace_places) == 16, "released layout");
_Static_assert(sizeof(struct trace_extent) == 40, "released layout");
_Static_assert(sizeof(struct trace_property) == 16, "released layout");
_Static_assert(sizeof(struct trace_module) == 112, "released layout");
_Static_assert(offsetof(struct trace_function, truncated_adopted) == 56, "released layout");
_Static_assert(sizeof(struct trace_name) == 24, "released layout");
_Static_assert(sizeof(struct trace_definition) == 32, "released layout");
_Static_assert(sizeof(struct trace_layout) == 40, "released layout");
_Static_assert(sizeof(struct trace_block) == 24, "released layout");
_Static_assert(offsetof(struct trace_thread, creator) == 152, "released layout");
_Static_assert(sizeof(struct trace_nodes) == 40, "released layout");
_Static_assert(sizeof(struct trace_node) == 24, "released layout");
_Static_assert(sizeof(struct trace_node_details) == 176, "released layout");
_Static_assert(sizeof(struct trace_node_moments) == 24, "released layout");
_Static_assert(sizeof(struct trace_slow_call) == 24, "released layout");
_Static_assert(sizeof(struct trace_slowest) == 24, "released layout");
_Static_assert(sizeof(struct trace_events) == 64, "released layout");
_Static_assert(sizeof(struct trace_sites) == 24, "released layout");
_Static_assert(sizeof(struct trace_site) == 40, "released layout");
_Static_assert(sizeof(struct trace_code) == 32, "released layout");
_Static_assert(sizeof(struct trace_text) == 16, "released layout");
_Static_assert(sizeof(struct trace_labels) == 16, "released layout");
_Static_assert(sizeof(struct trace_misuse) == 136, "released layout");
_Static_assert(sizeof(struct trace_size_class) == 48, "released layout");
_Static_assert(sizeof(struct trace_heap) == 120, "released layout");
_Static_assert(sizeof(struct trace_account) == 80, "released layout");
_Static_assert(sizeof(struct trace_heap_series) == 40, "released layout");

#endif
