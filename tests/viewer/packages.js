// The npm packages are installed beside the viewer, where an `import` in a test would not look for them.

import { createRequire } from 'node:module';

export const requirePackage = createRequire(new URL('../../post/viewer/package.json', import.meta.url));
