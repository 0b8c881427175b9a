foreach name : ['facts', 'format', 'round_trip']
  test(
    'saved_' + name,
    executable('test_saved_' + name, name + '.c', link_with: reader_test_support, dependencies: [report, test_support]),
    env: test_env,
    suite: name == 'format' ? ['saved', 'reader'] : 'saved',
    timeout: 300,
  )
endforeach

test('diff-browser', node, args: [node_args, files('test_diff_browser.js')], env: test_env, suite: ['saved', 'browser'], timeout: 300)
test('diff-browser-firefox', node, args: [node_args, files('test_diff_browser.js')], suite: ['saved'] + firefox_suites, kwargs: firefox_test)
