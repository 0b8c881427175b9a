post_dependencies += symbolizer
post_sources += files(
  'frame_identity.c',
  'input.c',
  'module_cache.c',
  'read.c',
  'trace.c',
  'trace_durations.c',
  'trace_file.c',
  'trace_frames.c',
  'trace_run.c',
  'trace_times.c',
  'trace_tree.c',
)
