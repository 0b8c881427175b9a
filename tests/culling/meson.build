foreach name, support : {'suggestions': post_test_support, 'rebuilds': toolchains}
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), link_with: support, dependencies: [commands, test_support]),
    env: test_env,
    suite: 'culling',
    timeout: 300,
  )
endforeach
