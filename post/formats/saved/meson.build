post_sources += files(
  'bytes.c',
  'commands.c',
  'frames.c',
  'heaps.c',
  'keeper.c',
  'layouts.c',
  'notices.c',
  'read.c',
  'runs.c',
  'timelines.c',
  'trees.c',
  'write.c',
)
