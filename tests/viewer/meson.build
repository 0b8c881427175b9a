foreach name : ['label', 'layout', 'text', 'totals']
  test(
    'svg-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'sample.c', dependencies: [commands, test_support]),
    env: test_env,
    suite: 'viewer',
    timeout: 120,
  )
endforeach

# Each script with its other suites. They need the packages that scripts/npm.sh installs, and some need a browser.
scripts = {
  'svg-browser': ['test_browser.js', ['browser', 'slow']],
  'svg-page': ['test_svg_page.js', ['browser', 'slow']],
  'html-model': ['test_html_model.js', []],
  'html-browser': ['test_html_browser.js', ['browser', 'slow']],
  'html-navigation': ['test_navigation.js', ['browser', 'slow']],
  'html-neighbours': ['test_neighbours.js', []],
  'html-timeline': ['test_timeline.js', ['browser', 'slow']],
  'serve': ['test_serve.js', []],
  'html-memory': ['test_memory.js', ['browser']],
  'html-live': ['test_live.js', ['browser', 'slow']],
  'html-live-changes': ['test_live_changes.js', ['browser', 'slow']],
  'html-range-waits': ['test_range_waits.js', []],
  'html-timeline-room': ['test_timeline_room.js', ['browser']],
}
foreach name, script : scripts
  suites = ['viewer'] + script[1]
  if name in ['serve', 'html-memory', 'html-live', 'html-live-changes'] and not microhttpd.found()
    test(name, skip, args: 'a build with libmicrohttpd', suite: suites)
  else
    test(name, node, args: [node_args, files(script[0])], env: test_env, suite: suites, timeout: 600)
    if 'browser' in suites
      is_usual = name in ['svg-page', 'html-browser', 'html-timeline']
      suites = ['viewer'] + firefox_suites + (is_usual ? [] : ['thorough'])
      test(name + '-firefox', node, args: [node_args, files(script[0])], suite: suites, kwargs: firefox_test)
    endif
  endif
endforeach
