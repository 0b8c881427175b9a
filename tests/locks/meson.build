test('locks', executable('test_locks', 'test_locks.c', dependencies: test_support), env: test_env, suite: 'locks', timeout: 600)
test('locks-viewer', node, args: [node_args, files('test_viewer.js')], env: test_env, suite: ['locks', 'browser'], timeout: 600)
test('locks-viewer-firefox', node, args: [node_args, files('test_viewer.js')], suite: ['locks', 'thorough'] + firefox_suites, kwargs: firefox_test)
