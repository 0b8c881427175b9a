/* The markers of wrapper/pass/body.h under gcc. Each is a volatile asm statement that touches nothing. Its
 * lexical scope tells which inlined call it belongs to. One that is never lowered stops the assembler. */
#ifndef IFLAME_WRAPPER_PASS_GCC_MARKERS_H
#define IFLAME_WRAPPER_PASS_GCC_MARKERS_H

#include "wrapper/pass/body.h"
#include "wrapper/pass/gcc/gcc.h"

namespace iflame
{

Marker marker_in(const gimple *statement);

/* These are for the function that is being compiled. `function` is null if it is not counted itself. */
gasm *build_entry_marker(const Function *function);
gasm *build_exit_marker(const Function *function, location_t location);
gasm *build_depth_marker(tree result, location_t location);
tree result_of_depth_marker(const gimple *marker);

/* An entry marker like `model` that stands for `calls` calls. */
gasm *build_entry_marker_like(const gimple *model, tree calls);
tree calls_of_entry_marker(const gimple *marker); /* or null for one */

/* What an entry marker was built with. Equal functions have one address, which lasts. */
const Function *function_of_marker(const gimple *marker);

/* For an entry or exit marker. */
bool is_marker_of(const gimple *marker, const Function *function);

/* Puts the entry marker and the exit markers into the function that is being compiled. */
void add_markers(const Function *function);

/* Under -fnon-call-exceptions, the inliner leads an edge from each marker to the caller's handler, as from
 * any volatile asm. This removes those edges, and returns what gcc has to do afterwards. */
unsigned keep_markers_from_throwing();

} // namespace iflame

#endif
