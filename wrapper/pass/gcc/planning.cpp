#include "wrapper/pass/gcc/planning.h"

#include "wrapper/pass/gcc/callees.h"
#include "wrapper/pass/gcc/landings.h"
#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

bool is_required_tail_call(const gimple *statement)
{
    const gcall *call = dyn_cast<const gcall *>(statement);
    return call && (gimple_call_tail_p(call) || gimple_call_must_tail_p(call));
}

/* Only a caller that checks the position afterwards needs to be told of a return. */
bool may_have_checking_callers()
{
    return !cgraph_node::get(current_function_decl)->only_called_directly_p() || !optimize;
}

bool may_be_called_through_pointer()
{
    return DECL_VIRTUAL_P(current_function_decl) || cgraph_node::get(current_function_decl)->address_taken;
}

class Planner
{
  public:
    Planner(Frames &frames, const Machine &machine, const std::unordered_set<const gimple *> &jumps)
        : frames_(frames), layout_(frames.layout()), machine_(machine), jumps_(jumps),
          landings_(find_landings(frames, jumps))
    {
    }

    Plan run()
    {
        choose_entry();
        find_pulses();
        for (basic_block block : blocks_of(cfun))
            for (gimple *statement : statements_of(block))
                if (marker_in(statement) == Marker::entry)
                    entry_counts_[frames_.of(statement)]++;
        for (basic_block block : blocks_of(cfun)) {
            shared_.reset();
            for (gimple *statement : statements_of(block))
                plan_statement(statement);
        }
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

    /* The functions outlive the planner. */
    template <typename Function>
    void add(gimple *anchor, bool is_after, Function snippet, tree value = NULL_TREE)
    {
        plan_.steps.push_back(
            {anchor, is_after,
             [&layout = layout_, &machine = machine_, snippet] { return snippet(machine, layout); }, value});
    }

    void choose_entry()
    {
        bool has_timers = frame_at(0).length != Length::brief;
        bool restores = is_timed(0) || may_have_checking_callers();
        plan_.entry = {has_timers, restores ? EntryNeeds::callers_block : EntryNeeds::nothing,
                       may_be_called_through_pointer()};
        for (basic_block block : blocks_of(cfun))
            for (gimple *statement : statements_of(block))
                if (is_required_tail_call(statement))
                    plan_.entry.saved = EntryNeeds::callers_slot;
    }

    /* Each outermost loop that counts must trap now and then, or it would never hear of a pause. */
    void find_pulses()
    {
        for (class loop *loop = current_loops->tree_root->inner; loop; loop = loop->next) {
            if (is_brief_loop(loop))
                continue;
            gimple *chosen = nullptr;
            bool traps = false;
            for (basic_block block : body_of(loop))
                traps = traps || look_for_pulse(loop, block, chosen);
            if (chosen && !traps)
                pulses_.insert(chosen);
        }
    }

    /* Returns whether a timer in the block traps often enough. Otherwise it improves on `chosen`. */
    bool look_for_pulse(class loop *loop, basic_block block, gimple *&chosen)
    {
        bool runs_each_round = loop->latch && dominated_by_p(CDI_DOMINATORS, loop->latch, block);
        for (gimple *statement : statements_of(block)) {
            bool is_entry = marker_in(statement) == Marker::entry;
            if (is_entry && calls_of_entry_marker(statement))
                continue;
            if (is_entry && is_timed(frames_.of(statement))) {
                if (runs_each_round)
                    return true;
            } else if ((is_entry || (reach_of(statement) >= Reach::counted && !returns_twice(statement))) &&
                       (!chosen || (runs_each_round &&
                                    !dominated_by_p(CDI_DOMINATORS, loop->latch, gimple_bb(chosen))))) {
                chosen = statement;
            }
        }
        return false;
    }

    static bool returns_twice(const gimple *statement)
    {
        return is_gimple_call(statement) && gimple_call_flags(statement) & ECF_RETURNS_TWICE;
    }

    void plan_statement(gimple *statement)
    {
        if (landings_.arrivals.count(statement) && !returns_twice(statement))
            plan_landing(statement);
        if (pulses_.count(statement))
            plan_pulse(statement);
        switch (marker_in(statement)) {
        case Marker::entry:
            plan_entry(statement, frames_.of(statement));
            break;
        case Marker::exit:
            if (!frames_.is_stray(statement))
                plan_exit(statement, frames_.of(statement));
            break;
        case Marker::depth:
            plan_depth(as_a<gasm *>(statement));
            break;
        case Marker::none:
            plan_call(statement);
        }
        if (marker_in(statement) != Marker::none)
            plan_.markers.push_back(statement);
        else if (stmt_could_throw_p(cfun, statement))
            shared_.reset(); /* under -fnon-call-exceptions, a basic block can be left in its middle */
        if (landings_.departures.count(statement))
            set_position(statement, layout_.slot(frames_.open_after(statement), 0), true);
    }

    void plan_landing(gimple *statement)
    {
        unsigned frame = frames_.open_before(statement);
        add(statement, false, [frame](const Machine &machine, const Layout &layout) {
            return machine.check_position("landed", layout.position(frame));
        });
        shared_.reset();
    }

    void plan_pulse(gimple *statement)
    {
        Word pulse = layout_.add_pulse(frames_.open_before(statement));
        add(statement, false, [pulse](const Machine &machine, const Layout &layout) {
            return machine.count_down(layout.offset(pulse), "pulse", pulse.number);
        });
        shared_ = pulse;
    }

    void begin_timer(gimple *statement, unsigned frame)
    {
        Word timer = {Word::timer, frame_at(frame).timer};
        add(statement, false, [timer](const Machine &machine, const Layout &layout) {
            return machine.count_down(layout.offset(timer), "begin", timer.number);
        });
        /* A timer that begins in several places counts more often than any one of them runs. */
        shared_.reset();
        if (is_timed(frame) && entry_counts_[frame] == 1)
            shared_ = timer;
    }

    void set_position(gimple *statement, std::optional<Word> slot, bool is_after = false)
    {
        add(statement, is_after, [slot](const Machine &machine, const Layout &layout) {
            return machine.set_position(slot ? layout.offset(*slot) : 0);
        });
    }

    /* Short frames that follow one another in a basic block are entered equally often, and share a word. */
    void plan_entry(gimple *marker, unsigned frame)
    {
        if (is_timed(frame) && !frames_.is_stray(marker) && !calls_of_entry_marker(marker)) {
            if (frame == 0)
                set_position(marker, std::nullopt);
            begin_timer(marker, frame);
        } else if (tree calls = calls_of_entry_marker(marker)) {
            Word counter = layout_.add_counter();
            layout_.credit(frame, counter);
            add(
                marker, false,
                [counter](const Machine &machine, const Layout &layout) {
                    return machine.count_many(layout.offset(counter));
                },
                calls);
        } else if (frame_at(frame).function) {
            if (!shared_) {
                shared_ = layout_.add_counter();
                add(marker, false, [counter = *shared_](const Machine &machine, const Layout &layout) {
                    return machine.count(layout.offset(counter));
                });
            }
            layout_.credit(frame, *shared_);
        }
    }

    void plan_exit(gimple *marker, unsigned frame)
    {
        if (frame == 0 && plan_.entry.saved != EntryNeeds::nothing)
            add(marker, false,
                [](const Machine &machine, const Layout &) { return machine.restore_position(); });
        if (!is_timed(frame))
            return;
        add(marker, false, [timer = frame_at(frame).timer](const Machine &machine, const Layout &layout) {
            return machine.count_exit(layout.offset({Word::timer, timer}) + offsetof(pass_timer, exits),
                                      timer);
        });
        shared_.reset();
    }

    /* An inlined copy goes on to call the function itself, which then does what is needed. */
    void plan_depth(gasm *marker)
    {
        tree result = TREE_VALUE(gimple_asm_output_op(marker, 0));
        tree state = make_ssa_name(TREE_TYPE(result));
        tree mask = build_int_cst(TREE_TYPE(result), frames_.of(marker) == 0 ? PASS_BLOCK_IS_DEEP : 0);
        add(
            marker, false,
            [](const Machine &machine, const Layout &) { return machine.load(PASS_BLOCK_STATE_AT); }, state);
        gimple_stmt_iterator at = gsi_for_stmt(marker);
        TREE_VALUE(gimple_asm_output_op(marker, 0)) = make_ssa_name(TREE_TYPE(result), marker);
        gsi_insert_after(&at, gimple_build_assign(result, BIT_AND_EXPR, state, mask), GSI_SAME_STMT);
    }

    // NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining
    void begin_late_timers(gimple *statement, unsigned frame)
    {
        if (frame == PASS_NONE || is_timed(frame))
            return;
        begin_late_timers(statement, frame_at(frame).parent);
        begin_timer(statement, frame);
    }

    void check_after(gimple *call, Word slot, Reach reach)
    {
        bool is_uncounted = calls_uncounted_code(call), checks_gate = reach > Reach::library;
        add(call, true, [slot, is_uncounted, checks_gate](const Machine &machine, const Layout &layout) {
            return is_uncounted ? machine.check_after_uncounted(layout.offset(slot), checks_gate)
                                : machine.check_position("returned", layout.offset(slot));
        });
    }

    void plan_call(gimple *statement)
    {
        Reach reach = reach_of(statement);
        if (reach == Reach::nothing)
            return;
        unsigned frame = frames_.of(statement);
        if (reach >= Reach::counted && !is_required_tail_call(statement)) {
            begin_late_timers(statement, frame);
            tree callee = callee_of(statement);
            Word slot = layout_.slot(frame, returns_twice(statement) ? PASS_RETURNS_TWICE
                                            : callee                 ? hash_of_name(name_of_target(callee))
                                                                     : 0);
            set_position(statement, slot);
            bool returns = !is_gimple_call(statement) || !gimple_call_noreturn_p(statement);
            if (reach >= Reach::library && returns && !jumps_.count(statement))
                check_after(statement, slot, reach);
        }
        shared_.reset();
    }

    /* An alias in another object has a name that the callee does not know as its own. That is only slower. */
    static std::string name_of_target(tree callee)
    {
        cgraph_node *node = cgraph_node::get(callee);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every function's alias has a target
        return linkage_name_of(node ? node->ultimate_alias_target()->decl : callee);
    }

    std::map<unsigned, unsigned> entry_counts_; /* by frame */
    Frames &frames_;
    Layout &layout_;
    const Machine &machine_;
    const std::unordered_set<const gimple *> &jumps_;
    Landings landings_;
    std::unordered_set<const gimple *> pulses_;
    std::optional<Word> shared_; /* that has counted since the basic block began or last could trap */
    Plan plan_;
};

} // namespace

Plan make_plan(Frames &frames, const Machine &machine, const std::unordered_set<const gimple *> &jumps)
{
    return Planner(frames, machine, jumps).run();
}

} // namespace iflame
