/* Opens a trace's modules, and says what is wrong with those that its frames are in. */
#include "post/read/recorded/naming/naming.h"

#include <unistd.h>

static const char *name_of(struct reader *reader, const struct module_entry *entry)
{
    const char *name = basename(entry->path);
    if (!(entry->record.flags & TRACE_MODULE_MAIN))
        return name;
    if (!reader->executable_name)
        reader->executable_name = allocate_text("%s", name);
    return reader->pairs_executables ? reader->executable_name : name;
}

void list_modules(struct naming *naming)
{
    const struct entry_list *modules = &naming->import->trace.modules;
    naming->modules = allocate(modules->count, sizeof(*naming->modules));
    for (const struct module_entry *entry = modules->first; entry; entry = entry->entry.next) {
        const struct trace_module *record = &entry->record;
        struct module_state *module = &naming->modules[entry->entry.index];
        module->identity = (struct module_identity){entry->path, record->build_id, record->build_id_size,
                                                    record->file_size, record->modified_ns};
        module->name = name_of(naming->import->reader, entry);
        module->build = module_build(&module->identity);
    }
}

struct module_state *open_module(const struct naming *naming, const struct module_entry *entry)
{
    if (!entry)
        return NULL;
    struct module_state *module = &naming->modules[entry->entry.index];
    if (!module->opened)
        module->symbolizer = module_cache_open(&naming->import->reader->modules, &module->identity,
                                               naming->import->trace.path, &module->status);
    module->opened = true;
    return module;
}

static const char *problem_of(const struct module_state *module)
{
    static const char *const problems[] = {
        [MODULE_MISSING] = "deleted or moved since the run",
        [MODULE_UNREADABLE] = "not a readable ELF file",
        [MODULE_CHANGED] = "rebuilt since the run",
    };
    if (module->has_unnamed_samples)
        return problems[module->status];
    if (!module->has_frames)
        return NULL;
    if (!module->symbolizer)
        return problems[module->status];
    if (symbolizer_debug_gap(module->symbolizer).kind != GAP_NONE)
        return "with debug information that cannot be read";
    if (module->gave_lines)
        return NULL;
    return module->lacks_names ? "stripped" : "without debug information";
}

static void notice_problem(struct profile *profile, const struct module_state *module)
{
    static const char remedy[] =
        "Put a copy of the build that ran beside the trace, or in a folder named by IFLAME_DEBUG_PATH.";
    const char *path = module->identity.path;
    const char *names = module->lacks_names ? "function names and source lines" : "source lines";
    if (module->has_unnamed_samples && module->needs_file)
        profile_notice(profile, NOTICE_WARNING,
                       "%s: %s, so its %s are missing, and its samples go to the latest counted call. %s",
                       path, problem_of(module), names, remedy);
    else if (module->has_unnamed_samples && module->has_frames)
        profile_notice(profile, NOTICE_WARNING, "%s: %s, so its samples go to the latest counted call. %s",
                       path, problem_of(module), remedy);
    else if (module->has_unnamed_samples)
        profile_notice(profile, NOTICE_WARNING, "%s: %s, so the samples in it have no function names. %s",
                       path, problem_of(module), remedy);
    else if (module->needs_file && !module->symbolizer)
        profile_notice(profile, NOTICE_WARNING, "%s: %s, so its %s are missing. %s", path, problem_of(module),
                       names, remedy);
    else if (module->lacks_names)
        profile_notice(
            profile, NOTICE_HINT,
            "Functions of stripped files are shown as module+0xoffset. Link without -s and do not strip, "
            "or name the folder with their debug files in IFLAME_DEBUG_PATH.");
}

static const char *explain_gap(struct arena *arena, const char *path, struct debug_gap gap)
{
    if (gap.kind == GAP_UNREADABLE)
        return "It is damaged, or in a form that libdw does not know.";
    if (gap.kind == GAP_SHARED_FILE)
        return arena_print(arena,
                           "It needs the dwz file %s, which is missing or of another build. Name that file's "
                           "folder in IFLAME_DEBUG_PATH.",
                           gap.file);
    bool has_package = access(arena_print(arena, "%s.dwp", path), F_OK) == 0;
    return arena_print(arena,
                       "It needs %s, which is missing, of another build, or compressed with zstd. %s"
                       "Put the .dwo files beside the program, or build without -gsplit-dwarf.",
                       gap.file, has_package ? "The .dwp file is read only by libdw 0.191 or later. " : "");
}

static void notice_gaps(struct profile *profile, const struct module_state *module)
{
    if (!module->has_frames || !module->symbolizer)
        return;
    const char *path = module->identity.path;
    struct debug_gap gap = symbolizer_debug_gap(module->symbolizer);
    if (gap.kind != GAP_NONE)
        profile_notice(profile, NOTICE_WARNING,
                       "%s: %s, so samples cannot tell inlined functions from their callers. %s", path,
                       gap.kind == GAP_SPLIT_FILE ? "part of its debug information cannot be read"
                                                  : "its debug information cannot be read",
                       explain_gap(&profile->arena, path, gap));
    if (module->has_counting_code && module->has_samples &&
        !symbolizer_lists_counting_code(module->symbolizer))
        profile_notice(profile, NOTICE_WARNING,
                       "%s: stripped, so the time that counting takes passes for the program's, and short "
                       "functions seem slower than they are. Link without -s and do not strip, or name the "
                       "folder with its debug file in IFLAME_DEBUG_PATH.",
                       path);
}

static void report_module(const struct trace_import *import, const struct module_state *module, bool is_main)
{
    struct profile *profile = import->profile;
    const struct module_identity *identity = &module->identity;
    char *build_id = arena_allocate(&profile->arena, 2 * identity->build_id_size + 1, 1);
    for (size_t i = 0; i < 2 * identity->build_id_size; i++)
        build_id[i] = "0123456789abcdef"[identity->build_id[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    import->run->modules[import->run->module_count++] = (struct run_module){
        .path = arena_copy(&profile->arena, identity->path),
        .build_id = build_id[0] ? build_id : NULL,
        .problem = problem_of(module),
        .is_main = is_main,
    };
    notice_problem(profile, module);
    notice_gaps(profile, module);
}

void report_modules(const struct naming *naming)
{
    const struct trace_import *import = naming->import;
    const struct entry_list *modules = &import->trace.modules;
    import->run->modules = arena_allocate(&import->profile->arena, modules->count, sizeof(struct run_module));
    for (const struct module_entry *entry = modules->first; entry; entry = entry->entry.next)
        report_module(import, &naming->modules[entry->entry.index], entry->record.flags & TRACE_MODULE_MAIN);
}
