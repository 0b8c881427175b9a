/* Which path a sampled address goes to. Functions are letters: capitals have hooks, and others have none. */
#include "post/read/recorded/paths/placement.h"
#include "tests/support/harness.h"

#include <ctype.h>
#include <limits.h>

static const struct example {
    const char *paths; /* that have nodes, parents first */
    const char *top;
    /* Inline chains from the outside in, separated by spaces if they were unwound. One that starts with
     * `+` is a split-off part, with `-` has no debug information, and with `/` is the system's. */
    const char *chains;
    const char *expected;
} examples[] = {
    {"M MF", "MF", "F", "MF"},
    {"M MF", "MF", "MF", "MF"},
    /* A prologue, also of a function that is further up the stack. */
    {"M MF", "M", "F", "MF"},
    {"F FG FGF", "FG", "F", "FGF"},
    /* A prologue of a call that is folded. */
    {"F FG", "FG", "F", "F"},
    /* Code moved among inlined calls. */
    {"M MF MG", "MF", "MG", "MG"},
    {"M MF MG", "MF", "M", "M"},
    {"M MF MFG", "M", "MFG", "MFG"},
    /* Inlined recursion. */
    {"F FF FFF FFFF", "FFF", "FF", "FFF"},
    /* DWARF omits G. */
    {"M MG MGF", "MGF", "MF", "MGF"},
    {"M MG MGF MGH", "MGF", "GH", "MGH"},
    /* Code that the optimizer shares with a call that was never made on this path. */
    {"M MF G", "MF", "MG", "MF"},
    /* Inlined code without hooks, around and within code with them. */
    {"M", "M", "Mab", "Mab"},
    {"M MF", "MF", "MaFb", "MFb"},
    {"M MF", "MF", "aF", "MF"},
    {"M MF", "M", "aF", "MF"},
    {"M", "M", "ab", "Mab"},
    /* A leaf in a library of the system's shows what was inlined into it only in a whole chain. */
    {"M", "M", "/ab", "Ma"},
    {"M", "M", "M /ab c", "Mabc"},
    {"M MF", "M", "M a F", "MF"},
    {"M", "M", "M a +ab", "Mab"},
    {"M", "M", "M a ab", "Maab"},
    {"M MF", "MF", "-M", "MF"},
    {"M MF", "M", "-F", "MF"},
    {"M MF", "MF", "", "MF"},
    {"", "", "a bc", "abc"},
};

static struct thread_import thread = {.record = &(struct trace_thread){.samplers = TRACE_SAMPLER_PERF}};

static const char *name_of(uint32_t path)
{
    const char *name = "";
    for (; path; path = thread.times[path].parent)
        name = text("%c%s", (char)thread.paths[path].frame, name);
    return name;
}

static uint32_t path_named(const char *name, size_t length)
{
    uint32_t path = 0;
    while (strcmp(name_of(path), text("%.*s", (int)length, name)) != 0)
        path++;
    return path;
}

static void add_paths(const char *names)
{
    static struct arena arena;
    const struct packed_slot *slot = pack_slot(&arena, &(struct slot){0}, SLOT_WHOLE);
    add_path(&thread, (struct path){0}, (struct path_time){0});
    for (size_t length; (length = strcspn(names, " ")) > 0; names += length + (names[length] == ' ')) {
        add_path(&thread, (struct path){.slot = slot, .frame = (uint32_t)names[length - 1]},
                 (struct path_time){.parent = path_named(names, length - 1)});
    }
}

static uint32_t place_chain(struct placer *placer, uint32_t from, const char *chain)
{
    struct place_level levels[8];
    struct code_place place = {.levels = levels,
                               .knows_inlining = chain[0] != '-',
                               .is_in_program = chain[0] != '/',
                               .is_split_part = chain[0] == '+'};
    for (const char *at = chain + strspn(chain, "+-/"); isalpha(*at); at++)
        levels[place.depth++] = (struct place_level){.frame = (uint32_t)*at};
    struct placement placement = place_code(placer, from, ROOT_FRAME, &place);
    ck_assert(!placement.level || placement.level->frame == thread.paths[placement.path].frame);
    return placement.path;
}

START_TEST(places_an_address)
{
    const struct example *example = &examples[_i];
    static struct frame frames[UCHAR_MAX + 1];
    static struct profile profile = {.frames = {.items = frames}};
    struct trace_import import = {.profile = &profile};
    thread.import = &import;
    add_paths(example->paths);
    struct placer placer;
    placer_init(&placer, &thread, strchr(example->chains, ' '));
    uint32_t path = path_named(example->top, strlen(example->top));
    for (const char *chain = example->chains; chain;
         chain = strchr(chain, ' ') ? strchr(chain, ' ') + 1 : NULL)
        path = place_chain(&placer, path, chain);
    ck_assert_str_eq(name_of(path), example->expected);
    placer_deinit(&placer);
    thread_import_deinit(&thread);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, places_an_address, 0, LENGTH(examples));
}
