install_headers('iflame.h')
# The wrapper in a build folder looks for it here.
iflame_header = import('fs').copyfile('iflame.h')
