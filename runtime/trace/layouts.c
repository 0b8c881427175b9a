#include "runtime/trace/layouts.h"

#include "runtime/trace/calls.h"
#include "runtime/trace/records.h"

/* 0 for a frame without a function, and TRACE_NO_PATH if there is no room. */
static trace_ref function_record(const struct pass_frame *frame, const struct module *module)
{
    const struct pass_function *definition = pass_target(&frame->function);
    if (!definition)
        return 0;
    const struct function *function =
        iflame_function_add(iflame_defined_address(definition, module), (uintptr_t)definition);
    return function ? function->ref : TRACE_NO_PATH;
}

static void fill(struct trace_layout *record, const struct pass_descriptor *descriptor,
                 const struct module *module)
{
    record->frame_count = descriptor->frame_count;
    record->credit_count = descriptor->credit_count;
    record->timer_count = descriptor->timer_count;
    record->pulse_count = descriptor->pulse_count;
    record->counter_count = descriptor->counter_count;
    record->frames_at = sizeof *record;
    struct trace_layout_frame *frames = (struct trace_layout_frame *)(record + 1);
    for (uint32_t i = 0; i < descriptor->frame_count; i++) {
        const struct pass_frame *frame = &pass_frames(descriptor)[i];
        bool is_late =
            frame->timer != PASS_NONE && pass_timer_entries(descriptor)[frame->timer].flags & PASS_TIMER_LATE;
        frames[i] = (struct trace_layout_frame){function_record(frame, module), frame->parent, frame->timer,
                                                is_late ? TRACE_FRAME_LATE : 0};
    }
    struct trace_credit *credits = (struct trace_credit *)(frames + descriptor->frame_count);
    for (uint32_t i = 0; i < descriptor->credit_count; i++) {
        const struct pass_credit *credit = &pass_credits(descriptor)[i];
        credits[i] = (struct trace_credit){credit->frame, credit->word};
        frames[credit->frame].flags |= credit->is_sum ? TRACE_FRAME_SUMMED : 0;
    }
}

trace_ref iflame_layout_record(const struct pass_descriptor *descriptor, struct module *module,
                               uintptr_t code)
{
    trace_ref *ref = iflame_ref_of_constant(descriptor, module);
    if (!ref || *ref)
        return ref ? *ref : 0;
    /* All functions first, since no other record can be added while the layout's is being filled. */
    for (uint32_t i = 0; i < descriptor->frame_count; i++)
        if (function_record(&pass_frames(descriptor)[i], module) == TRACE_NO_PATH)
            return 0;
    size_t size = sizeof(struct trace_layout) + descriptor->frame_count * sizeof(struct trace_layout_frame) +
                  descriptor->credit_count * sizeof(struct trace_credit);
    struct trace_layout *record = iflame_records_reserve(TRACE_RECORD_LAYOUT, size, NEEDED_FOR_COUNTS, ref);
    if (!record)
        return 0;
    fill(record, descriptor, module);
    record->code = code - (module ? module->bias : 0);
    iflame_records_publish();
    iflame_calls_record(descriptor, module, *ref);
    return *ref;
}
