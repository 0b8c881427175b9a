#include "post/commands/fleet/pull/selection.h"

#include "post/commands/fleet/database/schema.h"
#include "post/commands/fleet/influx/syntax.h"
#include "post/commands/fleet/support/times.h"
#include "post/support/hash.h"
#include "post/support/pointer_map.h"

#include <inttypes.h>
#include <string.h>

enum { VALUES_SHOWN_MAX = 12, VALUE_WIDTH_MAX = 60 };

static const char *comparison(struct arena *arena, struct label tag, const struct layout_reader *layout)
{
    if (layout->encodes_tags)
        tag = (struct label){stored_tag_key(arena, tag.key), influx_encode(arena, tag.value)};
    return arena_print(arena, "%s::tag = %s", double_quoted(arena, tag.key), single_quoted(arena, tag.value));
}

const char *selection_condition(struct arena *arena, const struct selection *selection,
                                const struct layout_reader *layout)
{
    const struct label *tags = selection->tags.items;
    const char *all = arena_print(arena, "time >= %" PRId64, selection->has_from ? selection->from : 0);
    if (selection->has_to)
        all = arena_print(arena, "%s AND time < %" PRId64, all, selection->to);
    for (size_t i = 0; i < selection->tags.count; i++) {
        if (label_set_value(&(struct label_set){tags, i}, tags[i].key))
            continue;
        const char *any = NULL;
        for (size_t j = i; j < selection->tags.count; j++)
            if (strcmp(tags[j].key, tags[i].key) == 0)
                any = arena_join(arena, any, " OR ", comparison(arena, tags[j], layout));
        all = arena_print(arena, "%s AND (%s)", all, any);
    }
    return all;
}

struct listed_tag {
    const char *key, *values;
    size_t count;
};

struct listing {
    const struct layout_reader *layout;
    struct arena arena;
    struct pointer_map tags; /* by the hashes of their keys */
    struct map pairs;        /* has the hash of each key and value that was seen */
    int64_t earliest, latest;
};

static bool take_tag(void *context, const struct row *row)
{
    struct listing *listing = context;
    struct arena *arena = &listing->arena;
    const char *key = row_text(row, "key"), *value = row_text(row, "value");
    if (!key || !value)
        return false;
    uint64_t hash = hash_text(key, 0);
    if (!map_add(&listing->pairs, hash_text(value, hash)))
        return true;
    bool is_encoded = listing->layout->encodes_tags;
    void **slot = pointer_map_slot(&listing->tags, hash);
    struct listed_tag *tag = *slot ? *slot : (*slot = arena_allocate(arena, 1, sizeof(*tag)));
    if (!tag->count)
        tag->key = is_encoded ? shown_tag_key(arena, key) : arena_copy(arena, key);
    if (tag->count++ < VALUES_SHOWN_MAX) {
        value = text_escape(arena, is_encoded ? influx_decode(arena, value) : value, "");
        tag->values = arena_join(arena, tag->values, ", ", text_shorten(arena, value, VALUE_WIDTH_MAX));
    }
    return true;
}

static bool take_time(void *context, const struct row *row)
{
    struct listing *listing = context;
    int64_t time = row_integer(row, "time");
    listing->earliest = time < listing->earliest ? time : listing->earliest;
    listing->latest = time > listing->latest ? time : listing->latest;
    return true;
}

static void print_listing(FILE *out, struct listing *listing, bool has_chosen_tags)
{
    if (listing->tags.count > 0)
        fprintf(out, "The %s data has these tags:\n", listing->layout->name);
    for (size_t i = 0; i < listing->tags.count; i++) {
        const struct listed_tag *tag = listing->tags.items[i];
        if (!tag->key)
            continue;
        fprintf(out, "  %s = %s", text_escape(&listing->arena, tag->key, ""), tag->values);
        if (tag->count > VALUES_SHOWN_MAX)
            fprintf(out, " and %s more", format_count(tag->count - VALUES_SHOWN_MAX).text);
        putc('\n', out);
    }
    if (listing->earliest <= listing->latest)
        fprintf(out, "%s is from %s to %s.\n", has_chosen_tags ? "The data with your tags" : "The data",
                format_moment(listing->earliest).text, format_moment(listing->latest + NS_PER_SECOND).text);
}

bool describe_stored(FILE *out, struct influx *influx, const struct selection *selection,
                     const struct layout_reader *layout, struct error *error)
{
    static const char *const ends[] = {"first", "last"};
    struct listing listing = {.layout = layout, .earliest = INT64_MAX, .latest = INT64_MIN};
    const char *at_any_time =
        selection_condition(&listing.arena, &(struct selection){.tags = selection->tags}, layout);
    bool answered = influx_query(influx, take_tag, &listing, error,
                                 "SHOW TAG VALUES FROM %s WITH KEY =~ /.*/", layout->source);
    for (size_t i = 0; answered && i < COUNT_OF(ends); i++)
        answered = influx_query(influx, take_time, &listing, error, "SELECT %s(\"%s\") FROM %s WHERE %s",
                                ends[i], layout->field, layout->source, at_any_time);
    if (answered)
        print_listing(out, &listing, selection->tags.count > 0);
    pointer_map_deinit(&listing.tags);
    map_deinit(&listing.pairs);
    arena_deinit(&listing.arena);
    return answered;
}
