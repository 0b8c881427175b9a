program = executable('test_jobs', 'test_jobs.c', dependencies: [commands, test_support])
test('jobs', program, args: '--no-clock', env: test_env, suite: 'jobs', timeout: 300)
test('jobs-clock', program, suite: ['jobs', 'clock'], kwargs: clock_test)
