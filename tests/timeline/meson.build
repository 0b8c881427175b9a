loaded = static_library('test-loaded', 'loaded.c', '../reader/exercise.c', dependencies: [commands, test_support])

foreach name : ['breakdowns', 'chunks', 'events', 'from_to', 'history', 'sample_sites', 'slowest']
  program = executable('test-' + name, name + '.c', link_with: [loaded, runs], dependencies: [commands, test_support])
  has_clock_tests = name not in ['chunks', 'history', 'sample_sites']
  test(
    name,
    program,
    args: has_clock_tests ? '--no-clock' : [],
    env: test_env,
    suite: name == 'events' ? ['timeline', 'slow'] : 'timeline',
    timeout: 1200,
  )
  if has_clock_tests
    test(name + '-clock', program, suite: ['timeline', 'clock'], kwargs: clock_test)
  endif
endforeach
