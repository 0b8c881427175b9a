# The folders below add to these two lists.
post_dependencies = [dependency('libxxhash'), cc.find_library('m', required: false)]
post_sources = files(
  'model/distribution.c',
  'model/frame.c',
  'model/measures.c',
  'model/names.c',
  'model/profile.c',
  'model/tree.c',
  'model/view.c',
  'support/arena.c',
  'support/error.c',
  'support/map.c',
  'support/memory.c',
  'support/numbers.c',
  'support/utf8.c',
)

subdir('read')
subdir('write/svg')

post = declare_dependency(
  link_with: static_library('post', post_sources, dependencies: post_dependencies, include_directories: project_root),
  dependencies: post_dependencies,
  include_directories: project_root,
)
