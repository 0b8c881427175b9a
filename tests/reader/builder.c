#include "tests/reader/builder.h"

#include "post/commands/readers.h"
#include <inttypes.h>
#include <stdio.h>

enum { NODES_IN_RECORD = 4, SITES_IN_RECORD = 16 };

static _Alignas(8) char bytes[1 << 26];
static struct trace_header *const header = (struct trace_header *)bytes;
static uint32_t spare_size;
static trace_ref thread, nodes, sites;
static uint32_t nodes_used, sites_used;

struct profile loaded;

struct trace_header *begin_trace(uint32_t spare)
{
    memset(bytes, 0, header->used);
    spare_size = spare;
    *header = (struct trace_header){
        .version = TRACE_VERSION,
        .header_size = sizeof(*header) + spare,
        .used = sizeof(*header) + spare,
        .state = TRACE_STATE_EXITED,
        .pid = 42,
        .ticks_per_second = 1000000000,
        .start_ticks = 1000,
        .end_ticks = 1001000,
    };
    memcpy(header->magic, TRACE_MAGIC, sizeof(header->magic));
    header->file_size = header->used;
    return header;
}

void *record_at(trace_ref ref)
{
    return bytes + (size_t)ref * TRACE_ALIGNMENT;
}

trace_ref add_record(uint32_t type, size_t size)
{
    trace_ref ref = header->used / TRACE_ALIGNMENT;
    size = (size + spare_size + TRACE_ALIGNMENT - 1) / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
    ck_assert_uint_le(header->used + size, sizeof(bytes));
    *(struct trace_record *)record_at(ref) = (struct trace_record){type, size};
    header->file_size = header->used += size;
    return ref;
}

/* In each record that has texts, `text_at` is at `field`. */
static trace_ref add_with_texts(uint32_t type, size_t size, size_t field, const char *first,
                                const char *second)
{
    trace_ref ref = add_record(type, size + strlen(first) + strlen(second) + 2);
    char *record = record_at(ref);
    uint32_t text_at = size + spare_size;
    memcpy(record + field, &text_at, sizeof(text_at));
    memset(record + size, 0xff, spare_size);
    stpcpy(stpcpy(record + text_at, first) + 1, second);
    return ref;
}

#define ADD_WITH_TEXTS(type, name, ...)                                                                      \
    add_with_texts(type, sizeof(struct name), offsetof(struct name, text_at), __VA_ARGS__)

void add_property(const char *key, const char *value)
{
    ADD_WITH_TEXTS(TRACE_RECORD_PROPERTY, trace_property, key, value);
}

trace_ref add_module(const char *path, uint8_t build)
{
    trace_ref ref = ADD_WITH_TEXTS(TRACE_RECORD_MODULE, trace_module, path, "");
    struct trace_module *module = record_at(ref);
    module->bias = 0x10000;
    module->build_id_size = 4;
    memset(module->build_id, build, module->build_id_size);
    return ref;
}

trace_ref add_unnamed_function(trace_ref module, uint64_t address)
{
    trace_ref ref = add_record(TRACE_RECORD_FUNCTION, sizeof(struct trace_function));
    struct trace_function *function = record_at(ref);
    function->module = function->site_module = module;
    function->address = address;
    function->site = address + 9;
    return ref;
}

trace_ref add_function_at(trace_ref module, uint64_t address, const char *name, const char *unit_name)
{
    trace_ref function = add_unnamed_function(module, address);
    struct trace_name *record =
        record_at(ADD_WITH_TEXTS(TRACE_RECORD_NAME, trace_name, name, unit_name ? unit_name : ""));
    record->function = function;
    record->flags = unit_name ? TRACE_NAME_LOCAL : 0;
    return function;
}

trace_ref add_function(const char *name)
{
    return add_function_at(0, header->used, name, NULL);
}

struct trace_thread *add_thread(const char *name, uint32_t tid)
{
    thread = add_record(TRACE_RECORD_THREAD, sizeof(struct trace_thread));
    nodes_used = NODES_IN_RECORD;
    sites_used = SITES_IN_RECORD;
    struct trace_thread *record = record_at(thread);
    record->tid = tid;
    record->thread_count = record->running = 1;
    memcpy(record->name, name, strnlen(name, sizeof(record->name)));
    return record;
}

static void add_room_for_nodes(void)
{
    struct trace_nodes layout = {
        .thread = thread,
        .capacity = NODES_IN_RECORD,
        .nodes_at = sizeof(layout) + spare_size,
        .node_stride = sizeof(struct trace_node) + spare_size,
        .details_stride = sizeof(struct trace_node_details) + spare_size,
        .details_size = sizeof(struct trace_node_details),
    };
    layout.details_at = layout.nodes_at + layout.capacity * layout.node_stride;
    nodes = add_record(TRACE_RECORD_NODES, layout.details_at + layout.capacity * layout.details_stride);
    struct trace_nodes *record = record_at(nodes);
    layout.record = record->record;
    *record = layout;
    nodes_used = 0;
}

struct made_node add_node(trace_ref parent, trace_ref function, uint64_t calls, uint64_t ticks)
{
    if (nodes_used == NODES_IN_RECORD)
        add_room_for_nodes();
    const struct trace_nodes *record = record_at(nodes);
    struct made_node made = {.ref = nodes +
                                    (record->nodes_at + nodes_used * record->node_stride) / TRACE_ALIGNMENT};
    made.node = record_at(made.ref);
    made.details =
        record_at(nodes + (record->details_at + nodes_used++ * record->details_stride) / TRACE_ALIGNMENT);
    *made.node = (struct trace_node){calls, calls, parent, function};
    *made.details = (struct trace_node_details){.timed_calls = calls, .timed_ticks = ticks};
    return made;
}

struct made_node add_untimed_node(trace_ref parent, trace_ref function, uint64_t calls, uint64_t mean)
{
    struct made_node made = add_node(parent, function, calls, 0);
    *made.details = (struct trace_node_details){.estimated_calls = calls, .estimated_ticks = calls * mean};
    return made;
}

trace_ref add_code(const char *name)
{
    return ADD_WITH_TEXTS(TRACE_RECORD_CODE, trace_code, name, "");
}

static void add_room_for_sites(void)
{
    struct trace_sites layout = {
        .thread = thread,
        .capacity = SITES_IN_RECORD,
        .sites_at = sizeof(layout) + spare_size,
        .site_stride = sizeof(struct trace_site) + spare_size,
    };
    sites = add_record(TRACE_RECORD_SITES, layout.sites_at + layout.capacity * layout.site_stride);
    struct trace_sites *record = record_at(sites);
    layout.record = record->record;
    *record = layout;
    sites_used = 0;
}

trace_ref add_site(trace_ref parent, enum trace_site_kind kind, trace_ref code, uint64_t count, uint64_t ns)
{
    if (sites_used == SITES_IN_RECORD)
        add_room_for_sites();
    ((struct trace_thread *)record_at(thread))->samplers |= TRACE_SAMPLER_PERF;
    const struct trace_sites *record = record_at(sites);
    trace_ref ref = sites + (record->sites_at + sites_used++ * record->site_stride) / TRACE_ALIGNMENT;
    *(struct trace_site *)record_at(ref) =
        (struct trace_site){.count = count, .ns = ns, .parent = parent, .code = code, .kind = kind};
    return ref;
}

void add_durations(struct trace_histogram *histogram, uint64_t ticks, uint16_t count)
{
    if (!histogram->filled || ticks < histogram->shortest)
        histogram->shortest = ticks;
    if (ticks > histogram->longest)
        histogram->longest = ticks;
    histogram->filled = 1;
    histogram->buckets[(trace_histogram_position(ticks) >> histogram->scale) % TRACE_HISTOGRAM_BUCKETS] +=
        count;
}

trace_ref add_text(const char *content)
{
    return ADD_WITH_TEXTS(TRACE_RECORD_TEXT, trace_text, content, "");
}

trace_ref add_label(const char *key, const char *value)
{
    const struct trace_label label = {.key = add_text(key), .value = add_text(value)};
    trace_ref ref = add_record(TRACE_RECORD_LABELS, sizeof(struct trace_labels) + sizeof(label));
    struct trace_labels *record = record_at(ref);
    record->count = 1;
    record->labels_at = sizeof(*record);
    memcpy(record + 1, &label, sizeof(label));
    return ref;
}

struct made_heap add_heap(const char *name, uint32_t flags)
{
    size_t text_at = sizeof(struct trace_heap) + TRACE_SIZE_CLASSES * sizeof(struct trace_size_class);
    trace_ref ref = add_record(TRACE_RECORD_HEAP, text_at + strlen(name) + 3);
    struct trace_heap *record = record_at(ref);
    *record = (struct trace_heap){.record = record->record,
                                  .text_at = text_at,
                                  .flags = flags,
                                  .class_count = TRACE_SIZE_CLASSES,
                                  .classes_at = sizeof(*record),
                                  .class_stride = sizeof(struct trace_size_class)};
    stpcpy((char *)record + text_at, name);
    return (struct made_heap){ref, record, (struct trace_size_class *)(record + 1)};
}

void allocate_more(struct made_heap heap, struct trace_account *account, uint64_t count, uint64_t size,
                   uint64_t live)
{
    struct trace_size_class *class = &heap.classes[trace_size_class_of(size)];
    account->allocations += count;
    account->bytes += count * size;
    account->live_blocks += live;
    account->live_bytes += live * size;
    class->allocations += count;
    class->bytes += count * size;
    class->live_blocks += live;
    class->live_bytes += live * size;
}

struct trace_account *add_account(struct made_heap heap, trace_ref node, uint64_t count, uint64_t size,
                                  uint64_t live)
{
    struct trace_account *account = record_at(add_record(TRACE_RECORD_ACCOUNT, sizeof(*account)));
    account->heap = heap.ref;
    account->thread = thread;
    account->node = node;
    allocate_more(heap, account, count, size, live);
    return account;
}

struct trace_heap_point *add_series(struct made_heap heap, uint64_t start_ticks, uint64_t step_ticks,
                                    uint32_t count)
{
    struct trace_heap_series *series = record_at(
        add_record(TRACE_RECORD_HEAP_SERIES, sizeof(*series) + count * sizeof(struct trace_heap_point)));
    *series = (struct trace_heap_series){series->record, heap.ref,  count, sizeof(*series), 0,
                                         start_ticks,    step_ticks};
    return (struct trace_heap_point *)(series + 1);
}

void save_trace(const char *path)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes, header->used, 1, file) == 1 && fclose(file) == 0);
}

void load(const char *path, bool raw_times)
{
    /* One reader for all of a test's inputs, as in the command. */
    static struct reader *readers[2];
    if (!readers[raw_times])
        readers[raw_times] = reader_create(input_formats, &(struct read_options){.raw_times = raw_times});
    if (loaded.frames.count == 0)
        profile_init(&loaded);
    struct error error = {0};
    bool done = reader_read(readers[raw_times], path, &loaded, &error);
    ck_assert_msg(done, "%s", error.cause);
}

const struct run *load_built(void)
{
    save_trace("trace.bin");
    load("trace.bin", false);
    return loaded.last_run;
}

const char *refusal_of(const char *path)
{
    struct reader *reader = reader_create(input_formats, &(struct read_options){0});
    struct profile profile;
    profile_init(&profile);
    struct error error = {0};
    const char *refusal = NULL;
    if (!reader_read(reader, path, &profile, &error)) {
        ck_assert(error.cause && error.remedy);
        refusal = text("%s | %s", error.cause, error.remedy);
    }
    error_deinit(&error);
    profile_deinit(&profile);
    reader_destroy(reader);
    return refusal;
}

static const char *entry_of(const struct tree *tree, uint32_t index, enum metric metric)
{
    const struct measures *measures = &tree->nodes[index].measures;
    bool estimated = metric == METRIC_SELF_NS && measures->marks & MARK_SELF_ESTIMATED;
    const char *entry = measures_know(measures, metric)
                            ? text("%s%" PRIu64, estimated ? "~" : "", measures->values[metric])
                            : "?";
    for (uint32_t at = index; at != ROOT_NODE; at = tree->nodes[at].parent)
        entry =
            text("%s%c%s", loaded.frames.items[tree->nodes[at].frame].name, at == index ? '=' : ';', entry);
    return entry;
}

const char *listing(enum metric metric)
{
    const char *all = "";
    for (const struct run *input = loaded.runs; input; input = input->next)
        for (const struct thread *owner = input->threads; owner; owner = owner->next)
            for (uint32_t i = 1; i < owner->tree.count; i++)
                all = text("%s%s%s", all, all[0] ? " " : "", entry_of(&owner->tree, i, metric));
    return all;
}

const char *notices(void)
{
    const char *all = "";
    for (uint32_t i = 0; i < loaded.notice_count; i++)
        all = text("%s%s\n", all, loaded.notices[i].text);
    return all;
}
