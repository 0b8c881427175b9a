/* gcc's own headers, which must come in this order and after the standard library's. */
#ifndef IFLAME_WRAPPER_PASS_GCC_GCC_H
#define IFLAME_WRAPPER_PASS_GCC_GCC_H

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// clang-format off
#include <gcc-plugin.h>
#include <backend.h>
#include <target.h>
#include <tree.h>
#include <gimple.h>
#include <tree-pass.h>
#include <ssa.h>
#include <cgraph.h>
#include <context.h>
#include <diagnostic.h>
#include <fold-const.h>
#include <gimple-iterator.h>
#include <gimple-predict.h>
#include <gimplify.h>
#include <gimplify-me.h>
#include <attribs.h>
#include <builtins.h>
#include <calls.h>
#include <cfghooks.h>
#include <cfgloop.h>
#include <file-prefix-map.h>
#include <langhooks.h>
#include <opts.h>
#include <output.h>
#include <plugin-version.h>
#include <alloc-pool.h>
#include <symbol-summary.h>
#include <symtab-thunks.h>
#include <toplev.h>
#include <tree-cfg.h>
#include <tree-eh.h>
#include <tree-into-ssa.h>
#include <tree-chrec.h>
#include <tree-scalar-evolution.h>
#include <tree-ssa-loop.h>
#include <tree-ssa-loop-manip.h>
#include <tree-ssa-loop-niter.h>
#include <tree-data-ref.h>
#include <lto-streamer.h>
#include <varasm.h>
// clang-format on

namespace iflame
{

/* A copy of the list, so that the caller may insert and remove. It has no debug statements. */
inline std::vector<gimple *> statements_of(basic_block block)
{
    std::vector<gimple *> statements;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (!is_gimple_debug(gsi_stmt(at)))
            statements.push_back(gsi_stmt(at));
    return statements;
}

inline std::vector<basic_block> blocks_of(function *code)
{
    std::vector<basic_block> blocks;
    basic_block block;
    FOR_EACH_BB_FN (block, code)
        blocks.push_back(block);
    return blocks;
}

inline std::vector<basic_block> body_of(const class loop *loop)
{
    std::vector<basic_block> body(loop->num_nodes);
    basic_block *blocks = get_loop_body(loop);
    std::copy_n(blocks, body.size(), body.begin());
    free(blocks);
    return body;
}

inline std::vector<edge> edges_in(vec<edge, va_gc> *list)
{
    return {begin(list), end(list)};
}

inline void insert_before(gimple *statement, gimple *added)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_before(&at, added, GSI_SAME_STMT);
}

inline void append(basic_block block, gimple *added)
{
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_after(&at, added, GSI_NEW_STMT);
}

inline void remove_statement(gimple *statement)
{
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_remove(&at, true);
}

/* Null unless the statement calls a function by name. */
inline tree callee_of(const gimple *statement)
{
    return is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
}

/* As the debug information has it. */
inline std::string full_path(const char *file)
{
    std::string path = remap_debug_filename(file);
    return IS_ABSOLUTE_PATH(path.c_str()) ? path : remap_debug_filename(get_src_pwd()) + ("/" + path);
}

/* The name of a function's symbol. An asm label may have it in quotes, for the assembler. */
inline std::string linkage_name_of(tree declaration)
{
    const char *name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(declaration));
    std::string symbol = name + (*name == '*');
    bool is_quoted = symbol.size() > 2 && symbol.front() == '"' && symbol.back() == '"';
    return is_quoted ? symbol.substr(1, symbol.size() - 2) : symbol;
}

} // namespace iflame

#endif
