#include "post/read/import/perf_survey.h"

#include "post/read/import/folded_lines.h"

/* Fewer hexadecimal digits are as likely a word or a count. */
enum { ADDRESS_DIGITS_MIN = 4 };

unsigned perf_head_fields(const struct perf_head *head)
{
    return (head->has_tid ? HEAD_TID : 0U) | (head->event.length ? HEAD_EVENT : 0U) |
           (head->has_time ? HEAD_TIME : 0U);
}

unsigned find_perf_head_fields(const struct preview *preview)
{
    uint64_t counts[HEAD_FIELD_SETS] = {0};
    for (size_t i = 0; i < preview->count; i++) {
        struct span line = preview->lines[i];
        struct perf_head head;
        const char *comment = comment_of(line);
        if ((!comment || comment[-1] == '#') && parse_perf_head(line, &head) && !is_perf_record(&head))
            counts[perf_head_fields(&head)]++;
    }
    unsigned best = 0;
    for (unsigned fields = 1; fields < HEAD_FIELD_SETS; fields++)
        best = counts[fields] >= counts[best] ? fields : best;
    return best;
}

/* perf's events have a sign in their name, as in "cpu-clock" or "cycles:u", but for a few and for raw ones
 * such as "r003c". */
static bool is_named_as_event(struct span event)
{
    static const char *const plain_names[] = {"cycles", "instructions", "branches",
                                              "faults", "cs",           "migrations"};
    for (size_t i = 0; i < COUNT_OF(plain_names); i++)
        if (span_is(event, plain_names[i]))
            return true;
    return event.length > 1 &&
           (strcspn(event.text, "-:/._") < event.length ||
            (*event.text == 'r' && 1 + strspn(event.text + 1, "0123456789abcdef") == event.length));
}

/* Whether a head is a sample by itself. A line of a log can have a number and a time too. */
static bool stands_alone(const struct perf_head *head)
{
    struct perf_frame frame;
    if (!head->has_time && !head->event.length)
        return false;
    if (!*head->rest.text)
        return head->has_period || head->has_tid || head->has_fine_time || is_named_as_event(head->event);
    if (is_perf_record(head))
        return true;
    if (parse_perf_head_frame(head, &frame) &&
        (frame.is_certain || frame.address.length >= ADDRESS_DIGITS_MIN))
        return true;
    bool is_tracepoint = head->event.length && memchr(head->event.text, ':', head->event.length);
    return head->has_time && head->event.length && (is_tracepoint || (head->has_tid && head->has_period));
}

/* Words such as "a" and "def" are hexadecimal, and so are counts. An address has both digits and letters
 * sooner or later. */
static bool is_plainly_address(struct span word)
{
    return strspn(word.text, "0123456789") < word.length && strspn(word.text, "abcdef") < word.length;
}

/* A folded stack could start with "add", but would end in its value. A list of commits has a phrase after
 * each hexadecimal word, and no indent. */
static bool is_likely_frame(struct span line, const struct perf_frame *frame)
{
    struct decimal value;
    return (is_blank(*line.text) || !memchr(frame->symbol.text, ' ', frame->symbol.length)) &&
           !take_last_number(&line, &value);
}

struct tally {
    uint64_t sure;
    uint64_t doubtful; /* these count only if some frame is plainly one */
    bool has_plain_frame;
    bool is_in_sample, is_head_counted;
};

/* A head that does not stand alone counts along with its first frame. */
static void tally_line(struct tally *tally, struct span line)
{
    struct perf_head head;
    struct perf_frame frame;
    struct perf_source source;
    if (parse_perf_head(line, &head)) {
        tally->is_in_sample = head.has_time || head.command.length <= COMMAND_LENGTH_MAX;
        tally->is_head_counted = stands_alone(&head);
        bool is_sure = head.has_time || head.has_period || *head.rest.text || is_named_as_event(head.event);
        *(is_sure ? &tally->sure : &tally->doubtful) += tally->is_head_counted;
    } else if (parse_perf_frame(line, &frame) &&
               (frame.is_certain || (tally->is_in_sample && is_likely_frame(line, &frame)))) {
        tally->has_plain_frame |= frame.is_certain || is_plainly_address(frame.address);
        tally->doubtful += tally->is_in_sample && !tally->is_head_counted ? 2 : 1;
        tally->is_head_counted = true;
    } else if (tally->is_in_sample && tally->is_head_counted && parse_perf_source(line, &source)) {
        tally->doubtful++;
    } else {
        tally->is_in_sample = false;
    }
}

uint64_t count_perf_lines(const struct preview *preview)
{
    struct tally tally = {0};
    for (size_t i = 0; i < preview->count; i++)
        if (!comment_of(preview->lines[i]))
            tally_line(&tally, preview->lines[i]);
    return tally.sure + (tally.sure || tally.has_plain_frame ? tally.doubtful : 0);
}
