#include "post/read/recorded/file/parsing.h"

#include "post/read/recorded/file/records.h"
#include "post/support/numbers.h"
#include "symbolizer/source_path.h"

#include <limits.h>
#include <stddef.h>
#include <stdlib.h>

/* An event has at least three numbers, of a byte each. */
enum { SHORTEST_EVENT = 3 };

/* One record on its way to an entry. */
struct parse {
    struct trace_file *trace;
    struct cursor bytes; /* the whole record, of which each text that is read takes a part away */
    trace_ref ref;
    uint32_t type;
    const void *fields; /* an aligned copy of the struct that the record starts with */
    size_t fields_size;
};

static void *add_entry(const struct parse *parse, struct entry_list *list, size_t size)
{
    struct trace_file *trace = parse->trace;
    struct record_entry *entry = arena_allocate(&trace->arena, 1, size);
    *entry = (struct record_entry){.type = parse->type, .index = list->count++, .ref = parse->ref};
    *(list->last ? &list->last->next : &list->first) = entry;
    list->last = entry;

    size_t index = trace->by_ref.count;
    trace->entries = grow(trace->entries, &trace->capacity, index + 1, sizeof(struct record_entry *));
    trace->entries[index] = entry;
    map_intern(&trace->by_ref, parse->ref, (uint32_t)index);
    return entry;
}

/* As trace_file_entry(), for a record that adds to an earlier one's entry. */
static void *earlier_entry(const struct parse *parse, trace_ref ref, enum trace_record_type type)
{
    struct trace_file *trace = parse->trace;
    return trace_file_entry(trace, ref, type) ? trace->entries[map_find(&trace->by_ref, ref)] : NULL;
}

static const struct module_entry *module_at(const struct parse *parse, trace_ref ref)
{
    const struct module_entry *module = trace_file_entry(parse->trace, ref, TRACE_RECORD_MODULE);
    if (ref && !module)
        trace_file_note_damage(parse->trace, (uint64_t)parse->ref * TRACE_ALIGNMENT);
    return module;
}

/* Returns a copy that the trace owns, or NULL if the record does not hold those bytes. */
static void *keep_bytes(const struct parse *parse, uint64_t at, uint64_t size)
{
    struct cursor bytes = parse->bytes;
    if (!cursor_skip(&bytes, at) || size > bytes.left)
        return NULL;
    return arena_duplicate(&parse->trace->arena, bytes.at, size);
}

/* These two return a copy that the trace owns. Once one has returned NULL, next_text() does too. */
static char *next_text(struct parse *parse)
{
    char *text = keep_bytes(parse, 0, strnlen((const char *)parse->bytes.at, parse->bytes.left) + 1);
    cursor_text(&parse->bytes);
    return text;
}

static char *first_text(struct parse *parse, uint32_t text_at)
{
    if (text_at < parse->fields_size || !cursor_skip(&parse->bytes, text_at))
        parse->bytes.left = 0;
    return next_text(parse);
}

static bool holds_array(struct cursor bytes, uint32_t at, uint32_t count, uint32_t stride, size_t item_size)
{
    return at >= sizeof(struct trace_sites) && stride >= item_size && (at | stride) % TRACE_ALIGNMENT == 0 &&
           cursor_skip(&bytes, at + (uint64_t)count * stride);
}

/* As keep_bytes(), for an array without gaps. */
static const void *keep_array(const struct parse *parse, uint32_t at, uint32_t count, uint32_t size)
{
    return holds_array(parse->bytes, at, count, size, size) ? keep_bytes(parse, at, (uint64_t)count * size)
                                                            : NULL;
}

static bool parse_property(struct parse *parse)
{
    const struct trace_property *record = parse->fields;
    const char *key = first_text(parse, record->text_at);
    const char *value = next_text(parse);
    if (!value)
        return false;
    struct property_entry *property = add_entry(parse, &parse->trace->properties, sizeof(*property));
    *property = (struct property_entry){property->entry, key, value};
    return true;
}

static bool parse_module(struct parse *parse)
{
    const struct trace_module *record = parse->fields;
    const char *path = first_text(parse, record->text_at);
    /* Every frame of the module gets a copy of its name, so that must be short. */
    if (record->build_id_size > TRACE_BUILD_ID_MAX || !path || strlen(path) > PATH_MAX ||
        strlen(basename(path)) > NAME_MAX + strlen(" (deleted)"))
        return false;
    struct module_entry *module = add_entry(parse, &parse->trace->modules, sizeof(*module));
    *module = (struct module_entry){module->entry, *record, path};
    return true;
}

static bool parse_function(struct parse *parse)
{
    const struct trace_function *record = parse->fields;
    struct function_entry *function = add_entry(parse, &parse->trace->functions, sizeof(*function));
    memcpy(&function->record, record, parse->fields_size);
    cursor_peek(parse->bytes, parse->fields_size, &function->record.truncated_adopted, sizeof(int64_t));
    function->module = module_at(parse, record->module);
    function->site_module = module_at(parse, record->site_module);
    return true;
}

static bool parse_name(struct parse *parse)
{
    const struct trace_name *record = parse->fields;
    struct function_entry *function = earlier_entry(parse, record->function, TRACE_RECORD_FUNCTION);
    const char *name = first_text(parse, record->text_at);
    if (!function || !name || !name[0])
        return false;
    function->stored_name = name;
    function->is_zone = record->flags & TRACE_NAME_ZONE;
    function->stored_as_local = record->flags & TRACE_NAME_LOCAL;
    function->stored_unit_name = function->stored_as_local ? next_text(parse) : NULL;
    return true;
}

/* A TEXT or FILE record. */
static bool parse_text(struct parse *parse)
{
    const struct trace_text *record = parse->fields;
    bool is_file = parse->type == TRACE_RECORD_FILE;
    char *text = first_text(parse, record->text_at);
    if (!text || strlen(text) > (is_file ? 2 * (size_t)PATH_MAX : TRACE_LONGEST_TEXT))
        return false;
    if (is_file)
        source_path_normalize(text);
    struct text_entry *entry = add_entry(parse, &parse->trace->texts, sizeof(*entry));
    entry->text = text;
    return true;
}

static const char *text_of(const struct parse *parse, trace_ref ref, enum trace_record_type type)
{
    const struct text_entry *entry = trace_file_entry(parse->trace, ref, type);
    return entry ? entry->text : NULL;
}

static bool parse_definition(struct parse *parse)
{
    const struct trace_definition *record = parse->fields;
    struct function_entry *function = earlier_entry(parse, record->function, TRACE_RECORD_FUNCTION);
    const char *linkage_name = first_text(parse, record->text_at);
    const char *source_name = next_text(parse);
    const char *unit_name = next_text(parse);
    if (!function || !linkage_name || !source_name || !unit_name || !linkage_name[0])
        return false;
    function->has_definition = true;
    function->definition = *record;
    function->stored_name = linkage_name;
    function->stored_as_local = record->flags & TRACE_DEFINITION_LOCAL;
    function->stored_unit_name = unit_name[0] ? unit_name : NULL;
    function->source_name = source_name[0] ? source_name : NULL;
    function->file = text_of(parse, record->file, TRACE_RECORD_FILE);
    return true;
}

static bool parse_layout(struct parse *parse)
{
    const struct trace_layout *record = parse->fields;
    const struct trace_credit *credits = keep_bytes(
        parse, record->frames_at + record->frame_count * (uint64_t)sizeof(struct trace_layout_frame),
        record->credit_count * (uint64_t)sizeof(*credits));
    if (!credits || record->frame_count == 0)
        return false;
    for (uint32_t i = 0; i < record->credit_count; i++)
        if (credits[i].frame >= record->frame_count || credits[i].word >= layout_word_count(record))
            return false;
    struct layout_frame *frames = arena_allocate(&parse->trace->arena, record->frame_count, sizeof(*frames));
    for (uint32_t i = 0; i < record->frame_count; i++) {
        struct trace_layout_frame *frame = &frames[i].record;
        cursor_peek(parse->bytes, record->frames_at + (uint64_t)i * sizeof(*frame), frame, sizeof(*frame));
        frames[i].function = earlier_entry(parse, frame->function, TRACE_RECORD_FUNCTION);
        if ((i > 0 && frame->parent >= i) || (frame->function && !frames[i].function) ||
            (frame->timer != TRACE_NO_FRAME && frame->timer >= record->timer_count))
            return false;
    }
    struct layout_entry *layout = add_entry(parse, &parse->trace->layouts, sizeof(*layout));
    *layout = (struct layout_entry){layout->entry, *record, frames, .credits = credits};
    return true;
}

static trace_ref ref_within(const struct parse *parse, uint64_t at)
{
    return parse->ref + (trace_ref)(at / TRACE_ALIGNMENT);
}

static bool parse_callee(struct parse *parse)
{
    const struct trace_callee *record = parse->fields;
    const char *name = first_text(parse, record->text_at);
    if (!name || !name[0])
        return false;
    struct callee_entry *callee = add_entry(parse, &parse->trace->callees, sizeof(*callee));
    *callee = (struct callee_entry){callee->entry, module_at(parse, record->module), name};
    return true;
}

static bool parse_call(const struct parse *parse, const struct layout_entry *layout, uint32_t index,
                       struct call_entry *call)
{
    const struct trace_calls *list = parse->fields;
    struct trace_call *record = &call->record;
    uint64_t at = list->calls_at + (uint64_t)index * sizeof(*record);
    *call = (struct call_entry){.layout = layout, .ref = ref_within(parse, at)};
    cursor_peek(parse->bytes, at, record, sizeof(*record));
    call->callee = trace_file_entry(parse->trace, record->callee, TRACE_RECORD_CALLEE);
    call->file = text_of(parse, record->file, TRACE_RECORD_FILE);
    call->is_local = record->line & TRACE_CALL_LOCAL;
    call->is_excluded = record->line & TRACE_CALL_EXCLUDED;
    record->line &= ~(TRACE_CALL_LOCAL | TRACE_CALL_EXCLUDED);
    uint32_t frames = layout->record.frame_count;
    return record->frame < frames && (record->inlined < frames || record->inlined == TRACE_NO_FRAME) &&
           (record->within < index || record->within == TRACE_NO_FRAME) && (call->callee || !record->callee);
}

static bool parse_calls(struct parse *parse)
{
    struct trace_file *trace = parse->trace;
    const struct trace_calls *record = parse->fields;
    struct layout_entry *layout = earlier_entry(parse, record->layout, TRACE_RECORD_LAYOUT);
    const struct trace_tally *tallies =
        keep_bytes(parse, record->calls_at + record->call_count * (uint64_t)sizeof(struct trace_call),
                   record->tally_count * (uint64_t)sizeof(*tallies));
    if (!layout || !tallies || layout->tallies)
        return false;
    for (uint32_t i = 0; i < record->tally_count; i++)
        if (tallies[i].call >= record->call_count || tallies[i].word >= layout_word_count(&layout->record))
            return false;
    trace->calls = grow(trace->calls, &trace->call_capacity, trace->call_count + record->call_count,
                        sizeof(*trace->calls));
    for (uint32_t i = 0; i < record->call_count; i++)
        if (!parse_call(parse, layout, i, &trace->calls[trace->call_count + i]))
            return false;
    layout->first_call = (uint32_t)trace->call_count;
    trace->call_count += layout->call_count = record->call_count;
    layout->tallies = tallies;
    layout->tally_count = record->tally_count;
    layout->last_call_word = record->last_call_word;
    layout->module = module_at(parse, record->module);
    for (uint32_t i = 0; !layout->frames[0].function && i < record->tally_count; i++)
        layout->is_outlined |= trace->calls[layout->first_call + tallies[i].call].record.frame == 0;
    return true;
}

static bool parse_thread(struct parse *parse)
{
    struct thread_entry *thread = add_entry(parse, &parse->trace->threads, sizeof(*thread));
    cursor_peek(parse->bytes, 0, &thread->record, least_number(parse->bytes.left, sizeof(thread->record)));
    thread->stored_count = 1 + append_node(parse->trace, thread, (struct node_entry){0}, &(struct slot){0});
    return true;
}

static bool parse_nodes(struct parse *parse)
{
    const struct trace_nodes *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    struct slot slot = {0};
    if (!thread || record->details_size < sizeof(slot.details) ||
        !holds_array(parse->bytes, record->nodes_at, record->capacity, record->node_stride,
                     sizeof(slot.node)) ||
        !holds_array(parse->bytes, record->details_at, record->capacity, record->details_stride,
                     record->details_size))
        return false;
    bool has_moments =
        record->moments_at && (uint64_t)record->moments_at + sizeof(slot.moments) <= record->details_stride;
    for (uint64_t i = 0; i < record->capacity; i++) {
        uint64_t node_at = record->nodes_at + i * record->node_stride;
        uint64_t details_at = record->details_at + i * record->details_stride;
        cursor_peek(parse->bytes, node_at, &slot.node, sizeof(slot.node));
        if (slot.node.function == 0)
            continue;
        cursor_peek(parse->bytes, details_at, &slot.details, sizeof(slot.details));
        if (has_moments)
            cursor_peek(parse->bytes, details_at + record->moments_at, &slot.moments, sizeof(slot.moments));
        struct node_entry node = {.ref = ref_within(parse, node_at), find_node(thread, slot.node.parent)};
        thread->stored_count = 1 + append_node(parse->trace, thread, node, &slot);
    }
    return true;
}

static bool parse_block(struct parse *parse)
{
    const struct trace_block *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    const struct layout_entry *layout = trace_file_entry(parse->trace, record->layout, TRACE_RECORD_LAYOUT);
    if (!thread || !layout ||
        (record->anchor != TRACE_NO_FRAME && record->anchor >= layout->record.frame_count))
        return false;
    uint64_t links_size = ((uint64_t)layout->record.timer_count + 1) / 2 * TRACE_ALIGNMENT;
    const uint32_t *links = keep_bytes(parse, sizeof(*record), links_size);
    const uint64_t *words = keep_bytes(parse, sizeof(*record) + links_size + TRACE_BLOCK_OWN_BYTES,
                                       layout_word_count(&layout->record) * sizeof(*words));
    if (!words)
        return false;
    APPEND_TO(thread->blocks, thread->block_count, thread->block_capacity,
              (struct block_entry){*record, layout, links, words, parse->ref});
    return true;
}

static bool parse_sites(struct parse *parse)
{
    const struct trace_sites *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    if (!thread || !holds_array(parse->bytes, record->sites_at, record->capacity, record->site_stride,
                                sizeof(struct trace_site)))
        return false;
    for (uint64_t i = 0; i < record->capacity; i++) {
        uint64_t at = record->sites_at + i * record->site_stride;
        struct site_entry site = {.ref = ref_within(parse, at)};
        cursor_peek(parse->bytes, at, &site.record, sizeof(site.record));
        if (trace_site_is_of_chains(site.record.kind))
            APPEND_TO(thread->chain_sites, thread->chain_site_count, thread->chain_site_capacity, site);
        /* Greater kinds are those of a later version. */
        if (!thread->record.samplers || site.record.kind == TRACE_SITE_UNUSED ||
            site.record.kind > TRACE_SITE_ROUGH)
            continue;
        APPEND_TO(thread->sites, thread->site_count, thread->site_capacity, site);
    }
    return true;
}

static bool parse_history(struct parse *parse)
{
    const struct trace_history *record = parse->fields;
    struct history_entry *history = &parse->trace->history;
    struct trace_spell spell = {0};
    if (!holds_array(parse->bytes, record->spells_at, record->capacity, sizeof(spell), sizeof(spell)))
        return false;
    if (!history->first.capacity)
        history->first = *record;
    for (uint64_t i = 0; i < record->capacity; i++) {
        cursor_peek(parse->bytes, record->spells_at + i * sizeof(spell), &spell, sizeof(spell));
        if (spell.site && spell.start_ticks <= spell.end_ticks)
            APPEND_TO(history->spells, history->count, history->capacity, spell);
    }
    return true;
}

static bool parse_events(struct parse *parse)
{
    const struct trace_events *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    if (!thread)
        return false;
    uint64_t closing = 0;
    cursor_peek(parse->bytes, parse->bytes.left - sizeof(closing), &closing, sizeof(closing));
    uint32_t size = record->filled % TRACE_ONE_EVENT, count = record->filled / TRACE_ONE_EVENT;
    struct chunk_entry chunk = {*record, .ref = parse->ref};
    chunk.is_torn = closing != record->sequence || record->events_at < sizeof(*record) ||
                    count > size / SHORTEST_EVENT || (uint64_t)record->events_at + size > parse->bytes.left;
    if (!chunk.is_torn) {
        chunk.count = count;
        chunk.size = size;
        /* Not in the arena, in whose blocks arrays of this size would leave large gaps. */
        chunk.events = memcpy(reallocate(NULL, size, 1), parse->bytes.at + record->events_at, size);
    }
    APPEND_TO(thread->chunks, thread->chunk_count, thread->chunk_capacity, chunk);
    return true;
}

static bool parse_slowest(struct parse *parse)
{
    const struct trace_slowest *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    const struct trace_slow_call *calls =
        keep_array(parse, record->calls_at, record->capacity, sizeof(*calls));
    if (!thread || !calls)
        return false;
    const struct slowest_entry list = {thread->slow_lists, *record, calls};
    thread->slow_lists = arena_duplicate(&parse->trace->arena, &list, sizeof(list));
    return true;
}

static bool parse_breakdown(struct parse *parse)
{
    const struct trace_breakdown *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    if (!thread || !holds_array(parse->bytes, record->pieces_at, record->count, record->piece_stride,
                                sizeof(struct trace_piece)))
        return false;
    struct trace_piece *pieces = arena_allocate(&parse->trace->arena, record->count + 1, sizeof(*pieces));
    for (uint64_t i = 0; i < record->count; i++)
        cursor_peek(parse->bytes, record->pieces_at + i * record->piece_stride, &pieces[i], sizeof(*pieces));
    uint64_t closing = 0;
    cursor_peek(parse->bytes, parse->bytes.left - sizeof(closing), &closing, sizeof(closing));
    const struct breakdown_entry entry = {thread->breakdowns, *record,
                                          closing == record->sequence ? pieces : NULL};
    thread->breakdowns = arena_duplicate(&parse->trace->arena, &entry, sizeof(entry));
    return true;
}

static bool parse_code(struct parse *parse)
{
    const struct trace_code *record = parse->fields;
    const char *name = first_text(parse, record->text_at);
    if (!name || !name[0])
        return false;
    struct code_entry *code = add_entry(parse, &parse->trace->codes, sizeof(*code));
    *code = (struct code_entry){code->entry, *record, module_at(parse, record->module), name};
    return true;
}

static bool parse_labels(struct parse *parse)
{
    const struct trace_labels *record = parse->fields;
    struct trace_label labels[TRACE_MOST_LABEL_KEYS];
    if (record->count == 0 || record->count > COUNT_OF(labels) ||
        !cursor_peek(parse->bytes, record->labels_at, labels, record->count * sizeof(*labels)))
        return false;
    struct labels_entry found = {.count = record->count};
    for (uint32_t i = 0; i < record->count; i++) {
        found.keys[i] = text_of(parse, labels[i].key, TRACE_RECORD_TEXT);
        found.values[i] = text_of(parse, labels[i].value, TRACE_RECORD_TEXT);
        if (!found.keys[i] || !found.values[i])
            return false;
    }
    struct labels_entry *entry = add_entry(parse, &parse->trace->label_sets, sizeof(*entry));
    found.entry = entry->entry;
    *entry = found;
    return true;
}

static bool parse_construct(struct parse *parse)
{
    const struct trace_construct *record = parse->fields;
    struct trace_file *trace = parse->trace;
    struct function_entry *function = earlier_entry(parse, record->function, TRACE_RECORD_FUNCTION);
    const struct trace_step *steps =
        keep_bytes(parse, record->steps_at, record->step_count * (uint64_t)sizeof(*steps));
    const struct function_entry *parent = trace_file_entry(trace, record->parent, TRACE_RECORD_FUNCTION);
    if (!function || function != (void *)trace->functions.last || function->construct || !steps ||
        record->kind >= TRACE_CONSTRUCT_KINDS || record->step_count > TRACE_MOST_STEPS ||
        (parent && (!parent->construct || parent->construct->depth >= TRACE_DEEPEST_CONSTRUCTS)))
        return false;
    const struct construct_entry construct = {
        *record,
        parent,
        trace_file_entry(trace, record->opener, TRACE_RECORD_FUNCTION),
        arena_allocate(&trace->arena, record->step_count, sizeof(struct function_entry *)),
        steps,
        trace_file_entry(trace, record->labels, TRACE_RECORD_LABELS),
        text_of(parse, record->file, TRACE_RECORD_FILE),
        parent ? parent->construct->depth + 1 : 0};
    for (uint32_t i = 0; i < record->step_count; i++) {
        const struct function_entry *step = trace_file_entry(trace, steps[i].function, TRACE_RECORD_FUNCTION);
        if (!step || step->construct || step == function)
            return false;
        construct.steps[i] = step;
    }
    function->construct = arena_duplicate(&trace->arena, &construct, sizeof(construct));
    return true;
}

static bool parse_misuse(struct parse *parse)
{
    parse->trace->misuse = *(const struct trace_misuse *)parse->fields;
    return true;
}

static bool parse_heap(struct parse *parse)
{
    const struct trace_heap *record = parse->fields;
    struct cursor whole = parse->bytes;
    const char *name = first_text(parse, record->text_at);
    const char *allocator = next_text(parse);
    const char *function = next_text(parse);
    if (!function || parse->trace->heaps.count > 2 * TRACE_MOST_HEAPS ||
        !holds_array(whole, record->classes_at, record->class_count, record->class_stride,
                     sizeof(struct trace_size_class)))
        return false;
    struct heap_entry *heap = add_entry(parse, &parse->trace->heaps, sizeof(*heap));
    *heap = (struct heap_entry){heap->entry, *record, name, allocator, .function = function};
    for (uint64_t i = 0; i < record->class_count && i < TRACE_SIZE_CLASSES; i++)
        cursor_peek(whole, record->classes_at + i * record->class_stride, &heap->classes[i],
                    sizeof(*heap->classes));
    return true;
}

static bool parse_account(struct parse *parse)
{
    const struct trace_account *record = parse->fields;
    const struct heap_entry *heap = trace_file_entry(parse->trace, record->heap, TRACE_RECORD_HEAP);
    const char *type = text_of(parse, record->type, TRACE_RECORD_TEXT);
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    if (!heap || (record->type && !type) || (record->thread && !thread))
        return false;
    uint64_t peak_bytes = trace_account_bytes_at_peak(record, heap->record.peak_number);
    struct account_entry **list = thread ? &thread->accounts : &parse->trace->accounts;
    const struct account_entry account = {*list, *record, heap, type, peak_bytes, parse->ref};
    *list = arena_duplicate(&parse->trace->arena, &account, sizeof(account));
    return true;
}

static bool parse_heap_series(struct parse *parse)
{
    const struct trace_heap_series *record = parse->fields;
    struct heap_entry *heap = earlier_entry(parse, record->heap, TRACE_RECORD_HEAP);
    const struct trace_heap_point *points =
        keep_array(parse, record->points_at, record->count, sizeof(*points));
    if (!heap || !points)
        return false;
    struct series_entry *series = arena_allocate(&parse->trace->arena, 1, sizeof(*series));
    *series = (struct series_entry){.record = *record, .points = points};
    *(heap->last_series ? &heap->last_series->next : &heap->first_series) = series;
    heap->last_series = series;
    return true;
}

static bool parse_lock(struct parse *parse)
{
    const struct trace_lock *record = parse->fields;
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    struct lock_entry *lock = add_entry(parse, &parse->trace->locks, sizeof(*lock));
    const struct lock_account_entry unplaced = {.record.tally = record->unplaced, .lock = lock};
    *lock = (struct lock_entry){lock->entry, *record, module_at(parse, record->module),
                                arena_duplicate(&parse->trace->arena, &unplaced, sizeof(unplaced)),
                                thread ? thread->locks : NULL};
    if (thread)
        thread->locks = lock;
    return thread || !record->thread;
}

static bool parse_lock_account(struct parse *parse)
{
    const struct trace_lock_account *record = parse->fields;
    struct lock_entry *lock = earlier_entry(parse, record->lock, TRACE_RECORD_LOCK);
    struct thread_entry *thread = earlier_entry(parse, record->thread, TRACE_RECORD_THREAD);
    if (!lock || !thread)
        return false;
    struct lock_account_entry *account = add_entry(parse, &parse->trace->all_lock_accounts, sizeof(*account));
    *account =
        (struct lock_account_entry){account->entry, *record, lock, thread, .next_of_lock = lock->accounts};
    lock->accounts = account;
    return true;
}

/* Each function returns false if its record makes no sense. */
static const struct {
    bool (*parse)(struct parse *parse);
    size_t fields_size;
} kinds[] = {
    [TRACE_RECORD_PROPERTY] = {parse_property, sizeof(struct trace_property)},
    [TRACE_RECORD_MODULE] = {parse_module, sizeof(struct trace_module)},
    [TRACE_RECORD_FUNCTION] = {parse_function, offsetof(struct trace_function, truncated_adopted)},
    [TRACE_RECORD_NAME] = {parse_name, sizeof(struct trace_name)},
    [TRACE_RECORD_THREAD] = {parse_thread, offsetof(struct trace_thread, creator)},
    [TRACE_RECORD_NODES] = {parse_nodes, sizeof(struct trace_nodes)},
    [TRACE_RECORD_SITES] = {parse_sites, sizeof(struct trace_sites)},
    [TRACE_RECORD_CODE] = {parse_code, sizeof(struct trace_code)},
    [TRACE_RECORD_TEXT] = {parse_text, sizeof(struct trace_text)},
    [TRACE_RECORD_LABELS] = {parse_labels, sizeof(struct trace_labels)},
    [TRACE_RECORD_MISUSE] = {parse_misuse, sizeof(struct trace_misuse)},
    [TRACE_RECORD_EVENTS] = {parse_events, sizeof(struct trace_events)},
    [TRACE_RECORD_SLOWEST] = {parse_slowest, sizeof(struct trace_slowest)},
    [TRACE_RECORD_HEAP] = {parse_heap, sizeof(struct trace_heap)},
    [TRACE_RECORD_ACCOUNT] = {parse_account, sizeof(struct trace_account)},
    [TRACE_RECORD_HEAP_SERIES] = {parse_heap_series, sizeof(struct trace_heap_series)},
    [TRACE_RECORD_FILE] = {parse_text, sizeof(struct trace_text)},
    [TRACE_RECORD_DEFINITION] = {parse_definition, sizeof(struct trace_definition)},
    [TRACE_RECORD_LAYOUT] = {parse_layout, sizeof(struct trace_layout)},
    [TRACE_RECORD_BLOCK] = {parse_block, sizeof(struct trace_block)},
    [TRACE_RECORD_CALLEE] = {parse_callee, sizeof(struct trace_callee)},
    [TRACE_RECORD_CALLS] = {parse_calls, sizeof(struct trace_calls)},
    [TRACE_RECORD_HISTORY] = {parse_history, sizeof(struct trace_history)},
    [TRACE_RECORD_LOCK] = {parse_lock, sizeof(struct trace_lock)},
    [TRACE_RECORD_LOCK_ACCOUNT] = {parse_lock_account, sizeof(struct trace_lock_account)},
    [TRACE_RECORD_BREAKDOWN] = {parse_breakdown, sizeof(struct trace_breakdown)},
    [TRACE_RECORD_CONSTRUCT] = {parse_construct, sizeof(struct trace_construct)},
};

/* A type that this version does not know is skipped. */
static bool parse_record(struct parse *parse)
{
    cursor_peek(parse->bytes, offsetof(struct trace_record, type), &parse->type, sizeof(parse->type));
    if (parse->type >= COUNT_OF(kinds) || !kinds[parse->type].parse)
        return true;
    parse->fields_size = kinds[parse->type].fields_size;
    SCOPED_FREE void *fields = reallocate(NULL, parse->fields_size, 1);
    parse->fields = fields;
    return cursor_peek(parse->bytes, 0, fields, parse->fields_size) && kinds[parse->type].parse(parse);
}

void parse_records(struct trace_file *trace, struct input *input)
{
    SCOPED(record_source_deinit) struct record_source source;
    record_source_init(&source, input, &trace->header);
    for (bool chains = true; chains && source.offset < trace->header.used;) {
        uint64_t offset = source.offset;
        struct parse parse = {.trace = trace, .ref = (trace_ref)(offset / TRACE_ALIGNMENT)};
        chains = record_source_next(&source, &parse.bytes);
        if (!chains || !parse_record(&parse))
            trace_file_note_damage(trace, offset);
    }
}
