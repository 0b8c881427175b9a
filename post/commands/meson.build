commands = declare_dependency(
  link_with: static_library('commands', 'command.c', 'output.c', 'progress.c', 'readers.c', 'writers.c', dependencies: post),
  dependencies: post,
)

subdir('report')
subdir('ctl')
if curl.found()
  subdir('fleet')
endif
