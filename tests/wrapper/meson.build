toolchains = static_library('test-toolchains', 'toolchains.c', dependencies: test_support)

foreach name : ['build_systems', 'called_hooks', 'commands', 'cxx', 'exclusions', 'googletest', 'linking']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: test_support, link_with: toolchains),
    env: test_env,
    suite: name == 'called_hooks' ? 'wrapper' : ['wrapper', 'slow'],
    timeout: 1200,
  )
endforeach
