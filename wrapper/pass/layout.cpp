#include "wrapper/pass/layout.h"

namespace iflame
{

namespace
{

unsigned next_index(size_t size)
{
    return static_cast<unsigned>(size);
}

} // namespace

Layout::Layout(const Function *host) : frames_{{host, PASS_NONE}}
{
}

unsigned Layout::child(unsigned parent, const Function *function)
{
    auto [entry, is_new] = children_.try_emplace({parent, function->hash()}, next_index(frames_.size()));
    if (is_new)
        frames_.push_back({function, parent});
    return entry->second;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining
unsigned Layout::call(unsigned frame, const SourceLines &lines, const Callee &callee)
{
    SourceLine line = lines.empty() ? SourceLine{} : lines.front();
    unsigned within = frame == 0 ? PASS_NONE
                                 : call(frames_[frame].parent, {lines.begin() + !lines.empty(), lines.end()},
                                        {frame, "", false});
    auto [entry, is_new] = call_numbers_.try_emplace(
        {within, callee.frame, callee.linkage_name, line.number, line.file}, next_index(calls_.size()));
    if (is_new)
        calls_.push_back({frame, within, line, callee});
    return entry->second;
}

void Layout::lengthen(unsigned frame, Length length)
{
    for (; frame != PASS_NONE && frames_[frame].length < length; frame = frames_[frame].parent)
        frames_[frame].length = length;
}

/* A parent was added before its children. */
void Layout::put_in_preorder()
{
    subtree_sizes_.assign(frames_.size(), 1);
    for (size_t frame = frames_.size() - 1; frame > 0; frame--)
        subtree_sizes_[frames_[frame].parent] += subtree_sizes_[frame];
    positions_.assign(frames_.size(), 0);
    std::vector<unsigned> next_child(frames_.size(), 1);
    for (size_t frame = 1; frame < frames_.size(); frame++) {
        unsigned &next = next_child[frames_[frame].parent];
        positions_[frame] = next;
        next_child[frame] = next + 1;
        next += subtree_sizes_[frame];
    }
}

/* A pointer may lead to any function. */
void Layout::find_ambiguous_calls()
{
    auto target = [this](const Callee &callee) -> uint32_t {
        const Function *inlined = callee.frame == PASS_NONE ? nullptr : frames_[callee.frame].function;
        const std::string &name = inlined ? inlined->linkage_name : callee.linkage_name;
        return name.empty() ? 0 : hash_of_name(name);
    };
    std::map<std::pair<unsigned, uint32_t>, unsigned> counts; /* by the caller's frame, and the target */
    for (const Call &call : calls_)
        counts[{call.frame, target(call.callee)}]++;
    for (const Call &call : calls_)
        ambiguous_.push_back(is_ambiguous(call.within) || counts[{call.frame, target(call.callee)}] > 1 ||
                             counts[{call.frame, 0}] > 0);
}

void Layout::assign_timers()
{
    put_in_preorder();
    find_ambiguous_calls();
    for (unsigned frame = 0; frame < frames_.size(); frame++) {
        if (frames_[frame].length == Length::brief)
            continue;
        frames_[frame].timer = next_index(timer_frames_.size());
        timer_frames_.push_back(frame);
    }
}

Word Layout::add_pulse(unsigned frame)
{
    pulse_frames_.push_back(frame);
    return {Word::pulse, next_index(pulse_frames_.size() - 1)};
}

Word Layout::add_counter()
{
    return {Word::counter, counters_++};
}

Word Layout::last_call_word()
{
    if (!last_call_word_)
        last_call_word_ = add_counter();
    return *last_call_word_;
}

void Layout::credit(unsigned frame, Word word, bool is_sum)
{
    credits_.push_back({frame, word, is_sum});
}

void Layout::tally(unsigned call, Word word)
{
    if (is_worth_counting(call))
        tallies_.emplace_back(call, word);
}

Word Layout::slot(unsigned frame, uint32_t callee, unsigned call)
{
    unsigned number = next_index(sites_.size());
    if (callee)
        number = direct_slots_.try_emplace({frame, callee, call}, number).first->second;
    if (number == sites_.size())
        sites_.push_back({position(frame) & INT32_MAX, false, callee, call});
    return {Word::slot, number};
}

void Layout::note_tail_call(unsigned frame, uint32_t callee)
{
    tail_calls_.insert({position(frame), callee});
}

unsigned Layout::offset(Word word) const
{
    const size_t counts[] = {timer_frames_.size(), pulse_frames_.size(), counters_, sites_.size()};
    const size_t sizes[] = {sizeof(pass_timer), sizeof(uint64_t), sizeof(uint64_t), sizeof(pass_slot)};
    size_t bytes = sizeof(pass_block) + word.number * sizes[word.kind];
    for (int kind = 0; kind < word.kind; kind++)
        bytes += counts[kind] * sizes[kind];
    return static_cast<unsigned>(bytes);
}

unsigned Layout::size() const
{
    return offset({Word::slot, next_index(sites_.size())});
}

} // namespace iflame
