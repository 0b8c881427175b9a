install_headers('iflame.h')
# The wrapper in a build folder looks for it here.
iflame_header = import('fs').copyfile('iflame.h')

# For programs that include the header and are also built without iflame: it needs no library then.
import('pkgconfig').generate(
  name: 'iflame',
  description: 'Header for programs profiled with iflame',
  variables: ['runtimedir=${prefix}' / runtime_install_dir, 'cc=${bindir}/iflame-cc', 'cxx=${bindir}/iflame-c++',
    'fc=${bindir}/iflame-fortran'],
)
