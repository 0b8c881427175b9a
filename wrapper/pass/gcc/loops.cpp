#include "wrapper/pass/gcc/loops.h"

#include "runtime/pass_abi.h"
#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/frames.h"
#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

struct Candidate {
    std::vector<gimple *> entries, exits;
};

bool may_be_vectorized(class loop *loop)
{
    if (!(flag_tree_loop_vectorize || loop->force_vectorize) || loop->dont_vectorize || !single_exit(loop) ||
        single_exit(loop)->flags & EDGE_COMPLEX)
        return false;
    tree repeats = number_of_latch_executions(loop);
    tree_niter_desc assumed;
    /* The markers themselves keep gcc from proving that a loop such as `p != end` ends. */
    if (repeats == chrec_dont_know) {
        if (!number_of_iterations_exit_assumptions(loop, single_exit(loop), &assumed, nullptr))
            return false;
        repeats = assumed.niter;
    }
    /* At -O2, gcc before 15 takes only a loop that leaves no odd rounds over. */
    return GCCPLUGIN_VERSION_MAJOR >= 15 || loop->force_vectorize ||
           flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP ||
           tree_ctz(fold_build2(PLUS_EXPR, TREE_TYPE(repeats), repeats, build_one_cst(TREE_TYPE(repeats)))) >
               0;
}

bool has_few_rounds(class loop *loop)
{
    widest_int most;
    return max_loop_iterations(loop, &most) && wi::ltu_p(most, UINT32_MAX);
}

/* Memory has an end. */
bool steps_through_memory(class loop *loop, gimple *statement)
{
    if (!gimple_assign_single_p(statement) || !gimple_vuse(statement))
        return false;
    tree place = gimple_vdef(statement) ? gimple_assign_lhs(statement) : gimple_assign_rhs1(statement);
    innermost_loop_behavior behavior;
    return handled_component_p(place) || TREE_CODE(place) == MEM_REF
               ? dr_analyze_innermost(&behavior, place, loop, statement) && !integer_zerop(behavior.step)
               : false;
}

/* Entries minus exits, for each inlined call in which they differ. */
using Balance = std::map<tree, int>;

Balance balance_after(basic_block block, Balance balance)
{
    for (gimple *statement : statements_of(block)) {
        Marker marker = marker_in(statement);
        int change =
            marker == Marker::exit ? -1 : marker == Marker::entry && !calls_of_entry_marker(statement);
        if (change && (balance[inlined_call_of(statement)] += change) == 0)
            balance.erase(inlined_call_of(statement));
    }
    return balance;
}

/* A loop may be left from within a call, whose exit marker then lies behind it and needs its entry. */
bool has_balanced_markers(class loop *loop)
{
    std::unordered_map<basic_block, Balance> at_start = {{loop->header, {}}, {single_exit(loop)->dest, {}}};
    for (std::vector<basic_block> pending = {loop->header}; !pending.empty();) {
        basic_block block = pending.back();
        pending.pop_back();
        Balance balance = balance_after(block, at_start[block]);
        for (edge way : edges_in(block->succs)) {
            auto [known, is_new] = at_start.try_emplace(way->dest, balance);
            if (known->second != balance)
                return false;
            if (is_new)
                pending.push_back(way->dest);
        }
    }
    return true;
}

bool may_be_added_up(const gimple *entry)
{
    const Function *function = function_of_marker(entry);
    return inlined_call_of(entry) && function && !(function->flags & PASS_FUNCTION_TIMED);
}

bool calls_vector_function(const gimple *statement)
{
    tree callee = callee_of(statement);
    return callee && lookup_attribute("omp declare simd", DECL_ATTRIBUTES(callee));
}

bool stops_vectorizer(gimple *statement)
{
    return gimple_code(statement) == GIMPLE_ASM ||
           reach_of(statement) > (calls_vector_function(statement) ? Reach::time : Reach::nothing) ||
           gimple_has_volatile_ops(statement) || stmt_could_throw_p(cfun, statement);
}

bool examine(class loop *loop, Candidate &found)
{
    std::vector<gimple *> others;
    for (basic_block block : body_of(loop)) {
        for (gimple *statement : statements_of(block)) {
            Marker marker = marker_in(statement);
            (marker == Marker::entry  ? found.entries
             : marker == Marker::exit ? found.exits
                                      : others)
                .push_back(statement);
        }
    }
    if (found.entries.empty() || std::any_of(others.begin(), others.end(), stops_vectorizer) ||
        !std::all_of(found.entries.begin(), found.entries.end(), may_be_added_up) ||
        !may_be_vectorized(loop) || !has_balanced_markers(loop))
        return false;
    return has_few_rounds(loop) || std::any_of(others.begin(), others.end(), [loop](gimple *statement) {
               return steps_through_memory(loop, statement);
           });
}

bool runs_each_round(class loop *loop, const gimple *marker)
{
    return !calls_of_entry_marker(marker) && dominated_by_p(CDI_DOMINATORS, loop->latch, gimple_bb(marker));
}

/* A test at the top of the loop is run once more than what follows it. */
tree rounds_of(class loop *loop, const gimple *marker)
{
    tree rounds = fold_convert(size_type_node, unshare_expr(number_of_latch_executions(loop)));
    if (dominated_by_p(CDI_DOMINATORS, single_exit(loop)->src, gimple_bb(marker)))
        rounds = fold_build2(PLUS_EXPR, size_type_node, rounds, size_one_node);
    return rounds;
}

/* A variable that adds up the marker's calls. It is narrow if it can be, for the vectorizer. */
tree add_up_in_register(class loop *loop, gimple *marker)
{
    tree calls = calls_of_entry_marker(marker);
    tree type = !calls && has_few_rounds(loop) ? unsigned_type_node : size_type_node;
    tree sum = create_tmp_reg(type, "iflame_calls");
    gsi_insert_on_edge(loop_preheader_edge(loop), gimple_build_assign(sum, build_zero_cst(type)));
    insert_before(marker, gimple_build_assign(sum, PLUS_EXPR, sum, calls ? calls : build_one_cst(type)));
    return fold_convert(size_type_node, sum);
}

void move_out(class loop *loop, const Candidate &found)
{
    gimple_seq after = nullptr;
    bool knows_rounds = number_of_latch_executions(loop) != chrec_dont_know;
    for (gimple *entry : found.entries) {
        tree calls = knows_rounds && runs_each_round(loop, entry) ? rounds_of(loop, entry)
                                                                  : add_up_in_register(loop, entry);
        gimple_seq computation = nullptr;
        calls = force_gimple_operand(rewrite_to_non_trapping_overflow(calls), &computation, true, NULL_TREE);
        gimple_seq_add_seq_without_update(&after, computation);
        gimple_seq_add_stmt_without_update(&after, build_entry_marker_like(entry, calls));
    }
    std::for_each(found.entries.begin(), found.entries.end(), remove_statement);
    std::for_each(found.exits.begin(), found.exits.end(), remove_statement);
    gsi_insert_seq_on_edge(single_exit(loop), after);
    free_numbers_of_iterations_estimates(loop);
}

} // namespace

unsigned move_markers_out_of_loops()
{
    bool has_moved = false;
    for (class loop *loop : loops_list(cfun, LI_ONLY_INNERMOST)) {
        Candidate found;
        if (!examine(loop, found))
            continue;
        move_out(loop, found);
        has_moved = true;
    }
    if (!has_moved)
        return 0;
    gsi_commit_edge_inserts();
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    scev_reset();
    return TODO_cleanup_cfg;
}

} // namespace iflame
