#include "runtime/state/stack.h"

enum { GROWTH = 4, LARGEST_SEGMENT = 4 << 20 };

static struct segment *new_segment(uint32_t first_depth, size_t bytes)
{
    struct segment *segment = iflame_allocate_aligned(bytes, SEGMENT_UNIT);
    if (segment) {
        /* The page faults come now, while the thread's clock stands still, and not in the program's time. */
        for (size_t offset = 0; offset < bytes; offset += SEGMENT_UNIT)
            ((volatile char *)segment)[offset] = 0;
        segment->first_depth = first_depth;
        segment->size = (uint32_t)((bytes - sizeof *segment) / sizeof(struct frame));
        segment->slots[segment->size - 1].base = FRAME_END;
    }
    return segment;
}

bool iflame_stack_init(struct stack *stack)
{
    stack->first = new_segment(0, SEGMENT_UNIT);
    if (!stack->first)
        return false;
    stack->top = iflame_stack_root(stack);
    stack->top->address = ROOT_ADDRESS;
    stack->top->base = UINTPTR_MAX;
    return true;
}

bool iflame_stack_extend(struct stack *stack)
{
    struct segment *last = stack->first;
    while (last->next)
        last = last->next;
    size_t bytes = sizeof *last + last->size * sizeof(struct frame);
    struct segment *segment =
        new_segment(last->first_depth + last->size, bytes < LARGEST_SEGMENT ? bytes * GROWTH : bytes);
    if (!segment)
        return false;
    struct frame *end = &last->slots[last->size - 1];
    segment->slots[0].address = LINK_ADDRESS;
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
