#include "wrapper/pass/gcc/lowering.h"

#include "wrapper/pass/descriptors.h"
#include "wrapper/pass/gcc/assembly.h"
#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/frames.h"
#include "wrapper/pass/gcc/markers.h"
#include "wrapper/pass/gcc/tail_calls.h"
#include "wrapper/pass/planning.h"

namespace iflame
{

namespace
{

Descriptors descriptors;
bool counts_outlined_code = true;

Finished survey()
{
    bool has_loops = current_loops && number_of_loops(cfun) > 1;
    Finished found = {has_loops ? Reach::time : Reach::nothing, false};
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            found.add(reach_of(statement), is_gimple_call(statement) && gimple_call_noreturn_p(statement),
                      marker_in(statement) != Marker::none);
    return found;
}

std::vector<gcall *> far_calls()
{
    std::vector<gcall *> calls;
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (is_gimple_call(statement) && reach_of(statement) == Reach::anything)
                calls.push_back(as_a<gcall *>(statement));
    return calls;
}

bool is_ifunc_resolver()
{
    cgraph_node *node = cgraph_node::get(current_function_decl);
    ipa_ref *reference;
    FOR_EACH_ALIAS (node, reference)
        if (reference->referring->ifunc_resolver)
            return true;
    return false;
}

void insert_at_entry(gimple_seq statements)
{
    gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), statements);
}

/* The Fortran compiler declares only the builtins that it uses itself. */
tree frame_address_function()
{
    if (!builtin_decl_explicit_p(BUILT_IN_DWARF_CFA)) {
        tree function =
            build_fn_decl("__builtin_dwarf_cfa", build_function_type_list(ptr_type_node, NULL_TREE));
        set_decl_built_in_function(function, BUILT_IN_NORMAL, BUILT_IN_DWARF_CFA);
        set_builtin_decl(BUILT_IN_DWARF_CFA, function, false);
    }
    return builtin_decl_explicit(BUILT_IN_DWARF_CFA);
}

void insert_entry(const Assembler &assembler, const Snippet &snippet)
{
    location_t location =
        set_block(DECL_SOURCE_LOCATION(current_function_decl), DECL_INITIAL(current_function_decl));
    tree frame_address = make_ssa_name(ptr_type_node);
    gcall *finding = gimple_build_call(frame_address_function(), 0);
    gimple_call_set_lhs(finding, frame_address);
    gimple_set_location(finding, location);
    gimple_seq statements = nullptr;
    gimple_seq_add_stmt_without_update(&statements, finding);
    gimple_seq_add_stmt_without_update(&statements, assembler.build(snippet, location, frame_address));
    insert_at_entry(statements);
}

/* Makes a depth marker's result come from a variable, and returns that. An inlined copy goes on to call the
 * function itself, which then does what is needed. */
tree state_for(gasm *marker, unsigned frame)
{
    tree result = result_of_depth_marker(marker);
    tree state = make_ssa_name(TREE_TYPE(result));
    tree mask = build_int_cst(TREE_TYPE(result), frame == 0 ? PASS_BLOCK_IS_DEEP : 0);
    gimple_stmt_iterator at = gsi_for_stmt(marker);
    TREE_VALUE(gimple_asm_output_op(marker, 0)) = make_ssa_name(TREE_TYPE(result), marker);
    gsi_insert_after(&at, gimple_build_assign(result, BIT_AND_EXPR, state, mask), GSI_SAME_STMT);
    return state;
}

tree number_for(const Step &step, gimple *anchor)
{
    if (step.anchor->marker == Marker::depth)
        return state_for(as_a<gasm *>(anchor), step.anchor->frame);
    if (!(step.snippet.reads & NUMBER))
        return NULL_TREE;
    if (!is_gimple_call(anchor))
        return calls_of_entry_marker(anchor);
    tree target = gimple_call_fn(anchor);
    return unshare_expr(TREE_CODE(target) == OBJ_TYPE_REF ? OBJ_TYPE_REF_EXPR(target) : target);
}

void carry_out(const Plan &plan, const Assembler &assembler)
{
    std::unordered_map<gimple *, gimple *> last_after;
    for (const Step &step : plan.steps) {
        gimple *anchor = static_cast<gimple *>(step.anchor->handle);
        gimple *added = assembler.build(step.snippet, gimple_location(anchor), number_for(step, anchor));
        if (!step.is_after && step.anchor->callee == PASS_RETURNS_TWICE) {
            /* A jump to the start of its basic block stands for its second return. */
            for (edge way_in : edges_in(gimple_bb(anchor)->preds))
                if (!(way_in->flags & EDGE_ABNORMAL))
                    gsi_insert_on_edge(way_in, assembler.build(step.snippet, gimple_location(anchor)));
        } else if (!step.is_after) {
            insert_before(anchor, added);
        } else if (!stmt_ends_bb_p(anchor)) {
            gimple *&last = last_after.try_emplace(anchor, anchor).first->second;
            gimple_stmt_iterator at = gsi_for_stmt(last);
            gsi_insert_after(&at, last = added, GSI_SAME_STMT);
        } else if (edge onward = find_fallthru_edge(gimple_bb(anchor)->succs)) {
            gsi_insert_on_edge(onward, added);
        }
    }
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (marker_in(statement) != Marker::none)
                remove_statement(statement);
    gsi_commit_edge_inserts();
}

void lower_markers()
{
    if (!current_function_is_counted())
        add_markers(nullptr);
    std::unordered_set<const gimple *> deep_copies;
    for (gcall *call : far_calls())
        if (gcall *copy = leaves_counted_code(call) ? nullptr : add_deep_copy(call))
            deep_copies.insert(copy);

    loop_optimizer_init(AVOID_CFG_MODIFICATIONS | LOOPS_HAVE_MARKED_IRREDUCIBLE_REGIONS);
    Body body = describe_body(deep_copies);
    if (is_outlined(linkage_name_of(current_function_decl)))
        body.layout.note_outlined();
    loop_optimizer_finalize();
    free_dominance_info(CDI_DOMINATORS);

    Assembler assembler;
    Plan plan = make_plan(body, assembler.machine());
    carry_out(plan, assembler);
    std::string label = descriptors.add(body.layout, linkage_name_of(current_function_decl));
    insert_entry(assembler, assembler.machine().enter(label, plan.entry));
}

} // namespace

unsigned drop_inlined_deep_copies()
{
    unsigned flags = 0;
    for (basic_block block : blocks_of(cfun)) {
        for (gimple *statement : statements_of(block)) {
            if (marker_in(statement) != Marker::depth || !inlined_call_of(statement))
                continue;
            tree result = result_of_depth_marker(statement);
            replace_uses_by(result, build_zero_cst(TREE_TYPE(result)));
            remove_statement(statement);
            release_defs(statement);
            flags = TODO_cleanup_cfg;
        }
    }
    return flags;
}

void leave_outlined_code_alone()
{
    counts_outlined_code = false;
}

unsigned lower_function()
{
    if (current_function_has_reach())
        return 0;
    Finished found = survey();
    found.is_counted = current_function_is_counted();
    if (counts_outlined_code && found.reach >= Reach::time &&
        is_outlined(linkage_name_of(current_function_decl)))
        found.add(Reach::nothing, false, true);
    if (found.has_block)
        lower_markers();
    note_reach_of_current_function(found);
    bool runs_early = found.reach >= Reach::counted && is_ifunc_resolver();
    if (runs_early)
        insert_at_entry(gimple_seq_alloc_with_stmt(gimple_build_call(
            runtime_function("prepare", build_function_type_list(void_type_node, NULL_TREE)), 0)));
    if (!found.has_block && !runs_early)
        return 0;
    mark_virtual_operands_for_renaming(cfun);
    return TODO_update_ssa;
}

void write_descriptors()
{
    if (asm_out_file)
        fputs(descriptors.assembly().c_str(), asm_out_file);
}

} // namespace iflame
