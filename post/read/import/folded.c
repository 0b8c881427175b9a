/* Reads folded stacks. A line is "main;f;g VALUE", or "main;f;g BEFORE AFTER" as the tools that compare two
 * profiles write it. */

/* Every name is hashed, which costs less than a call into the library. */
#define XXH_INLINE_ALL

#include "post/read/import/folded_lines.h"
#include "post/read/import/symbol_names.h"
#include "post/read/import/text.h"
#include "post/support/hash.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Leaves room for sums over many such inputs. */
#define SCALED_TOTAL_MAX (UINT64_C(1) << 56)

enum column { ONLY_COLUMN, BEFORE_COLUMN, AFTER_COLUMN };

/* A frame of the previous line, with which the next often starts. */
struct step {
    uint64_t name_hash;
    uint32_t node;
};

struct folding {
    struct importer *importer;
    struct tree *tree;
    enum column column;
    struct step *steps;
    size_t step_count, step_capacity;

    /* METRIC_AMOUNT holds the whole numbers until all places are known. */
    uint32_t *fractions; /* for each node, as far as any has one */
    size_t fraction_count, fraction_capacity;
    uint32_t places;
    struct decimal total;

    bool has_paths;
    uint64_t comment_count, first_comment_number; /* of those that look like stacks */
};

static bool take_value(struct span *line, enum column column, struct decimal *value)
{
    struct decimal before;
    if (!take_last_number(line, value) || (column != ONLY_COLUMN && !take_last_number(line, &before)))
        return false;
    if (column == BEFORE_COLUMN)
        *value = before;
    return true;
}

/* Austin says in comments what its values are. Other files are taken to count samples. */
static void read_unit(char *comment, bool *is_austin, struct unit *unit)
{
    *is_austin |= skip_word(&comment, "austin: ");
    if (!*is_austin || !skip_word(&comment, "mode: "))
        return;
    unit->is_bytes = strcmp(comment, "memory") == 0;
    unit->name = unit->is_bytes ? "bytes" : "microseconds";
}

/* Finds the unit, and returns whether there are two columns of values. A name can end in a number too, so
 * that takes several lines, all of which end in two numbers. */
static bool survey(const struct preview *preview, struct unit *unit)
{
    size_t pair_count = 0;
    bool is_austin = false, has_single = false, has_path = false;
    for (size_t i = 0; !has_single && i < preview->count; i++) {
        struct span line = preview->lines[i];
        struct decimal value;
        if (is_folded_comment(line)) {
            read_unit(comment_of(line), &is_austin, unit);
        } else if (take_last_number(&line, &value)) {
            has_single = !take_last_number(&line, &value) || !line.length;
            has_path |= strchr(line.text, ';') != NULL;
            pair_count++;
        }
    }
    return !has_single && has_path && pair_count > 1;
}

static bool choose_column(struct folding *folding, struct lines *lines, struct error *error)
{
    struct importer *importer = folding->importer;
    struct unit *unit = &importer->run->unit;
    const char *event = importer->options->event;
    unit->name = FOLDED_UNIT;
    bool has_pairs = survey(&lines->preview, unit);
    if (event ? strcmp(event, unit->name) == 0 : !has_pairs)
        return true;
    if (!has_pairs)
        return importer_refuse_event(importer, unit->name, error);
    if (event && strcmp(event, "before") != 0 && strcmp(event, "after") != 0)
        return importer_refuse_event(importer, "after, before", error);
    folding->column = event && strcmp(event, "before") == 0 ? BEFORE_COLUMN : AFTER_COLUMN;
    if (!event)
        profile_notice(importer->profile, NOTICE_HINT,
                       "%s: its lines end in two numbers, and this shows the second. '--event before' shows "
                       "the first, and '--event %s' takes it for a part of the name.",
                       importer->run->input, unit->name);
    return true;
}

/* Names stay as their tool wrote them, unless they are mangled or have to match those of a trace. */
static uint32_t find_frame(struct importer *importer, const char *name, uint64_t hash)
{
    uint32_t frame = map_find(&importer->known_frames, hash);
    if (frame != MAP_ABSENT)
        return frame;
    frame = importer->options->match_trace_names || symbol_is_mangled(name)
                ? importer_symbol(importer, name, NULL, NULL)
                : importer_function(importer, &(struct frame){.name = name});
    return map_intern(&importer->known_frames, hash, frame);
}

static bool follow_stack(struct folding *folding, struct span stack, uint32_t *node, struct error *error)
{
    size_t depth = 0;
    char *end = span_end(stack);
    for (char *name = skip_blanks(stack.text), *name_end; name < end; name = name_end + 1) {
        name_end = memchr(name, ';', (size_t)(end - name));
        name_end = name_end ? name_end : end;
        if (name_end == name)
            continue;
        uint64_t hash = hash_bytes(name, (size_t)(name_end - name), 0);
        if (depth == folding->step_count || folding->steps[depth].name_hash != hash) {
            if (depth == IMPORT_DEPTH_MAX)
                return importer_refuse_depth(folding->importer, error);
            *name_end = '\0';
            folding->steps = grow(folding->steps, &folding->step_capacity, depth + 1, sizeof(struct step));
            folding->steps[depth] =
                (struct step){hash, importer_child(folding->importer, folding->tree, *node,
                                                   find_frame(folding->importer, name, hash))};
            folding->step_count = depth + 1;
        }
        *node = folding->steps[depth++].node;
    }
    folding->has_paths |= depth > 1;
    return importer_end_stack(folding->importer, folding->tree, node, error);
}

static void add_value(struct folding *folding, uint32_t node, struct decimal value)
{
    folding->total = decimal_add(folding->total, value);
    if (value.fraction) {
        while (folding->fraction_count <= node)
            APPEND_TO(folding->fractions, folding->fraction_count, folding->fraction_capacity, 0);
        if (decimal_places(value) > folding->places)
            folding->places = decimal_places(value);
        value = decimal_add(value, (struct decimal){0, folding->fractions[node]});
        folding->fractions[node] = value.fraction;
    }
    measures_record(&folding->tree->nodes[node].measures, METRIC_AMOUNT, value.whole);
}

static void scale_amounts(struct folding *folding)
{
    uint32_t places = folding->places;
    while (places && decimal_scaled(folding->total, places) > SCALED_TOTAL_MAX)
        places--;
    folding->importer->run->unit.decimals = places;
    for (uint32_t i = 0; folding->places && i < folding->tree->count; i++) {
        uint64_t *amount = &folding->tree->nodes[i].measures.values[METRIC_AMOUNT];
        uint32_t fraction = i < folding->fraction_count ? folding->fractions[i] : 0;
        *amount = decimal_scaled((struct decimal){*amount, fraction}, places);
    }
}

/* A stack may have been commented out, or its first name may start with '#'. */
static void pass_comment(struct folding *folding, const struct lines *lines, struct span line)
{
    char *text = comment_of(line);
    enum folded_kind kind = folded_kind_of((struct span){text, strlen(text)});
    bool is_stack =
        kind == FOLDED_PATH || (kind != FOLDED_NO_VALUE && text[-1] == '#' && !strstr(text, ": "));
    if (is_stack && folding->comment_count++ == 0)
        folding->first_comment_number = lines->number;
}

static void note_doubts(const struct folding *folding)
{
    const struct importer *importer = folding->importer;
    if (folding->comment_count)
        profile_notice(importer->profile, NOTICE_WARNING,
                       "%s: left out %s stack%s behind a '#', from line %" PRIu64
                       " on. Remove the '#' to count one.",
                       importer->run->input, format_count(folding->comment_count).text,
                       plural(folding->comment_count), folding->first_comment_number);
    if (!folding->has_paths && importer->known_frames.count > 1 && !importer->options->event)
        profile_notice(importer->profile, NOTICE_HINT,
                       "%s: no line has a ';', so each is read as a function without callers, and its value",
                       importer->run->input);
}

static bool read_stacks(struct folding *folding, struct lines *lines, struct error *error)
{
    for (struct span line; lines_take(lines, &line);) {
        if (is_folded_comment(line)) {
            pass_comment(folding, lines, line);
            continue;
        }
        struct span stack = line;
        struct decimal value;
        uint32_t node = ROOT_NODE;
        if (!take_value(&stack, folding->column, &value))
            lines_reject(lines, line);
        else if (!value.whole && !value.fraction)
            continue;
        else if (follow_stack(folding, stack, &node, error))
            add_value(folding, node, value);
        else
            return false;
    }
    if (folding->total.whole == UINT64_MAX)
        return fail(error, "Write them in a larger unit.", "%s: its values add up to more than 2^64",
                    lines->input->path);
    note_doubts(folding);
    scale_amounts(folding);
    importer_complete(folding->importer, 1U << METRIC_AMOUNT, MARK_HIDES_INLINED);
    return true;
}

static bool read_folded(struct importer *importer, struct lines *lines, struct error *error)
{
    struct folding folding = {.importer = importer, .tree = &importer_unknown_thread(importer)->tree};
    bool succeeded = choose_column(&folding, lines, error) && read_stacks(&folding, lines, error);
    free(folding.steps);
    free(folding.fractions);
    return succeeded;
}

const struct text_format folded_format = {
    .name = "folded stacks",
    .expected = "a stack followed by a number such as 12 or 1.5",
    .read = read_folded,
};
