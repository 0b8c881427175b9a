#include "wrapper/ir_edit.h"

#include <string.h>

#include "wrapper/ir_module.h"
#include "wrapper/layout.h"
#include "wrapper/path.h"
#include "wrapper/system_headers.h"
#include "wrapper/tokens.h"

#define HOOK_ATTRIBUTE " \"instrument-function-"
#define BORROWED "define available_externally "

struct file_verdict {
    const char *node;
    bool is_system;
    bool is_excluded;
};

/* What to do with one function. */
struct plan {
    bool has_hooks;
    bool needs_own_copy;
    bool needs_frame_register; /* for its own assembly, so it can have no frame pointer */
    bool may_hold_hooks;       /* its own, or those of whatever may be inlined into it */
    const struct ir_function **callees;
    size_t callee_count;
};

struct editor {
    struct ir_edit *edit;
    struct ir_module module;
    struct plan *plans; /* one for each function */
    struct file_verdict *files;
    size_t file_count;
    FILE *out;
};

static const char *undo_prefix_maps(const struct ir_edit *edit, const char *path)
{
    FOR_EACH (map, edit->prefix_maps) {
        size_t old_length = strcspn(map, "=");
        const char *rest = map[old_length] ? after(path, map + old_length + 1) : NULL;
        const char *original = rest ? format("%.*s%s", (int)old_length, map, rest) : NULL;
        if (original && path_exists(original))
            return original;
    }
    return NULL;
}

static const char *path_of(const struct ir_edit *edit, const char *node)
{
    const char *name = ir_string_field(node, "filename");
    const char *folder = ir_string_field(node, "directory");
    const char *joined = name[0] == '/' || !*folder ? name : format("%s/%s", folder, name);
    const char *choices[] = {undo_prefix_maps(edit, name), undo_prefix_maps(edit, joined),
                             name[0] == '.' ? name : NULL, joined};
    for (size_t i = 0; i < LENGTH(choices); i++)
        if (choices[i] && path_exists(choices[i]))
            return choices[i];
    return name;
}

static struct file_verdict judge_file(struct editor *editor, const char *node)
{
    for (size_t i = 0; i < editor->file_count; i++)
        if (editor->files[i].node == node)
            return editor->files[i];
    struct ir_edit *edit = editor->edit;
    const char *path = path_of(edit, node);
    bool is_system =
        is_below_any(path, edit->system_folders) && !equal(absolute_path(path), absolute_path(edit->source));
    bool is_excluded =
        (is_system && !edit->exclusions.settings->system_headers) || excludes_file(&edit->exclusions, path);
    editor->files = make_room(editor->files, editor->file_count, sizeof *editor->files);
    return editor->files[editor->file_count++] = (struct file_verdict){node, is_system, is_excluded};
}

/* Whether two linkage names are the complete and the base variant of one constructor or destructor. */
static bool is_base_variant(const char *complete, const char *base)
{
    size_t at = 0;
    while (complete[at] && complete[at] == base[at])
        at++;
    return at > 0 && strchr("CDI", complete[at - 1]) && complete[at] == '1' && base[at] == '2' &&
           equal(complete + at + 1, base + at + 1);
}

/* Code that only passes on a call of the source, which must count once. */
static bool is_glue(const struct ir_module *module, const struct ir_function *function)
{
    /* These are thunks, and the access to a thread_local variable. */
    if (starts_with_any(function->name, LIST("_ZTh", "_ZTv", "_ZTc", "_ZTW")))
        return true;
    if (!starts_with(function->name, "_Z"))
        return false;
    for (size_t i = function->header + 1; i < function->end; i++) {
        const char *callee = strchr(module->lines.items[i], '@');
        if (callee && is_base_variant(function->name, ir_name(callee)))
            return true;
    }
    return false;
}

/* gcc refuses such assembly where there is a frame pointer, but clang makes code that crashes. */
static bool clobbers_frame_register(const struct ir_module *module, const struct ir_function *function)
{
    for (size_t i = function->header + 1; i < function->end; i++) {
        const char *line = module->lines.items[i];
        if (strstr(line, "~{rbp}") || strstr(line, "~{ebp}") || strstr(line, "~{bp}"))
            return true;
    }
    return false;
}

static void choose_hooks(struct editor *editor, const struct ir_function *function, struct plan *plan)
{
    plan->needs_frame_register = function->group && clobbers_frame_register(&editor->module, function);
    if (plan->needs_frame_register) {
        if (!excludes_function(&editor->edit->exclusions, function->name))
            say("warning: %s is not counted: its assembly overwrites the frame pointer", function->name);
        return;
    }
    if (!strstr(function->attributes, HOOK_ATTRIBUTE))
        return;
    /* A borrowed body is one whose symbol is defined elsewhere, if at all. */
    bool is_borrowed = starts_with(editor->module.lines.items[function->header], BORROWED);
    bool is_always_inline = ir_find(function->attributes, " alwaysinline ");
    bool is_intrinsic = is_always_inline && !function->file_node;
    if ((is_borrowed && is_always_inline) || is_intrinsic || ir_find(function->attributes, " naked ") ||
        is_glue(&editor->module, function))
        return;
    struct file_verdict file =
        function->file_node ? judge_file(editor, function->file_node) : (struct file_verdict){0};
    plan->has_hooks = !file.is_excluded && !excludes_function(&editor->edit->exclusions, function->name);
    /* The hooks take its address. The C library does define its own, and not always in the same way. */
    plan->needs_own_copy =
        plan->has_hooks && is_borrowed && (!file.is_system || starts_with(function->name, "_Z"));
}

static bool calls_through_pointer(const char *line)
{
    for (const char *at = line; (at = strchr(at, '%')); at++) {
        const char *end = at + 1;
        while (is_word_character(*end) || *end == '.')
            end++;
        if (*end == '(')
            return true;
    }
    return false;
}

static struct words alias_names(const struct ir_module *module)
{
    struct words names = {0};
    FOR_EACH (line, module->lines)
        if (line[0] == '@' && ir_find(line, " alias "))
            add(&names, ir_name(line));
    return names;
}

static void find_callees(struct editor *editor, const struct ir_function *function, struct words aliases)
{
    struct plan *plan = &editor->plans[function - editor->module.functions];
    plan->may_hold_hooks = plan->has_hooks;
    for (size_t i = function->header + 1; i < function->end && !plan->may_hold_hooks; i++) {
        const char *line = editor->module.lines.items[i];
        plan->may_hold_hooks = calls_through_pointer(line);
        for (const char *at = line; (at = strchr(at, '@')); at++) {
            const char *name = ir_name(at);
            const struct ir_function *callee = find_ir_function(&editor->module, name);
            if (callee) {
                plan->callees = make_room(plan->callees, plan->callee_count, sizeof(void *));
                plan->callees[plan->callee_count++] = callee;
            } else if (editor->edit->optimizes_at_link ? !starts_with(name, "llvm.")
                                                       : is_one_of(name, aliases.items)) {
                plan->may_hold_hooks = true;
            }
        }
    }
}

/* Library code that no instrumented function can be inlined into needs no repair, and so costs nothing. */
static void spread_hooks_to_callers(struct editor *editor)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = editor->module.function_count; i-- > 0;) {
            struct plan *plan = &editor->plans[i];
            for (size_t j = 0; j < plan->callee_count && !plan->may_hold_hooks; j++) {
                plan->may_hold_hooks =
                    editor->plans[plan->callees[j] - editor->module.functions].may_hold_hooks;
                changed |= plan->may_hold_hooks;
            }
        }
    }
}

static bool is_pad_line(const char *line)
{
    return ir_find(line, " = landingpad ") ||
           starts_with_any(line, LIST("          cleanup", "          catch ", "          filter "));
}

/* Whether the line ends a landingpad instruction after which the program goes on. */
static bool ends_live_pad(const char *const *line)
{
    if (!is_pad_line(line[0]) || is_pad_line(line[1]))
        return false;
    while (**++line == ' ')
        if (strstr(*line, "@__clang_call_terminate("))
            return false;
    return true;
}

static bool needs_repair(const struct editor *editor, const struct ir_function *function)
{
    bool has_pad = false;
    for (size_t i = function->header + 1; i < function->end; i++) {
        /* A coroutine is resumed at other depths than the one that it would have saved. */
        if (strstr(editor->module.lines.items[i], "@llvm.coro.id"))
            return false;
        has_pad |= ends_live_pad(&editor->module.lines.items[i]);
    }
    return has_pad;
}

static void cut_attributes(char *group, const char *start)
{
    for (char *at; (at = strstr(group, start));) {
        const char *rest = strchrnul(at + 1, ' ');
        memmove(at, rest, strlen(rest) + 1);
    }
}

/* Copies a group, from its line's " = {", without the attributes that start as in `cut`. */
static void write_group(const struct editor *editor, size_t number, const char *line, const char *const *cut,
                        const char *added)
{
    char *group = format("%s", strstr(line, " = {"));
    for (; *cut; cut++)
        cut_attributes(group, *cut);
    fprintf(editor->out, "attributes #%zu%.*s%s }\n", number, (int)(strlen(group) - 1), group, added);
}

/* Attribute group N has a twin without hooks at N plus the count of groups. Later numbers are for single
 * functions. */
static size_t hookless_group(const struct editor *editor, const struct ir_function *function,
                             const struct plan *plan)
{
    if (!plan->needs_frame_register)
        return strtoul(function->group + 1, NULL, 10) + editor->module.group_count;
    size_t number = 2 * editor->module.group_count + (size_t)(function - editor->module.functions);
    /* Inlined, the assembly would overwrite its host's frame pointer. */
    write_group(editor, number, function->attributes,
                LIST(HOOK_ATTRIBUTE, " \"frame-pointer\"=", " alwaysinline", " noinline"), "noinline");
    return number;
}

static void write_header(const struct editor *editor, const struct ir_function *function,
                         const struct plan *plan)
{
    const char *header = editor->module.lines.items[function->header];
    if (plan->needs_own_copy) {
        fprintf(editor->out, "define linkonce_odr %s\n", after(header, BORROWED));
    } else if (!plan->has_hooks && function->group) {
        const char *rest = function->group + 1 + strspn(function->group + 1, "0123456789");
        size_t twin = hookless_group(editor, function, plan);
        fprintf(editor->out, "%.*s#%zu%s\n", (int)(function->group - header), header, twin, rest);
    } else {
        fprintf(editor->out, "%s\n", header);
    }
}

static void write_function(const struct editor *editor, const struct ir_function *function,
                           const struct plan *plan)
{
    write_header(editor, function, plan);
    const char **lines = editor->module.lines.items;
    bool repairs = plan->may_hold_hooks && needs_repair(editor, function);
    bool has_saved = false;
    for (size_t i = function->header + 1; i <= function->end; i++) {
        /* The entry hook will be put in front of this call. */
        if (repairs && !has_saved && lines[i][0] == ' ') {
            fputs("  %iflame.frames = call i32 @iflame_frames_save()\n", editor->out);
            has_saved = true;
        }
        fprintf(editor->out, "%s\n", lines[i]);
        if (repairs && ends_live_pad(&lines[i]))
            fputs("  call void @iflame_frames_restore(i32 %iflame.frames)\n", editor->out);
    }
}

static void write_other_line(const struct editor *editor, const char *line)
{
    if (line[0] == '^') /* a summary for link-time optimization, which clang will make again */
        return;
    const char *kind =
        editor->edit->drops_debug_info && line[0] == '!' ? ir_find(line, "emissionKind: ") : NULL;
    if (kind)
        fprintf(editor->out, "%.*semissionKind: NoDebug%s\n", (int)(kind - line), line,
                kind + strcspn(kind, ",)"));
    else
        fprintf(editor->out, "%s\n", line);
    const char *number = after(line, "attributes #");
    if (number) /* the added attribute keeps the group from being empty */
        write_group(editor, strtoul(number, NULL, 10) + editor->module.group_count, line,
                    LIST(HOOK_ATTRIBUTE), "\"iflame-no-hooks\"");
}

static const char *link_guard(void)
{
    struct words lines = split(read_or_fail(support_file("link_guard.s")), "\n");
    return lines.count ? lines.items[lines.count - 1] : "";
}

static void write_module(const struct editor *editor)
{
    const struct ir_module *module = &editor->module;
    size_t next = 0;
    for (size_t i = 0; i < module->lines.count; i++) {
        if (next < module->function_count && module->functions[next].header == i) {
            write_function(editor, &module->functions[next], &editor->plans[next]);
            i = module->functions[next++].end;
        } else {
            write_other_line(editor, module->lines.items[i]);
        }
    }
    /* As a mere reading of the runtime's state, a save goes when the optimizer removes its landing pads. */
    fputs("declare i32 @iflame_frames_save() inaccessiblememonly readonly nounwind willreturn\n"
          "declare void @iflame_frames_restore(i32) nounwind\n",
          editor->out);
    fprintf(editor->out, "module asm \"%s\"\n", escape_quotes(link_guard(), "22"));
    if (editor->edit->exclusions.applied.count)
        fprintf(editor->out, "module asm \"%s\"\n",
                escape_quotes(exclusion_notes(&editor->edit->exclusions), "22"));
}

void edit_ir(struct ir_edit *edit, const char *input, const char *output)
{
    struct editor editor = {.edit = edit, .module = read_ir_module(input)};
    struct words aliases = alias_names(&editor.module);
    for (size_t i = 0; i < editor.module.function_count; i++) {
        editor.plans = make_room(editor.plans, i, sizeof *editor.plans);
        editor.plans[i] = (struct plan){0};
        choose_hooks(&editor, &editor.module.functions[i], &editor.plans[i]);
        find_callees(&editor, &editor.module.functions[i], aliases);
    }
    spread_hooks_to_callers(&editor);
    editor.out = create_file(output);
    write_module(&editor);
    finish_file(editor.out, output);
}
