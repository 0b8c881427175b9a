# Completion for bash and zsh. It is made by running the commands, which a cross build may be unable to do.
if not meson.can_run_host_binaries()
  subdir_done()
endif

bash_folder = get_option('datadir') / 'bash-completion/completions'
zsh_folder = get_option('datadir') / get_option('zsh_completion_dir')
other_wrappers = ['iflame-c++', 'iflame-fortran']

foreach name, arguments : {
  'iflame-cc': ['--iflame-help', other_wrappers],
  'iflame-ctl': ['--help'],
  'iflame-fleet': ['--help'],
  'iflame-report': ['--help'],
}
  foreach shell, place : name in programs ? {'bash': [name, bash_folder], 'zsh': ['_' + name, zsh_folder]} : {}
    custom_target(
      f'@name@ completion for @shell@',
      output: place[0],
      command: [find_program('generate.sh'), shell, programs[name], arguments],
      depend_files: ['read_help.awk', shell + '.awk'],
      capture: true,
      install: true,
      install_dir: place[1],
    )
  endforeach
endforeach

# bash looks for a file that is named after the command.
foreach name : other_wrappers
  install_symlink(name, pointing_to: 'iflame-cc', install_dir: bash_folder)
endforeach
