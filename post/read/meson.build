post_dependencies += [symbolizer, dependency('threads'), dependency('zlib')]
post_sources += files(
  'batch.c',
  'folder.c',
  'foreign.c',
  'gunzip.c',
  'input.c',
  'module_cache.c',
  'read.c',
  'stored.c',
  'strays.c',
  'uncounted.c',
  'workers.c',
)
subdir('import')
subdir('recorded')
