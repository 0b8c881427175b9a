#include "post/read/recorded/file/events.h"

static uint64_t signed_difference(uint64_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

bool read_next_event(struct event_reader *reader)
{
    struct cursor *bytes = &reader->bytes;
    struct raw_event *event = &reader->event;
    uint64_t form, difference, duration;
    if (!reader->left || !cursor_number(bytes, &form) ||
        (form == 0 && !(cursor_number(bytes, &event->kind) && cursor_number(bytes, &event->subject))) ||
        !cursor_number(bytes, &difference) || !cursor_number(bytes, &duration))
        return false;
    reader->left--;
    if (form == 0) {
        event->end += signed_difference(difference);
    } else {
        reader->node += signed_difference((form - 1) >> 1);
        event->kind = TRACE_EVENT_CALL;
        event->subject = reader->node * TRACE_NODE_UNIT;
        event->end += difference + ((form - 1) & 1 ? 0 : duration);
    }
    event->start = event->end - duration;
    return duration <= event->end;
}
