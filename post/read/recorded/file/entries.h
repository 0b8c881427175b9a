/* A trace's records, checked and sorted by kind, with references turned into pointers. It needs
 * the input no more. A record that makes no sense is left out and noted as damage. */
#ifndef IFLAME_POST_READ_RECORDED_FILE_ENTRIES_H
#define IFLAME_POST_READ_RECORDED_FILE_ENTRIES_H

#include "post/read/input.h"
#include "post/read/recorded/file/slots.h"
#include "post/support/map.h"
#include "runtime/trace_format.h"

/* Every `..._entry` starts with one of these. */
struct record_entry {
    void *next; /* of the same type, in the order of the file */
    uint32_t type;
    uint32_t index; /* among those of its type */
};

struct property_entry {
    struct record_entry entry;
    const char *key;
    const char *value;
};

struct module_entry {
    struct record_entry entry;
    struct trace_module record;
    const char *path;
};

struct function_entry {
    struct record_entry entry;
    struct trace_function record;
    const struct module_entry *module; /* these four may be NULL */
    const struct module_entry *site_module;
    const char *stored_name;
    const char *stored_unit_name;
    bool stored_as_local;
    bool is_zone;
    /* What a compiler pass knew of it, beside those names. */
    bool has_definition;
    struct trace_definition definition;
    const char *source_name, *file; /* or NULL */
    bool is_partly_counted;         /* only its inlined calls are. It is known once it has a frame */
};

struct layout_entry {
    struct record_entry entry;
    struct trace_layout record;
    struct cursor bytes; /* the whole record */
};

/* What remains to be known of a node's past when a snapshot has been subtracted. */
struct node_cut {
    uint64_t earlier_calls; /* without folded ones */
    bool longest_unknown;
};

/* A NODES record, or those frames of a BLOCK record that have no node; see trace_blocks.h. */
struct nodes_entry {
    struct nodes_entry *next; /* of the same thread */
    struct trace_nodes record;
    const struct packed_slot **slots; /* NULL for one that is not in use */
    uint64_t offset;
    struct node_cut *cuts; /* for each slot, once a snapshot has been subtracted; else NULL */
    /* Only for a block: */
    const struct layout_entry *layout;
    struct cursor bytes;   /* the whole record */
    uint32_t *own_parents; /* for each slot, 1 more than the slot that is its parent, or 0 */
};

struct sites_entry {
    struct sites_entry *next; /* of the same thread */
    struct trace_sites record;
    struct cursor bytes; /* the whole record, known to hold the array */
    uint64_t offset;
};

/* An EVENTS or SLOWEST record, known to hold its fields. */
struct thread_record {
    struct thread_record *next; /* of the same thread and type, in no order */
    struct cursor bytes;
    uint64_t offset;
};

struct code_entry {
    struct record_entry entry;
    struct trace_code record;
    const struct module_entry *module; /* or NULL */
    const char *name;
};

struct text_entry {
    struct record_entry entry;
    const char *text;
    const char *copy; /* in the profile's arena, once it is needed there */
};

struct labels_entry {
    struct record_entry entry;
    uint32_t count; /* at least 1 */
    struct text_entry *keys[TRACE_MOST_LABEL_KEYS], *values[TRACE_MOST_LABEL_KEYS];
    const struct label_set *set; /* see import_label_set */
};

struct series_entry {
    struct series_entry *next; /* of the same heap */
    struct trace_heap_series record;
    struct cursor bytes; /* the whole record, known to hold the array */
};

/* Once a snapshot has been subtracted, a greatest value may be HEAP_UNKNOWN. */
struct heap_entry {
    struct record_entry entry;
    struct trace_heap record;
    const char *name, *allocator, *function;
    struct trace_size_class classes[TRACE_SIZE_CLASSES];
    struct series_entry *first_series, *last_series;
};

struct account_entry {
    struct account_entry *next; /* of the same thread, or of none; the latest comes first */
    struct trace_account record;
    const struct heap_entry *heap;
    const struct text_entry *type; /* or NULL */
    uint64_t peak_bytes;
    uint64_t offset;
};

struct thread_entry {
    struct record_entry entry;
    struct trace_thread record;
    struct nodes_entry *first_nodes;
    struct nodes_entry *last_nodes;
    struct sites_entry *first_sites;
    struct sites_entry *last_sites;
    struct thread_record *chunks;
    struct thread_record *slow_lists;
    struct account_entry *accounts;
    bool has_blocks;
    bool has_folds;              /* in its blocks, so the deepest open call need not be the latest */
    trace_ref last_call;         /* then the node of the latest that is known to be open, or 0 */
    uint64_t unseen_pause_ticks; /* recording was paused for this long since the thread last ran */
};

struct entry_list {
    void *first;
    struct record_entry *last;
    uint32_t count;
};

/* The moment of a snapshot that has been subtracted. All zero if none has. */
struct trace_cut {
    const char *path;
    uint64_t ticks;
    uint64_t paused_ns; /* how long recording had been paused by then */
};

struct trace_file {
    const char *path;
    uint64_t size;
    struct trace_header header;
    bool live;          /* its process was running while it was read */
    bool in_flux;       /* or while it was copied: its parts are not all of one moment */
    uint64_t end_ticks; /* when the run ended, or the best that is known */
    struct trace_cut since;

    struct entry_list properties, modules, functions, threads, codes, texts, label_sets, heaps, files,
        layouts;
    struct account_entry *accounts; /* of no thread */
    struct trace_misuse misuse;

    uint64_t damage_count;
    uint64_t first_damage_at;

    struct arena arena;
    struct map by_ref; /* to an index in `entries` */
    struct record_entry **entries;
    size_t capacity;
    void **copies; /* of the records that entries point into */
    size_t copy_count, copy_capacity;
};

/* Call trace_file_deinit() even after a failure. */
bool trace_file_init(struct trace_file *trace, struct input *input, enum slot_extent extent,
                     struct error *error);
void trace_file_deinit(struct trace_file *trace);

/* The entry of the record at `ref` if it has this type, or NULL. */
void *trace_file_entry(const struct trace_file *trace, trace_ref ref, enum trace_record_type type);

/* CLOCK_MONOTONIC at `end_ticks`. */
uint64_t trace_file_end_ns(const struct trace_file *trace);

void trace_file_note_damage(struct trace_file *trace, uint64_t offset);

/* Whether the trace has times, and a clock rate to convert them by. */
static inline bool trace_file_is_timed(const struct trace_file *trace)
{
    return trace->header.timing != TRACE_TIMING_OFF && trace->header.ticks_per_second != 0;
}

static inline double trace_file_ns_per_tick(const struct trace_file *trace)
{
    return trace->header.ticks_per_second ? 1e9 / (double)trace->header.ticks_per_second : 0;
}

#endif
