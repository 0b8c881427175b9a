#include "wrapper/pass/gcc/offloading.h"

#include "wrapper/pass/gcc/markers.h"

namespace iflame
{

namespace
{

/* gcc has numbered the statements by now, so each marker leaves a stand-in. No garbage is collected before
 * it is back. */
struct HiddenMarker {
    function *code;
    gimple *marker, *stand_in;
};

std::vector<HiddenMarker> hidden_markers;

void swap_statement(function *code, gimple *present, gimple *other)
{
    push_cfun(code);
    gimple_stmt_iterator at = gsi_for_stmt(present);
    gimple_set_uid(other, gimple_uid(present));
    if (tree result = gimple_get_lhs(present))
        SSA_NAME_DEF_STMT(result) = other;
    gsi_replace(&at, other, false);
    pop_cfun();
}

/* On a device every call counts as deep, so that tail calls are jumps as in a plain build. */
gimple *stand_in_for(gimple *marker)
{
    if (marker_in(marker) != Marker::depth)
        return gimple_build_nop();
    tree result = result_of_depth_marker(marker);
    return gimple_build_assign(result, build_one_cst(TREE_TYPE(result)));
}

void hide_markers_of(function *code)
{
    for (basic_block block : blocks_of(code)) {
        for (gimple *statement : statements_of(block)) {
            if (marker_in(statement) == Marker::none)
                continue;
            hidden_markers.push_back({code, statement, stand_in_for(statement)});
            swap_statement(code, statement, hidden_markers.back().stand_in);
        }
    }
}

void restore_markers()
{
    for (const HiddenMarker &hidden : std::exchange(hidden_markers, {}))
        swap_statement(hidden.code, hidden.stand_in, hidden.marker);
}

/* gcc writes the bodies for devices first, and then those for LTO, if any. */
void before_bodies_are_written()
{
    restore_markers();
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
        if (lto_stream_offload_p && node->offloadable)
            hide_markers_of(DECL_STRUCT_FUNCTION(node->decl));
}

class OffloadingPass : public ipa_opt_pass_d
{
  public:
    OffloadingPass()
        : ipa_opt_pass_d({IPA_PASS, "iflame_offload", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0}, g,
                         nullptr, before_bodies_are_written, nullptr, nullptr, nullptr, nullptr, 0, nullptr,
                         nullptr)
    {
    }

    unsigned execute(function *) override
    {
        restore_markers();
        return 0;
    }
};

} // namespace

opt_pass *make_offloading_pass()
{
    return new OffloadingPass;
}

} // namespace iflame
