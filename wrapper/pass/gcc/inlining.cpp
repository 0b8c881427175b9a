#include "wrapper/pass/gcc/inlining.h"

#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

/* Attributes last through cloning and link-time optimization. No program can spell one with a space. */
constexpr char excluded[] = "iflame excluded", outlined[] = "iflame outlined";

void add_attribute(tree function, const char *name)
{
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(function));
}

bool (*can_target_inline)(tree caller, tree callee);

bool can_inline(tree caller, tree callee)
{
    return !(lookup_attribute(excluded, DECL_ATTRIBUTES(caller)) &&
             lookup_attribute(outlined, DECL_ATTRIBUTES(callee))) &&
           can_target_inline(caller, callee);
}

/* The inliner takes each marker for an instruction, and so would inline less than in a plain build. A larger
 * function has the markers of more calls that were inlined into it. */
void make_room_for_markers()
{
    param_early_inlining_insns += 4;
    param_max_inline_insns_auto += 8;
    param_max_inline_insns_single += 20;
}

} // namespace

void adjust_inlining()
{
    if (flag_instrument_function_entry_exit)
        make_room_for_markers();
    can_target_inline = std::exchange(targetm.target_option.can_inline_p, can_inline);
}

/* Some functions must be inlined or have no other copy. A lambda can be frequent and have no name to exclude.
 */
void note_counted(tree function)
{
    if (!DECL_DISREGARD_INLINE_LIMITS(function) && !DECL_EXTERNAL(function) &&
        !DECL_LAMBDA_FUNCTION_P(function))
        add_attribute(function, outlined);
}

void note_excluded_by_name(tree function)
{
    add_attribute(function, excluded);
}

bool is_excluded_by_name(tree function)
{
    return lookup_attribute(excluded, DECL_ATTRIBUTES(function)) ||
           (DECL_EXTERNAL(function) && selection_excludes_name(linkage_name_of(function).c_str()));
}

} // namespace iflame
