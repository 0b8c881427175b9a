#include "post/formats/pprof/read_file.h"

#include "post/read/import/importer.h"
#include "post/support/numbers.h"
#include "post/support/text.h"

#include <stdlib.h>

/* The man page states these. Unpacking takes many times a message's size. */
enum {
    MESSAGE_SIZE_MAX = 2 << 20,
    TABLE_SIZE_MAX = 4 * 1000 * 1000, /* entries, in each table */
    TABLES_MEMORY_MAX = 1 << 30,
    TEXT_USED_MAX = 1 << 30,
};

#define DAMAGE_REMEDY                                                                                        \
    "Copy or record it again. If it came through a terminal or as text, its bytes were changed."

enum wire_type { WIRE_NUMBER = 0, WIRE_FIXED_8 = 1, WIRE_BYTES = 2, WIRE_FIXED_4 = 5 };
enum { WIRE_TYPE_BITS = 3 };

/* Of a Profile. */
enum { TYPES = 1, SAMPLES, MAPPINGS, LOCATIONS, FUNCTIONS, STRINGS, LAST_LIKELY_FIELD = 20 };

struct field {
    uint64_t number;
    enum wire_type type;
    struct cursor whole, content;
};

static bool take_content(struct cursor *cursor, struct field *field)
{
    uint64_t number;
    if (field->type == WIRE_FIXED_8 || field->type == WIRE_FIXED_4)
        return cursor_skip(cursor, field->type == WIRE_FIXED_8 ? 8 : 4);
    if (field->type == WIRE_NUMBER)
        return cursor_number(cursor, &number);
    return field->type == WIRE_BYTES && cursor_number(cursor, &number) &&
           cursor_take(cursor, number, &field->content);
}

/* protobuf-c can only unpack a message whole, which for a profile would take too much memory. After a
 * failure the field still has its number and type. */
static bool take_field(struct cursor *cursor, struct field *field)
{
    struct cursor rest = *cursor;
    uint64_t tag = 0;
    bool has_tag = cursor_number(&rest, &tag);
    *field = (struct field){.number = tag >> WIRE_TYPE_BITS, .type = tag % (1 << WIRE_TYPE_BITS)};
    return has_tag && field->number && take_content(&rest, field) &&
           cursor_take(cursor, cursor->left - rest.left, &field->whole);
}

static bool is_likely(const struct field *field)
{
    return field->number >= TYPES && field->number <= LAST_LIKELY_FIELD &&
           (field->type == WIRE_BYTES || (field->type == WIRE_NUMBER && field->number > STRINGS));
}

/* The format has no magic number. Text can pass for fields, but has none of the lowest bytes. */
bool pprof_recognizes(struct cursor start)
{
    bool is_binary = false, has_table = false;
    for (size_t i = 0; i < start.left; i++)
        is_binary |= start.at[i] && start.at[i] < '\t';
    for (bool is_whole = true; is_whole && start.left;) {
        struct field field;
        is_whole = take_field(&start, &field);
        if (!is_likely(&field))
            return false;
        has_table |= field.number <= STRINGS;
    }
    return is_binary && has_table;
}

bool pprof_refuse_damage(const struct pprof_file *file, const char *what, struct error *error)
{
    return fail(error, DAMAGE_REMEDY, "%s: the pprof profile is damaged: %s", file->path, what);
}

bool pprof_refuse_size(const struct pprof_file *file, uint64_t limit, const char *things, struct error *error)
{
    return fail(error, "Record for a shorter time, or make it smaller with pprof -proto and -focus.",
                "%s: the pprof profile passes the limit of %s %s", file->path, format_count(limit).text,
                things);
}

static bool refuse_at(const struct pprof_file *file, const uint8_t *at, struct error *error)
{
    return fail(error, DAMAGE_REMEDY, "%s: the pprof profile is damaged or cut short at byte %zu", file->path,
                (size_t)(at - file->bytes.at));
}

/* An allocator for protobuf-c. Messages that are unpacked into an arena are freed with it. */
struct counted_arena {
    struct arena *arena;
    size_t used;
};

static void *allocate_counted(void *context, size_t size)
{
    struct counted_arena *counted = context;
    counted->used += size;
    return arena_allocate(counted->arena, size + 1, 1);
}

static void leave_to_arena(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static void *unpack(const struct pprof_file *file, const ProtobufCMessageDescriptor *type,
                    ProtobufCAllocator *allocator, const struct field *field, struct error *error)
{
    if (field->content.left > MESSAGE_SIZE_MAX) {
        pprof_refuse_size(file, MESSAGE_SIZE_MAX, "bytes in one record", error);
        return NULL;
    }
    void *message = field->type == WIRE_BYTES
                        ? protobuf_c_message_unpack(type, allocator, field->content.left, field->content.at)
                        : NULL;
    if (!message)
        refuse_at(file, field->whole.at, error);
    return message;
}

static bool add_string(struct pprof_file *file, const struct field *field, struct error *error)
{
    if (field->type != WIRE_BYTES)
        return refuse_at(file, field->whole.at, error);
    if (file->string_count == TABLE_SIZE_MAX)
        return pprof_refuse_size(file, TABLE_SIZE_MAX, "strings", error);
    char *text = arena_allocate(&file->arena, field->content.left + 1, 1);
    APPEND_TO(file->strings, file->string_count, file->string_capacity,
              memcpy(text, field->content.at, field->content.left));
    return true;
}

struct table_kind {
    struct pointer_map *table;
    const ProtobufCMessageDescriptor *type;
    size_t id_at; /* 0 if it has none */
};

/* Passes over a sample, which is in no table. */
static bool add_entry(struct pprof_file *file, const struct field *field, struct counted_arena *counted,
                      struct error *error)
{
    const struct table_kind kinds[] = {
        [TYPES] = {&file->types, &pprof__sample_type__descriptor, 0},
        [MAPPINGS] = {&file->mappings, &pprof__mapping__descriptor, offsetof(Pprof__Mapping, id)},
        [LOCATIONS] = {&file->locations, &pprof__location__descriptor, offsetof(Pprof__Location, id)},
        [FUNCTIONS] = {&file->functions, &pprof__function__descriptor, offsetof(Pprof__Function, id)},
    };
    const struct table_kind *kind = &kinds[field->number];
    struct pointer_map *table = kind->table;
    if (!table)
        return true;
    if (table->count == TABLE_SIZE_MAX)
        return pprof_refuse_size(file, TABLE_SIZE_MAX, "entries in a table", error);
    if (counted->used > TABLES_MEMORY_MAX)
        return pprof_refuse_size(file, TABLES_MEMORY_MAX, "bytes of tables", error);
    char *message = unpack(file, kind->type, &(ProtobufCAllocator){allocate_counted, leave_to_arena, counted},
                           field, error);
    if (!message)
        return false;

    uint64_t id = table->count + 1;
    if (kind->id_at)
        memcpy(&id, message + kind->id_at, sizeof(id));
    if (!id || pointer_map_find(table, id))
        return pprof_refuse_damage(file, "an id is 0, or is used twice", error);
    *pointer_map_slot(table, id) = message;
    return true;
}

/* The fields that are in no table are collected, to make a small profile of their own. */
static bool add_leftover(const struct pprof_file *file, FILE *leftovers, struct cursor field,
                         struct error *error)
{
    if ((size_t)ftell(leftovers) + field.left > MESSAGE_SIZE_MAX)
        return pprof_refuse_size(file, MESSAGE_SIZE_MAX, "bytes outside its tables", error);
    fwrite(field.at, 1, field.left, leftovers);
    return true;
}

static bool read_tables(struct pprof_file *file, FILE *leftovers, struct error *error)
{
    struct counted_arena counted = {.arena = &file->arena};
    bool succeeded = true;
    for (struct cursor rest = file->bytes; succeeded && rest.left;) {
        struct field field;
        if (!take_field(&rest, &field))
            return refuse_at(file, rest.at, error);
        if (field.number > STRINGS)
            succeeded = add_leftover(file, leftovers, field.whole, error);
        else if (field.number == STRINGS)
            succeeded = add_string(file, &field, error);
        else
            succeeded = add_entry(file, &field, &counted, error);
    }
    return succeeded;
}

bool pprof_file_init(struct pprof_file *file, const char *path, struct cursor bytes, struct error *error)
{
    *file = (struct pprof_file){.path = path, .bytes = bytes};
    if (bytes.left > IMPORT_LOADED_MAX)
        return pprof_refuse_size(file, IMPORT_LOADED_MAX, "bytes", error);
    struct text_buffer leftovers;
    text_buffer_open(&leftovers);
    bool succeeded = read_tables(file, leftovers.stream, error);
    SCOPED_FREE uint8_t *facts = (uint8_t *)text_buffer_close(&leftovers);
    file->facts = pprof__profile__unpack(NULL, leftovers.length, facts);
    if (!succeeded)
        return false;
    if (!file->facts)
        return pprof_refuse_damage(file, "a field has the wrong type", error);
    if (!file->string_count || *file->strings[0])
        return pprof_refuse_damage(
            file, "its table of strings is missing, or does not start with an empty one", error);
    return file->types.count || pprof_refuse_damage(file, "it has no sample type", error);
}

void pprof_file_deinit(struct pprof_file *file)
{
    pointer_map_deinit(&file->types);
    pointer_map_deinit(&file->mappings);
    pointer_map_deinit(&file->locations);
    pointer_map_deinit(&file->functions);
    pprof__profile__free_unpacked(file->facts, NULL);
    free(file->strings);
    arena_deinit(&file->arena);
}

bool pprof_visit_samples(struct pprof_file *file, pprof_visitor *visit, void *context, struct error *error)
{
    bool succeeded = true;
    struct field field;
    for (struct cursor rest = file->bytes; succeeded && take_field(&rest, &field);) {
        if (field.number != SAMPLES)
            continue;
        Pprof__Sample *sample = unpack(file, &pprof__sample__descriptor, NULL, &field, error);
        if (!sample)
            return false;
        succeeded = sample->n_values == file->types.count
                        ? visit(context, sample, error)
                        : pprof_refuse_damage(file, "a sample does not have one value for each type", error);
        pprof__sample__free_unpacked(sample, NULL);
    }
    return succeeded;
}

const char *pprof_string(struct pprof_file *file, int64_t index)
{
    bool exists = (uint64_t)index < file->string_count;
    file->lacks_string |= !exists;
    if (!exists || file->text_used > TEXT_USED_MAX)
        return "";
    file->text_used += strlen(file->strings[index]);
    return file->strings[index];
}

bool pprof_check_strings(const struct pprof_file *file, struct error *error)
{
    if (file->lacks_string)
        return pprof_refuse_damage(file, "it refers to a string that it lacks", error);
    return file->text_used <= TEXT_USED_MAX ||
           pprof_refuse_size(file, TEXT_USED_MAX, "bytes of names", error);
}
