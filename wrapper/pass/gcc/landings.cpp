#include "wrapper/pass/gcc/landings.h"

#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

/* Beside frames, for what the ways into or out of a basic block agree on. */
enum : unsigned { NO_WAY = PASS_NONE, DISAGREE = PASS_NONE - 1 };

/* A computed goto has abnormal edges too. */
bool is_jump(edge way)
{
    gimple *last = gsi_stmt(gsi_last_nondebug_bb(way->src));
    return way->flags & EDGE_EH ||
           (way->flags & EDGE_ABNORMAL && last && gimple_call_internal_p(last, IFN_ABNORMAL_DISPATCHER));
}

bool needs_position(const gimple *statement)
{
    Marker marker = marker_in(statement);
    return (marker == Marker::entry && !calls_of_entry_marker(statement)) || marker == Marker::exit ||
           reach_of(statement) >= Reach::counted;
}

class Finder
{
  public:
    Finder(Frames &frames, const std::unordered_set<const gimple *> &jumps) : frames_(frames)
    {
        for (basic_block block : blocks_of(cfun))
            for (gimple *statement : statements_of(block))
                if (!jumps.count(statement) && needs_position(statement))
                    steps_[block].push_back(statement);
    }

    Landings run()
    {
        for (basic_block block : blocks_of(cfun)) {
            for (edge way : edges_in(block->succs))
                if (is_jump(way))
                    spread_forward(way->dest, DISAGREE);
                else if (steps_.count(block))
                    spread_forward(way->dest, frames_.open_after(steps_[block].back()));
            if (steps_.count(block))
                spread_back(block, frames_.open_before(steps_[block].front()));
        }
        Landings found;
        for (auto &[block, steps] : steps_) {
            for (size_t i = 0; i < steps.size(); i++) {
                unsigned before = i > 0 ? frames_.open_after(steps[i - 1]) : agreed(coming_, block);
                unsigned after =
                    i + 1 < steps.size() ? frames_.open_before(steps[i + 1]) : agreed(going_, block);
                if (before != NO_WAY && before != frames_.open_before(steps[i]))
                    found.arrivals.insert(steps[i]);
                if (after != NO_WAY && after != frames_.open_after(steps[i]))
                    found.departures.insert(steps[i]);
            }
        }
        return found;
    }

  private:
    using Agreements = std::unordered_map<basic_block, unsigned>;

    static unsigned agreed(const Agreements &agreements, basic_block block)
    {
        auto found = agreements.find(block);
        return found == agreements.end() ? unsigned{NO_WAY} : found->second;
    }

    /* Returns whether that has changed anything. */
    static bool agree(Agreements &agreements, basic_block block, unsigned frame)
    {
        auto [entry, is_new] = agreements.try_emplace(block, frame);
        if (is_new || entry->second == frame || entry->second == DISAGREE)
            return is_new;
        entry->second = DISAGREE;
        return true;
    }

    void spread_forward(basic_block first, unsigned frame)
    {
        for (std::vector<basic_block> pending = {first}; !pending.empty();) {
            basic_block block = pending.back();
            pending.pop_back();
            if (agree(coming_, block, frame) && !steps_.count(block))
                for (edge way : edges_in(block->succs))
                    pending.push_back(way->dest);
        }
    }

    void spread_back(basic_block last, unsigned frame)
    {
        for (std::vector<basic_block> pending = {last}; !pending.empty();) {
            basic_block block = pending.back();
            pending.pop_back();
            for (edge way : edges_in(block->preds)) {
                /* A call that throws has changed the position itself. */
                bool is_thrown = way->flags & EDGE_COMPLEX &&
                                 (is_jump(way) || way->flags & EDGE_ABNORMAL_CALL) &&
                                 gimple_code(gsi_stmt(gsi_last_nondebug_bb(way->src))) != GIMPLE_RESX;
                if (!is_thrown && agree(going_, way->src, frame) && !steps_.count(way->src))
                    pending.push_back(way->src);
            }
        }
    }

    Frames &frames_;
    std::unordered_map<basic_block, std::vector<gimple *>> steps_; /* the statements that need the position */
    Agreements coming_, going_; /* the open frame at a block's start, and that which its end leads to */
};

bool has_jumps()
{
    for (basic_block block : blocks_of(cfun))
        for (edge way : edges_in(block->succs))
            if (is_jump(way))
                return true;
    return false;
}

} // namespace

Landings find_landings(Frames &frames, const std::unordered_set<const gimple *> &jumps)
{
    return has_jumps() ? Finder(frames, jumps).run() : Landings();
}

} // namespace iflame
