#include "post/view/subject.h"

#include "post/support/hash.h"
#include "post/view/fields.h"

#include <stdlib.h>
#include <string.h>

enum { SUGGESTIONS_MAX = 5 };

static bool is_subject(const struct function *function, const char *wanted)
{
    return strcmp(wanted, function->name) == 0 || strcmp(wanted, function->frame->name) == 0 ||
           strcmp(wanted, function->frame->full_name) == 0 ||
           strcmp(wanted, format_id(function->frame->id).text) == 0;
}

/* Whether `name` is `wanted` in a namespace or class. */
static bool is_qualified(const char *name, const char *wanted)
{
    size_t length = strlen(name), tail = strlen(wanted) + strlen("::");
    return length > tail && strncmp(name + length - tail, "::", 2) == 0 &&
           strcmp(name + length - tail + 2, wanted) == 0;
}

static void refuse(const struct functions *functions, const char *option, const char *wanted,
                   struct error *error)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    SCOPED(map_deinit) struct map listed = {0};
    const char *similar = NULL;
    for (int is_loose = 0; is_loose <= 1; is_loose++)
        for (size_t i = 0; i < functions->count && listed.count < SUGGESTIONS_MAX; i++) {
            const char *name = functions->items[i].name;
            bool matches = is_loose ? strcasestr(name, wanted) != NULL : is_qualified(name, wanted);
            if (matches && map_add(&listed, hash_text(name, 0)))
                similar = arena_join(&arena, similar, ", ", name);
        }
    fail(error,
         similar ? arena_print(&arena, "Give a whole name, such as: %s", similar)
                 : "The table lists the functions that were recorded.",
         "%s: no function named '%s' was recorded", option, wanted);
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
    if (!found) {
        refuse(&functions, option, wanted, error);
        free(is_wanted);
    }
    return found ? is_wanted : NULL;
}
