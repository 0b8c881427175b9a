#include "wrapper/pass/gcc/marking.h"

#include "runtime/pass_abi.h"
#include "wrapper/pass/gcc/assembly.h"
#include "wrapper/pass/gcc/fortran.h"
#include "wrapper/pass/gcc/inlining.h"
#include "wrapper/pass/gcc/markers.h"
#include "wrapper/pass/gcc/tail_calls.h"
#include "wrapper/pass/reach.h"
#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

/* What -finstrument-functions-exclude-file-list and its sibling were given. */
std::vector<std::string> users_file_patterns, users_name_patterns;

std::vector<std::string> strings_in(void *option)
{
    auto *list = static_cast<vec<char *> *>(option);
    return list ? std::vector<std::string>(list->begin(), list->end()) : std::vector<std::string>();
}

bool contains_any(const char *text, const std::vector<std::string> &patterns)
{
    for (const std::string &pattern : patterns)
        if (strstr(text, pattern.c_str()))
            return true;
    return false;
}

bool is_in_system_header(location_t location)
{
    expanded_location place = expand_location(location);
    return !place.file || selection_is_system_header(place.file, place.sysp);
}

/* gcc's C compiler leaves a function that a system header declares, such as a program's own malloc, there. */
location_t place_of_definition(tree declaration)
{
    location_t declared = DECL_SOURCE_LOCATION(declaration);
    if (is_in_system_header(declared) && !is_in_system_header(cfun->function_end_locus))
        return cfun->function_start_locus;
    return declared;
}

/* These would count each use of a thread_local variable as calls. The names are reserved. */
bool serves_thread_locals(const std::string &linkage_name)
{
    return linkage_name.compare(0, strlen("_ZTW"), "_ZTW") == 0 || linkage_name == "__tls_init";
}

bool is_left_out_by_gcc(tree declaration)
{
    return !flag_instrument_function_entry_exit || DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(declaration) ||
           lookup_attribute("naked", DECL_ATTRIBUTES(declaration));
}

std::optional<Function> describe_if_counted(tree declaration)
{
    location_t location = place_of_definition(declaration);
    expanded_location place = expand_location(location);
    bool is_system = is_in_system_header(location);
    if (is_left_out_by_gcc(declaration) || !place.file || is_fortran_startup())
        return {};
    std::string linkage_name = linkage_name_of(declaration);
    if (serves_thread_locals(linkage_name) || is_outlined(linkage_name) ||
        contains_any(place.file, users_file_patterns) ||
        (!users_name_patterns.empty() &&
         contains_any(lang_hooks.decl_printable_name(declaration, 1), users_name_patterns)))
        return {};
    bool is_file_left_out =
        (is_system && !selection_counts_system_headers()) || selection_excludes_file(place.file);
    if (is_file_left_out || has_excluded_name(declaration)) {
        if (!is_file_left_out)
            note_excluded_by_name(declaration);
        selection_note_left_out(linkage_name.c_str(), place.file, static_cast<unsigned>(place.line));
        return {};
    }

    bool is_local = !TREE_PUBLIC(declaration);
    const char *source_name = lang_hooks.dwarf_name(declaration, 0);
    return Function{linkage_name,
                    source_name ? source_name : "",
                    full_path(place.file),
                    is_local ? lbasename(main_input_filename) : "",
                    static_cast<unsigned>(place.line),
                    static_cast<unsigned>(place.column),
                    selection_function_flags(is_local, DECL_EXTERNAL(declaration), is_system)};
}

/* Without hooks of the program's own, the calls would go to the runtime's, and be counted a second time. */
void divert_hook_calls()
{
    for (basic_block block : blocks_of(cfun)) {
        for (gimple *statement : statements_of(block)) {
            bool enters = gimple_call_builtin_p(statement, BUILT_IN_PROFILE_FUNC_ENTER);
            if (enters || gimple_call_builtin_p(statement, BUILT_IN_PROFILE_FUNC_EXIT))
                gimple_call_set_fndecl(statement, runtime_function(enters ? "own_enter" : "own_exit",
                                                                   gimple_call_fntype(statement)));
        }
    }
}

/* Counting system headers does not make the C library count, so its functions stay as they are. A library
 * whose headers come through -isystem may well be counted. */
bool may_be_counted(tree declaration, tree attributes)
{
    if (!flag_instrument_function_entry_exit || TREE_CODE(declaration) != FUNCTION_DECL ||
        fndecl_built_in_p(declaration) || lookup_attribute("no_instrument_function", attributes))
        return false;
    const char *file = DECL_SOURCE_FILE(declaration);
    return (file && selection_is_in_users_folder(file)) ||
           !is_in_system_header(DECL_SOURCE_LOCATION(declaration)) ||
           (selection_counts_system_headers() && DECL_DECLARED_INLINE_P(declaration));
}

void (*insert_targets_attributes)(tree declaration, tree *attributes);

/* gcc merges and drops the calls of a const or pure function, even while it parses that function's own body.
 */
void keep_every_call(tree declaration, tree *attributes)
{
    insert_targets_attributes(declaration, attributes);
    for (const char *name : {"const", "pure"})
        if (lookup_attribute(name, *attributes) && may_be_counted(declaration, *attributes))
            *attributes = remove_attribute(name, copy_list(*attributes));
}

} // namespace

void keep_calls_of_namesake(tree function)
{
    if (flag_instrument_function_entry_exit && function && TREE_CODE(function) == FUNCTION_DECL &&
        fndecl_built_in_p(function) && !DECL_DECLARED_INLINE_P(function) &&
        !is_in_system_header(input_location))
        set_decl_built_in_function(function, NOT_BUILT_IN, 0);
}

void take_over_hooks()
{
    users_file_patterns = strings_in(flag_instrument_functions_exclude_files);
    users_name_patterns = strings_in(flag_instrument_functions_exclude_functions);
    static char part_of_every_path[] = "";
    static vec<char *> every_file;
    every_file.safe_push(part_of_every_path);
    if (!selection_keeps_hooks())
        flag_instrument_functions_exclude_files = &every_file;
    insert_targets_attributes = std::exchange(targetm.insert_attributes, keep_every_call);
}

void mark_function()
{
    if (selection_keeps_hooks())
        divert_hook_calls();
    note_that_texts_are_borrowed();
    keep_calls_of_pure_procedures();
    place_body_of_entries();
    std::optional<Function> function = describe_if_counted(current_function_decl);
    if (!function)
        return;
    note_counted(current_function_decl);
    TREE_READONLY(current_function_decl) = 0;
    DECL_PURE_P(current_function_decl) = 0;
    add_markers(&*function);
    add_deep_copies_of_recursive_calls();
}

} // namespace iflame
