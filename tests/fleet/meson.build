if not curl.found()
  test('fleet', skip, args: 'a build with libcurl', suite: 'fleet')
  subdir_done()
endif

fleet_test_support = static_library(
  'fleet-test-support',
  'relay.c',
  'server.c',
  'traces.c',
  dependencies: [commands, test_support],
)

foreach name : ['access', 'exact', 'layout', 'pull', 'versions']
  test(
    'fleet_' + name,
    executable(
      'test_fleet_' + name,
      name + '.c',
      link_with: fleet_test_support,
      dependencies: [fleet, test_support],
    ),
    env: test_env,
    suite: name == 'exact' ? ['fleet', 'slow'] : 'fleet',
    timeout: 600,
  )
endforeach
