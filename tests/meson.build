check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

# Check's macros compare through intmax_t and pass a spare argument to their format.
test_c_args = cc.get_supported_arguments('-Wno-conversion', '-Wno-sign-conversion', '-Wno-format-extra-args')

test_support = declare_dependency(
  link_with: static_library(
    'test-support',
    'support/harness.c',
    c_args: test_c_args,
    dependencies: check,
    include_directories: project_root,
  ),
  compile_args: test_c_args,
  dependencies: check,
  include_directories: project_root,
)

test_env = environment({'SOURCE_ROOT': meson.project_source_root(), 'BUILD_ROOT': meson.project_build_root()})
test_env.prepend('PATH', meson.project_build_root() / 'wrapper', meson.project_build_root() / 'post')

subdir('structure')
subdir('symbolizer')
subdir('reader')
subdir('post')
subdir('diff')
subdir('viewer')
subdir('saved')
subdir('export')
subdir('import')
subdir('wrapper')
subdir('pass')
subdir('runtime')
subdir('timeline')
subdir('heap')
subdir('jobs')
subdir('culling')
subdir('fleet')
subdir('conformance')
subdir('install')
