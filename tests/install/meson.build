foreach name : ['c_libraries', 'compilers', 'cross', 'package', 'release']
  test(
    name,
    executable('test_' + name, name + '.c', dependencies: test_support, link_with: [conformance_cases, toolchains]),
    env: test_env,
    suite: ['install', 'slow'],
    priority: 1, # they are the longest
    timeout: 1200,
  )
endforeach

test('completion', executable('test_completion', 'completion.c', dependencies: test_support), env: test_env, suite: 'install')
