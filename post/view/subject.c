#include "post/view/subject.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "post/support/text.h"
#include "post/view/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    SUGGESTIONS_MAX = 5,
    SUGGESTION_WIDTH = 60,
    LONGEST_MISSPELT = 128,
    LETTERS_PER_SLIP = 4,
    SLIPS_MAX = 2
};

/* How a name resembles the one that was asked for, from the closest way to the loosest. */
enum likeness { LIKE_SHORTENED, LIKE_MISSPELT, LIKE_PART, LIKENESS_COUNT };

/* With --call-sites, the calls from each line are a frame of their own. */
static const struct frame *whole_frame(const struct function *function)
{
    const struct frames *frames = &function->view->profile->frames;
    return &frames->items[frames_without_site(frames, function_frame_index(function))];
}

static bool is_subject(const struct function *function, const char *wanted)
{
    const struct frame *frame = whole_frame(function);
    return strcmp(wanted, function->name) == 0 || strcmp(wanted, frame->name) == 0 ||
           strcmp(wanted, frame->full_name) == 0 || strcmp(wanted, format_id(frame->id).text) == 0;
}

bool is_short_for(const char *wanted, const char *name)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    name = shorten_name(&arena, name);
    const char *end = strchr(name, '\0');
    for (const char *at = strchr(wanted, '\0'); at > wanted; at--, end--) {
        if (end - name >= 2 && starts_with(end - 2, "<>") && at[-1] != '>')
            end -= 2;
        if (end == name || end[-1] != at[-1])
            return false;
    }
    return end == name || (*wanted && end - name >= 2 && starts_with(end - 2, "::"));
}

/* How many letters must be added, dropped or changed to turn one text into the other, whatever their case.
 * `wanted` is shorter than LONGEST_MISSPELT. */
static size_t edit_distance(const char *wanted, const char *name)
{
    size_t length = strlen(wanted), row[LONGEST_MISSPELT];
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed =
                diagonal + (tolower((unsigned char)*name) != tolower((unsigned char)wanted[i - 1]));
            diagonal = row[i];
            row[i] = least_number(changed, 1 + least_number(row[i], row[i - 1]));
        }
    }
    return row[length];
}

/* Compares `wanted` with the name, and with what follows each of its scopes. */
static bool is_misspelling(const char *wanted, const char *name)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    size_t length = strlen(wanted), slips = least_number(SLIPS_MAX, (length + 3) / LETTERS_PER_SLIP);
    for (const char *at = shorten_name(&arena, name); at && length < LONGEST_MISSPELT;
         at = strstr(at, "::")) {
        at += strspn(at, ":");
        if (strlen(at) <= length + slips && edit_distance(wanted, at) <= slips)
            return true;
    }
    return false;
}

static bool resembles(const char *wanted, const char *name, enum likeness likeness)
{
    return likeness == LIKE_SHORTENED  ? is_short_for(wanted, name)
           : likeness == LIKE_MISSPELT ? is_misspelling(wanted, name)
                                       : strcasestr(name, wanted) != NULL;
}

static void refuse(const struct functions *functions, const char *option, const char *wanted,
                   struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED(map_deinit) struct map listed = {0};
    const char *similar = NULL;
    for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        for (size_t i = 0; i < functions->count && listed.count < SUGGESTIONS_MAX; i++) {
            const char *name = whole_frame(&functions->items[i])->name;
            name = strlen(name) > SUGGESTION_WIDTH ? shorten_name(&arena, name) : name;
            if (resembles(wanted, name, likeness) && map_add(&listed, hash_text(name, 0)))
                similar = arena_join(&arena, similar, ", ", name);
        }
    }
    fail(error, similar ? arena_print(&arena, "Similar names: %s", similar) : NULL,
         "%s: no function named '%s' was recorded", option, wanted);
}

/* A bare word could just as well mean a function that was not recorded, so it must have a scope or "<>". */
static bool mark_shortened(bool *is_wanted, const struct functions *functions, const char *wanted)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED(map_deinit) struct map names = {0};
    for (size_t i = 0; strpbrk(wanted, ":<") && i < functions->count; i++) {
        const char *name = whole_frame(&functions->items[i])->name;
        if (is_short_for(wanted, name)) {
            is_wanted[function_frame_index(&functions->items[i])] = true;
            map_add(&names, hash_text(shorten_name(&arena, name), 0));
        }
    }
    return names.count == 1;
}

bool *find_subject(const struct view *view, const char *option, const char *wanted, struct error *error)
{
    SCOPED(functions_deinit) struct functions functions;
    list_functions(&functions, view, NULL);
    bool *is_wanted = allocate(view->profile->frames.count, sizeof(*is_wanted));
    bool found = false;
    for (size_t i = 0; i < functions.count; i++)
        if (is_subject(&functions.items[i], wanted))
            found = is_wanted[function_frame_index(&functions.items[i])] = true;
    if (found || mark_shortened(is_wanted, &functions, wanted))
        return is_wanted;
    refuse(&functions, option, wanted, error);
    free(is_wanted);
    return NULL;
}
