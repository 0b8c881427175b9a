test(
  'jobs',
  executable('test_jobs', 'test_jobs.c', dependencies: [commands, test_support]),
  env: test_env,
  suite: 'jobs',
  timeout: 300,
)
