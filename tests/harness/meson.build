executable('endings', 'endings.c', dependencies: test_support)

test(
  'verdicts',
  executable('test_verdicts', 'test_verdicts.c', dependencies: test_support),
  env: test_env,
  suite: 'harness',
  timeout: 300,
)
