#include "wrapper/pass/planning.h"

#include <functional>
#include <optional>
#include <set>

#include "wrapper/pass/landings.h"

namespace iflame
{

namespace
{

bool returns_twice(const Statement &statement)
{
    return statement.callee == PASS_RETURNS_TWICE;
}

class Planner
{
  public:
    Planner(Body &body, const Machine &machine)
        : body_(body), layout_(body.layout), machine_(machine), landings_(find_landings(body))
    {
    }

    Plan run()
    {
        choose_entry();
        for (const std::vector<LoopMember> &loop : body_.outermost_loops)
            pulses_.insert(choose_pulse(loop));
        survey_entries();
        for (const BasicBlock &block : body_.blocks) {
            shared_.reset();
            block_ = &block;
            for (const Statement &statement : block.statements)
                plan_statement(statement);
        }
        for (size_t i = 0; i < plan_.steps.size(); i++)
            plan_.steps[i].snippet = snippets_[i]();
        return std::move(plan_);
    }

  private:
    const Frame &frame_at(unsigned index) const
    {
        return layout_.frames()[index];
    }

    bool is_timed(unsigned frame) const
    {
        return frame_at(frame).length == Length::any;
    }

    /* A snippet is made at the end, when the offsets in the block are known. */
    void add(const Statement &anchor, std::function<Snippet()> snippet, bool is_after = false)
    {
        plan_.steps.push_back({&anchor, is_after, {}});
        snippets_.push_back(std::move(snippet));
    }

    void choose_entry()
    {
        bool has_timers = frame_at(0).length != Length::brief;
        bool restores = is_timed(0) || body_.may_have_checking_callers;
        plan_.entry = {has_timers, restores ? EntryNeeds::callers_block : EntryNeeds::nothing,
                       body_.may_be_called_through_pointer};
        for (const BasicBlock &block : body_.blocks)
            for (const Statement &statement : block.statements)
                if (statement.is_required_tail_call)
                    plan_.entry.saved = EntryNeeds::callers_slot;
    }

    bool begins_timer(const Statement &marker) const
    {
        return marker.is_single_entry() && is_timed(marker.frame) && !marker.is_stray;
    }

    /* A timer also counts its frame's call, if there is only one. */
    void survey_entries()
    {
        for (const BasicBlock &block : body_.blocks) {
            for (const Statement &statement : block.statements) {
                entry_counts_[statement.frame] += statement.marker == Marker::entry;
                if (begins_timer(statement))
                    timers_calls_[statement.frame].insert(statement.call);
            }
        }
        for (const auto &[frame, calls] : timers_calls_)
            if (calls.size() == 1)
                layout_.tally(*calls.begin(), {Word::timer, frame_at(frame).timer});
    }

    /* A loop that counts must trap now and then, or it would never hear of a pause. Returns null if it counts
     * nothing, or if a timer in it traps often enough. */
    const Statement *choose_pulse(const std::vector<LoopMember> &loop) const
    {
        const Statement *chosen = nullptr;
        bool is_regular = false;
        for (auto [block, runs_each_round] : loop) {
            for (const Statement &statement : body_.blocks[block].statements) {
                bool is_timer = statement.is_single_entry() && is_timed(statement.frame);
                if (is_timer && runs_each_round)
                    return nullptr;
                bool counts =
                    statement.is_single_entry() || (statement.needs_slot() && !returns_twice(statement));
                if (counts && !is_timer && (!chosen || (runs_each_round && !is_regular))) {
                    chosen = &statement;
                    is_regular = runs_each_round;
                }
            }
        }
        return chosen;
    }

    void plan_statement(const Statement &statement)
    {
        if (landings_.arrivals.count(&statement) && !returns_twice(statement))
            plan_landing(statement);
        if (pulses_.count(&statement))
            plan_pulse(statement);
        if (statement.marker == Marker::entry)
            plan_entry(statement);
        else if (statement.marker == Marker::exit && !statement.is_stray)
            plan_exit(statement);
        else if (statement.marker == Marker::depth)
            add(statement, [this] { return machine_.load(PASS_BLOCK_STATE_AT); });
        else if (statement.is_required_tail_call)
            count_call(statement);
        else if (statement.needs_slot())
            plan_call(statement);
        if (statement.reach != Reach::nothing || statement.may_throw)
            shared_.reset();
        if (landings_.departures.count(&statement))
            set_position(statement, layout_.slot(body_.open_after(statement), 0, PASS_NONE), true);
    }

    void plan_landing(const Statement &statement)
    {
        unsigned frame = body_.open_before(statement);
        add(statement, [this, frame] { return machine_.check_position("landed", layout_.position(frame)); });
        shared_.reset();
    }

    void count_down(const Statement &statement, Word word, const char *trap, unsigned high_bits = 0)
    {
        unsigned number = word.number | high_bits << PASS_TIMER_BITS;
        add(statement, [=] { return machine_.count_down(layout_.offset(word), trap, number); });
    }

    void plan_pulse(const Statement &statement)
    {
        shared_ = layout_.add_pulse(body_.open_before(statement));
        count_down(statement, *shared_, "pulse");
    }

    void begin_timer(const Statement &statement, unsigned frame, unsigned call = PASS_NONE)
    {
        Word timer = {Word::timer, frame_at(frame).timer};
        bool tells_call = layout_.is_ambiguous(call) && call < INT32_MAX >> PASS_TIMER_BITS;
        count_down(statement, timer, "begin", tells_call ? call + 1 : 0);
        /* A timer that begins in several places counts more often than any one of them runs. */
        shared_.reset();
        if (is_timed(frame) && entry_counts_[frame] == 1)
            shared_ = timer;
    }

    void set_position(const Statement &statement, std::optional<Word> slot, bool is_after = false)
    {
        auto snippet = [this, slot] { return machine_.set_position(slot ? layout_.offset(*slot) : 0); };
        add(statement, snippet, is_after);
    }

    /* A word that counts how often a statement runs. Those that follow one another in a basic block run
     * equally often, and share one. */
    Word word_for(const Statement &statement)
    {
        if (!shared_) {
            shared_ = layout_.add_counter();
            add(statement, [this, counter = *shared_] { return machine_.count(layout_.offset(counter)); });
        }
        return *shared_;
    }

    void count_call(const Statement &statement)
    {
        if (layout_.is_worth_counting(statement.call))
            layout_.tally(statement.call, word_for(statement));
    }

    void plan_entry(const Statement &marker)
    {
        if (marker.is_sum) {
            Word counter = layout_.add_counter();
            layout_.credit(marker.frame, counter, true);
            layout_.tally(marker.call, counter);
            add(marker, [this, counter] { return machine_.count_many(layout_.offset(counter)); });
        } else if (begins_timer(marker)) {
            if (marker.frame == 0)
                set_position(marker, std::nullopt);
            if (timers_calls_[marker.frame].size() > 1)
                count_call(marker);
            begin_timer(marker, marker.frame, marker.call);
        } else if (frame_at(marker.frame).function) {
            layout_.credit(marker.frame, word_for(marker));
            count_call(marker);
        }
    }

    void plan_exit(const Statement &marker)
    {
        if (marker.frame == 0 && plan_.entry.saved != EntryNeeds::nothing)
            add(marker, [this] { return machine_.restore_position(); });
        if (!is_timed(marker.frame))
            return;
        add(marker, [this, timer = frame_at(marker.frame).timer] {
            return machine_.count_exit(layout_.offset({Word::timer, timer}) + offsetof(pass_timer, exits),
                                       timer);
        });
        shared_.reset();
    }

    // NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining
    void begin_late_timers(const Statement &statement, unsigned frame)
    {
        if (frame == PASS_NONE || is_timed(frame))
            return;
        begin_late_timers(statement, frame_at(frame).parent);
        begin_timer(statement, frame);
    }

    void note_last_call(const Statement &call)
    {
        add(call, [this, &call, word = layout_.last_call_word()] {
            if (call.call != PASS_NONE && call.callee == 0)
                return machine_.store_number(layout_.offset(word));
            return machine_.store(layout_.offset(word), call.call == PASS_NONE ? 0 : call.call + 1);
        });
    }

    /* Whether the position is stored again before anything that may take long. */
    bool is_position_replaced_after(const Statement &call) const
    {
        const Statement *end = block_->statements.data() + block_->statements.size();
        for (const Statement *next = &call + 1; next < end; next++) {
            if (next->marker == Marker::exit && next->frame == 0)
                return true;
            if (next->reach != Reach::nothing)
                return next->needs_slot() && !next->is_required_tail_call;
        }
        return false;
    }

    void plan_call(const Statement &call)
    {
        count_call(call);
        begin_late_timers(call, call.frame);
        Word slot = layout_.slot(call.frame, call.callee, call.call);
        if (call.is_deep_copy)
            layout_.note_tail_call(call.frame, call.callee);
        set_position(call, slot);
        if (call.reach >= Reach::library && !call.calls_counted_code)
            note_last_call(call);
        auto check = [this, slot, &call] {
            return call.calls_uncounted_code
                       ? machine_.check_after_uncounted(layout_.offset(slot), call.reach > Reach::library)
                       : machine_.check_position("returned", layout_.offset(slot));
        };
        if (call.never_returns || call.is_deep_copy)
            return;
        bool is_checked = call.reach >= Reach::library;
        if (is_checked)
            add(call, check, true);
        /* A slot that stayed the position would have later waits and samples taken for its call's. */
        bool leaves_slot = is_checked ? call.calls_uncounted_code : !call.calls_counted_code;
        if (leaves_slot && !is_position_replaced_after(call))
            set_position(call, std::nullopt, true);
    }

    const Body &body_;
    Layout &layout_;
    const Machine &machine_;
    Landings landings_;
    std::map<unsigned, unsigned> entry_counts_;           /* by frame */
    std::map<unsigned, std::set<unsigned>> timers_calls_; /* by frame: the calls that begin its timer */
    const BasicBlock *block_ = nullptr;                   /* that is being planned */
    std::unordered_set<const Statement *> pulses_;
    std::optional<Word> shared_; /* that has counted since the basic block began or last could trap */
    std::vector<std::function<Snippet()>> snippets_;
    Plan plan_;
};

} // namespace

Plan make_plan(Body &body, const Machine &machine)
{
    body.measure();
    body.layout.assign_timers();
    return Planner(body, machine).run();
}

} // namespace iflame
