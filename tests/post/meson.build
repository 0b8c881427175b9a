post_test_support = static_library('post-test-support', 'sample.c', dependencies: [commands, test_support])

other_suites = {'sampled_views': ['slow', 'workloads'], 'secrets': ['slow'], 'shares': ['workloads']}

foreach name : ['support', 'shape', 'properties', 'writers', 'shares', 'join', 'command', 'views', 'sampled_views', 'weights', 'secrets', 'bounds', 'listings', 'questions']
  test(
    name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      link_with: post_test_support,
      dependencies: [report, test_support],
    ),
    env: test_env,
    suite: ['post'] + other_suites.get(name, []),
    timeout: 300,
  )
endforeach
