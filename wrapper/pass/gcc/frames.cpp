#include "wrapper/pass/gcc/frames.h"

#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

enum { MOST_BRIEF_ROUNDS = 32 };

/* The outermost scope of the innermost inlined call that holds this one, or null. */
tree inlined_call_around(tree scope)
{
    while (scope && TREE_CODE(scope) == BLOCK && !inlined_function_outer_scope_p(scope))
        scope = BLOCK_SUPERCONTEXT(scope);
    return scope && TREE_CODE(scope) == BLOCK ? scope : NULL_TREE;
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

/* Code that can repeat: a loop, or the part of one that gotos have tangled. */
using Cycle = std::pair<class loop *, bool>;

std::vector<Cycle> cycles_around(basic_block block)
{
    std::vector<Cycle> cycles;
    bool is_tangled = block->flags & BB_IRREDUCIBLE_LOOP;
    for (class loop *loop = block->loop_father; loop; loop = loop_outer(loop)) {
        if (is_tangled)
            cycles.emplace_back(loop, true);
        if (loop_outer(loop) && !is_brief_loop(loop))
            cycles.emplace_back(loop, false);
    }
    return cycles;
}

} // namespace

void give_calls_scopes(function *code)
{
    tree outermost = DECL_INITIAL(code->decl);
    if (!outermost || TREE_CODE(outermost) != BLOCK)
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

bool is_brief_loop(class loop *loop)
{
    HOST_WIDE_INT rounds = get_max_loop_iterations_int(loop);
    return rounds >= 0 && rounds <= MOST_BRIEF_ROUNDS && !loop->inner;
}

Frames::Frames() : counted_scopes_(find_counted_scopes()), layout_(counted_scopes_[NULL_TREE])
{
}

unsigned Frames::of_scope(tree scope) // NOLINT(misc-no-recursion): as deep as the inlining
{
    scope = inlined_call_around(scope);
    if (!scope)
        return 0;
    auto known = scope_frames_.find(scope);
    if (known != scope_frames_.end())
        return known->second;
    unsigned frame = of_scope(BLOCK_SUPERCONTEXT(scope));
    auto counted = counted_scopes_.find(scope);
    return scope_frames_[scope] =
               counted == counted_scopes_.end() ? frame : layout_.child(frame, counted->second);
}

unsigned Frames::of(const gimple *statement)
{
    unsigned frame = of_scope(gimple_block(statement));
    bool is_stray_entry = marker_in(statement) == Marker::entry && is_stray(statement);
    return is_stray_entry ? layout_.child(frame, function_of_marker(statement)) : frame;
}

bool Frames::is_stray(const gimple *marker)
{
    auto counted = counted_scopes_.find(inlined_call_around(gimple_block(marker)));
    return counted == counted_scopes_.end() || !is_marker_of(marker, counted->second);
}

unsigned Frames::timed_around(unsigned frame) const
{
    while (frame != 0 && layout_.frames()[frame].length != Length::any)
        frame = layout_.frames()[frame].parent;
    return frame;
}

unsigned Frames::open_before(const gimple *statement)
{
    unsigned frame = of(statement);
    return timed_around(frame != 0 && marker_in(statement) == Marker::entry ? layout_.frames()[frame].parent
                                                                            : frame);
}

unsigned Frames::open_after(const gimple *statement)
{
    unsigned frame = of(statement);
    bool leaves = frame != 0 && marker_in(statement) == Marker::exit && !is_stray(statement);
    return timed_around(leaves ? layout_.frames()[frame].parent : frame);
}

/* A frame holds a cycle if it has a branch there, but is not entered there. */
void Frames::measure_loops()
{
    std::set<std::pair<Cycle, unsigned>> entries, branches;
    for (basic_block block : blocks_of(cfun)) {
        std::vector<Cycle> cycles = cycles_around(block);
        if (cycles.empty())
            continue;
        layout_.lengthen(0, Length::any);
        for (gimple *statement : statements_of(block)) {
            if (marker_in(statement) == Marker::entry)
                for (const Cycle &cycle : cycles)
                    entries.emplace(cycle, of(statement));
            if (is_ctrl_stmt(statement) || marker_in(statement) == Marker::entry)
                branches.emplace(cycles.front(), of(statement));
        }
    }
    for (auto [cycle, frame] : branches) {
        while (frame != 0 && entries.count({cycle, frame}))
            frame = layout_.frames()[frame].parent;
        layout_.lengthen(frame, Length::any);
    }
}

void Frames::measure()
{
    std::set<unsigned> returning;
    for (basic_block block : blocks_of(cfun)) {
        for (gimple *statement : statements_of(block)) {
            Marker marker = marker_in(statement);
            unsigned frame = of(statement);
            bool is_lost = (marker == Marker::entry || marker == Marker::exit) && is_stray(statement);
            if (is_lost && flag_checking)
                error_at(gimple_location(statement), "iflame has lost the scope of an inlined call");
            if (marker == Marker::exit || is_lost ||
                (marker == Marker::entry && calls_of_entry_marker(statement)))
                returning.insert(frame);
            /* A function that a jump can land in may return after a call that does not. It is never inlined.
             */
            if (gimple_call_internal_p(statement, IFN_ABNORMAL_DISPATCHER))
                layout_.lengthen(0, Length::any);
            if (reach_of(statement) == Reach::nothing)
                continue;
            bool never_returns = is_gimple_call(statement) && gimple_call_noreturn_p(statement);
            layout_.lengthen(frame, never_returns ? Length::late : Length::any);
        }
    }
    measure_loops();
    for (unsigned index = 0; index < layout_.frames().size(); index++) {
        const Frame &frame = layout_.frames()[index];
        if ((!returning.count(index) && frame.length == Length::brief) ||
            (frame.function && frame.function->flags & PASS_FUNCTION_TIMED))
            layout_.lengthen(index, Length::any);
    }
}

} // namespace iflame
