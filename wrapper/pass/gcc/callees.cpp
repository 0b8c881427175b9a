#include "wrapper/pass/gcc/callees.h"

#include "wrapper/pass/gcc/inlining.h"
#include "wrapper/pass/gcc/markers.h"
#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

std::unordered_map<unsigned, Finished> finished_functions;

bool does_arithmetic(const gcall *call)
{
    return FLOAT_TYPE_P(gimple_call_return_type(call)) ||
           (gimple_call_num_args(call) && FLOAT_TYPE_P(TREE_TYPE(gimple_call_arg(call, 0))));
}

/* A square root calls the library only to set errno. */
bool becomes_instructions(const gcall *call)
{
    internal_fn function = associated_internal_fn(gimple_call_fndecl(call));
    return function == IFN_SQRT || replacement_internal_fn(const_cast<gcall *>(call)) != IFN_LAST;
}

tree behind_aliases(tree callee)
{
    cgraph_node *node = cgraph_node::get(callee);
    /* gcc takes an ifunc for an alias of its resolver. */
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every function's alias has a target
    return node && !node->ifunc_resolver ? node->ultimate_alias_target()->decl : callee;
}

/* A weakref is a local alias. gcc may know nothing but the name of its target in another object, and then
 * this is that name, or else null. libstdc++ calls an older glibc's pthread functions in this way. */
const char *target_of_weakref(tree callee)
{
    cgraph_node *node = cgraph_node::get(behind_aliases(callee));
    tree target = node && node->weakref ? node->alias_target : NULL_TREE;
    return target && TREE_CODE(target) == IDENTIFIER_NODE ? IDENTIFIER_POINTER(target) : nullptr;
}

bool is_excluded_callee(tree callee)
{
    const char *target = target_of_weakref(callee);
    return target ? selection_excludes_name(target) : is_excluded_by_name(callee);
}

/* gcc has names of its own for comparisons that are only tested for equality. */
std::string name_of_callee(tree callee)
{
    static const std::map<std::string, std::string> comparisons = {{"__builtin_memcmp_eq", "memcmp"},
                                                                   {"__builtin_strcmp_eq", "strcmp"},
                                                                   {"__builtin_strncmp_eq", "strncmp"}};
    const char *target = target_of_weakref(callee);
    std::string name = target ? target : linkage_name_of(behind_aliases(callee));
    return comparisons.count(name) ? comparisons.at(name) : name;
}

/* It becomes a few instructions. */
bool is_brief_comparison(const gcall *call, built_in_function code)
{
    return (code == BUILT_IN_MEMCMP_EQ || code == BUILT_IN_STRCMP_EQ || code == BUILT_IN_STRNCMP_EQ) &&
           TREE_CODE(gimple_call_arg(call, 2)) == INTEGER_CST &&
           compare_tree_int(gimple_call_arg(call, 2), LARGEST_BRIEF_COMPARISON) <= 0;
}

Reach reach_of_builtin(const gcall *call, tree callee)
{
    if (!fndecl_built_in_p(callee, BUILT_IN_NORMAL))
        return Reach::nothing;
    built_in_function code = DECL_FUNCTION_CODE(callee);
    if (code == BUILT_IN_LONGJMP || code == BUILT_IN_NONLOCAL_GOTO || code == BUILT_IN_APPLY)
        return Reach::anything;
    if (associated_internal_fn(callee) == IFN_POPCOUNT && !becomes_instructions(call))
        return Reach::time;
    if (is_inexpensive_builtin(callee) || (code > BEGIN_SANITIZER_BUILTINS && code < END_SANITIZER_BUILTINS))
        return Reach::nothing;
    std::string name = name_of_callee(callee);
    if (has_prefix(name, {"__builtin_", "__atomic_", "__sync_"}) || is_brief_comparison(call, code))
        return Reach::nothing;
    if (does_arithmetic(call))
        return becomes_instructions(call) ? Reach::nothing : Reach::time;
    return reach_of_standard(name, gimple_call_flags(call) & ECF_PURE);
}

Reach reach_of_call(const gcall *call)
{
    if (gimple_call_internal_p(call))
        return Reach::nothing;
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return Reach::anything;
    if (fndecl_built_in_p(callee) && !TREE_STATIC(callee))
        return reach_of_builtin(call, callee);
    auto finished = finished_functions.find(DECL_UID(callee));
    if (finished != finished_functions.end() && decl_binds_to_current_def_p(callee))
        return std::max(finished->second.reach, Reach::time);
    /* The linker may take another object's copy, which does the same but may have been compiled otherwise. */
    if (finished != finished_functions.end() && DECL_COMDAT(callee) &&
        finished->second.reach <= Reach::library)
        return Reach::library;
    int flags = gimple_call_flags(call);
    if (flags & (ECF_CONST | ECF_PURE) && flags & ECF_NOTHROW && !(flags & ECF_LOOPING_CONST_OR_PURE))
        return Reach::time;
    return reach_of_unknown(target_of_weakref(callee) ? name_of_callee(callee) : linkage_name_of(callee));
}

bool calls_function_named(const char *name)
{
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (is_gimple_call(statement) && gimple_call_fndecl(statement) &&
                id_equal(DECL_ASSEMBLER_NAME(gimple_call_fndecl(statement)), name))
                return true;
    return false;
}

Reach reach_of_asm(const gasm *statement)
{
    const char *text = gimple_asm_string(statement);
    if (marker_in(statement) != Marker::none || !*text || gimple_asm_nlabels(statement) ||
        !gimple_asm_clobbers_memory_p(statement))
        return Reach::nothing;
    return reach_of_assembly(text, calls_function_named);
}

/* gcc calls a library for some operations only once the pass has run. */
Reach reach_of_assignment(const gimple *statement)
{
    tree type = TREE_TYPE(gimple_assign_lhs(statement));
    tree_code code = gimple_assign_rhs_code(statement);
    bool is_long_copy = AGGREGATE_TYPE_P(type) && !gimple_clobber_p(statement) &&
                        !IN_RANGE(int_size_in_bytes(type), 0, LARGEST_BRIEF_COPY);
    bool is_arithmetic = code == PLUS_EXPR || code == MINUS_EXPR || code == MULT_EXPR || code == RDIV_EXPR;
    bool is_division = code == TRUNC_DIV_EXPR || code == TRUNC_MOD_EXPR;
    bool is_emulated = (SCALAR_FLOAT_TYPE_P(type) ? is_arithmetic : INTEGRAL_TYPE_P(type) && is_division) &&
                       TYPE_PRECISION(type) > WIDEST_IN_HARDWARE;
    return is_long_copy || is_emulated ? Reach::time : Reach::nothing;
}

} // namespace

Reach reach_of(const gimple *statement)
{
    if (const gcall *call = dyn_cast<const gcall *>(statement))
        return reach_of_call(call);
    if (const gasm *assembly = dyn_cast<const gasm *>(statement))
        return reach_of_asm(assembly);
    return is_gimple_assign(statement) ? reach_of_assignment(statement) : Reach::nothing;
}

/* An alias in another object has a name that the callee does not know as its own. That is only slower. */
uint32_t callee_in_site(const gcall *call)
{
    if (gimple_call_flags(call) & ECF_RETURNS_TWICE)
        return PASS_RETURNS_TWICE;
    tree callee = gimple_call_fndecl(call);
    return callee ? hash_of_name(name_of_callee(callee)) : 0;
}

std::optional<Callee> describe_callee(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    bool is_local = callee && !TREE_PUBLIC(behind_aliases(callee)) && !target_of_weakref(callee);
    Callee described = {PASS_NONE, callee ? name_of_callee(callee) : "", is_local,
                        callee && is_excluded_callee(callee)};
    return is_programs_call(described.linkage_name) ? std::optional(described) : std::nullopt;
}

void note_reach_of_current_function(Finished found)
{
    finished_functions[DECL_UID(current_function_decl)] = found;
}

bool calls_uncounted_code(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    if (!callee)
        return false;
    auto finished = finished_functions.find(DECL_UID(callee));
    if (finished != finished_functions.end())
        return !finished->second.has_block;
    return reach_of(call) == Reach::library || is_excluded_callee(callee) ||
           (leaves_counted_code(call) && callee_in_site(call) != PASS_RETURNS_TWICE);
}

bool calls_counted_code(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    auto finished = callee ? finished_functions.find(DECL_UID(callee)) : finished_functions.end();
    return finished != finished_functions.end() && finished->second.is_counted;
}

bool current_function_has_reach()
{
    return finished_functions.count(DECL_UID(current_function_decl));
}

bool leaves_counted_code(const gcall *call)
{
    tree callee = gimple_call_fndecl(call);
    return callee && (DECL_EXTERNAL(callee) || target_of_weakref(callee)) &&
           (fndecl_built_in_p(callee) || DECL_IN_SYSTEM_HEADER(callee));
}

} // namespace iflame
