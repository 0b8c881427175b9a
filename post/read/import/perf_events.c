#include "post/read/import/perf_events.h"

#include "post/support/hash.h"

#include <fnmatch.h>

/* More events than this are not listed for choosing. */
enum { LISTED_EVENTS_MAX = 32 };

#define OF_ONE_KIND_OF_CORE "@(cpu_core|cpu_atom|cpu_lowpower|armv[789]_*|apple_*_pmu)/*/*"

/* "cpu_core/cycles:u/" and "cpu_core/cycles/u" give "cycles:u", "cpu_core/cycles,freq=99/u" gives
 * "cycles/freq=99/u", and "cpu_core/event=0x3c/u" gives "cpu/event=0x3c/u". */
static const char *without_kind_of_core(struct arena *arena, const char *printed)
{
    const char *inside = strchr(printed, '/') + 1, *end = strrchr(printed, '/');
    const char *modifiers = end + 1 + (end[1] == ':');
    const char *rest = inside + strcspn(inside, ",=/");
    if (*rest == '=')
        return arena_print(arena, "cpu/%s", inside);
    if (*rest == ',')
        return arena_print(arena, "%.*s/%s", (int)(rest - inside), inside, rest + 1);
    bool needs_colon = *modifiers && !memchr(inside, ':', (size_t)(end - inside));
    return arena_print(arena, "%.*s%s%s", (int)(end - inside), inside, needs_colon ? ":" : "", modifiers);
}

static const char *without_modifiers(struct arena *arena, const char *name)
{
    return arena_print(arena, "%.*s", (int)perf_event_length((struct span){(char *)name, strlen(name)}),
                       name);
}

/* The kinds of core may differ in how precisely and how often they were sampled. */
static const char *key_of_part(struct arena *arena, const struct perf_event *event)
{
    const char *modifiers = event->name + strlen(event->unit);
    modifiers = strrchr(modifiers, '/') ? strrchr(modifiers, '/') : modifiers;
    char *key = arena_allocate(arena, strlen(event->name) + 2, 1),
         *to = stpcpy(stpcpy(key, event->unit), " ");
    for (; *modifiers; modifiers++)
        if (!strchr(":/pP", *modifiers))
            *to++ = *modifiers;
    return key;
}

static struct perf_event *describe(struct arena *arena, struct span printed)
{
    struct perf_event *event = arena_allocate(arena, 1, sizeof(*event));
    event->printed = span_copy(arena, printed);
    bool is_part = fnmatch(OF_ONE_KIND_OF_CORE, event->printed, FNM_EXTMATCH) == 0;
    event->name = is_part ? without_kind_of_core(arena, event->printed) : event->printed;
    event->unit = without_modifiers(arena, event->name);
    event->key = is_part ? key_of_part(arena, event) : event->printed;
    return event;
}

/* A name with its kind of core, as perf printed it, asks for that part alone. */
static bool is_asked_for(const struct perf_events *events, const struct perf_event *event)
{
    const char *asked = events->asked;
    if (!asked || !*event->printed)
        return !asked;
    if (strcmp(asked, event->printed) == 0 || strcmp(asked, event->unit) == 0 ||
        strcmp(asked, without_modifiers(events->arena, event->printed)) == 0)
        return true;
    struct perf_event whole = {.name = asked, .unit = without_modifiers(events->arena, asked)};
    return strcmp(key_of_part(events->arena, &whole), event->key) == 0;
}

bool perf_events_select(struct perf_events *events, struct span printed)
{
    char nothing[] = "";
    printed.text = printed.length ? printed.text : nothing;
    void **slot = pointer_map_slot(&events->seen, hash_bytes(printed.text, printed.length, 0));
    struct perf_event *event = *slot;
    if (event)
        return event->is_read;

    *slot = event = describe(events->arena, printed);
    if (is_asked_for(events, event)) {
        events->chosen = events->chosen ? events->chosen : event;
        event->is_read = strcmp(event->key, events->chosen->key) == 0;
        events->is_ambiguous |= !event->is_read;
    }
    return event->is_read;
}

const char *perf_events_list(const struct perf_events *events)
{
    const char *list = NULL;
    SCOPED(map_deinit) struct map keys = {0};
    for (uint32_t i = 0; i < events->seen.count && i < LISTED_EVENTS_MAX; i++) {
        const struct perf_event *event = events->seen.items[i];
        if (map_intern(&keys, hash_text(event->key, 0), i) == i && *event->name)
            list = arena_join(events->arena, list, ", ", event->name);
    }
    return list;
}
