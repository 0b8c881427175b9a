runs = static_library('test-runs', 'runs.c', dependencies: test_support)

foreach name : ['calls', 'children', 'endings', 'failures', 'fibers', 'files', 'generated', 'labels', 'libraries', 'permissions', 'processes', 'sampling', 'scale', 'settings', 'signals', 'since', 'structure', 'unwind', 'unwind_sampling', 'waits', 'walk', 'windows', 'zones']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: test_support, link_with: runs),
    env: test_env,
    suite: 'runtime',
    timeout: 1200,
  )
endforeach

test(
  'histogram',
  executable('test_histogram', 'test_histogram.c', '../../runtime/record/histogram.c', dependencies: test_support),
  env: test_env,
  suite: 'runtime',
  timeout: 1200,
)

test(
  'ranges',
  executable(
    'test_ranges',
    ['test_ranges.c', '../../runtime/trace/ranges.c', '../../runtime/system/text.c'],
    dependencies: test_support,
  ),
  env: test_env,
  suite: 'runtime',
  timeout: 1200,
)
