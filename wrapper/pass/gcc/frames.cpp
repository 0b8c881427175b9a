#include "wrapper/pass/gcc/frames.h"

#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/markers.h"
#include "wrapper/pass/reach.h"

namespace iflame
{

namespace
{

/* The outermost scope of the innermost inlined call that holds this one, or null. */
tree inlined_call_around(tree scope)
{
    while (scope && TREE_CODE(scope) == ::BLOCK && !inlined_function_outer_scope_p(scope))
        scope = BLOCK_SUPERCONTEXT(scope);
    return scope && TREE_CODE(scope) == ::BLOCK ? scope : NULL_TREE;
}

std::unordered_map<tree, const Function *> find_counted_scopes()
{
    std::unordered_map<tree, const Function *> scopes;
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (marker_in(statement) == Marker::entry)
                scopes.emplace(inlined_call_around(gimple_block(statement)), function_of_marker(statement));
    return scopes;
}

bool is_brief_loop(class loop *loop)
{
    HOST_WIDE_INT rounds = get_max_loop_iterations_int(loop);
    return rounds >= 0 && rounds <= MOST_BRIEF_ROUNDS && !loop->inner;
}

/* Each loop has two numbers: one for itself, and one for the part of it that gotos have tangled. */
std::vector<unsigned> cycles_around(basic_block block)
{
    std::vector<unsigned> cycles;
    for (class loop *loop = block->loop_father; loop; loop = loop_outer(loop)) {
        if (block->flags & BB_IRREDUCIBLE_LOOP)
            cycles.push_back(2 * static_cast<unsigned>(loop->num) + 1);
        if (loop_outer(loop) && !is_brief_loop(loop))
            cycles.push_back(2 * static_cast<unsigned>(loop->num));
    }
    return cycles;
}

size_t index_of(basic_block block)
{
    return static_cast<size_t>(block->index);
}

/* A computed goto has abnormal edges too. */
Edge describe_edge(edge way)
{
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(way->src));
    bool is_jump = way->flags & EDGE_EH || (way->flags & EDGE_ABNORMAL && last &&
                                            gimple_call_internal_p(last, IFN_ABNORMAL_DISPATCHER));
    return {index_of(way->dest), is_jump,
            (is_jump || way->flags & EDGE_ABNORMAL_CALL) && gimple_code(last) != GIMPLE_RESX};
}

std::vector<LoopMember> members_of(class loop *loop)
{
    std::vector<LoopMember> members;
    for (basic_block block : body_of(loop))
        members.push_back(
            {index_of(block), loop->latch && dominated_by_p(CDI_DOMINATORS, loop->latch, block)});
    return members;
}

/* gcc can leave the call that starts an OpenMP region without a location. The function that it has made of
 * the region's body has that of the directive. */
location_t location_of(const gimple *statement)
{
    location_t location = gimple_location(statement);
    if (LOCATION_LOCUS(location) != UNKNOWN_LOCATION || !is_gimple_call(statement) ||
        gimple_call_num_args(statement) == 0 || TREE_CODE(gimple_call_arg(statement, 0)) != ADDR_EXPR)
        return location;
    tree body = TREE_OPERAND(gimple_call_arg(statement, 0), 0);
    return TREE_CODE(body) == FUNCTION_DECL && is_outlined(linkage_name_of(body)) ? DECL_SOURCE_LOCATION(body)
                                                                                  : location;
}

class Describer
{
  public:
    explicit Describer(const std::unordered_set<const gimple *> &deep_copies)
        : deep_copies_(deep_copies), counted_scopes_(find_counted_scopes()), body_(counted_scopes_[NULL_TREE])
    {
    }

    Body run()
    {
        body_.blocks.resize(static_cast<size_t>(last_basic_block_for_fn(cfun)));
        for (basic_block block : blocks_of(cfun)) {
            BasicBlock &described = body_.blocks[index_of(block)];
            for (gimple *statement : statements_of(block))
                described.statements.push_back(describe(statement));
            for (edge way : edges_in(block->succs))
                described.edges.push_back(describe_edge(way));
            described.cycles = cycles_around(block);
        }
        for (class loop *loop = current_loops->tree_root->inner; loop; loop = loop->next)
            if (!is_brief_loop(loop))
                body_.outermost_loops.push_back(members_of(loop));
        if (cfun->calls_alloca)
            body_.layout.note_dynamic_stack();
        cgraph_node *node = cgraph_node::get(current_function_decl);
        body_.may_have_checking_callers = !node->only_called_directly_p() || !optimize;
        body_.may_be_called_through_pointer = DECL_VIRTUAL_P(current_function_decl) || node->address_taken;
        return std::move(body_);
    }

  private:
    unsigned frame_of(tree scope) // NOLINT(misc-no-recursion): as deep as the inlining
    {
        scope = inlined_call_around(scope);
        if (!scope)
            return 0;
        auto known = scope_frames_.find(scope);
        if (known != scope_frames_.end())
            return known->second;
        unsigned frame = frame_of(BLOCK_SUPERCONTEXT(scope));
        auto counted = counted_scopes_.find(scope);
        return scope_frames_[scope] =
                   counted == counted_scopes_.end() ? frame : body_.layout.child(frame, counted->second);
    }

    /* A marker that has lost its scope lies in another function's. No cause of this is known. */
    void check_scope(const gimple *marker, Statement &described)
    {
        auto counted = counted_scopes_.find(inlined_call_of(marker));
        described.is_stray = counted == counted_scopes_.end() || !is_marker_of(marker, counted->second);
        if (described.is_stray && flag_checking)
            error_at(gimple_location(marker), "iflame has lost the scope of an inlined call");
        if (described.is_stray && described.marker == Marker::entry)
            described.frame = body_.layout.child(described.frame, function_of_marker(marker));
    }

    /* What was inlined without being counted has the line of its call. */
    SourceLines lines_of(const gimple *statement) const
    {
        SourceLines lines;
        location_t location = location_of(statement);
        for (tree scope = inlined_call_of(statement);;
             scope = inlined_call_around(BLOCK_SUPERCONTEXT(scope))) {
            if (!scope || counted_scopes_.count(scope)) {
                expanded_location place = expand_location(location);
                lines.push_back(place.file
                                    ? SourceLine{full_path(place.file), static_cast<unsigned>(place.line)}
                                    : SourceLine{});
            }
            if (!scope)
                return lines;
            location = BLOCK_SOURCE_LOCATION(scope);
        }
    }

    /* An entry marker lies within the call that it begins. */
    unsigned inlined_call(const gimple *marker, const Statement &described)
    {
        SourceLines lines = lines_of(marker);
        if (!described.is_stray)
            lines.erase(lines.begin());
        return body_.layout.call(body_.layout.frames()[described.frame].parent, lines,
                                 {described.frame, "", false});
    }

    Statement describe(gimple *statement)
    {
        Statement described = {statement, frame_of(gimple_block(statement)), marker_in(statement),
                               reach_of(statement)};
        if (described.marker == Marker::entry || described.marker == Marker::exit)
            check_scope(statement, described);
        described.is_sum = described.marker == Marker::entry && calls_of_entry_marker(statement);
        if (described.marker == Marker::entry && described.frame != 0)
            described.call = inlined_call(statement, described);
        described.is_branch = is_ctrl_stmt(statement);
        /* Under -fnon-call-exceptions, a basic block can be left in its middle. */
        described.may_throw = described.marker == Marker::none && stmt_could_throw_p(cfun, statement);
        if (const gcall *call = dyn_cast<const gcall *>(statement)) {
            if (auto callee = described.reach != Reach::nothing ? describe_callee(call) : std::nullopt)
                described.call = body_.layout.call(described.frame, lines_of(call), *callee);
            described.callee = described.needs_slot() ? callee_in_site(call) : 0;
            described.calls_counted_code = calls_counted_code(call);
            described.never_returns = gimple_call_noreturn_p(call);
            described.calls_uncounted_code = calls_uncounted_code(call);
            described.is_required_tail_call = gimple_call_tail_p(call) || gimple_call_must_tail_p(call);
            described.is_deep_copy = deep_copies_.count(call);
            body_.is_jump_target |= gimple_call_internal_p(call, IFN_ABNORMAL_DISPATCHER);
        }
        return described;
    }

    const std::unordered_set<const gimple *> &deep_copies_;
    std::unordered_map<tree, const Function *> counted_scopes_; /* null stands for the machine function */
    std::unordered_map<tree, unsigned> scope_frames_;
    Body body_;
};

} // namespace

void give_calls_scopes(function *code)
{
    tree outermost = DECL_INITIAL(code->decl);
    if (!outermost || TREE_CODE(outermost) != ::BLOCK)
        return;
    for (basic_block block : blocks_of(code))
        for (gimple *statement : statements_of(block))
            if (is_gimple_call(statement) && !gimple_block(statement))
                gimple_set_block(statement, outermost);
}

tree inlined_call_of(const gimple *statement)
{
    return inlined_call_around(gimple_block(statement));
}

bool current_function_is_counted()
{
    return find_counted_scopes().count(NULL_TREE);
}

Body describe_body(const std::unordered_set<const gimple *> &deep_copies)
{
    return Describer(deep_copies).run();
}

} // namespace iflame
