#include "wrapper/pass/gcc/fortran.h"

#include "symbolizer/names/fortran.h"
#include "wrapper/pass/reach.h"
#include "wrapper/settings/selection.h"

namespace iflame
{

namespace
{

const char *declared_name_of(tree function)
{
    return DECL_NAME(function) ? IDENTIFIER_POINTER(DECL_NAME(function)) : "";
}

/* As in "__solver_MOD_step" or "__dgemm". */
std::string as_scope(tree host)
{
    std::string symbol = linkage_name_of(host);
    char name[FORTRAN_NAME_SIZE];
    if (write_fortran_name(name, symbol.c_str()) && has_prefix(symbol, {"__"}))
        return symbol.substr(0, symbol_stem_length(symbol.c_str()));
    const char *declared = fortran_declared_name(symbol.c_str(), declared_name_of(host));
    std::string own = declared ? declared : declared_name_of(host);
    tree module = DECL_CONTEXT(host);
    bool is_in_module = module && TREE_CODE(module) == NAMESPACE_DECL;
    return "__" + (is_in_module ? declared_name_of(module) + std::string(FORTRAN_SCOPE_MARK) : "") +
           own.substr(own.rfind('.') + 1); /* a host with entries is "master.1.NAME" */
}

void (*choose_fortran_symbol)(tree declaration);

void choose_symbol_with_host(tree declaration)
{
    choose_fortran_symbol(declaration);
    bool is_private = TREE_CODE(declaration) == FUNCTION_DECL && !TREE_PUBLIC(declaration);
    if (tree host = is_private ? decl_function_context(declaration) : NULL_TREE) {
        std::string symbol = as_scope(host) + FORTRAN_SCOPE_MARK + linkage_name_of(declaration);
        SET_DECL_ASSEMBLER_NAME(declaration, get_identifier(symbol.c_str()));
    }
}

std::vector<tree> named_callees()
{
    std::vector<tree> callees;
    for (basic_block block : blocks_of(cfun))
        for (gimple *statement : statements_of(block))
            if (tree callee = callee_of(statement); callee && !fndecl_built_in_p(callee))
                callees.push_back(callee);
    return callees;
}

} // namespace

void name_contained_procedures()
{
    if (lang_GNU_Fortran())
        choose_fortran_symbol = std::exchange(lang_hooks.set_decl_assembler_name, choose_symbol_with_host);
}

void place_body_of_entries()
{
    std::string body = declared_name_of(current_function_decl);
    if (!lang_GNU_Fortran() || !has_prefix(body, {"master."}))
        return;
    cgraph_node *node;
    FOR_EACH_FUNCTION (node)
        if (DECL_INITIAL(node->decl) && body.substr(body.rfind('.') + 1) == declared_name_of(node->decl) &&
            as_scope(node->decl) == as_scope(current_function_decl))
            DECL_SOURCE_LOCATION(current_function_decl) = DECL_SOURCE_LOCATION(node->decl);
    tree module = DECL_CONTEXT(current_function_decl);
    if (!module || TREE_CODE(module) != NAMESPACE_DECL)
        return;
    std::string scope = declared_name_of(module) + std::string(FORTRAN_SCOPE_MARK);
    if (size_t dot = scope.find('.'); dot != std::string::npos) /* a submodule is "MODULE.SUBMODULE" */
        scope.replace(dot, 1, FORTRAN_SCOPE_MARK);
    body.insert(body.rfind('.') + 1, scope);
    symtab->change_decl_assembler_name(current_function_decl, get_identifier(body.c_str()));
}

bool is_fortran_startup()
{
    if (!lang_GNU_Fortran() || linkage_name_of(current_function_decl) != "main")
        return false;
    std::vector<tree> callees = named_callees();
    return std::any_of(callees.begin(), callees.end(),
                       [](tree callee) { return linkage_name_of(callee) == FORTRAN_MAIN_PROGRAM; });
}

void keep_calls_of_pure_procedures()
{
    if (!lang_GNU_Fortran() || !flag_instrument_function_entry_exit)
        return;
    for (tree callee : named_callees()) {
        if (!has_prefix(linkage_name_of(callee), {"_gfortran_"})) {
            TREE_READONLY(callee) = 0;
            DECL_PURE_P(callee) = 0;
        }
    }
}

bool has_excluded_name(tree function)
{
    std::string symbol = linkage_name_of(function);
    return lang_GNU_Fortran() ? selection_excludes_procedure(symbol.c_str(), declared_name_of(function))
                              : selection_excludes_name(symbol.c_str());
}

} // namespace iflame
