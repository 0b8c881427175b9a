fs.copyfile('c++config.h', install: true, install_dir: runtime_install_dir / 'no_pass/bits')
