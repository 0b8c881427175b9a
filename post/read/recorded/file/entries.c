#include "post/read/recorded/file/entries.h"

#include <stdlib.h>

void thread_entry_clear(struct thread_entry *thread)
{
    for (size_t i = 0; i < thread->chunk_count; i++)
        free(thread->chunks[i].events);
    thread->node_count = thread->stored_count = 1;
    thread->block_count = thread->site_count = thread->chunk_count = thread->call_count_count = 0;
    thread->chain_site_count = 0;
    thread->slow_lists = NULL;
    thread->breakdowns = NULL;
    thread->accounts = NULL;
}

void trace_file_deinit(struct trace_file *trace)
{
    free(trace->history.spells);
    for (struct thread_entry *thread = trace->threads.first; thread; thread = thread->entry.next) {
        thread_entry_clear(thread);
        free(thread->nodes);
        free(thread->blocks);
        free(thread->sites);
        free(thread->chain_sites);
        free(thread->chunks);
        free(thread->call_counts);
    }
    arena_deinit(&trace->arena);
    map_deinit(&trace->by_ref);
    free(trace->entries);
    free(trace->calls);
}

const void *trace_file_entry(const struct trace_file *trace, trace_ref ref, enum trace_record_type type)
{
    uint32_t index = map_find(&trace->by_ref, ref);
    return index != MAP_ABSENT && trace->entries[index]->type == type ? trace->entries[index] : NULL;
}

const char *trace_file_property(const struct trace_file *trace, const char *key)
{
    const char *value = NULL;
    FOR_EACH_ENTRY (property_entry, at, trace->properties)
        if (strcmp(at->key, key) == 0)
            value = at->value;
    return value;
}

void trace_file_note_damage(struct trace_file *trace, uint64_t offset)
{
    if (trace->damage_count++ == 0 || offset < trace->first_damage_at)
        trace->first_damage_at = offset;
}

void trace_file_note_mismatch(struct trace_file *trace, trace_ref ref)
{
    if (!trace->in_flux)
        trace_file_note_damage(trace, (uint64_t)ref * TRACE_ALIGNMENT);
}

uint32_t find_node(const struct thread_entry *thread, trace_ref ref)
{
    uint32_t at = 0;
    for (uint32_t left = thread->stored_count; left > 1; left -= left / 2)
        at += thread->nodes[at + left / 2].ref <= ref ? left / 2 : 0;
    return thread->nodes[at].ref == ref ? at : MAP_ABSENT;
}

uint32_t append_node(struct trace_file *trace, struct thread_entry *thread, struct node_entry node,
                     const struct slot *slot)
{
    update_node(trace, &node, slot);
    APPEND_TO(thread->nodes, thread->node_count, thread->node_capacity, node);
    return thread->node_count - 1;
}

void update_node(struct trace_file *trace, struct node_entry *node, const struct slot *slot)
{
    node->slot = pack_slot(&trace->arena, slot, trace->extent);
}
