#include "wrapper/pass/landings.h"

namespace iflame
{

namespace
{

/* Beside frames, for what the ways into or out of a basic block agree on. */
enum : unsigned { NO_WAY = PASS_NONE, DISAGREE = PASS_NONE - 1 };

bool needs_position(const Statement &statement)
{
    return !statement.is_deep_copy &&
           (statement.is_single_entry() || statement.marker == Marker::exit || statement.needs_slot());
}

class Finder
{
  public:
    explicit Finder(const Body &body) : body_(body), steps_(body.blocks.size())
    {
        for (Direction *direction : {&forward_, &backward_}) {
            direction->neighbours.resize(steps_.size());
            direction->frames.assign(steps_.size(), NO_WAY);
        }
        for (size_t block = 0; block < steps_.size(); block++) {
            for (const Statement &statement : body.blocks[block].statements)
                if (needs_position(statement))
                    steps_[block].push_back(&statement);
            for (const Edge &way : body.blocks[block].edges) {
                forward_.neighbours[block].push_back(way.target);
                /* A call that throws has changed the position itself. */
                if (!way.is_thrown)
                    backward_.neighbours[way.target].push_back(block);
            }
        }
    }

    Landings run()
    {
        for (size_t block = 0; block < steps_.size(); block++) {
            for (const Edge &way : body_.blocks[block].edges)
                if (way.is_jump)
                    spread(forward_, {way.target}, DISAGREE);
            if (steps_[block].empty())
                continue;
            spread(forward_, forward_.neighbours[block], body_.open_after(*steps_[block].back()));
            spread(backward_, backward_.neighbours[block], body_.open_before(*steps_[block].front()));
        }
        Landings found;
        for (size_t block = 0; block < steps_.size(); block++) {
            const std::vector<const Statement *> &steps = steps_[block];
            for (size_t i = 0; i < steps.size(); i++) {
                unsigned before = i > 0 ? body_.open_after(*steps[i - 1]) : forward_.frames[block];
                unsigned after =
                    i + 1 < steps.size() ? body_.open_before(*steps[i + 1]) : backward_.frames[block];
                if (before != NO_WAY && before != body_.open_before(*steps[i]))
                    found.arrivals.insert(steps[i]);
                if (after != NO_WAY && after != body_.open_after(*steps[i]))
                    found.departures.insert(steps[i]);
            }
        }
        return found;
    }

  private:
    /* Forward, it has the open frame at each block's start. Backward, it has that which its end leads to. */
    struct Direction {
        std::vector<std::vector<size_t>> neighbours;
        std::vector<unsigned> frames;
    };

    void spread(Direction &direction, std::vector<size_t> pending, unsigned frame) const
    {
        while (!pending.empty()) {
            size_t block = pending.back();
            pending.pop_back();
            unsigned &agreed = direction.frames[block];
            if (agreed == frame || agreed == DISAGREE)
                continue;
            agreed = agreed == NO_WAY ? frame : DISAGREE;
            if (steps_[block].empty())
                pending.insert(pending.end(), direction.neighbours[block].begin(),
                               direction.neighbours[block].end());
        }
    }

    const Body &body_;
    std::vector<std::vector<const Statement *>> steps_; /* those of each block that need the position */
    Direction forward_, backward_;
};

} // namespace

Landings find_landings(const Body &body)
{
    for (const BasicBlock &block : body.blocks)
        for (const Edge &way : block.edges)
            if (way.is_jump)
                return Finder(body).run();
    return {};
}

} // namespace iflame
