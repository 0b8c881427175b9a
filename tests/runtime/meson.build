runs = static_library('test-runs', 'runs.c', dependencies: test_support)

foreach name : ['calls', 'children', 'cpu_time', 'endings', 'failures', 'fibers', 'files', 'filters', 'generated', 'host', 'labels', 'libraries', 'open_calls', 'permissions', 'processes', 'sampling', 'scale', 'settings', 'signals', 'since', 'unwind', 'unwind_sampling', 'waits', 'walk', 'windows', 'zones']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: test_support, link_with: runs),
    env: test_env,
    suite: 'runtime',
    timeout: 1200,
  )
endforeach

# These compile the parts of the runtime that they test.
units = {
  'bpf': files('../../runtime/support/bpf.c'),
  'histogram': files('../../runtime/record/histogram.c'),
  'ranges': files('../../runtime/code/ranges.c', '../../runtime/support/text.c'),
}
foreach name, parts : units
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), parts, dependencies: test_support),
    env: test_env,
    suite: 'runtime',
    timeout: 1200,
  )
endforeach
