/* A run is what one input says about one process: its threads, its modules, and how it was recorded. A saved
 * trace can also hold a run that is the sum of several.
 *
 * Texts and arrays belong to the profile's arena. A text that is unknown is NULL, and a number that is
 * unknown is 0 unless a flag says otherwise. */
#ifndef IFLAME_POST_MODEL_RUN_H
#define IFLAME_POST_MODEL_RUN_H

#include "post/model/heap.h"
#include "post/model/paths/labels.h"
#include "post/model/paths/tree.h"
#include "post/model/timeline.h"

enum run_ending {
    RUN_ENDING_UNKNOWN,
    RUN_STILL_RUNNING,
    RUN_EXITED,
    RUN_EXECUTED, /* replaced itself with another program */
    RUN_SNAPSHOT, /* a copy that was made while it ran */
    RUN_DIED,     /* by a signal */
};

enum run_timing { RUN_TIMING_UNKNOWN, RUN_TIMING_AUTO, RUN_TIMING_ALL, RUN_TIMING_OFF };

struct run_word {
    const char *key;    /* for programs; NULL if unknown */
    const char *phrase; /* for people */
};

extern const struct run_word run_ending_infos[]; /* for each enum run_ending */
extern const struct run_word run_timing_infos[]; /* for each enum run_timing */

struct run_module {
    const char *path;
    const char *build_id; /* in hexadecimal */
    const char *problem;  /* why it gave no names or lines ("rebuilt since the run"), or NULL if usable */
    bool is_main;
};

struct run_sampling {
    uint32_t hz;           /* asked for; 0 if the run was not sampled */
    bool without_hooks;    /* built with --iflame-no-hooks */
    const char *unwind;    /* "off", "fp", "dwarf" */
    uint32_t perf_threads; /* how many trees each sampler served */
    uint32_t timer_threads;
    const char *perf_refusal;  /* why the timer took over, as a phrase, or NULL */
    uint64_t samples;          /* on a path */
    uint64_t profiler_samples; /* inside the hooks */
    uint64_t profiler_ns;      /* what those stand for */
    uint64_t outside_samples;  /* outside every instrumented call, and left out */
    uint64_t lost_samples;
    uint64_t wait_precision_ns; /* under the timer: see trace_header */
    uint64_t unplaced_wait_ns;  /* waits that pass for running time */
    uint64_t cpu_ns;            /* by the process's own clock; 0 if that cannot be compared with the paths */
    uint64_t unplaced_cpu_ns;   /* the part of that which is on no path, and is not the profiler's */
};

/* What is known of when its time was spent, which the spells of its paths tell; see paths/spells.h. */
struct run_history {
    uint64_t grain_ns;  /* how far merging may have moved time; 0 if there are no spells to go by */
    uint64_t lost_ns;   /* time that has no spell, for lack of room or of a sampler */
    uint64_t offset_ns; /* of its start, on the axis that it shares with the other runs of a report */
    bool is_range;      /* it has been cut to `duration_ns` from `since_ns` on, and so has no counts */
};

/* A thread owns one call tree. One that had labels has a tree for each set, and so is several of these
 * structs, called its parts. They are neighbours in the list: first what it did without labels, even if that
 * is nothing. All have its name, id, creator and thread count; only the first has its stack and timeline. */
struct thread {
    struct thread *next;
    const struct run *run;
    const struct label_set *labels; /* NULL for a first or only part */
    const char *name;
    const char *heading;   /* what an imported profile calls it, or NULL for its name and id */
    bool is_unknown;       /* it holds the stacks for which an imported profile names no thread */
    uint32_t tid;          /* of the first thread */
    uint32_t thread_count; /* how many shared the tree; 0 for one that only holds truncated calls' counts */

    uint32_t team_number; /* 1 more than its number in OpenMP teams; 0 for none, and UINT32_MAX for several */

    /* The path that created it, as frames from the outermost; none if that is unknown. */
    const uint32_t *creator;
    uint32_t creator_depth;

    /* Its open calls at the end of the input, as frames from the outermost; none if it had ended. */
    const uint32_t *stack;
    uint32_t stack_depth;

    uint64_t sample_ns; /* the time that one of its samples stands for, on average */

    struct timeline *timeline; /* NULL unless the input has one and the reader was asked for it */

    const struct lock_use *lock_uses; /* in no order; several may have the same lock and path */

    struct tree tree;      /* has no nodes once it is gathered into a view */
    struct tree site_tree; /* see transform/call_sites.h; has no nodes unless it was read beside `tree` */
    /* For a thread of a run that gives times, the counted thread that did the same work, or NULL. */
    const struct thread *counterpart;
    bool selected;        /* by --thread and --label, and so gathered */
    struct measures sums; /* of its tree, noted when it is gathered; without durations */
};

/* What METRIC_AMOUNT stands for. */
struct unit {
    const char *name; /* "samples", "cycles", "inuse_space"; NULL if the run has no amounts */
    bool is_bytes;
    uint32_t decimals; /* amounts are multiplied by ten to this power, to keep their fractions */
};

/* For a run that comes from a saved trace, or goes into one. */
struct run_saved {
    const char *origin;         /* the input that it was first saved from; NULL for any other run */
    const char *selection;      /* the options that chose and shaped its paths then */
    bool raw_times;             /* its times hold the profiler's own cost */
    bool preemption_by_samples; /* as in the times_source that was joined to it */
    uint64_t merged_runs;   /* how many it is the sum of, or 0. Its process and start are the first one's. */
    uint64_t merged_starts; /* how many of those were not children of others */
    uint64_t merged_jobs;   /* and how many of these were rank 0 of a job */
    /* The warnings of an old file that quote command lines, and their text once it is revealed. */
    const struct command_line *quoted_commands;
    const char *shown_quotation;
};

/* Starts the build note of code that was compiled without a pass. */
#define CALLED_HOOKS_NOTE "called-hooks="

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): runs are few, and fields go by topic */
struct run {
    struct run *next;
    const char *input;   /* the file's path, as the user gave it */
    const char *format;  /* "iflame trace, version 1" */
    uint64_t input_size; /* in bytes */
    bool is_imported;    /* another tool wrote it */
    struct unit unit;
    struct run_saved saved;
    uint32_t default_metrics; /* has the bit of the metric that its file wants shown first, if any */
    bool has_line_frames;     /* its functions are split by line at every level, as "parse:12" */

    /* What outputs call it: the program alone, until runs_reveal_arguments() adds the arguments. */
    const char *command;
    const char *shown_arguments; /* those alone, joined by spaces; NULL until then, or if they are unknown */
    const struct command_line *command_line; /* opaque, since it may hold a password */

    const char *host;
    const char *compiler; /* those that signed its instrumented modules, sorted and joined by "; " */
    const char *cpu;      /* the processor's model */
    uint32_t cpu_count;   /* how many it was allowed to run on */
    bool knows_load;
    double load;              /* the system's one-minute load average at the start */
    const struct label *tags; /* sorted by key */
    size_t tag_count;
    bool has_rank; /* it is one process of a parallel job, or a child of one */
    uint32_t rank;
    uint32_t rank_count;
    const char *job; /* the launcher's name for that job */
    uint32_t pid;
    uint32_t parent_pid;
    bool forked; /* began at a fork, with its parent's calls open */
    uint64_t start_unix_ns;
    uint64_t start_monotonic_ns;
    uint64_t duration_ns; /* wall time, up to the last sign of life if it has no end */
    /* The path of a snapshot that was subtracted, and when after the start it was taken. The duration and
     * all that was measured are then from that moment on; a timeline still counts from the start. */
    const char *since;
    uint64_t since_ns;
    enum run_ending ending;
    bool end_unknown;          /* it went on unseen after its last sign of life, as until kill -9 */
    uint64_t paused_ns;        /* the part of the duration in which the whole process was not recorded */
    bool is_paused;            /* at the end */
    uint32_t threads_left_out; /* trees whose threads had recording switched off, at the end */

    enum run_timing timing;
    const char *clock;      /* "cycle counter", "CLOCK_MONOTONIC" */
    double counted_cost_ns; /* what the hooks cost for a call that is only counted */
    double timed_cost_ns;   /* and for one that is timed */
    bool counts_inline;     /* most of its functions were compiled by a pass */
    bool knows_overhead;
    uint64_t overhead_ns; /* the profiler's estimated cost, summed over threads */

    struct run_sampling sampling;
    struct run_history history;

    struct heap *heaps; /* that of malloc first; NULL unless IFLAME_ALLOC was on */

    uint64_t budget;          /* in bytes */
    uint64_t truncated_calls; /* counted for their function, but on no path */
    uint64_t lost_calls;      /* not counted at all */
    uint64_t lost_children;   /* processes of the same start that have no trace, as far as this one knew */

    struct run_module *modules;
    size_t module_count;
    const char **build_notes; /* "exclude=NAME", "called-hooks=gcc-12" */
    size_t build_note_count;

    bool is_one_of_many;    /* so its threads are known by their names alone, and not by their ids */
    struct thread *threads; /* in the order they were added */
    struct thread *last_thread;
};

/* Declares `each_run` and `each_thread`, and walks every part of every thread in a list of runs. These are
 * two loops, so do not `break` out. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are names */
#define FOR_EACH_THREAD(each_run, each_thread, runs)                                                         \
    for (const struct run *each_run = (runs); each_run; each_run = each_run->next)                           \
        for (struct thread *each_thread = each_run->threads; each_thread; each_thread = each_thread->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The same thread's next part, or NULL. */
static inline struct thread *thread_next_part(const struct thread *part)
{
    return part->next && part->next->labels ? part->next : NULL;
}

/* An imported profile that tells of no threads has its paths in one that stands for them all. */
static inline bool thread_is_known(const struct run *run, const struct thread *thread)
{
    return !run->is_imported || thread->tid || thread->name;
}

/* For a thread's first part: whether any part is selected, and what those add up to. False for other parts,
 * so that a walk over a run's list meets each thread once. `sums` may be NULL. */
bool thread_selected_sums(const struct thread *thread, struct measures *sums);

/* Whether the thread's part with these labels is selected. `labels` is that part's own pointer, as a path of
 * the thread's timeline has it. */
bool thread_part_is_selected(const struct thread *thread, const struct label_set *labels);

/* Whether it is a sum that iflame-fleet pulled, the only kind of run that is iflame's own and of no process.
 * It knows the names of its programs, but neither their arguments nor their heaps. */
static inline bool run_is_pulled(const struct run *run)
{
    return run->saved.origin && !run->is_imported && !run->pid;
}

/* Whether any of its code was compiled without a pass. */
bool run_has_called_hooks(const struct run *run);

/* Whether its process is gone without a normal end that the recorder saw. */
static inline bool run_may_have_died(const struct run *run)
{
    return run->ending == RUN_DIED || (run->ending == RUN_ENDING_UNKNOWN && run->pid && !run->is_imported);
}

/* The file that it first came from, which tells it from the other runs of a saved trace. */
static inline const char *run_origin(const struct run *run)
{
    return run->saved.origin ? run->saved.origin : run->input;
}

/* What a report is headed with. */
static inline const char *run_title(const struct run *run)
{
    return run->command ? run->command : run->input;
}

/* How many runs it stands for, and the same for a list of them. */
static inline uint64_t run_merged_count(const struct run *run)
{
    return run->saved.merged_runs ? run->saved.merged_runs : 1;
}
uint64_t count_merged_runs(const struct run *runs);

/* How many times over a sum holds the same work. The ranks of a job, a parent and its children, and different
 * commands are parts of one piece of work. */
uint64_t run_repetitions(const struct run *run);

/* The part of its process's life that it covers. */
struct stretch run_stretch(const struct run *run);

/* The shortest stretch of time that its spells can tell from the next. */
uint64_t run_resolution_ns(const struct run *run);

/* How many threads it recorded, selected or not. */
uint64_t run_thread_count(const struct run *run);

/* Threads that ran one after another share a tree, so a range cannot tell how many of them it had. */
bool run_may_count_absent_threads(const struct run *run);

/* The file name of the main executable, or NULL. */
const char *run_executable(const struct run *run);

/* Gives a run its command line, once it has its modules, threads and heaps. `name` is argv[0], and
 * `arguments` the other words, each after a space. Both must live as long as the run. */
void run_set_command(struct arena *arena, struct run *run, const char *name, const char *arguments);

/* Lets outputs show the arguments of a list of runs. Only for a user who has asked to see them. */
void runs_reveal_arguments(struct arena *arena, struct run *runs);

/* Whether it had arguments that were left out when it was saved. */
bool run_lost_arguments(const struct run *run);

/* Whether two runs are known to differ in their arguments, or in any word of their commands. Runs that were
 * saved without their arguments can be compared only if they were saved together. */
bool run_arguments_differ(const struct run *a, const struct run *b);
bool run_commands_differ(const struct run *a, const struct run *b);

/* Whether both had arguments, and cannot be compared for that reason. */
bool run_arguments_may_differ(const struct run *a, const struct run *b);

/* "perf", "timer", "perf and timer", or NULL if no thread was sampled. */
const char *sampler_name(const struct run_sampling *sampling);

/* With the lost ones, and those that are on no path. */
uint64_t samples_taken(const struct run_sampling *sampling);

/* Whether so many were lost that shares of time may be off. */
bool sample_loss_is_notable(const struct run_sampling *sampling);

/* A hash of a part's process, thread and labels, which stays the same while its trace grows. */
uint64_t thread_identity(const struct thread *thread);

/* Names its process for people: "rank 3", or "app (pid 42 on node7)". The caller frees the text. */
char *process_label(const struct run *run);

/* Names a thread for people: "worker (tid 42)" or "app (tid 43, OpenMP thread 1)". The caller frees the text.
 */
char *thread_label(const struct thread *thread);

/* Whether the program has not named the thread, which then goes by the name of the executable. */
bool thread_has_default_name(const struct thread *thread);

/* Frees the trees of a list of runs. */
void runs_free_trees(const struct run *runs);

#endif
