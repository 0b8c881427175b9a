#include "runtime/record/stack.h"

enum { FIRST_SEGMENT_SLOTS = 63, GROWTH = 4, LARGEST_SEGMENT_SLOTS = 1 << 18 };

static struct segment *new_segment(uint32_t first_depth, uint32_t size)
{
    struct segment *segment = iflame_allocate(sizeof *segment + size * sizeof(struct frame));
    if (segment) {
        segment->first_depth = first_depth;
        segment->size = size;
        segment->slots[size - 1].base = FRAME_END;
    }
    return segment;
}

bool iflame_stack_init(struct stack *stack)
{
    stack->first = new_segment(0, FIRST_SEGMENT_SLOTS);
    if (!stack->first)
        return false;
    stack->top = iflame_stack_root(stack);
    stack->top->base = UINTPTR_MAX;
    return true;
}

bool iflame_stack_extend(struct stack *stack)
{
    struct segment *last = stack->first;
    while (last->next)
        last = last->next;
    uint32_t size = last->size < LARGEST_SEGMENT_SLOTS ? last->size * GROWTH : last->size;
    struct segment *segment = new_segment(last->first_depth + last->size, size);
    if (!segment)
        return false;
    struct frame *end = &last->slots[last->size - 1];
    segment->slots[0].key = KEY_LINK;
    segment->slots[0].link = end - 1;
    end->link = segment->slots;
    last->next = segment;
    return true;
}

uint32_t iflame_stack_depth(const struct stack *stack, const struct frame *slot)
{
    for (const struct segment *segment = stack->first; segment; segment = segment->next) {
        size_t index = ((uintptr_t)slot - (uintptr_t)segment->slots) / sizeof *slot;
        if (index < segment->size)
            return segment->first_depth + (uint32_t)index;
    }
    return 0;
}
