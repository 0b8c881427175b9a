#include "post/read/recorded/file/parsing.h"

#include "post/read/recorded/file/blocks.h"
#include "post/read/recorded/file/records.h"
#include "post/support/memory.h"
#include "symbolizer/source_path.h"

#include <limits.h>
#include <stddef.h>
#include <stdlib.h>

void trace_file_note_damage(struct trace_file *trace, uint64_t offset)
{
    if (trace->damage_count++ == 0 || offset < trace->first_damage_at)
        trace->first_damage_at = offset;
}

void *trace_file_entry(const struct trace_file *trace, trace_ref ref, enum trace_record_type type)
{
    uint32_t index = map_find(&trace->by_ref, ref);
    return index != MAP_ABSENT && trace->entries[index]->type == type ? trace->entries[index] : NULL;
}

/* One record on its way to an entry. */
struct parse {
    struct trace_file *trace;
    enum slot_extent extent;
    struct cursor bytes;
    uint64_t offset;
    uint32_t type;
};

static void *add_entry(const struct parse *parse, struct entry_list *list, size_t size)
{
    struct trace_file *trace = parse->trace;
    struct record_entry *entry = arena_allocate(&trace->arena, 1, size);
    *entry = (struct record_entry){.type = parse->type, .index = list->count++};
    *(list->last ? &list->last->next : &list->first) = entry;
    list->last = entry;

    size_t index = trace->by_ref.count;
    trace->entries = grow(trace->entries, &trace->capacity, index + 1, sizeof(struct record_entry *));
    trace->entries[index] = entry;
    map_intern(&trace->by_ref, parse->offset / TRACE_ALIGNMENT, (uint32_t)index);
    return entry;
}

/* Returns the first of a record's texts, and leaves `parse` at the second. */
static const char *first_text(struct parse *parse, uint32_t text_at, size_t fields_size)
{
    return text_at >= fields_size && cursor_skip(&parse->bytes, text_at) ? cursor_text(&parse->bytes) : NULL;
}

static bool parse_property(struct parse *parse)
{
    struct trace_property record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    const char *key = first_text(parse, record.text_at, sizeof(record));
    const char *value = key ? cursor_text(&parse->bytes) : NULL;
    if (!value)
        return false;
    struct property_entry *property = add_entry(parse, &parse->trace->properties, sizeof(*property));
    property->key = key;
    property->value = value;
    return true;
}

static bool parse_module(struct parse *parse)
{
    struct trace_module record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)) || record.build_id_size > TRACE_BUILD_ID_MAX)
        return false;
    /* Every frame of the module gets a copy of its name, so that must be short. */
    const char *path = first_text(parse, record.text_at, sizeof(record));
    if (!path || strlen(path) > PATH_MAX || strlen(basename(path)) > NAME_MAX + strlen(" (deleted)"))
        return false;
    struct module_entry *module = add_entry(parse, &parse->trace->modules, sizeof(*module));
    module->record = record;
    module->path = path;
    return true;
}

static const struct module_entry *module_at(const struct parse *parse, trace_ref ref)
{
    const struct module_entry *module = trace_file_entry(parse->trace, ref, TRACE_RECORD_MODULE);
    if (ref && !module)
        trace_file_note_damage(parse->trace, parse->offset);
    return module;
}

static bool parse_function(struct parse *parse)
{
    struct trace_function record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct function_entry *function = add_entry(parse, &parse->trace->functions, sizeof(*function));
    function->record = record;
    function->module = module_at(parse, record.module);
    function->site_module = module_at(parse, record.site_module);
    return true;
}

static bool parse_name(struct parse *parse)
{
    struct trace_name record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct function_entry *function = trace_file_entry(parse->trace, record.function, TRACE_RECORD_FUNCTION);
    const char *name = first_text(parse, record.text_at, sizeof(record));
    if (!function || !name || !name[0])
        return false;
    function->stored_name = name;
    function->is_zone = record.flags & TRACE_NAME_ZONE;
    function->stored_as_local = record.flags & TRACE_NAME_LOCAL;
    function->stored_unit_name = function->stored_as_local ? cursor_text(&parse->bytes) : NULL;
    return true;
}

static bool parse_file(struct parse *parse)
{
    struct trace_text record;
    const char *path = cursor_peek(parse->bytes, 0, &record, sizeof(record))
                           ? first_text(parse, record.text_at, sizeof(record))
                           : NULL;
    if (!path || strlen(path) > 2 * (size_t)PATH_MAX)
        return false;
    char *copy = memcpy(arena_allocate(&parse->trace->arena, strlen(path) + 1, 1), path, strlen(path) + 1);
    source_path_normalize(copy);
    ((struct text_entry *)add_entry(parse, &parse->trace->files, sizeof(struct text_entry)))->text = copy;
    return true;
}

static bool parse_definition(struct parse *parse)
{
    struct trace_definition record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct function_entry *function = trace_file_entry(parse->trace, record.function, TRACE_RECORD_FUNCTION);
    const struct text_entry *file = trace_file_entry(parse->trace, record.file, TRACE_RECORD_FILE);
    const char *linkage_name = first_text(parse, record.text_at, sizeof(record));
    const char *source_name = linkage_name ? cursor_text(&parse->bytes) : NULL;
    const char *unit_name = source_name ? cursor_text(&parse->bytes) : NULL;
    if (!function || !unit_name || !linkage_name[0])
        return false;
    function->has_definition = true;
    function->definition = record;
    function->stored_name = linkage_name;
    function->stored_as_local = record.flags & TRACE_DEFINITION_LOCAL;
    function->stored_unit_name = unit_name[0] ? unit_name : NULL;
    function->source_name = source_name[0] ? source_name : NULL;
    function->file = file ? file->text : NULL;
    return true;
}

static bool parse_layout(struct parse *parse)
{
    struct layout_entry found = {.bytes = parse->bytes};
    if (!cursor_peek(parse->bytes, 0, &found.record, sizeof(found.record)) ||
        !layout_is_sound(parse->trace, &found))
        return false;
    struct layout_entry *layout = add_entry(parse, &parse->trace->layouts, sizeof(*layout));
    found.entry = layout->entry;
    *layout = found;
    return true;
}

static bool parse_thread(struct parse *parse)
{
    struct trace_thread record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = add_entry(parse, &parse->trace->threads, sizeof(*thread));
    thread->record = record;
    return true;
}

static bool holds_array(struct cursor bytes, uint32_t at, uint32_t count, uint32_t stride, size_t item_size)
{
    return at >= sizeof(struct trace_sites) && stride >= item_size && (at | stride) % TRACE_ALIGNMENT == 0 &&
           cursor_skip(&bytes, at + (uint64_t)count * stride);
}

static const struct packed_slot **pack_slots(const struct parse *parse, const struct trace_nodes *record)
{
    struct arena *arena = &parse->trace->arena;
    const struct packed_slot **slots = arena_allocate(arena, record->capacity, sizeof(struct packed_slot *));
    struct slot slot = {0};
    bool has_moments =
        record->moments_at && (uint64_t)record->moments_at + sizeof(slot.moments) <= record->details_stride;
    for (uint64_t i = 0; i < record->capacity; i++) {
        uint64_t details_at = record->details_at + i * record->details_stride;
        cursor_peek(parse->bytes, record->nodes_at + i * record->node_stride, &slot.node, sizeof(slot.node));
        if (slot.node.function == 0)
            continue;
        cursor_peek(parse->bytes, details_at, &slot.details, sizeof(slot.details));
        if (has_moments)
            cursor_peek(parse->bytes, details_at + record->moments_at, &slot.moments, sizeof(slot.moments));
        slots[i] = pack_slot(arena, &slot, parse->extent);
    }
    return slots;
}

static void add_nodes(const struct parse *parse, struct thread_entry *thread, struct nodes_entry found)
{
    struct nodes_entry *nodes = arena_allocate(&parse->trace->arena, 1, sizeof(*nodes));
    *nodes = found;
    nodes->offset = parse->offset;
    *(thread->last_nodes ? &thread->last_nodes->next : &thread->first_nodes) = nodes;
    thread->last_nodes = nodes;
}

static bool parse_nodes(struct parse *parse)
{
    struct trace_nodes record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = trace_file_entry(parse->trace, record.thread, TRACE_RECORD_THREAD);
    if (!thread || record.details_size < sizeof(struct trace_node_details) ||
        !holds_array(parse->bytes, record.nodes_at, record.capacity, record.node_stride,
                     sizeof(struct trace_node)) ||
        !holds_array(parse->bytes, record.details_at, record.capacity, record.details_stride,
                     record.details_size))
        return false;
    add_nodes(parse, thread, (struct nodes_entry){.record = record, .slots = pack_slots(parse, &record)});
    return true;
}

static bool parse_block(struct parse *parse)
{
    struct trace_block record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = trace_file_entry(parse->trace, record.thread, TRACE_RECORD_THREAD);
    const struct layout_entry *layout = trace_file_entry(parse->trace, record.layout, TRACE_RECORD_LAYOUT);
    if (!thread || !layout || !block_is_sound(layout, &record, parse->bytes))
        return false;
    struct arena *arena = &parse->trace->arena;
    uint32_t count = layout->record.frame_count;
    add_nodes(parse, thread,
              (struct nodes_entry){.record = {.capacity = count},
                                   .slots = arena_allocate(arena, count, sizeof(struct packed_slot *)),
                                   .layout = layout,
                                   .bytes = parse->bytes,
                                   .own_parents = arena_allocate(arena, count, sizeof(uint32_t))});
    thread->has_blocks = true;
    return true;
}

static bool parse_sites(struct parse *parse)
{
    struct trace_sites record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = trace_file_entry(parse->trace, record.thread, TRACE_RECORD_THREAD);
    if (!thread || !holds_array(parse->bytes, record.sites_at, record.capacity, record.site_stride,
                                sizeof(struct trace_site)))
        return false;
    struct sites_entry *sites = arena_allocate(&parse->trace->arena, 1, sizeof(*sites));
    *sites = (struct sites_entry){.record = record, .bytes = parse->bytes, .offset = parse->offset};
    *(thread->last_sites ? &thread->last_sites->next : &thread->first_sites) = sites;
    thread->last_sites = sites;
    return true;
}

static bool add_thread_record(const struct parse *parse, struct thread_record **list)
{
    struct thread_record *added = arena_allocate(&parse->trace->arena, 1, sizeof(*added));
    *added = (struct thread_record){*list, parse->bytes, parse->offset};
    *list = added;
    return true;
}

static bool parse_events(struct parse *parse)
{
    struct trace_events record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = trace_file_entry(parse->trace, record.thread, TRACE_RECORD_THREAD);
    return thread && add_thread_record(parse, &thread->chunks);
}

static bool parse_slowest(struct parse *parse)
{
    struct trace_slowest record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct thread_entry *thread = trace_file_entry(parse->trace, record.thread, TRACE_RECORD_THREAD);
    return thread &&
           holds_array(parse->bytes, record.calls_at, record.capacity, sizeof(struct trace_slow_call),
                       sizeof(struct trace_slow_call)) &&
           add_thread_record(parse, &thread->slow_lists);
}

static bool parse_code(struct parse *parse)
{
    struct trace_code record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    const char *name = first_text(parse, record.text_at, sizeof(record));
    if (!name || !name[0])
        return false;
    struct code_entry *code = add_entry(parse, &parse->trace->codes, sizeof(*code));
    code->record = record;
    code->module = module_at(parse, record.module);
    code->name = name;
    return true;
}

static bool parse_text(struct parse *parse)
{
    struct trace_text record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    const char *text = first_text(parse, record.text_at, sizeof(record));
    if (!text || strlen(text) > TRACE_LONGEST_TEXT)
        return false;
    ((struct text_entry *)add_entry(parse, &parse->trace->texts, sizeof(struct text_entry)))->text = text;
    return true;
}

static bool parse_labels(struct parse *parse)
{
    struct trace_labels record;
    struct trace_label labels[TRACE_MOST_LABEL_KEYS];
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)) || record.count == 0 ||
        record.count > COUNT_OF(labels) ||
        !cursor_peek(parse->bytes, record.labels_at, labels, record.count * sizeof(*labels)))
        return false;
    struct labels_entry found = {.count = record.count};
    for (uint32_t i = 0; i < record.count; i++) {
        found.keys[i] = trace_file_entry(parse->trace, labels[i].key, TRACE_RECORD_TEXT);
        found.values[i] = trace_file_entry(parse->trace, labels[i].value, TRACE_RECORD_TEXT);
        if (!found.keys[i] || !found.values[i])
            return false;
    }
    struct labels_entry *entry = add_entry(parse, &parse->trace->label_sets, sizeof(*entry));
    found.entry = entry->entry;
    *entry = found;
    return true;
}

static bool parse_misuse(struct parse *parse)
{
    return cursor_peek(parse->bytes, 0, &parse->trace->misuse, sizeof(parse->trace->misuse));
}

static bool parse_heap(struct parse *parse)
{
    struct heap_entry found = {0};
    const struct trace_heap *record = &found.record;
    if (!cursor_peek(parse->bytes, 0, &found.record, sizeof(*record)) ||
        parse->trace->heaps.count > 2 * TRACE_MOST_HEAPS ||
        !holds_array(parse->bytes, record->classes_at, record->class_count, record->class_stride,
                     sizeof(*found.classes)))
        return false;
    for (uint32_t i = 0; i < record->class_count && i < TRACE_SIZE_CLASSES; i++)
        cursor_peek(parse->bytes, record->classes_at + (uint64_t)i * record->class_stride, &found.classes[i],
                    sizeof(*found.classes));
    found.name = first_text(parse, record->text_at, sizeof(*record));
    found.allocator = found.name ? cursor_text(&parse->bytes) : NULL;
    found.function = found.allocator ? cursor_text(&parse->bytes) : NULL;
    if (!found.function)
        return false;
    struct heap_entry *heap = add_entry(parse, &parse->trace->heaps, sizeof(*heap));
    found.entry = heap->entry;
    *heap = found;
    return true;
}

static bool parse_account(struct parse *parse)
{
    struct trace_file *trace = parse->trace;
    struct account_entry found = {.offset = parse->offset};
    const struct trace_account *record = &found.record;
    if (!cursor_peek(parse->bytes, 0, &found.record, sizeof(*record)))
        return false;
    found.heap = trace_file_entry(trace, record->heap, TRACE_RECORD_HEAP);
    found.type = trace_file_entry(trace, record->type, TRACE_RECORD_TEXT);
    struct thread_entry *thread = trace_file_entry(trace, record->thread, TRACE_RECORD_THREAD);
    if (!found.heap || (record->type && !found.type) || (record->thread && !thread))
        return false;
    found.peak_bytes = trace_account_bytes_at_peak(record, found.heap->record.peak_number);
    struct account_entry **list = thread ? &thread->accounts : &trace->accounts;
    found.next = *list;
    *list = arena_allocate(&trace->arena, 1, sizeof(found));
    **list = found;
    return true;
}

static bool parse_heap_series(struct parse *parse)
{
    struct trace_heap_series record;
    if (!cursor_peek(parse->bytes, 0, &record, sizeof(record)))
        return false;
    struct heap_entry *heap = trace_file_entry(parse->trace, record.heap, TRACE_RECORD_HEAP);
    if (!heap || !holds_array(parse->bytes, record.points_at, record.count, sizeof(struct trace_heap_point),
                              sizeof(struct trace_heap_point)))
        return false;
    struct series_entry *series = arena_allocate(&parse->trace->arena, 1, sizeof(*series));
    *series = (struct series_entry){.record = record, .bytes = parse->bytes};
    *(heap->last_series ? &heap->last_series->next : &heap->first_series) = series;
    heap->last_series = series;
    return true;
}

static bool (*const parsers[])(struct parse *parse) = {
    [TRACE_RECORD_PROPERTY] = parse_property, [TRACE_RECORD_MODULE] = parse_module,
    [TRACE_RECORD_FUNCTION] = parse_function, [TRACE_RECORD_NAME] = parse_name,
    [TRACE_RECORD_THREAD] = parse_thread,     [TRACE_RECORD_NODES] = parse_nodes,
    [TRACE_RECORD_SITES] = parse_sites,       [TRACE_RECORD_CODE] = parse_code,
    [TRACE_RECORD_TEXT] = parse_text,         [TRACE_RECORD_LABELS] = parse_labels,
    [TRACE_RECORD_MISUSE] = parse_misuse,     [TRACE_RECORD_EVENTS] = parse_events,
    [TRACE_RECORD_SLOWEST] = parse_slowest,   [TRACE_RECORD_HEAP] = parse_heap,
    [TRACE_RECORD_ACCOUNT] = parse_account,   [TRACE_RECORD_HEAP_SERIES] = parse_heap_series,
    [TRACE_RECORD_FILE] = parse_file,         [TRACE_RECORD_DEFINITION] = parse_definition,
    [TRACE_RECORD_LAYOUT] = parse_layout,     [TRACE_RECORD_BLOCK] = parse_block,
};

/* Not in the arena, in whose blocks large records would leave large gaps. */
static const uint8_t *keep_copy(struct trace_file *trace, struct cursor bytes)
{
    trace->copies = grow(trace->copies, &trace->copy_capacity, trace->copy_count + 1, sizeof(void *));
    return trace->copies[trace->copy_count++] = memcpy(reallocate(NULL, bytes.left, 1), bytes.at, bytes.left);
}

static bool parse_record(struct parse *parse)
{
    cursor_peek(parse->bytes, offsetof(struct trace_record, type), &parse->type, sizeof(parse->type));
    if (parse->type >= COUNT_OF(parsers) || !parsers[parse->type])
        return true;
    /* Entries point into their records, but nodes are packed. */
    if (parse->type != TRACE_RECORD_NODES)
        parse->bytes.at = keep_copy(parse->trace, parse->bytes);
    return parsers[parse->type](parse);
}

void parse_records(struct trace_file *trace, struct input *input, enum slot_extent extent)
{
    struct record_source source;
    record_source_init(&source, input, &trace->header);
    for (bool chains = true; chains && source.offset < trace->header.used;) {
        struct parse parse = {.trace = trace, .extent = extent, .offset = source.offset};
        chains = record_source_next(&source, &parse.bytes);
        if (!chains || !parse_record(&parse))
            trace_file_note_damage(trace, parse.offset);
    }
    record_source_deinit(&source);
}
