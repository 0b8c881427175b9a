import_test_support = static_library(
  'import-test-support',
  'checks.c',
  '../reader/exercise.c',
  dependencies: [commands, test_support],
)

foreach name : ['folded', 'foreign', 'inputs', 'java', 'perf_script']
  test(
    'import-' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: import_test_support, dependencies: [commands, test_support]),
    env: test_env,
    suite: name == 'inputs' ? ['import', 'slow'] : 'import',
    timeout: 300,
  )
endforeach

foreach name : ['public_files', 'real_perf']
  test('import-' + name, files(name + '.sh'), env: test_env, suite: 'import', timeout: 300)
endforeach
