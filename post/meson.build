# The folders below add to these two lists.
post_dependencies = [dependency('jansson'), dependency('libxxhash'), cc.find_library('m', required: false)]
post_sources = []

subdir('support')
subdir('model')
subdir('view')
subdir('identity')
subdir('estimate')
subdir('transform')
subdir('diff')
subdir('read')
subdir('viewer')
subdir('write')
subdir('formats/saved')
subdir('formats/pprof')

post = declare_dependency(
  link_with: static_library('post', post_sources, dependencies: post_dependencies, include_directories: project_root),
  dependencies: post_dependencies,
  include_directories: project_root,
)

curl = dependency('libcurl', version: '>=7.62.0', required: get_option('fleet'))
subdir('commands')

# These are defined here, so that a build folder has them all in post/.
programs += {
  'iflame-report': executable('iflame-report', 'commands/report/report.c', dependencies: report, install: true),
  'iflame-ctl': executable('iflame-ctl', ctl_sources, dependencies: ctl_dependencies, install: true),
}
if curl.found()
  programs += {'iflame-fleet': executable('iflame-fleet', 'commands/fleet/fleet.c', dependencies: fleet, install: true)}
endif
