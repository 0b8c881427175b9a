export_test_support = static_library(
  'export-test-support',
  'consumers.c',
  '../reader/exercise.c',
  dependencies: [commands, test_support],
)

foreach name : ['callgrind', 'chrome', 'pprof_reader', 'pprof_writer', 'program']
  test(
    'export-' + name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      link_with: [export_test_support, post_test_support],
      dependencies: [commands, test_support],
    ),
    env: test_env,
    suite: 'export',
    timeout: 300,
  )
endforeach

test('export-speedscope', node, args: [node_args, files('test_speedscope.js')], env: test_env, suite: ['export', 'browser'], timeout: 300)
