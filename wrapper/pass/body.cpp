#include "wrapper/pass/body.h"

#include <set>

namespace iflame
{

namespace
{

unsigned timed_around(const Layout &layout, unsigned frame, bool skips_own)
{
    if (frame != 0 && skips_own)
        frame = layout.frames()[frame].parent;
    while (frame != 0 && layout.frames()[frame].length != Length::any)
        frame = layout.frames()[frame].parent;
    return frame;
}

/* A frame holds a cycle if it has a branch there, but is not entered there. */
void measure_cycles(Body &body)
{
    std::set<std::pair<unsigned, unsigned>> entries, branches; /* cycles and frames */
    for (const BasicBlock &block : body.blocks) {
        if (block.cycles.empty())
            continue;
        body.layout.lengthen(0, Length::any);
        for (const Statement &statement : block.statements) {
            if (statement.marker == Marker::entry)
                for (unsigned cycle : block.cycles)
                    entries.emplace(cycle, statement.frame);
            if (statement.is_branch || statement.marker == Marker::entry)
                branches.emplace(block.cycles.front(), statement.frame);
        }
    }
    for (auto [cycle, frame] : branches) {
        while (frame != 0 && entries.count({cycle, frame}))
            frame = body.layout.frames()[frame].parent;
        body.layout.lengthen(frame, Length::any);
    }
}

} // namespace

unsigned Body::open_before(const Statement &statement) const
{
    return timed_around(layout, statement.frame, statement.marker == Marker::entry);
}

unsigned Body::open_after(const Statement &statement) const
{
    return timed_around(layout, statement.frame, statement.marker == Marker::exit && !statement.is_stray);
}

void Body::measure()
{
    std::set<unsigned> returning;
    for (const BasicBlock &block : blocks) {
        for (const Statement &statement : block.statements) {
            if (statement.marker == Marker::exit || statement.is_stray || statement.is_sum)
                returning.insert(statement.frame);
            if (statement.reach != Reach::nothing)
                layout.lengthen(statement.frame, statement.never_returns ? Length::late : Length::any);
        }
    }
    /* Such a function may return after a call that does not. It is never inlined. */
    if (is_jump_target)
        layout.lengthen(0, Length::any);
    measure_cycles(*this);
    for (unsigned index = 0; index < layout.frames().size(); index++) {
        const Frame &frame = layout.frames()[index];
        if ((!returning.count(index) && frame.length == Length::brief) ||
            (frame.function && frame.function->flags & PASS_FUNCTION_TIMED))
            layout.lengthen(index, Length::any);
    }
}

} // namespace iflame
