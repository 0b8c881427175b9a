# A pass is built from a kit, here and by iflame-add-compiler alike. The kit holds the code that knows no compiler as
# one object, all of gcc/*.cpp and all of llvm/*.cpp as one source file each, and the script that joins them.
# So within each of those two folders, names in unnamed namespaces must differ from file to file.
has_passes = false
pass_option = get_option('pass').require(has_trampolines and host_machine.endian() == 'little',
  error_message: 'the passes are for x86-64 and aarch64')
pass_option = pass_option.require(demangler.found(), error_message: 'the passes need libiberty')
xxhash_headers = dependency('libxxhash', required: pass_option)
if not xxhash_headers.found() or not add_languages('cpp', native: false, required: pass_option)
  if pass_option.allowed()
    warning('programs will use the slow hooks: the passes need g++ and xxHash')
  endif
  subdir_done()
endif
has_passes = true
cxx = meson.get_compiler('cpp')
pass_install_dir = runtime_install_dir / 'pass'
pass_warnings = ['-Wall', '-Wextra', '-Wconversion', '-Wshadow']

shared_archive = static_library(
  'shared',
  'body.cpp',
  'descriptors.cpp',
  'function.cpp',
  'landings.cpp',
  'layout.cpp',
  'machine.cpp',
  'machine_aarch64.cpp',
  'machine_x86_64.cpp',
  'planning.cpp',
  'reach.cpp',
  files('../settings/exclusions.c', '../settings/selection.c', '../support/path.c', '../support/text.c'),
  files('../../symbolizer/left_out.c', '../../symbolizer/names/fortran.c', '../../symbolizer/names/name_key.c'),
  files('../../symbolizer/names/demangle.c', '../../symbolizer/names/plain_mangling.c'),
  pic: true,
  c_args: ['-DIFLAME_CAN_DEMANGLE=1', '-fno-lto'],
  cpp_args: ['-fno-rtti', '-fno-exceptions', '-fno-lto', pass_warnings],
  dependencies: [demangler, xxhash_headers.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  include_directories: project_root,
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'cpp_std=gnu++17', 'debug=false'],
)

# Most other linker options are not valid in a partial link.
library_paths = []
foreach option : get_option('cpp_link_args')
  library_paths += option.startswith('-L') or option.startswith('--sysroot=') ? [option] : []
endforeach

# With the libraries inside, adding a compiler needs none of them.
shared_object = custom_target(
  input: shared_archive,
  output: 'shared.o',
  command: [
    cxx.cmd_array(), library_paths, '-r', '-nostdlib', '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT@', '-Wl,--no-whole-archive', '-liberty',
  ],
  install: true,
  install_dir: pass_install_dir,
)

build_script = fs.copyfile('kit/build.sh', 'build.sh', install: true, install_dir: pass_install_dir)
install_data('kit/find_compilers.sh', install_dir: pass_install_dir)

packed_sources = {}
foreach family, name : {'gcc': 'gcc', 'clang': 'llvm'}
  if fs.is_dir(name)
    packed_sources += {family: custom_target(
      input: [shared_object, build_script],
      output: [name + '.cpp', name + '.stamp'],
      depfile: name + '.d',
      command: [find_program('kit/pack.sh'), name, '@OUTDIR@', '@SOURCE_ROOT@', '@BUILD_ROOT@'],
      install: true,
      install_dir: pass_install_dir,
    )}
  endif
endforeach

# The compilers that a cross build's passes would be for are on another machine.
if meson.is_cross_build()
  subdir_done()
endif

is_search = get_option('compilers') == ['all']
compilers = get_option('compilers')
if is_search
  compilers = run_command('kit/find_compilers.sh', check: true).stdout().strip().split('\n')
  compilers += cc.cmd_array()[-1]
endif

is_strict = pass_option.enabled() or get_option('werror')
pass_cxx = cxx.cmd_array() + get_option('cpp_args') + pass_warnings + (get_option('werror') ? ['-Werror'] : [])
passes = {}
foreach compiler : compilers
  inspection = run_command('kit/build.sh', 'name', compiler, check: false)
  name = inspection.stdout().strip()
  if inspection.returncode() != 0
    assert(is_search, inspection.stderr().strip())
    message('No pass:', inspection.stderr().strip())
  elif name not in passes and name.split('-')[0] in packed_sources
    passes += {name: compiler}
    custom_target(
      input: [packed_sources[name.split('-')[0]], shared_object],
      output: name,
      command: ['sh', build_script, is_strict ? 'build' : 'try', '@OUTPUT@', ' '.join(pass_cxx), compiler],
      install: true,
      install_dir: pass_install_dir,
    )
  endif
endforeach

summary(passes, section: 'Passes')
if is_search and passes.keys().length() == 0
  assert(not pass_option.enabled(), 'no compiler has the headers that a pass needs')
  warning('programs will use the slow hooks: no compiler has the headers that a pass needs')
endif
