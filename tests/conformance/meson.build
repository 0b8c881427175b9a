conformance_cases = static_library('test-cases', 'cases.c', dependencies: test_support)
conformance = executable('test_conformance', 'test_conformance.c', dependencies: test_support, link_with: conformance_cases)

foreach c, cxx : {'gcc': 'g++', 'clang': 'clang++', 'clang-19': 'clang++-19'}
  test(
    c,
    find_program('env'),
    # Debian lets only one version of libomp be installed, and clang 19 can link that of clang 14.
    args: ['TEST_CC=' + c, 'TEST_CXX=' + cxx, 'LIBRARY_PATH=/usr/lib/llvm-14/lib', conformance],
    env: test_env,
    suite: ['conformance', 'slow'],
    timeout: 900,
  )
endforeach

test(
  'called-hooks',
  find_program('env'),
  args: ['TEST_CC=gcc', 'TEST_CXX=g++', 'TEST_WITHOUT_PASS=1', conformance],
  env: test_env,
  suite: ['conformance', 'slow'],
  timeout: 900,
)
