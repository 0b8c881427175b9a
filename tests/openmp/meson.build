test_openmp = executable('test_openmp', 'test_openmp.c', dependencies: test_support)
test('openmp', test_openmp, args: '--no-clock', env: test_env, suite: ['openmp', 'slow'], timeout: 600)
test('openmp-clock', test_openmp, suite: ['openmp', 'clock'], kwargs: clock_test)
