post_dependencies += symbolizer
post_sources += files(
  'counted_functions.c',
  'frame_identity.c',
  'input.c',
  'module_cache.c',
  'read.c',
  'trace.c',
  'trace_durations.c',
  'trace_file.c',
  'trace_frames.c',
  'trace_modules.c',
  'trace_places.c',
  'trace_run.c',
  'trace_times.c',
  'trace_tree.c',
)
