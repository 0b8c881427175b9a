#include "wrapper/pass/gcc/markers.h"

#include "wrapper/pass/gcc/assembly.h"
#include "wrapper/pass/gcc/tail_calls.h"

namespace iflame
{

namespace
{

constexpr char prefix[] = ".error \"iflame_objects_must_be_linked_by_iflame_cc_or_iflame_cxx\" #";
constexpr size_t prefix_length = sizeof prefix - 1;

gasm *build_marker(const std::string &text, location_t location, const std::vector<AssemblyOperand> &outputs,
                   const std::vector<AssemblyOperand> &inputs)
{
    gasm *marker = build_assembly(text, outputs, inputs, {});
    gimple_asm_set_inline(marker, true); /* as small as a statement can be, to the inliner */
    gimple_set_location(marker, location);
    return marker;
}

gasm *build_own_marker(Marker kind, const std::string &rest, location_t location,
                       const std::vector<AssemblyOperand> &outputs = {})
{
    gasm *marker = build_marker(prefix + (static_cast<char>(kind) + rest), location, outputs, {});
    gimple_set_block(marker, DECL_INITIAL(current_function_decl));
    return marker;
}

std::string name_in_exit_marker(const Function *function)
{
    return function ? std::to_string(function->hash()) : "";
}

const char *text_of(const gimple *marker)
{
    return gimple_asm_string(as_a<const gasm *>(marker));
}

} // namespace

Marker marker_in(const gimple *statement)
{
    if (gimple_code(statement) != GIMPLE_ASM || strncmp(text_of(statement), prefix, prefix_length) != 0)
        return Marker::none;
    return static_cast<Marker>(text_of(statement)[prefix_length]);
}

gasm *build_entry_marker(const Function *function)
{
    return build_own_marker(Marker::entry, function ? function->serialized() : "",
                            DECL_SOURCE_LOCATION(current_function_decl));
}

gasm *build_exit_marker(const Function *function, location_t location)
{
    return build_own_marker(Marker::exit, name_in_exit_marker(function),
                            LOCATION_LOCUS(location) ? location : cfun->function_end_locus);
}

gasm *build_depth_marker(tree result, location_t location)
{
    return build_own_marker(Marker::depth, "", location, {{"=r", result}});
}

tree result_of_depth_marker(const gimple *marker)
{
    return TREE_VALUE(gimple_asm_output_op(as_a<const gasm *>(marker), 0));
}

gasm *build_entry_marker_like(const gimple *model, tree calls)
{
    return build_marker(text_of(model), gimple_location(model), {}, {{"r", calls}});
}

tree calls_of_entry_marker(const gimple *marker)
{
    const gasm *statement = as_a<const gasm *>(marker);
    return gimple_asm_ninputs(statement) ? TREE_VALUE(gimple_asm_input_op(statement, 0)) : NULL_TREE;
}

const Function *function_of_marker(const gimple *marker)
{
    return Function::parse(text_of(marker) + prefix_length + 1);
}

bool is_marker_of(const gimple *marker, const Function *function)
{
    if (marker_in(marker) == Marker::entry)
        return function_of_marker(marker) == function;
    return text_of(marker) + prefix_length + 1 == name_in_exit_marker(function);
}

unsigned keep_markers_from_throwing()
{
    if (!cfun->can_throw_non_call_exceptions)
        return 0;
    auto_bitmap changed;
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (marker_in(statement) != Marker::none && remove_stmt_from_eh_lp(statement))
                bitmap_set_bit(changed, block->index);
    return gimple_purge_all_dead_eh_edges(changed) ? TODO_cleanup_cfg : 0;
}

void add_markers(const Function *function)
{
    for (edge way_out : edges_in(EXIT_BLOCK_PTR_FOR_FN(cfun)->preds)) {
        gimple *last = gsi_stmt(gsi_last_nondebug_bb(way_out->src));
        if (last && gimple_code(last) == GIMPLE_RETURN)
            insert_before(last, build_exit_marker(function, gimple_location(last)));
    }
    gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                 build_entry_marker(function));
    exit_before_required_tail_calls();
}

} // namespace iflame
