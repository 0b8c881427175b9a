/* A trace in memory. Each record of the file becomes an *entry*: it has been checked, its references are
 * pointers, and its arrays are plain ones. runtime/trace_format.h explains the records' fields.
 *
 * The trace owns all that its entries point to, and needs its input no more. A record that makes no sense is
 * left out, and noted as damage. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_ENTRIES_H
#define IFLAME_POST_READ_RECORDED_FILE_ENTRIES_H

#include "post/read/recorded/file/slots.h"
#include "post/support/cursor.h"
#include "post/support/map.h"
#include "runtime/trace_breakdowns.h"
#include "runtime/trace_calls.h"
#include "runtime/trace_chains.h"
#include "runtime/trace_constructs.h"
#include "runtime/trace_history.h"
#include "runtime/trace_locks.h"

/* Starts each entry that other records can refer to. */
struct record_entry {
    void *next; /* of the same type, in the order of the file */
    uint32_t type;
    uint32_t index; /* among those of its type */
    trace_ref ref;
};

struct property_entry {
    struct record_entry entry;
    const char *key, *value;
};

struct module_entry {
    struct record_entry entry;
    struct trace_module record;
    const char *path;
};

struct function_entry {
    struct record_entry entry;
    struct trace_function record;
    const struct module_entry *module, *site_module; /* or NULL */
    const char *stored_name, *stored_unit_name;      /* or NULL */
    bool stored_as_local;
    bool is_zone;
    const struct construct_entry *construct; /* or NULL */
    /* What a compiler pass knew of it, beside those names. */
    bool has_definition;
    struct trace_definition definition;
    const char *source_name, *file; /* or NULL */
};

struct construct_entry {
    struct trace_construct record;
    const struct function_entry *parent; /* an earlier construct's, or NULL */
    const struct function_entry *opener; /* or NULL */
    const struct function_entry **steps; /* none is a construct's */
    const struct trace_step *step_records;
    const struct labels_entry *labels; /* or NULL */
    const char *file;                  /* or NULL */
    uint32_t depth;                    /* how many parents it has */
};

struct layout_frame {
    struct trace_layout_frame record;
    struct function_entry *function; /* or NULL */
};

struct layout_entry {
    struct record_entry entry;
    struct trace_layout record;
    const struct layout_frame *frames; /* at least one */
    const struct trace_credit *credits;
    /* From its CALLS record, if it has one. */
    uint32_t first_call, call_count; /* among the trace's */
    const struct trace_tally *tallies;
    uint32_t tally_count, last_call_word;
    const struct module_entry *module; /* or NULL */
    bool is_outlined;                  /* see trace_tally */
};

struct callee_entry {
    struct record_entry entry;
    const struct module_entry *module; /* or NULL */
    const char *name;
};

struct call_entry {
    struct trace_call record; /* its line has no flag */
    const struct layout_entry *layout;
    const struct callee_entry *callee; /* or NULL */
    const char *file;                  /* or NULL */
    trace_ref ref;
    bool is_local, is_excluded;
    bool is_made; /* a count or a site tells of it */
};

/* How often one block has made a call. */
struct call_count {
    uint64_t count;
    trace_ref block;
    uint32_t call; /* an index in the trace's `calls` */
    uint32_t node; /* of the caller, or MAP_ABSENT if it was truncated */
    bool is_last;  /* of the block's calls that may wait, and its caller is still open */
};

static inline uint64_t layout_word_count(const struct trace_layout *layout)
{
    return 2 * (uint64_t)layout->timer_count + layout->pulse_count + layout->counter_count;
}

struct code_entry {
    struct record_entry entry;
    struct trace_code record;
    const struct module_entry *module; /* or NULL */
    const char *name;
};

/* A TEXT or FILE record. */
struct text_entry {
    struct record_entry entry;
    const char *text;
};

struct labels_entry {
    struct record_entry entry;
    uint32_t count; /* at least 1 */
    const char *keys[TRACE_MOST_LABEL_KEYS], *values[TRACE_MOST_LABEL_KEYS];
};

struct series_entry {
    struct series_entry *next; /* of the same heap */
    struct trace_heap_series record;
    const struct trace_heap_point *points;
};

/* Once a snapshot has been subtracted, a greatest value may be HEAP_UNKNOWN. */
struct heap_entry {
    struct record_entry entry;
    struct trace_heap record;
    const char *name, *allocator, *function;
    struct trace_size_class classes[TRACE_SIZE_CLASSES];
    struct series_entry *first_series, *last_series;
    uint64_t earlier_live_bytes; /* at that snapshot */
};

struct account_entry {
    struct account_entry *next; /* of the same thread, or of none; the latest comes first */
    struct trace_account record;
    const struct heap_entry *heap;
    const char *type; /* or NULL */
    uint64_t peak_bytes;
    trace_ref ref;
};

struct lock_entry {
    struct record_entry entry;
    struct trace_lock record;
    const struct module_entry *module;   /* or NULL */
    struct lock_account_entry *accounts; /* the latest comes first, and the lock's own tally last */
    struct lock_entry *next_of_thread;
};

/* locks/tallies.h and locks/locks.h fill in the last four fields. */
struct lock_account_entry {
    struct record_entry entry;
    struct trace_lock_account record;
    const struct lock_entry *lock;
    struct thread_entry *thread; /* or NULL */
    struct lock_account_entry *next_of_lock, *next_of_thread;
    bool is_waiting, is_holding; /* at the end */
    uint64_t open_ns;            /* and for how long */
};

/* One path of a thread's call tree. */
struct node_entry {
    const struct packed_slot *slot;
    trace_ref ref;   /* its own, or that of the block whose frame it is */
    uint32_t parent; /* a lower index, or MAP_ABSENT if the trace lacks it */
};

struct block_entry {
    struct trace_block record;
    const struct layout_entry *layout;
    const uint32_t *links; /* one for each of the layout's timers */
    const uint64_t *words;
    trace_ref ref;
};

struct site_entry {
    struct trace_site record;
    trace_ref ref;
    uint32_t call; /* an index in the trace's `calls`, or MAP_ABSENT */
};

struct chunk_entry {
    struct trace_events record;
    trace_ref ref;
    bool is_torn;    /* it was being emptied, or is damaged, and so has no events */
    uint32_t count;  /* of events */
    uint32_t size;   /* of their bytes */
    uint8_t *events; /* encoded as trace_events describes */
};

struct slowest_entry {
    struct slowest_entry *next; /* of the same thread, in no order */
    struct trace_slowest record;
    const struct trace_slow_call *calls;
};

struct breakdown_entry {
    struct breakdown_entry *next; /* of the same thread; the latest comes first */
    struct trace_breakdown record;
    const struct trace_piece *pieces; /* NULL if it was being changed */
};

struct thread_entry {
    struct record_entry entry;
    struct trace_thread record;

    /* Node 0 is a root that stands for no call, with an empty slot. The nodes that the runtime stored come
     * next, in the order of the file. From `stored_count` on they are frames of blocks; see blocks.h. */
    struct node_entry *nodes;
    uint32_t node_count, stored_count;
    /* These three are in the order of the file too. Only a thread that was sampled has sites. */
    struct block_entry *blocks;
    struct site_entry *sites;
    struct chunk_entry *chunks;
    size_t block_count, site_count, chunk_count;
    size_t node_capacity, block_capacity, site_capacity, chunk_capacity;
    struct site_entry *chain_sites; /* those of runtime/trace_chains.h, which are not in `sites` */
    size_t chain_site_count, chain_site_capacity;
    struct call_count *call_counts; /* by block, and then by call */
    size_t call_count_count, call_count_capacity;
    struct slowest_entry *slow_lists;
    struct breakdown_entry *breakdowns;
    struct account_entry *accounts;
    struct lock_entry *locks; /* those that are known by one of its paths */
    struct lock_account_entry *lock_accounts;

    bool has_folds;              /* in its blocks, so the deepest open call need not be the latest */
    uint32_t last_call;          /* with folds: the node of the latest call that is surely open, or 0 */
    uint64_t unseen_pause_ticks; /* recording was paused for this long since the thread last ran */
};

/* All HISTORY records together. */
struct history_entry {
    struct trace_history first; /* zeroed if there is none */
    struct trace_spell *spells; /* those that are in use */
    size_t count, capacity;
};

struct entry_list {
    void *first;
    struct record_entry *last;
    uint32_t count;
};

/* Declares `each`, and walks an entry_list whose entries are of `struct kind`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): they are names */
#define FOR_EACH_ENTRY(kind, each, list)                                                                     \
    for (const struct kind *each = (list).first; each; each = each->entry.next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The moment of a snapshot that has been subtracted. All zero if none has. */
struct trace_cut {
    const char *path; /* the caller's */
    uint64_t ticks;
    uint64_t paused_ns; /* how long recording had been paused by then */
};

struct trace_file {
    const char *path; /* the caller's */
    uint64_t size;
    struct trace_header header;
    bool live;          /* its process was running while it was read */
    bool in_flux;       /* or while it was copied: its parts are not all of one moment */
    uint64_t end_ticks; /* when the run ended, or the best that is known */
    struct trace_cut since;
    enum slot_extent extent;

    struct entry_list properties, modules, functions, threads, codes, texts, label_sets, heaps, layouts,
        callees;
    struct call_entry *calls; /* of all layouts, in the order of the file */
    size_t call_count, call_capacity;
    struct account_entry *accounts; /* of no thread */
    struct entry_list locks, all_lock_accounts;
    struct lock_account_entry *lock_accounts; /* of no thread */
    struct trace_misuse misuse;
    struct history_entry history;

    uint64_t damage_count;
    uint64_t first_damage_at;

    struct arena arena;
    struct map by_ref; /* to an index in `entries` */
    struct record_entry **entries;
    size_t capacity;
};

void trace_file_deinit(struct trace_file *trace);

/* The entry of the record at `ref` if it has this type, or NULL. */
const void *trace_file_entry(const struct trace_file *trace, trace_ref ref, enum trace_record_type type);

/* The index in `calls` of the one at `ref`, or MAP_ABSENT. */
uint32_t find_call(const struct trace_file *trace, trace_ref ref);

/* The value of the last property with this key, which brings earlier ones up to date, or NULL. */
const char *trace_file_property(const struct trace_file *trace, const char *key);

void trace_file_note_damage(struct trace_file *trace, uint64_t offset);

/* The record, node or site at `ref` does not agree with the rest, as when it refers to something that is not
 * there. That is damage, unless the trace is in flux: then it may just be newer than the rest. */
void trace_file_note_mismatch(struct trace_file *trace, trace_ref ref);

/* Forgets all that a thread has recorded. */
void thread_entry_clear(struct thread_entry *thread);

/* The index of the stored node at `ref`, or MAP_ABSENT. A reference of 0 gives the root. */
uint32_t find_node(const struct thread_entry *thread, trace_ref ref);

/* Returns the new node's index. Its slot is packed from `slot`. */
uint32_t append_node(struct trace_file *trace, struct thread_entry *thread, struct node_entry node,
                     const struct slot *slot);

/* Packs a slot that has been changed. */
void update_node(struct trace_file *trace, struct node_entry *node, const struct slot *slot);

#endif
