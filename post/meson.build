# The folders below add to these two lists.
post_dependencies = [dependency('jansson'), dependency('libxxhash'), cc.find_library('m', required: false)]
post_sources = files(
  'model/distribution.c',
  'model/frame.c',
  'model/functions.c',
  'model/heap.c',
  'model/label_totals.c',
  'model/labels.c',
  'model/measures.c',
  'model/names.c',
  'model/pairing.c',
  'model/profile.c',
  'model/ranking.c',
  'model/run.c',
  'model/share.c',
  'model/spread.c',
  'model/stability.c',
  'model/starts.c',
  'model/tree.c',
  'model/units.c',
  'model/view.c',
  'model/weight.c',
  'support/arena.c',
  'support/error.c',
  'support/map.c',
  'support/memory.c',
  'support/numbers.c',
  'support/text.c',
  'support/utf8.c',
  'transform/gather.c',
  'transform/join/join.c',
  'transform/join/lambdas.c',
  'transform/join/library_calls.c',
  'transform/join/match.c',
  'transform/join/path_index.c',
  'transform/join/namesakes.c',
  'transform/join/paths.c',
  'transform/join/threads.c',
  'transform/join/waits.c',
  'transform/patterns.c',
  'transform/shape.c',
  'transform/inversion_survey.c',
  'write/callers.c',
  'write/csv.c',
  'write/diff_cells.c',
  'write/diff_notes.c',
  'write/fields.c',
  'write/folded.c',
  'write/folded_inverted.c',
  'write/grid.c',
  'write/imbalance.c',
  'write/heap_facts.c',
  'write/info.c',
  'write/json.c',
  'write/lanes.c',
  'write/outline.c',
  'write/page.c',
  'write/phrases.c',
  'write/slowest.c',
  'write/stability_facts.c',
  'write/subject.c',
  'write/table.c',
  'write/writers.c',
)

subdir('diff')
subdir('read')
subdir('saved')
subdir('pprof')
subdir('write/culling')
subdir('write/export')
subdir('write/svg')
subdir('write/html')

post = declare_dependency(
  link_with: static_library('post', post_sources, dependencies: post_dependencies, include_directories: project_root),
  dependencies: post_dependencies,
  include_directories: project_root,
)

command = declare_dependency(
  link_with: static_library(
    'command',
    'command/build_notes.c',
    'command/diff_command.c',
    'command/diff_inputs.c',
    'command/diff_options.c',
    'command/diff_runs.c',
    'command/inputs.c',
    'command/job_notes.c',
    'command/heap_notes.c',
    'command/label_notes.c',
    'command/options.c',
    'command/output.c',
    'command/prepare.c',
    'command/progress.c',
    'command/run_notes.c',
    'command/saving.c',
    'command/weight.c',
    'command/writing.c',
    dependencies: post,
  ),
  dependencies: post,
)

executable('iflame-report', 'command/report.c', dependencies: command, install: true)

control_sources = files('control/control.c', 'control/ctl.c')
control_dependencies = [command]
microhttpd = dependency('libmicrohttpd', version: '>=0.9.71', required: get_option('serve'))
if microhttpd.found()
  control_sources += files('control/serve/guard.c', 'control/serve/routes.c', 'control/serve/serve.c')
  control_dependencies += [microhttpd, dependency('threads'), declare_dependency(compile_args: '-DIFLAME_SERVE')]
endif
executable('iflame-ctl', control_sources, dependencies: control_dependencies, install: true)

curl = dependency('libcurl', version: '>=7.62.0', required: get_option('fleet'))
if curl.found()
  subdir('fleet')
  executable('iflame-fleet', 'fleet/fleet.c', dependencies: fleet, install: true)
endif
