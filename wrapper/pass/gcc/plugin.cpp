/* The gcc plugin: puts the two halves of the pass into gcc's pipeline. */
#include "wrapper/pass/gcc/debug_names.h"
#include "wrapper/pass/gcc/fortran.h"
#include "wrapper/pass/gcc/frames.h"
#include "wrapper/pass/gcc/inlining.h"
#include "wrapper/pass/gcc/loops.h"
#include "wrapper/pass/gcc/lowering.h"
#include "wrapper/pass/gcc/markers.h"
#include "wrapper/pass/gcc/marking.h"
#include "wrapper/pass/gcc/offloading.h"
#include "wrapper/settings/selection.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int plugin_is_GPL_compatible;

namespace
{

class Pass : public gimple_opt_pass
{
  public:
    Pass(const char *pass_name, unsigned required, unsigned (*action)())
        : gimple_opt_pass({GIMPLE_PASS, pass_name, OPTGROUP_NONE, TV_PLUGIN_RUN, required, 0, 0, 0, 0}, g),
          action_(action)
    {
    }

    unsigned execute(function *) override
    {
        return action_();
    }

  private:
    unsigned (*action_)();
};

unsigned mark()
{
    iflame::mark_function();
    return TODO_cleanup_cfg;
}

void add_pass(const char *plugin, opt_pass *pass, pass_positioning_ops position, const char *neighbour)
{
    register_pass_info info = {pass, neighbour, 1, position};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

/* Partial inlining would part a function's entry from its exits. Tail merging would make one call of calls
 * from different frames; gcc merges the same code again once it is lowered. The runtime tells a function's
 * calls apart by the stack pointer at their traps, so arguments must be popped right after each call. */
void on_gate(void *runs, void *)
{
    if (strcmp(current_pass->name, "fnsplit") == 0 || strcmp(current_pass->name, "csa") == 0)
        *static_cast<bool *>(runs) = false;
    else if (strcmp(current_pass->name, "expand") == 0)
        flag_defer_pop = 0;
    else if (strcmp(current_pass->name, "pre") == 0)
        flag_tree_tail_merge = 0;
    else if (strcmp(current_pass->name, "einline") == 0)
        iflame::give_calls_scopes(cfun);
    else if (strcmp(current_pass->name, "inline") == 0 && in_lto_p)
        iflame::keep_called_hooks_apart();
}

/* A thunk gets its body only when something is to be inlined into it. */
void on_inlining_decided(void *, void *)
{
    cgraph_node *node;
    FOR_EACH_DEFINED_FUNCTION (node) {
        if (!thunk_info::get(node) || !node->has_gimple_body_p() || node->clone_of || flag_wpa)
            continue;
        node->get_untransformed_body();
        iflame::give_calls_scopes(DECL_STRUCT_FUNCTION(node->decl));
    }
}

void on_all_marked(void *, void *)
{
    if (!flag_instrument_function_entry_exit || in_lto_p)
        return;
    const char *notes = selection_notes();
    symtab->finalize_toplevel_asm(build_string(static_cast<unsigned>(strlen(notes)), notes));
}

void on_function_parsed(void *function, void *)
{
    iflame::keep_calls_of_namesake(static_cast<tree>(function));
}

void on_finish(void *, void *)
{
    iflame::write_descriptors();
}

} // namespace

EXPORTED int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version)
{
    const char *name = plugin->base_name;
    /* The wrapper makes the exact check. gcc's own compares the configuration, whose paths conda rewrites in
     * the headers alone. */
    if (strcmp(version->basever, gcc_version.basever) != 0) {
        error("%s was built for another gcc; run iflame-add-compiler", plugin->full_name);
        return 1;
    }
    iflame::name_private_functions();
    iflame::name_contained_procedures();
    bool is_linking = strcmp(lang_hooks.name, "GNU GIMPLE") == 0;
    for (int i = 0; i < plugin->argc; i++) {
        if (strcmp(plugin->argv[i].key, PASS_LINK_ONLY) == 0) {
            if (!is_linking)
                return 0;
            iflame::leave_outlined_code_alone();
        } else if (strcmp(plugin->argv[i].key, "build") != 0 && // see pass_build_option()
                   !selection_take_option(plugin->argv[i].key, plugin->argv[i].value)) {
            error("%s has no option %qs", plugin->full_name, plugin->argv[i].key);
            return 1;
        }
    }
    iflame::take_over_hooks();
    iflame::adjust_inlining();
    register_callback(name, PLUGIN_ALL_IPA_PASSES_END, on_inlining_decided, nullptr);
    register_callback(name, PLUGIN_OVERRIDE_GATE, on_gate, nullptr);
    register_callback(name, PLUGIN_ALL_IPA_PASSES_START, on_all_marked, nullptr);
    register_callback(name, PLUGIN_FINISH_PARSE_FUNCTION, on_function_parsed, nullptr);
    register_callback(name, PLUGIN_FINISH_UNIT, on_finish, nullptr);
    add_pass(name, new Pass("iflame_mark", PROP_cfg, mark), PASS_POS_INSERT_AFTER, "cfg");
    add_pass(name, iflame::make_offloading_pass(), PASS_POS_INSERT_BEFORE, "analyzer");
    add_pass(name, new Pass("iflame_nothrow", PROP_cfg | PROP_ssa, iflame::keep_markers_from_throwing),
             PASS_POS_INSERT_BEFORE, "cunrolli");
    add_pass(name, new Pass("iflame_prune", PROP_cfg | PROP_ssa, iflame::drop_inlined_deep_copies),
             PASS_POS_INSERT_BEFORE, "cunrolli");
    add_pass(name, new Pass("iflame_loops", PROP_cfg | PROP_ssa, iflame::move_markers_out_of_loops),
             PASS_POS_INSERT_AFTER, "loopinit");
    add_pass(name, new Pass("iflame_lower", PROP_cfg | PROP_ssa, iflame::lower_function),
             PASS_POS_INSERT_BEFORE, "tailc");
    /* For -O0 and -Og, which skip that part of the pipeline. */
    add_pass(name, new Pass("iflame_nothrow_plain", PROP_cfg | PROP_ssa, iflame::keep_markers_from_throwing),
             PASS_POS_INSERT_BEFORE, "resx");
    add_pass(name, new Pass("iflame_lower_plain", PROP_cfg | PROP_ssa, iflame::lower_function),
             PASS_POS_INSERT_BEFORE, "resx");
    return 0;
}
