/* The frames of every address in real programs. */
#include "post/read/recorded/file/load.h"
#include "post/read/recorded/naming/frames.h"
#include "tests/support/harness.h"

#include "post/commands/readers.h"
#include <stdlib.h>

#define SOURCE "\"$SOURCE_ROOT\"/tests/reader/programs/inlined.cpp"

static struct reader *reader;
static struct profile profile;

/* An import that has asked for each address of one section. */
struct survey {
    struct input input;
    struct trace_import import;
    uint32_t count;
};

static trace_ref ref_of_module(const struct trace_file *trace, const char *name)
{
    for (trace_ref ref = 1; ref < trace->size / TRACE_ALIGNMENT; ref++) {
        const struct module_entry *module = trace_file_entry(trace, ref, TRACE_RECORD_MODULE);
        if (module && strcmp(basename(module->path), name) == 0)
            return ref;
    }
    ck_abort_msg("the trace lacks %s", name);
    return 0;
}

/* `file` is the module, or a copy that has its sections. */
static void survey_init(struct survey *survey, const char *module, const char *file, const char *section)
{
    if (!reader) {
        reader = reader_create(input_formats, &(struct read_options){0});
        profile_init(&profile);
    }
    struct error error = {0};
    struct trace_import *import = &survey->import;
    *survey = (struct survey){.import = {.reader = reader, .profile = &profile}};
    ck_assert(input_init(&survey->input, "trace.bin", &error) &&
              trace_file_init(&import->trace, &survey->input, SLOT_WHOLE, &error));
    import->run = profile_add_run(&profile, "trace.bin");

    char *rest;
    uint64_t start =
        strtoull(run("objdump -h %s | awk '$2 == \"%s\" { print $4, $3 }'", file, section), &rest, 16);
    survey->count = (uint32_t)strtoul(rest, NULL, 16);
    ck_assert_uint_gt(survey->count, 0);
    trace_ref ref = ref_of_module(&import->trace, module);
    for (uint32_t i = 0; i < survey->count; i++)
        request_place(import, ref, start + i);
    import_frames(import);
}

static void survey_deinit(struct survey *survey)
{
    trace_import_deinit(&survey->import);
    input_deinit(&survey->input);
}

/* Frames are numbered in order, so those below `counted` are the ones that hooks counted. Returns how
 * many of those the addresses are in. */
static int assert_no_twins(const struct survey *survey, uint32_t counted)
{
    uint64_t found = 0;
    for (uint32_t i = 0; i < survey->count; i++) {
        const struct code_place *place = &survey->import.places[i];
        for (uint32_t level = 0; level < place->depth; level++) {
            uint32_t index = place->levels[level].frame;
            const struct frame *frame = &profile.frames.items[index];
            if (index < counted)
                found |= UINT64_C(1) << index;
            else if (frame->file && strstr(frame->file, "inlined.cpp"))
                ck_abort_msg("%s, of line %u, is not the counted function", frame->full_name, frame->line);
            if (level > 0 && index < counted && index == place->levels[level - 1].frame)
                ck_abort_msg("%s seems to call itself", frame->full_name);
        }
    }
    return __builtin_popcountll(found);
}

static const char *const builds[] = {
    "g++ -O2",
    "g++ -O3 -g -gdwarf-4",
    "g++ -O2 -flto",
    "g++ -Os -g -flto",
    "clang++ -O2",
    "clang++ -O2 -g -gdwarf-4",
    "clang++ -O2 -flto -fuse-ld=lld",
};

START_TEST(a_function_is_one_frame_with_hooks_or_without)
{
    run("iflame-c++ --iflame-compiler=%s " SOURCE " -o counted && ./counted", builds[_i]);
    struct survey survey;
    survey_init(&survey, "counted", "counted", ".text");
    uint32_t counted = survey.import.trace.functions.count + 1;
    ck_assert_int_ge(assert_no_twins(&survey, counted), 14);
    survey_deinit(&survey);

    run("mkdir other && cp " SOURCE " other && "
        "iflame-c++ --iflame-compiler=%s --iflame-no-hooks other/inlined.cpp -o sampled && ./sampled",
        builds[_i]);
    reader_pair_executables(reader);
    survey_init(&survey, "sampled", "sampled", ".text");
    ck_assert_int_ge(assert_no_twins(&survey, counted), 10);
    survey_deinit(&survey);
}
END_TEST

static const char *outermost_names(const struct survey *survey)
{
    const char *names = "";
    const char *previous = NULL;
    for (uint32_t i = 0; i < survey->count; i++) {
        const char *name = profile.frames.items[survey->import.places[i].levels[0].frame].name;
        if (name != previous)
            names = text("%s %s", names, name);
        previous = name;
    }
    return names;
}

START_TEST(stubs_are_named_for_their_targets)
{
    static const char *const links[][2] = {
        {"", ".plt"}, {"-fuse-ld=lld", ".plt"}, {"-fuse-ld=mold", ".plt"}, {"-Wl,-z,ibtplt", ".plt.sec"}};
    if (strcmp(links[_i][1], ".plt") != 0)
        skip_unless_x86_64();
    run("iflame-c++ -O2 %s " SOURCE " -o app && ./app", links[_i][0]);
    struct survey survey;
    survey_init(&survey, "app", "app", links[_i][1]);
    assert_contains(outermost_names(&survey), " printf@plt");
    survey_deinit(&survey);

    /* The runtime takes its address, so all linkers but lld put its stub with those that are bound at once.
     */
    survey_init(&survey, "app", "app",
                shell("objdump -h app | grep -q '[.]plt[.]got'").status ? ".plt" : ".plt.got");
    assert_contains(outermost_names(&survey), " operator new@plt");
    survey_deinit(&survey);
}
END_TEST

START_TEST(a_stripped_librarys_stub_is_the_profilers)
{
    run("iflame-c++ -O2 -fPIC -shared -s " SOURCE
        " -o libwhole.so && iflame-c++ -L. -lwhole -o app && LD_LIBRARY_PATH=. ./app");
    struct survey survey;
    survey_init(&survey, "libwhole.so", "libwhole.so", _i ? "iflame_text" : ".plt");
    for (uint32_t i = 0; i < survey.count; i++)
        ck_assert_int_eq(survey.import.places[i].in_profiler, _i);
    survey_deinit(&survey);
}
END_TEST

START_TEST(a_rebuilt_module_names_nothing)
{
    run("iflame-c++ -O2 " SOURCE " -o app && ./app && mv app old && iflame-c++ -O1 " SOURCE " -o app");
    struct survey survey;
    survey_init(&survey, "app", "old", ".fini");
    ck_assert_uint_eq(survey.import.places[0].depth, 0);
    ck_assert_str_eq(survey.import.run->modules[0].problem, "rebuilt since the run");
    survey_deinit(&survey);
}
END_TEST

void add_tests(TCase *tests)
{
    add_variants(tests, a_function_is_one_frame_with_hooks_or_without, LENGTH(builds), 2, 4);
    tcase_add_loop_test(tests, stubs_are_named_for_their_targets, 0, 4);
    tcase_add_loop_test(tests, a_stripped_librarys_stub_is_the_profilers, 0, 2);
    tcase_add_test(tests, a_rebuilt_module_names_nothing);
}
