#include "wrapper/pass/gcc/inlining.h"

#include "wrapper/pass/gcc/fortran.h"

namespace iflame
{

namespace
{

/* Attributes last through cloning and link-time optimization. No program can spell one with a space. */
constexpr char excluded[] = "iflame excluded", outlined[] = "iflame outlined", hooked[] = "iflame hooked";

void add_attribute(tree function, const char *name)
{
    DECL_ATTRIBUTES(function) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(function));
}

bool has_attribute(tree function, const char *name)
{
    return lookup_attribute(name, DECL_ATTRIBUTES(function));
}

bool (*can_target_inline)(tree caller, tree callee);

bool can_inline(tree caller, tree callee)
{
    return !(has_attribute(caller, excluded) && has_attribute(callee, outlined)) &&
           has_attribute(caller, hooked) == has_attribute(callee, hooked) &&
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

void keep_called_hooks_apart()
{
    cgraph_node *hook;
    FOR_EACH_FUNCTION (hook) {
        if (!fndecl_built_in_p(hook->decl, BUILT_IN_PROFILE_FUNC_ENTER))
            continue;
        for (cgraph_edge *call = hook->callers; call; call = call->next_caller)
            if (!has_attribute(call->caller->decl, hooked))
                add_attribute(call->caller->decl, hooked);
    }
}

void note_excluded_by_name(tree function)
{
    add_attribute(function, excluded);
}

bool is_excluded_by_name(tree function)
{
    return has_attribute(function, excluded) || (DECL_EXTERNAL(function) && has_excluded_name(function));
}

} // namespace iflame
