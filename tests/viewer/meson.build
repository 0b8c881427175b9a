foreach name : ['label', 'layout', 'text']
  test(
    'svg-' + name,
    executable('test_' + name, 'test_' + name + '.c', 'sample.c', dependencies: [post, test_support]),
    env: test_env,
    suite: 'viewer',
    timeout: 120,
  )
endforeach
