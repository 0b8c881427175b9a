report_sources = files(
  'diff_command.c',
  'diff_inputs.c',
  'diff_options.c',
  'diff_runs.c',
  'diff_writers.c',
  'inputs.c',
  'notes/build.c',
  'notes/heap.c',
  'notes/job.c',
  'notes/labels.c',
  'notes/runs.c',
  'options.c',
  'prepare.c',
  'saving.c',
  'weight.c',
  'writers.c',
  'writing.c',
)
report = declare_dependency(
  link_with: static_library('report', report_sources, dependencies: commands),
  dependencies: commands,
)
