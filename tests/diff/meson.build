foreach name : ['command', 'limits', 'matching', 'merged_regions', 'reading', 'statistics']
  program = executable('test-diff-' + name, name + '.c', dependencies: [commands, test_support])
  has_clock_tests = name == 'command'
  test(
    'diff-' + name,
    program,
    args: has_clock_tests ? '--no-clock' : [],
    env: test_env,
    suite: name == 'statistics' ? ['diff', 'workloads'] : 'diff',
    timeout: 1200,
  )
  if has_clock_tests
    test('diff-@0@-clock'.format(name), program, suite: ['diff', 'clock'], kwargs: clock_test)
  endif
endforeach

test('diff-pages', node, args: [node_args, files('test_pages.js')], env: test_env, suite: ['diff', 'browser'], timeout: 300)
