loaded = static_library('test-loaded', 'loaded.c', '../reader/exercise.c', dependencies: [commands, test_support])

foreach name : ['chunks', 'events', 'slowest']
  test(
    name,
    executable('test-' + name, name + '.c', link_with: [loaded, runs], dependencies: [commands, test_support]),
    env: test_env,
    suite: 'timeline',
    timeout: 1200,
  )
endforeach
