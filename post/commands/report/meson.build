report_sources = files(
  'diff_read.c',
  'diff_shape.c',
  'diff_write.c',
  'notes/build.c',
  'notes/empty.c',
  'notes/heap.c',
  'notes/job.c',
  'notes/runs.c',
  'notes/threads.c',
  'option_table.c',
  'options.c',
  'parse.c',
  'read.c',
  'saving.c',
  'shape.c',
  'shaping.c',
  'weight.c',
  'write.c',
)
report = declare_dependency(
  link_with: static_library('report', report_sources, dependencies: commands),
  dependencies: commands,
)
