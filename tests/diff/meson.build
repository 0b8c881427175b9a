foreach name : ['command', 'matching', 'statistics']
  test(
    'diff-' + name,
    executable('test-diff-' + name, name + '.c', dependencies: [commands, test_support]),
    env: test_env,
    suite: name == 'statistics' ? ['diff', 'workloads'] : 'diff',
    timeout: 1200,
  )
endforeach
