foreach name : ['demangle', 'lookup', 'search']
  test(
    name,
    executable('test-' + name, name + '.c', 'program.c', dependencies: [symbolizer, test_support]),
    env: test_env,
    suite: 'symbolizer',
    timeout: 600,
  )
endforeach
