foreach name : ['label', 'layout', 'text']
  test(
    'svg-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'sample.c', dependencies: [commands, test_support]),
    env: test_env,
    suite: 'viewer',
    timeout: 120,
  )
endforeach

# Needs Chromium, and the packages that scripts/npm.sh installs.
node = find_program('node', required: get_option('tests'))
if node.found()
  test('svg-browser', node, args: files('test_browser.js'), env: test_env, suite: ['viewer', 'browser'], timeout: 300)
  test('html-model', node, args: files('test_html_model.js'), env: test_env, suite: 'viewer', timeout: 300)
  test('html-browser', node, args: files('test_html_browser.js'), env: test_env, suite: ['viewer', 'browser'], timeout: 600)
  test('html-timeline', node, args: files('test_timeline.js'), env: test_env, suite: ['viewer', 'browser'], timeout: 600)
  if microhttpd.found()
    test('serve', node, args: files('test_serve.js'), env: test_env, suite: 'viewer', timeout: 300)
    test('html-memory', node, args: files('test_memory.js'), env: test_env, suite: ['viewer', 'browser'], timeout: 600)
    test('html-live', node, args: files('test_live.js'), env: test_env, suite: ['viewer', 'browser'], timeout: 600)
  endif
endif
