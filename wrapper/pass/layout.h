/* Lays out the block of one machine function; runtime/pass_abi.h explains the words.
 *
 * A pass first adds all frames and says which can be long. After assign_timers() it adds the rest, and only
 * then asks for offsets. */
#ifndef IFLAME_WRAPPER_PASS_LAYOUT_H
#define IFLAME_WRAPPER_PASS_LAYOUT_H

#include <map>
#include <optional>
#include <set>
#include <tuple>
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

struct SourceLine {
    std::string file;
    unsigned number = 0; /* or unknown */
};

/* Where a statement is in its frame, where that frame is called in its parent, and so on outwards. */
using SourceLines = std::vector<SourceLine>;

/* It has neither a frame nor a name if it is called through a pointer. */
struct Callee {
    unsigned frame = PASS_NONE; /* if it is inlined and counted */
    std::string linkage_name;
    bool is_local = false;
    bool is_excluded = false; /* by name */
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
    /* Returns the number of a pass_call. The optimizer's copies of a call get the same one. */
    unsigned call(unsigned frame, const SourceLines &lines, const Callee &callee);
    void lengthen(unsigned frame, Length length);
    void assign_timers();
    void note_dynamic_stack() /* see PASS_TIMER_DYNAMIC_STACK */
    {
        has_dynamic_stack_ = true;
    }
    void note_outlined() /* see is_outlined() */
    {
        is_outlined_ = true;
    }

    Word add_pulse(unsigned frame); /* in a loop of that frame */
    Word add_counter();
    Word last_call_word(); /* as in a pass_descriptor */
    void credit(unsigned frame, Word word, bool is_sum = false);
    void tally(unsigned call, Word word);
    /* These are as in a pass_site. The copies of a direct call share a slot. */
    Word slot(unsigned frame, uint32_t callee, unsigned call);
    void note_tail_call(unsigned frame, uint32_t callee);

    /* Whether a counted function makes it. What other functions call has no place in a profile. */
    bool is_worth_counting(unsigned call) const
    {
        return call != PASS_NONE && (frames_[calls_[call].frame].function || is_outlined_);
    }

    /* As in pass_call, once assign_timers() has been called. */
    bool is_ambiguous(unsigned call) const
    {
        return call < ambiguous_.size() && ambiguous_[call];
    }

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

    struct Call {
        unsigned frame, within;
        SourceLine line;
        Callee callee;
    };

    void put_in_preorder();
    void find_ambiguous_calls();

    std::vector<Frame> frames_;
    std::map<std::pair<unsigned, uint64_t>, unsigned> children_;
    std::vector<unsigned> positions_, subtree_sizes_;
    std::vector<unsigned> timer_frames_, pulse_frames_;
    unsigned counters_ = 0;
    bool has_dynamic_stack_ = false, is_outlined_ = false;
    std::vector<Credit> credits_;
    std::vector<pass_site> sites_;
    std::map<std::tuple<unsigned, uint32_t, unsigned>, unsigned> direct_slots_;
    std::set<std::pair<unsigned, uint32_t>> tail_calls_; /* the frames and callees of their sites */
    std::vector<Call> calls_;
    std::optional<Word> last_call_word_;
    std::vector<bool> ambiguous_;
    /* By `within`, the callee's frame and name, and the line and its file. */
    std::map<std::tuple<unsigned, unsigned, std::string, unsigned, std::string>, unsigned> call_numbers_;
    std::vector<std::pair<unsigned, Word>> tallies_;
};

} // namespace iflame

#endif
