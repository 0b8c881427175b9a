#include "post/write/html/values.h"

#include "post/support/text.h"

#include <string.h>

json_t *page_text(const char *raw)
{
    if (!raw)
        return json_null();
    SCOPED(arena_deinit) struct arena arena = {0};
    return json_string(text_escape(&arena, raw, ""));
}

json_t *page_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, page_text(texts[i]));
    return array;
}

json_t *page_text_table(struct text_table *table)
{
    json_t *array = page_texts(table->texts, table->count);
    json_array_insert_new(array, 0, json_null());
    text_table_deinit(table);
    return array;
}

/* In JSON a '<' can only be within a string, where this spelling means the same and ends no element. */
static int write_without_tags(const char *text, size_t size, void *out)
{
    for (const char *tag; (tag = memchr(text, '<', size)); text = tag + 1) {
        fwrite(text, 1, (size_t)(tag - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(tag - text) + 1;
    }
    fwrite(text, 1, size, out);
    return 0;
}

void write_page_data(FILE *out, json_t *data)
{
    if (!data || json_dump_callback(data, write_without_tags, out, JSON_COMPACT) != 0)
        out_of_memory();
    json_decref(data);
}
