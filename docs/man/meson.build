scdoc = find_program('scdoc', native: true, required: get_option('man'))
if not scdoc.found()
  subdir_done()
endif

foreach page : ['iflame-add-compiler.1', 'iflame-cc.1', 'iflame-ctl.1', 'iflame-fleet.1', 'iflame-report.1', 'iflame.3', 'iflame.7']
  custom_target(
    input: page + '.scd',
    output: page,
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
foreach link : ['iflame-c++.1', 'iflame-fortran.1']
  install_symlink(link, pointing_to: 'iflame-cc.1', install_dir: get_option('mandir') / 'man1')
endforeach
