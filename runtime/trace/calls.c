#include "runtime/trace/calls.h"

#include "runtime/support/text.h"
#include "runtime/system/exports.h"
#include "runtime/trace/records.h"

_Static_assert(TRACE_NO_FRAME == PASS_NONE, "they are copied");

static void *reserve(enum trace_record_type type, size_t size, trace_ref *ref)
{
    return iflame_records_can_spare(size) ? iflame_records_reserve(type, size, NEEDED_FOR_COUNTS, ref) : NULL;
}

/* The list starts with the module that was loaded last. The executable's own symbols are for a reader to
 * judge, since some are the runtime's. */
static trace_ref library_that_exports(const char *name)
{
    struct module *first = NULL;
    for (struct module *module = iflame_modules(); module; module = module->next) {
        const struct dl_phdr_info image = {.dlpi_addr = module->bias,
                                           .dlpi_phdr = module->segments,
                                           .dlpi_phnum = (ElfW(Half))module->segment_count};
        if (module->permanent && !module->is_main && !iflame_equal(module->path, VDSO_PATH) &&
            iflame_module_exports(&image, name))
            first = module;
    }
    return first ? iflame_module_record(first) : 0;
}

static trace_ref callee_record(const struct pass_call *call, struct module *module)
{
    const char *name = pass_target(&call->callee);
    trace_ref *ref = name ? iflame_ref_of_constant(name, module) : NULL;
    if (!ref || *ref)
        return ref ? *ref : 0;
    const char *unwrapped = iflame_after(name, TRACE_UNWRAPPED_PREFIX);
    trace_ref library = call->is_local ? 0 : library_that_exports(unwrapped ? unwrapped : name);
    size_t size = iflame_length(name) + 1;
    struct trace_callee *record = reserve(TRACE_RECORD_CALLEE, sizeof *record + size, ref);
    if (!record)
        return 0;
    record->module = library;
    record->text_at = sizeof *record;
    iflame_copy(record + 1, name, size);
    iflame_records_publish();
    return *ref;
}

static struct trace_call describe(const struct pass_call *call, struct module *module)
{
    return (struct trace_call){
        .frame = call->frame,
        .inlined = call->inlined,
        .within = call->within,
        .callee = callee_record(call, module),
        .file = call->file ? iflame_file_record(pass_target(&call->file), module) : 0,
        .line = call->line | (call->is_local ? TRACE_CALL_LOCAL : 0) |
                (call->is_excluded ? TRACE_CALL_EXCLUDED : 0),
    };
}

static bool record_calls(const struct pass_descriptor *descriptor, struct module *module, trace_ref layout)
{
    /* All texts first, since no other record can be added while this one is being filled. */
    const struct pass_call *calls = pass_calls(descriptor);
    for (uint32_t i = 0; i < descriptor->call_count; i++) {
        struct trace_call call = describe(&calls[i], module);
        if ((calls[i].callee && !call.callee) || (calls[i].file && !call.file))
            return false;
    }
    size_t size = sizeof(struct trace_calls) + descriptor->call_count * sizeof(struct trace_call) +
                  descriptor->tally_count * sizeof(struct trace_tally);
    trace_ref *ref = iflame_ref_of_constant(calls, module);
    struct trace_calls *record = ref ? reserve(TRACE_RECORD_CALLS, size, ref) : NULL;
    if (!record)
        return false;
    *record = (struct trace_calls){record->record,          layout,         descriptor->call_count,
                                   descriptor->tally_count, sizeof *record, descriptor->last_call_word,
                                   module ? module->ref : 0};
    struct trace_call *stored = (struct trace_call *)(record + 1);
    for (uint32_t i = 0; i < descriptor->call_count; i++)
        stored[i] = describe(&calls[i], module);
    struct trace_tally *tallies = (struct trace_tally *)(stored + descriptor->call_count);
    for (uint32_t i = 0; i < descriptor->tally_count; i++)
        tallies[i] = (struct trace_tally){pass_tallies(descriptor)[i].call, pass_tallies(descriptor)[i].word};
    iflame_records_publish();
    return true;
}

void iflame_calls_record(const struct pass_descriptor *descriptor, struct module *module, trace_ref layout)
{
    if (descriptor->call_count && !record_calls(descriptor, module, layout))
        iflame_records_set_flag(TRACE_FLAG_CALLS_MISSING);
}

trace_ref iflame_call_ref(const struct pass_descriptor *descriptor, const struct module *module,
                          const struct pass_site *site)
{
    const struct function *record =
        site->call == PASS_NONE ? NULL : iflame_function_in(module, (uintptr_t)pass_calls(descriptor));
    if (!record || !record->ref)
        return 0;
    return record->ref + (trace_ref)((sizeof(struct trace_calls) + site->call * sizeof(struct trace_call)) /
                                     TRACE_ALIGNMENT);
}
