#include "post/read/import/perf_lines.h"

#include "post/read/import/decimal.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

/* perf pads a period to this width, which no thread id reaches. */
enum { PERIOD_WIDTH = 10, THREAD_ID_USUAL_MIN = 100, THREAD_ID_MAX = 1 << 22 };

/* And an address to this one, after a blank. */
enum { ADDRESS_WIDTH = 16 };

enum { TIME_PLACES_MIN = 6 };

/* Far more than the fields before the event take, even with a command of one-letter words. */
enum { WORDS_MAX = 24 };

static struct span next_word(char *text)
{
    text = skip_blanks(text);
    return (struct span){text, strcspn(text, " \t")};
}

static bool parse_number(struct span word, uint64_t *number)
{
    char *at = word.text;
    return take_number(&at, number) && at == span_end(word);
}

static bool is_cpu(struct span word)
{
    return word.length > 2 && word.text[0] == '[' && strspn(word.text + 1, "-" DIGITS) == word.length - 2 &&
           span_end(word)[-1] == ']';
}

static bool take_id(char **at, uint64_t *id)
{
    *id = 0;
    return skip_word(at, "-1") || take_number(at, id);
}

static bool parse_ids(struct span word, struct perf_head *head)
{
    char *at = word.text;
    uint64_t first, second;
    if (!take_id(&at, &first))
        return false;
    bool has_both = skip_word(&at, "/");
    if ((has_both && !take_id(&at, &second)) || at != span_end(word))
        return false;
    head->pid = has_both ? first : 0;
    head->tid = has_both ? second : first;
    return head->has_tid = true;
}

static bool ends_in_colon(struct span word)
{
    return word.length > 1 && span_end(word)[-1] == ':';
}

static bool parse_time(struct span word, uint64_t *ns)
{
    struct decimal seconds;
    if (!ends_in_colon(word) || !memchr(word.text, '.', word.length) ||
        !decimal_parse(word.text, span_end(word) - 1, &seconds))
        return false;
    *ns = decimal_scaled(seconds, DECIMAL_PLACES);
    return true;
}

static bool is_field(struct span word)
{
    struct perf_head head;
    return is_cpu(word) || parse_ids(word, &head);
}

static bool consists_of(struct span word, const char *characters)
{
    return word.length && strspn(word.text, characters) >= word.length;
}

/* Leaves out the fields 'misc', as in "K", and 'tod', as in "2024-05-01 12:00:00.000001". */
static size_t count_task_words(const struct span *words, size_t count)
{
    if (count > 2 && consists_of(words[count - 1], DIGITS ":.") &&
        consists_of(words[count - 2], DIGITS "-") && !is_field(words[count - 1]))
        count -= 2;
    return count - (count > 1 && consists_of(words[count - 1], "KUHGgMESp") && is_field(words[count - 2]));
}

/* Reads backwards, since only the command can have blanks in it. */
static void parse_task(const struct span *words, size_t count, struct perf_head *head)
{
    count = count_task_words(words, count);
    count -= count && is_cpu(words[count - 1]);
    count -= count && parse_ids(words[count - 1], head);
    if (count)
        head->command = (struct span){words[0].text, (size_t)(span_end(words[count - 1]) - words[0].text)};
}

static char *parse_event(char *at, struct perf_head *head)
{
    struct span word = next_word(at);
    if (!ends_in_colon(word))
        return at;
    head->event = (struct span){word.text, word.length - 1};
    return span_end(word);
}

/* Without an event, what follows the time may be an address that has only decimal digits. */
static char *parse_after_time(char *at, struct perf_head *head)
{
    struct span word = next_word(at), next = next_word(span_end(word));
    bool is_last_or_followed = !next.length || ends_in_colon(next) || consists_of(next, HEX_DIGITS);
    head->has_period = is_last_or_followed && parse_number(word, &head->period);
    return parse_event(head->has_period ? span_end(word) : at, head);
}

/* A command can end in a number, so "app 2 7777" may have a period or not. Only the padding and the size
 * tell. */
static bool parse_period(struct span before, struct span word, uint64_t *period)
{
    size_t width = (size_t)(span_end(word) - span_end(before));
    return is_field(before) && parse_number(word, period) &&
           (width > PERIOD_WIDTH || memchr(span_end(before), '\t', width) || *period > THREAD_ID_MAX ||
            is_cpu(before) || memchr(before.text, '/', before.length));
}

/* Without a time, the fields end at the event, or else at the end of the line. */
static char *parse_without_time(const struct span *words, size_t count, struct perf_head *head)
{
    size_t end = 2;
    while (end < count && !(ends_in_colon(words[end]) && is_field(words[end - 1])))
        end++;
    if (end > count || end == WORDS_MAX)
        return NULL;
    char *after = span_end(words[end - 1]);
    head->has_period = parse_period(words[end - 2], words[end - 1], &head->period);
    uint64_t number;
    head->may_hide_period = !head->has_period && end > 2 && parse_number(words[end - 2], &number) &&
                            number >= THREAD_ID_USUAL_MIN &&
                            words[end - 1].text == span_end(words[end - 2]) + 1;
    parse_task(words, end - head->has_period, head);
    return head->has_tid ? parse_event(after, head) : NULL;
}

bool parse_perf_head(struct span line, struct perf_head *head)
{
    *head = (struct perf_head){0};
    struct span words[WORDS_MAX];
    size_t count = 0;
    struct span word = next_word(line.text);
    for (; word.length && count < WORDS_MAX; word = next_word(span_end(word))) {
        if ((head->has_time = parse_time(word, &head->time_ns)))
            break;
        words[count++] = word;
    }
    if (head->has_time) {
        head->has_fine_time = strspn(strchr(word.text, '.') + 1, DIGITS) >= TIME_PLACES_MIN;
        parse_task(words, count, head);
    }
    char *rest =
        head->has_time ? parse_after_time(span_end(word), head) : parse_without_time(words, count, head);
    if (rest)
        head->rest = (struct span){rest, line.length - (size_t)(rest - line.text)};
    return rest;
}

bool may_have_time_or_event(struct span line)
{
    for (const char *colon = line.text; (colon = strchr(colon, ':')); colon++)
        if (!colon[1] || is_blank(colon[1]))
            return true;
    return false;
}

/* Takes " (TEXT)" off the end, and returns TEXT, which may have brackets of its own. */
static struct span take_bracketed(struct span *span)
{
    char *bracket = find_opening_bracket(*span);
    if (!bracket || (bracket > span->text && !is_blank(bracket[-1])))
        return (struct span){0};
    struct span inside = {bracket + 1, (size_t)(span_end(*span) - bracket) - strlen("()")};
    span->length = (size_t)(bracket - span->text);
    take_trailing_blanks(span);
    return inside;
}

/* Takes " (WORD)" off the end, if it is there. */
static bool take_remark(struct span *span, const char *word)
{
    struct span rest = *span, inside = take_bracketed(&rest);
    bool matches = inside.length && span_is(inside, word);
    *span = matches ? rest : *span;
    return matches;
}

/* Takes `start` and the digits that follow it off the end, if there are any. */
static bool take_numbered_ending(struct span *span, const char *start, const char *digits)
{
    struct span rest = *span;
    while (rest.length && strchr(digits, span_end(rest)[-1]))
        rest.length--;
    if (rest.length == span->length || !take_ending(&rest, start))
        return false;
    *span = rest;
    return true;
}

bool parse_perf_frame(struct span line, struct perf_frame *frame)
{
    *frame = (struct perf_frame){.address = next_word(line.text)};
    if (!consists_of(frame->address, HEX_DIGITS))
        return false;
    char *symbol = skip_blanks(span_end(frame->address));
    size_t offset = (size_t)(symbol - line.text);
    frame->symbol = (struct span){symbol, offset < line.length ? line.length - offset : 0};
    frame->module = take_bracketed(&frame->symbol);
    frame->is_inlined = span_is(frame->module, "inlined");
    bool has_offset = take_numbered_ending(&frame->symbol, "+0x", HEX_DIGITS);
    frame->is_certain = has_offset || frame->is_inlined || span_is(frame->symbol, "[unknown]") ||
                        (frame->module.length && strchr("/[", *frame->module.text));
    if (frame->is_inlined)
        frame->module.length = 0;
    take_remark(&frame->module, "deleted");
    if (span_is(frame->symbol, "[unknown]"))
        frame->symbol.length = 0;
    if (span_is(frame->module, "[unknown]"))
        frame->module.length = 0;
    return true;
}

/* Other numbers, such as the address of the data, come before that of the code. */
static char *find_code_address(char *text)
{
    char *found = text;
    for (struct span word; (word = next_word(text)).length; text = span_end(word))
        if (is_blank(*text) && span_end(word) - text > ADDRESS_WIDTH && consists_of(word, HEX_DIGITS))
            found = text;
    return found;
}

static char *find_trailer(char *text)
{
    static const char *const starts[] = {" ABI:", " ilen: ", " insn: "};
    char *first = strchr(text, '\0');
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        char *start = strstr(text, starts[i]);
        first = start && start < first ? start : first;
    }
    return first;
}

bool is_perf_record(const struct perf_head *head)
{
    char *text = head->event.length ? head->event.text : skip_blanks(head->rest.text);
    return skip_word(&text, "PERF_RECORD_");
}

bool is_perf_trailer(struct span line)
{
    char *text = skip_blanks(line.text);
    return skip_word(&text, "ABI:") || skip_word(&text, "ilen: ") || skip_word(&text, "insn: ");
}

bool parse_perf_head_frame(const struct perf_head *head, struct perf_frame *frame)
{
    char *start = find_code_address(head->rest.text), *end = find_trailer(start);
    char *module = strstr(start, " (/");
    module = module ? module : strstr(start, " ([");
    char *bracket = module && module < end ? memrchr(module, ')', (size_t)(end - module)) : NULL;
    end = bracket ? bracket + 1 : end;
    /* A tracepoint's arguments may have what looks like an address. */
    bool is_tracepoint = head->event.length && memchr(head->event.text, ':', perf_event_length(head->event));
    return parse_perf_frame((struct span){start, (size_t)(end - start)}, frame) &&
           (frame->module.length || !is_tracepoint);
}

/* Whether all the terms, as in "period=1000,call-graph=fp", only say how an event is sampled. */
static bool are_sampling_terms(char *at, const char *end)
{
    for (; at < end; at += strcspn(at, ",/") + 1)
        if (!skip_word(&at, "period=") && !skip_word(&at, "freq=") && !skip_word(&at, "call-graph=") &&
            !skip_word(&at, "stack-size=") && !skip_word(&at, "max-stack="))
            return false;
    return true;
}

size_t perf_event_length(struct span event)
{
    struct span name = event;
    while (name.length && strchr("ukhIGHpPSDWeb", span_end(name)[-1]))
        name.length--;
    if (take_ending(&name, ":"))
        event = name;
    if (!take_ending(&name, "/"))
        return event.length;
    char *slash = memchr(name.text, '/', name.length);
    return slash && are_sampling_terms(slash + 1, span_end(name)) ? (size_t)(slash - name.text)
                                                                  : name.length + 1;
}

bool parse_perf_source(struct span line, struct perf_source *source)
{
    char *start = skip_blanks(line.text);
    struct span file = {start, line.length - (size_t)(start - line.text)};
    *source = (struct perf_source){.is_inlined = take_remark(&file, "inlined")};
    /* Without its indent, only the lack of blanks tells it from a message. */
    if (start == line.text && strcspn(start, " \t") < file.length)
        return false;
    if (take_ending(&file, "]"))
        return take_numbered_ending(&file, "[", HEX_DIGITS);
    uint64_t number;
    if (!take_numbered_ending(&file, ":", DIGITS))
        return take_numbered_ending(&file, "+", DIGITS);
    char *digits = span_end(file) + 1;
    if (take_number(&digits, &number) && number && number <= UINT32_MAX) {
        source->file = file;
        source->line = (uint32_t)number;
    }
    return true;
}
