project(
  'iflame',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=2', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DIFLAME_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-fno-math-errno',
    '-Wconversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

# Includes name their folder: "post/model/profile.h".
project_root = include_directories('.')

# Where the files that the wrapper links are installed, relative to the prefix.
runtime_install_dir = get_option('libdir') / 'iflame'

subdir('runtime')
subdir('wrapper')
if get_option('report')
  subdir('symbolizer')
  subdir('post')
  subdir('docs/man')
  subdir('scripts/completion')
  subdir('tests')
endif
