test('manual', executable('test_manual', 'manual.c', dependencies: test_support), env: test_env, suite: 'docs', timeout: 120)
