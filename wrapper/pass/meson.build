# A pass runs inside the compiler, so it is built for this machine even when the rest is for another.
passes = []
pass_option = get_option('pass').require(has_trampolines and host_machine.endian() == 'little',
  error_message: 'the pass is for x86-64 and aarch64')
gcc_program = find_program(cc.get_id() == 'gcc' ? cc.cmd_array()[-1] : 'gcc', native: true, required: pass_option)
if not gcc_program.found() or (meson.is_cross_build() and cc.get_id() != 'gcc')
  subdir_done()
endif

gcc_headers = run_command(gcc_program, '-print-file-name=plugin', check: true).stdout().strip() / 'include'
gcc_version = run_command(gcc_program, '-dumpfullversion', check: false).stdout().strip()
pass_option = pass_option.require(fs.exists(gcc_headers / 'gcc-plugin.h') and gcc_version.version_compare('>=12'),
  error_message: 'the pass needs gcc 12 or later with its plugin headers, as in gcc-12-plugin-dev')
if not pass_option.allowed() or not add_languages('c', 'cpp', native: true, required: pass_option)
  warning('programs that gcc builds will use the slow hooks: the pass needs g++ and the plugin headers of gcc')
  subdir_done()
endif

native_demangler = meson.get_compiler('c', native: true).find_library('iberty',
  has_headers: 'libiberty/demangle.h', required: pass_option)
xxhash_headers = dependency('libxxhash', native: true, required: pass_option)
if not native_demangler.found() or not xxhash_headers.found()
  subdir_done()
endif

gcc_plugin = shared_module(
  'plugin',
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
  'selection.c',
  'gcc/assembly.cpp',
  'gcc/callees.cpp',
  'gcc/frames.cpp',
  'gcc/inlining.cpp',
  'gcc/loops.cpp',
  'gcc/lowering.cpp',
  'gcc/markers.cpp',
  'gcc/marking.cpp',
  'gcc/plugin.cpp',
  'gcc/tail_calls.cpp',
  files('../exclusions.c', '../path.c', '../text.c', '../tokens.c'),
  files('../../symbolizer/demangle.c', '../../symbolizer/name_key.c'),
  name_prefix: '',
  native: true,
  c_args: ['-D_GNU_SOURCE', '-DIFLAME_CAN_DEMANGLE=1'],
  cpp_args: ['-fno-rtti', '-isystem', gcc_headers, '-Wconversion', '-Wshadow'],
  link_args: '-Wl,--exclude-libs,ALL', # gcc has a libiberty of its own
  dependencies: [native_demangler, xxhash_headers.partial_dependency(compile_args: true)],
  gnu_symbol_visibility: 'hidden',
  include_directories: project_root,
  override_options: ['b_sanitize=none', 'b_lto=false', 'cpp_std=gnu++17', 'debug=false'],
)

# In a cross build, meson installs nothing that it has compiled for this machine.
passes += custom_target(
  input: gcc_plugin,
  output: 'iflame_gcc.so',
  command: ['install', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: runtime_target_dir,
)

# What tells the one gcc that the plugin fits from all others.
gcc_identity = [gcc_version]
foreach line : run_command(gcc_program, '-v', env: {'LC_ALL': 'C'}, check: true).stderr().split('\n')
  gcc_identity += line.startswith('Configured with: ') ? [line.replace('Configured with: ', '')] : []
endforeach
configure_file(
  input: '../../runtime/link/lines.in',
  output: 'iflame_gcc.fits',
  configuration: {'lines': '\n'.join(gcc_identity)},
  install_dir: runtime_target_dir,
)
