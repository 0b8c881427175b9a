/* The saved format itself: its fixture, what later versions may add, and damage. */
#include "post/formats/saved/format.h"
#include "post/commands/writers.h"
#include "post/formats/saved/bytes.h"
#include "post/support/text.h"
#include "post/transform/gather.h"
#include "tests/saved/exercise.h"
#include "tests/support/harness.h"

#include <stdlib.h>

#define FIXTURE "\"$SOURCE_ROOT\"/tests/saved/fixtures/version-1001"

enum { MUTATIONS = 1500 };

static struct packer load_fixture(void)
{
    struct packer file = {0};
    FILE *stream = fopen(run("printf %%s " FIXTURE ".bin"), "r");
    ck_assert_ptr_nonnull(stream);
    for (int byte; (byte = fgetc(stream)) != EOF;)
        pack_fixed(&file, (uint64_t)byte, 1);
    fclose(stream);
    ck_assert(file.bytes && file.size > SAVED_HEADER_SIZE);
    return file;
}

static void store(const char *path, const struct packer *file)
{
    FILE *stream = fopen(path, "w");
    fwrite(file->bytes, 1, file->size, stream);
    ck_assert_int_eq(fclose(stream), 0);
}

START_TEST(the_fixture_gives_what_was_saved)
{
    ck_assert_str_eq(run("iflame-report " FIXTURE ".bin --folded --weight calls --by-label request"),
                     run("cat " FIXTURE ".calls"));
    ck_assert_str_eq(run("iflame-report " FIXTURE ".bin --folded --lines"), run("cat " FIXTURE ".times"));
    ck_assert_str_eq(
        run("iflame-report " FIXTURE ".bin --folded --weight alloc-bytes --thread main --max-depth 1"),
        run("cat " FIXTURE ".bytes"));
    const char *info = run("iflame-report " FIXTURE ".bin --info");
    assert_contains(info, "Tags        a=1\n");
    assert_contains(info, "Host        example\n");
    assert_contains(info, "was in main");
    assert_contains(run("iflame-report " FIXTURE ".bin --slowest serving"), "request=get");
    assert_contains(run("iflame-report " FIXTURE ".bin --chrome"), "\"put\"");
    assert_contains(shell("iflame-report " FIXTURE ".bin").err, "did not exit normally");
}
END_TEST

/* With a record of a new type before each, a new field in each run, and another name for one metric. */
static struct packer as_a_later_version(const struct packer *old)
{
    struct packer new = {0};
    struct unpacker records = {.cursor = {old->bytes + SAVED_HEADER_SIZE, old->size - SAVED_HEADER_SIZE}};
    pack_bytes(&new, old->bytes, SAVED_HEADER_SIZE);
    while (records.cursor.left) {
        uint64_t type = unpack_number(&records);
        struct cursor known = unpack_sized(&records).cursor;
        struct packer body = {0};
        pack_bytes(&body, known.at, known.left);
        if (type == SAVED_METRICS)
            memcpy(memmem(body.bytes, body.size, "returns", 7), "unheard", 7);
        if (type == SAVED_RUN || type == SAVED_TREE) {
            pack_number(&body, 2 * 500 + 1);
            pack_text(&body, "new");
        }
        pack_bytes(&new, "\x7f\x03new", 5);
        pack_number(&new, type);
        pack_number(&new, body.size);
        pack_bytes(&new, body.bytes, body.size);
        free(body.bytes);
    }
    seal_saved(new.bytes, new.size);
    return new;
}

START_TEST(what_a_later_version_adds_is_skipped)
{
    struct packer old = load_fixture();
    struct packer new = as_a_later_version(&old);
    store("new.bin", &new);
    ck_assert_str_eq(run("iflame-report new.bin --folded --lines"), run("cat " FIXTURE ".times"));
    assert_contains(run("iflame-report " FIXTURE ".bin --info"), " returned\n");
    assert_lacks(run("iflame-report new.bin --info"), " returned\n");

    new.bytes[SAVED_HEADER_SIZE - 4]++;
    store("new.bin", &new);
    assert_contains(shell("iflame-report new.bin").err, "format version 1002, newer than");
    free(old.bytes);
    free(new.bytes);
}
END_TEST

static void assert_refused(const struct packer *file, size_t size)
{
    struct profile profile;
    struct error error = {0};
    ck_assert(!read_bytes(&profile, file->bytes, size, &(struct read_options){0}, &error));
    profile_deinit(&profile);
    error_deinit(&error);
}

START_TEST(any_cut_or_changed_byte_is_refused)
{
    struct packer file = load_fixture();
    for (size_t at = SAVED_HEADER_SIZE; at < file.size; at++) {
        assert_refused(&file, at);
        file.bytes[at] ^= 1 << at % 8;
        assert_refused(&file, file.size);
        file.bytes[at] ^= 1 << at % 8;
    }
    free(file.bytes);
    assert_contains(shell("cat " FIXTURE ".bin " FIXTURE ".bin | iflame-report -").err, "follows the end");
}
END_TEST

static void write_view(struct profile *profile, const struct writer *writer)
{
    struct tree tree;
    tree_init(&tree);
    for (struct run *each = profile->runs; each; each = each->next)
        gather_run(&tree, profile, each,
                   &(struct thread_choice){.keep_each = writer->needs == NEEDS_THREADS});
    if (tree.count > 1) {
        struct view view;
        struct error error = {0};
        struct text_buffer buffer;
        view_init(&view, profile, &tree, &(struct view_settings){.weight = &weights[WEIGHT_TIME]});
        text_buffer_open(&buffer);
        const struct write_options options = {.function = writer->argument ? "leaf" : NULL};
        ck_assert(writer->write(buffer.stream, &view, &options, &error) || error.cause);
        free(text_buffer_close(&buffer));
        error_deinit(&error);
        view_deinit(&view);
    }
    tree_deinit(&tree);
}

START_TEST(damage_with_a_right_checksum_harms_no_view)
{
    struct packer file = load_fixture();
    uint8_t *bytes = allocate(file.size, 1);
    uint64_t state = 1;
    int opened = 0;
    for (int i = 0; i < MUTATIONS; i++) {
        memcpy(bytes, file.bytes, file.size);
        for (uint64_t left = 1 + next_random(&state) % 3; left > 0; left--) {
            uint8_t *byte = &bytes[SAVED_HEADER_SIZE + next_random(&state) % (file.size - SAVED_HEADER_SIZE)];
            *byte ^= next_random(&state) % 2 ? UINT64_C(1) << next_random(&state) % 7 : next_random(&state);
        }
        ck_assert(exercise_saved(bytes, file.size));
        seal_saved(bytes, file.size);
        const struct writer *writer = &writers[i % writer_count];
        const struct read_options options = {
            .lines = i % 3, .lines_are_added_back = i % 3 == 2, .timeline = writer->timeline};
        struct profile profile;
        struct error error = {0};
        if (read_bytes(&profile, bytes, file.size, &options, &error) && writer->needs != NEEDS_RUNS) {
            write_view(&profile, writer);
            opened++;
        }
        error_deinit(&error);
        profile_deinit(&profile);
    }
    ck_assert(opened > MUTATIONS / 10 && opened < MUTATIONS * 9 / 10);
    free(bytes);
    free(file.bytes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_fixture_gives_what_was_saved);
    tcase_add_test(tests, what_a_later_version_adds_is_skipped);
    tcase_add_test(tests, any_cut_or_changed_byte_is_refused);
    tcase_add_test(tests, damage_with_a_right_checksum_harms_no_view);
}
