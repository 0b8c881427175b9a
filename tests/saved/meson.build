foreach name : ['facts', 'round_trip']
  test(
    'saved_' + name,
    executable('test_saved_' + name, name + '.c', dependencies: [post, test_support]),
    env: test_env,
    suite: 'saved',
    timeout: 300,
  )
endforeach
