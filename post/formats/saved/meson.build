post_sources += files(
  'bytes.c',
  'commands.c',
  'frames.c',
  'heaps.c',
  'keeper.c',
  'layouts.c',
  'read.c',
  'records.c',
  'timelines.c',
  'trees.c',
  'write.c',
)
