#include "post/identity/description.h"

#include "post/model/names.h"
#include "post/support/hash.h"
#include "symbolizer/names/fortran.h"

struct function_description description_of_frame(const struct frames *frames, uint32_t frame)
{
    const struct frame *item = &frames->items[frame];
    /* A frame without a symbol is called by its offset, which means nothing in another build. */
    bool is_named = item->kind != FRAME_UNNAMED;
    return (struct function_description){
        .id = item->id,
        .module_name = item->module,
        .symbol = {.file = item->file, .line = item->line},
        .kind = item->kind,
        .frame = frame,
        .name = is_named ? item->name : NULL,
        .full_name = is_named ? item->full_name : NULL,
    };
}

bool describe_by_symbol(struct function_description *alias, const struct function_description *function,
                        const struct frames *frames)
{
    const struct frame_symbol *symbol = frames->items[function->frame].symbol;
    *alias = *function;
    alias->name = alias->full_name =
        symbol ? fortran_opaque_symbol(symbol->linkage_name, symbol->source_name) : NULL;
    return alias->name != NULL;
}

/* gcc's "f::{lambda(int)#1}::operator()" is clang's "f::$_0::operator()", also among template arguments. */
uint64_t hash_loose_name(const char *name)
{
    SCOPED(arena_deinit) struct arena arena = {0};
    name = shorten_name(&arena, name);
    bool is_lambda = is_bare_call_operator(name) || strstr(name, "{lambda") || strstr(name, "$_");
    const char *last = strrchr(name, ':');
    return is_lambda ? hash_text(last ? last + 1 : name, 1) : hash_text(name, 0);
}

size_t unversioned_length(const char *name)
{
    for (const char *suffix = name; (suffix = strstr(suffix, ".so.")); suffix++)
        if (suffix[4] >= '0' && suffix[4] <= '9')
            return (size_t)(suffix - name) + strlen(".so");
    return strlen(name);
}

size_t common_suffix_length(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), length = 0;
    while (length < a_length && length < b_length && a[a_length - 1 - length] == b[b_length - 1 - length])
        length++;
    return length;
}
