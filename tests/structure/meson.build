foreach name : ['layout', 'symbols']
  test(
    name,
    executable('test-' + name, name + '.c', 'permissions.c', dependencies: test_support),
    env: test_env,
    suite: 'structure',
  )
endforeach
