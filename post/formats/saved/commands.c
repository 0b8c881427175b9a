#include "post/formats/saved/commands.h"

#include "post/model/command_line.h"
#include "post/support/hash.h"
#include "post/support/text.h"

static bool needs_stand_ins(const struct run *run)
{
    const struct command_line *line = run->command_line;
    return line && !run->shown_arguments && !line->stand_in_scope &&
           (*line->arguments || !name_is_program(line));
}

/* The scope comes from facts that the file holds anyway, so saving the same runs gives the same bytes. */
void stand_ins_init(struct stand_ins *stand_ins, const struct run *runs)
{
    uint64_t hash = 0;
    for (const struct run *run = runs; run; run = run->next) {
        const uint64_t process[] = {run->pid, run->start_unix_ns, run->start_monotonic_ns};
        if (needs_stand_ins(run))
            hash = hash_bytes(process, sizeof(process), hash);
    }
    *stand_ins = (struct stand_ins){.scope = hash | 1};
}

void stand_ins_deinit(struct stand_ins *stand_ins)
{
    map_deinit(&stand_ins->names);
    map_deinit(&stand_ins->arguments);
    arena_deinit(&stand_ins->arena);
}

static uint32_t number_of(struct map *numbers, const char *text)
{
    return map_intern(numbers, hash_text(text, 0), (uint32_t)numbers->count + 1);
}

struct saved_command command_to_save(struct stand_ins *stand_ins, const struct run *run)
{
    if (!run->command_line)
        return (struct saved_command){.line = run->command, .program = run->command};
    struct arena *arena = &stand_ins->arena;
    struct command_line line = *run->command_line;
    if (needs_stand_ins(run)) {
        if (!name_is_program(&line))
            line.name = arena_print(arena, "[name %u]", number_of(&stand_ins->names, line.name));
        if (*line.arguments)
            line.arguments =
                arena_print(arena, " [arguments %u]", number_of(&stand_ins->arguments, line.arguments));
        line.stand_in_scope = stand_ins->scope;
    }
    return (struct saved_command){
        .line = arena_print(arena, "%s%s", line.name, line.arguments),
        .program = line.program,
        .name = line.name,
        .stand_in_scope = line.stand_in_scope,
    };
}

/* Where only the joined words were saved, the name ends with that of the executable, whose folders may have
 * spaces in theirs. A wrong guess shows nothing, since run_set_command() checks the name. */
static size_t guess_name_size(const struct run *run, const char *line)
{
    const char *name = run_executable(run);
    for (const char *at = line; name && *name && (at = strstr(at, name)); at++) {
        const char *end = at + strlen(name);
        if ((at == line || at[-1] == '/') && (*end == ' ' || !*end))
            return (size_t)(end - line);
    }
    return strcspn(line, " ");
}

/* A sum of different commands has none, but may still have the first one's argv[0] as its allocator. That is
 * the executable unless it is named like a library. */
static void rename_allocators(const struct run *run)
{
    for (struct heap *heap = run->heaps; heap; heap = heap->next)
        if (heap->allocator && (!strstr(base_name(heap->allocator), ".so") || strchr(heap->allocator, ' ')))
            heap->allocator = run_executable(run);
}

void load_command(struct arena *arena, struct run *run, const struct saved_command *saved)
{
    if (!saved->line) {
        rename_allocators(run);
    } else if (saved->name && starts_with(saved->line, saved->name)) {
        struct command_line *line = arena_allocate(arena, 1, sizeof(*line));
        *line = (struct command_line){saved->program, saved->name, saved->line + strlen(saved->name),
                                      saved->stand_in_scope};
        run->command_line = line;
        run->command = saved->program;
    } else if (saved->program) {
        run->command = saved->program;
    } else if (run_is_pulled(run)) {
        run->command = saved->line;
    } else {
        size_t size = guess_name_size(run, saved->line);
        run_set_command(arena, run, arena_print(arena, "%.*s", (int)size, saved->line), saved->line + size);
    }
}

const char *unquote_commands(struct arena *arena, struct run *run, const char *warning)
{
    const char *quotation = strstr(warning, " ran '");
    if (!quotation || !strstr(quotation, "'. With other arguments, the times may not belong"))
        return warning;
    if (run) {
        struct command_line *quoted = arena_allocate(arena, 1, sizeof(*quoted));
        const struct command_line *earlier = run->saved.quoted_commands;
        *quoted = (struct command_line){
            .name = "",
            .arguments = arena_print(arena, "%s %s", earlier ? earlier->arguments : "", warning),
        };
        run->saved.quoted_commands = quoted;
    }
    return arena_print(arena,
                       "%.*s and the counted run had different arguments, so the times may not belong to "
                       "these counts.",
                       (int)(quotation - warning), warning);
}
