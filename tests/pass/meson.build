foreach name : ['brief_times', 'compiling', 'random']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: test_support, link_with: toolchains),
    env: test_env,
    suite: 'pass',
    timeout: 1200,
  )
endforeach
