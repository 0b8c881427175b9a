#include "wrapper/pass/gcc/tail_calls.h"

#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

enum { LONGEST_WAY = 48 };

/* All that runs between a call and the function's return. */
struct WayOut {
    struct Step {
        gimple *statement; /* an assignment, a PHI or the return */
        edge from;         /* for a PHI */
    };
    std::vector<gimple *> exits; /* markers */
    std::vector<Step> steps;
};

enum class Allowed { copies, arithmetic };

bool may_follow_tail_call(const gimple *statement, Allowed allowed)
{
    if (gimple_clobber_p(statement))
        return true;
    if (!is_gimple_assign(statement) || gimple_has_volatile_ops(statement))
        return false;
    tree target = gimple_assign_lhs(statement);
    if (allowed == Allowed::arithmetic)
        return is_gimple_reg(target);
    return TREE_CODE(target) == SSA_NAME && (gimple_assign_ssa_name_copy_p(const_cast<gimple *>(statement)) ||
                                             gimple_assign_cast_p(statement));
}

std::optional<WayOut> way_out_of(gcall *call, Allowed allowed)
{
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_next_nondebug(&at);
    if (stmt_ends_bb_p(call)) {
        edge onward = find_fallthru_edge(gimple_bb(call)->succs);
        if (!gimple_call_must_tail_p(call) || !onward || gimple_in_ssa_p(cfun))
            return {};
        at = gsi_start_nondebug_after_labels_bb(onward->dest);
    }
    WayOut way;
    for (int steps = 0; steps < LONGEST_WAY; steps++) {
        if (gsi_end_p(at)) {
            if (!single_succ_p(gsi_bb(at)) || single_succ_edge(gsi_bb(at))->flags & EDGE_COMPLEX)
                return {};
            edge from = single_succ_edge(gsi_bb(at));
            if (from->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
                return {};
            for (gphi_iterator phi = gsi_start_phis(from->dest); !gsi_end_p(phi); gsi_next(&phi))
                way.steps.push_back({phi.phi(), from});
            at = gsi_start_nondebug_after_labels_bb(from->dest);
            continue;
        }
        gimple *statement = gsi_stmt(at);
        gsi_next_nondebug(&at);
        /* AddressSanitizer need not hear of the end of a variable whose frame ends first. */
        if (gimple_call_must_tail_p(call) && gimple_call_internal_p(statement, IFN_ASAN_MARK))
            continue;
        enum gimple_code code = gimple_code(statement);
        if (marker_in(statement) == Marker::exit)
            way.exits.push_back(statement);
        else if (code == GIMPLE_RETURN || may_follow_tail_call(statement, allowed))
            way.steps.push_back({statement, nullptr});
        else if (code != GIMPLE_PREDICT && code != GIMPLE_NOP)
            return {};
        if (code == GIMPLE_RETURN)
            return way.exits.empty() ? std::nullopt : std::optional(way);
    }
    return {};
}

/* Appends copies of statements to a block, with new SSA names for what they set. */
class Copier
{
  public:
    explicit Copier(basic_block target) : target_(target)
    {
    }

    gimple *copy(gimple *statement)
    {
        gimple *added = gimple_copy(statement);
        if (gimple_has_mem_ops(added)) {
            gimple_set_vuse(added, NULL_TREE);
            gimple_set_vdef(added, NULL_TREE);
        }
        tree result = gimple_get_lhs(added);
        for (unsigned i = result ? 1 : 0; i < gimple_num_ops(added); i++)
            walk_tree(gimple_op_ptr(added, i), use_current_name, this, nullptr);
        if (result && TREE_CODE(result) == SSA_NAME)
            gimple_set_lhs(added, names_[result] = copy_ssa_name(result));
        append(target_, added);
        return added;
    }

    void pass(gphi *phi, edge from)
    {
        names_[gimple_phi_result(phi)] = current(PHI_ARG_DEF_FROM_EDGE(phi, from));
    }

  private:
    tree current(tree value) const
    {
        auto found = names_.find(value);
        return found == names_.end() ? value : found->second;
    }

    /* A name can lie deep in an operand, as in `table[name]` or a cast of its bits. */
    static tree use_current_name(tree *part, int *looks_inside, void *copier)
    {
        *looks_inside = EXPR_P(*part) || TREE_CODE(*part) == CONSTRUCTOR;
        *part = static_cast<Copier *>(copier)->current(*part);
        return NULL_TREE;
    }

    basic_block target_;
    std::unordered_map<tree, tree> names_;
};

/* In C++, a musttail call at first has a landing pad that only ends the lives of variables. */
void share_landing_pad(gcall *call, gcall *copy)
{
    if (!maybe_duplicate_eh_stmt(copy, call) || !stmt_ends_bb_p(call))
        return;
    basic_block block = split_block(gimple_bb(copy), copy)->src;
    for (edge way : edges_in(gimple_bb(call)->succs))
        if (way->flags & EDGE_EH)
            make_edge(block, way->dest, way->flags);
}

/* Puts a test of `condition` before the call, which leads to the exit markers, a copy of the call and a
 * return. Returns the copy. */
gcall *branch_to_copy(gcall *call, const WayOut &way, tree condition)
{
    gcond *test =
        gimple_build_cond(NE_EXPR, condition, build_zero_cst(TREE_TYPE(condition)), NULL_TREE, NULL_TREE);
    gimple_set_location(test, gimple_location(call));
    insert_before(call, test);
    edge usual = split_block(gimple_bb(test), test);
    basic_block branch = create_empty_bb(usual->src);
    if (current_loops) {
        add_bb_to_loop(branch, current_loops->tree_root);
        loops_state_set(LOOPS_NEED_FIXUP);
    }
    edge taken = make_edge(usual->src, branch, EDGE_TRUE_VALUE);
    usual->flags = EDGE_FALSE_VALUE;
    taken->probability = profile_probability::very_unlikely();
    usual->probability = taken->probability.invert();
    branch->count = taken->count();
    make_single_succ_edge(branch, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);

    Copier copier(branch);
    for (gimple *marker : way.exits)
        copier.copy(marker);
    gcall *copy = as_a<gcall *>(copier.copy(call));
    for (const WayOut::Step &step : way.steps) {
        if (step.from)
            copier.pass(as_a<gphi *>(step.statement), step.from);
        else if (!gimple_clobber_p(step.statement))
            copier.copy(step.statement);
    }
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    share_landing_pad(call, copy);
    if (gimple_in_ssa_p(cfun))
        mark_virtual_operands_for_renaming(cfun);
    return copy;
}

gcall *branch_when_deep(gcall *call, const WayOut &way)
{
    tree is_deep = gimple_in_ssa_p(cfun) ? make_ssa_name(size_type_node) : create_tmp_reg(size_type_node);
    insert_before(call, build_depth_marker(is_deep, gimple_location(call)));
    return branch_to_copy(call, way, is_deep);
}

std::vector<gcall *> all_calls()
{
    std::vector<gcall *> calls;
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (gcall *call = dyn_cast<gcall *>(statement))
                calls.push_back(call);
    return calls;
}

/* gcc makes a loop of a recursion only if it adds to the result or multiplies it. */
bool only_accumulates(const gcall *call, const WayOut &way)
{
    std::unordered_set<tree> results = {gimple_call_lhs(call)};
    for (const WayOut::Step &step : way.steps) {
        if (!is_gimple_assign(step.statement) ||
            !(results.count(gimple_assign_rhs1(step.statement)) ||
              (gimple_num_ops(step.statement) > 2 && results.count(gimple_assign_rhs2(step.statement)))))
            continue;
        tree_code code = gimple_assign_rhs_code(step.statement);
        if (!gimple_assign_single_p(step.statement) && !gimple_assign_cast_p(step.statement) &&
            code != PLUS_EXPR && code != POINTER_PLUS_EXPR && code != MINUS_EXPR && code != NEGATE_EXPR &&
            code != MULT_EXPR)
            return false;
        results.insert(gimple_assign_lhs(step.statement));
    }
    return true;
}

bool makes_tail_calls()
{
    return optimize && flag_optimize_sibling_calls && !cfun->calls_alloca && !cfun->calls_setjmp;
}

bool is_text(tree type)
{
    return POINTER_TYPE_P(type) && TYPE_MAIN_VARIANT(TREE_TYPE(type)) == char_type_node;
}

/* In the terms of gcc's attr-fnspec.h: nothing is known but that each text is only read, and not kept. */
tree with_borrowed_texts(tree function_type)
{
    std::string spec = ". ";
    for (tree rest = TYPE_ARG_TYPES(function_type); rest && rest != void_list_node; rest = TREE_CHAIN(rest))
        spec += is_text(TREE_VALUE(rest)) ? "r " : ". ";
    tree value = build_tree_list(NULL_TREE, build_string(static_cast<unsigned>(spec.size()), spec.c_str()));
    return build_type_attribute_variant(
        function_type, tree_cons(get_identifier("fn spec"), value, TYPE_ATTRIBUTES(function_type)));
}

} // namespace

void note_that_texts_are_borrowed()
{
    for (gcall *call : all_calls()) {
        tree callee = gimple_call_fndecl(call);
        const char *file = callee ? DECL_SOURCE_FILE(callee) : nullptr;
        if (file && strcmp(lbasename(file), "iflame.h") == 0)
            gimple_call_set_fntype(call, with_borrowed_texts(gimple_call_fntype(call)));
    }
}

void exit_before_required_tail_calls()
{
    for (gcall *call : all_calls()) {
        if (!gimple_call_tail_p(call) && !gimple_call_must_tail_p(call))
            continue;
        std::optional<WayOut> way = way_out_of(call, Allowed::arithmetic);
        if (way)
            branch_to_copy(call, *way, integer_one_node);
        /* Whatever follows a call that is marked like this is dropped. */
        gimple_call_set_tail(call, false);
        if (way)
            gimple_call_set_must_tail(call, false);
    }
}

void add_deep_copies_of_recursive_calls()
{
    if (!makes_tail_calls())
        return;
    for (gcall *call : all_calls()) {
        if (gimple_call_fndecl(call) != current_function_decl)
            continue;
        std::optional<WayOut> way = way_out_of(call, Allowed::arithmetic);
        if (way && only_accumulates(call, *way)) {
            gcall *copy = branch_when_deep(call, *way);
            insert_before(copy, gimple_build_predict(PRED_COLD_LABEL, NOT_TAKEN));
        }
    }
}

gcall *add_deep_copy(gcall *call)
{
    std::optional<WayOut> way = makes_tail_calls() ? way_out_of(call, Allowed::copies) : std::nullopt;
    return way ? branch_when_deep(call, *way) : nullptr;
}

} // namespace iflame
