/* Lays out the block of one machine function; runtime/pass_abi.h explains the words.
 *
 * A pass first adds all frames and says which can be long. After assign_timers() it adds the rest, and only
 * then asks for offsets. */
#ifndef IFLAME_WRAPPER_PASS_LAYOUT_H
#define IFLAME_WRAPPER_PASS_LAYOUT_H

#include <map>
#include <vector>

#include "runtime/pass_abi.h"
#include "wrapper/pass/function.h"

namespace iflame
{

/* In rising order: a frame is at least as long as any that it holds. */
enum class Length { brief, late, any };

struct Frame {
    const Function *function; /* null for a machine function that is not counted itself */
    unsigned parent;
    Length length = Length::brief;
    unsigned timer = PASS_NONE;
};

/* A place in the block, before its offset is known. */
struct Word {
    enum Kind { timer, pulse, counter, slot } kind;
    unsigned number; /* among those of its kind */
};

class Layout
{
  public:
    explicit Layout(const Function *host);

    /* Calls of one function from one frame are one frame. */
    unsigned child(unsigned parent, const Function *function);
    void lengthen(unsigned frame, Length length);
    void assign_timers();
    void note_dynamic_stack() /* see PASS_TIMER_DYNAMIC_STACK */
    {
        has_dynamic_stack_ = true;
    }

    Word add_pulse(unsigned frame); /* in a loop of that frame */
    Word add_counter();
    void credit(unsigned frame, Word word, bool is_sum = false);
    /* `callee` is as in a pass_site. Direct calls of one function from one frame share a slot. */
    Word slot(unsigned frame, uint32_t callee);

    const std::vector<Frame> &frames() const
    {
        return frames_;
    }
    unsigned offset(Word word) const;
    unsigned size() const;

    /* The frame's index in the descriptor. */
    unsigned position(unsigned frame) const
    {
        return positions_[frame];
    }

  private:
    friend class Descriptors;

    struct Credit {
        unsigned frame;
        Word word;
        bool is_sum;
    };

    void put_in_preorder();

    std::vector<Frame> frames_;
    std::map<std::pair<unsigned, uint64_t>, unsigned> children_;
    std::vector<unsigned> positions_, subtree_sizes_;
    std::vector<unsigned> timer_frames_, pulse_frames_;
    unsigned counters_ = 0;
    bool has_dynamic_stack_ = false;
    std::vector<Credit> credits_;
    std::vector<pass_site> sites_;
    std::map<std::pair<unsigned, uint32_t>, unsigned> direct_slots_;
};

} // namespace iflame

#endif
