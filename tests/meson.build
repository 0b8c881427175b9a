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
    'support/needs.c',
    'support/runner.c',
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

# A test's suite is its folder. Two more suites hold what `tests/run.sh --quick` leaves out:
#  - slow: the programs that take more than five seconds on an idle machine, but for the shortest of the wrapper's;
#  - clock: those with add_clock_tests(), entered with these arguments. They run last, and one at a time. If such a
#    program has other tests too, it has a second entry with the argument --no-clock. If not, its one entry runs all.
clock_program = {'is_parallel': false, 'priority': -1, 'env': test_env, 'timeout': 600}
clock_test = clock_program + {'args': '--clock'}

# The program of a test that this build cannot make. Its argument says what is missing.
skip = find_program('support/skip.sh')

# What runs a test in JavaScript, with the arguments that go before its file.
node = find_program('node', required: get_option('tests'))
node_args = ['--test-reporter=tap']
if not node.found()
  node = skip
  node_args = ['Node']
endif

# Each test of a page has a second entry that runs it in Firefox, where it costs about three times as much. So all but
# a few of those entries are in the suite "thorough", which tests/run.sh leaves out unless it is given --thorough.
firefox_env = test_env
firefox_env.set('TEST_BROWSER', 'firefox')
firefox_test = {'env': firefox_env, 'timeout': 600}
firefox_suites = ['browser', 'firefox', 'slow']

subdir('harness')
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
subdir('locks')
subdir('jobs')
subdir('openmp')
subdir('fortran')
subdir('culling')
subdir('fleet')
subdir('conformance')
subdir('docs')
subdir('install')
