foreach name : ['c_libraries', 'compilers', 'cross', 'release']
  test(
    name,
    executable('test_' + name, name + '.c', dependencies: test_support, link_with: [conformance_cases, toolchains]),
    env: test_env,
    suite: ['install', 'slow'],
    priority: 1, # they are the longest
    timeout: 1200,
  )
endforeach
