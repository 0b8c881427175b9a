#include "wrapper/pass/gcc/debug_names.h"

#include "symbolizer/names/fortran.h"
#include "wrapper/pass/gcc/gcc.h"
#include "wrapper/pass/reach.h"

/* These are in gcc's dwarf2out.h, which needs a header that gcc does not install. The functions are weak, so
 * that the pass also loads into a gcc that lacks them. */
enum dwarf_attribute : unsigned {
    DW_AT_name = 0x03,
    DW_AT_linkage_name = 0x6e,
    DW_AT_MIPS_linkage_name = 0x2007,
    DW_AT_hi_user = 0x3fff,
};
struct die_struct;
#define IN_GCC_ITSELF __attribute__((weak, visibility("default")))
IN_GCC_ITSELF die_struct *lookup_decl_die(tree declaration);
IN_GCC_ITSELF void add_name_attribute(die_struct *entry, const char *name);
IN_GCC_ITSELF dwarf_attribute *get_AT(die_struct *entry,
                                      dwarf_attribute kind); /* an attribute's first field */

namespace iflame
{

namespace
{

void change_attribute(die_struct *entry, dwarf_attribute from, dwarf_attribute to)
{
    if (dwarf_attribute *kind = get_AT(entry, from))
        *kind = to;
}

/* The only string that gcc lets a plugin add is a name, so the true name stands aside for a moment. */
void add_string(die_struct *entry, dwarf_attribute kind, const char *text)
{
    change_attribute(entry, DW_AT_name, DW_AT_hi_user);
    add_name_attribute(entry, text);
    change_attribute(entry, DW_AT_name, kind);
    change_attribute(entry, DW_AT_hi_user, DW_AT_name);
}

void add_linkage_name(tree function)
{
    dwarf_attribute kind = dwarf_version >= 4 ? DW_AT_linkage_name : DW_AT_MIPS_linkage_name;
    die_struct *entry = TREE_PUBLIC(function) ? nullptr : lookup_decl_die(function);
    if (!entry || get_AT(entry, kind))
        return;
    std::string name = linkage_name_of(function);
    if (has_prefix(name, {"_Z"}) || (lang_GNU_Fortran() && name != FORTRAN_MAIN_PROGRAM))
        add_string(entry, kind, name.c_str());
}

void (*describe_functions)();

void describe_and_name_functions()
{
    describe_functions();
    if (!dwarf_debuginfo_p() || debug_info_level == DINFO_LEVEL_NONE)
        return;
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
        add_linkage_name(node->decl);
}

} // namespace

void name_private_functions()
{
    if (lookup_decl_die && add_name_attribute && get_AT)
        describe_functions = std::exchange(lang_hooks.finalize_early_debug, describe_and_name_functions);
}

} // namespace iflame
