// Paths are relative to the project's root, where `npm run lint` starts eslint so that it reaches the tests too.

import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    rules: {
      curly: ['error', 'multi-line'],
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'max-lines-per-function': ['error', 80],
      'no-eval': 'error',
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: 'Names come from profiled programs and must stay text: use textContent.',
        })),
      ],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  { files: ['post/**/*.js'], languageOptions: { ecmaVersion: 2020, globals: globals.browser } },
  // A test also holds functions that it runs in the page.
  { files: ['tests/**/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    // Duktape runs this one, and knows only ECMAScript 5.
    files: ['tests/bench/mix.js'],
    languageOptions: { ecmaVersion: 5, sourceType: 'script', globals: { scale: 'readonly' } },
    rules: { 'no-var': 'off', 'no-unused-vars': ['error', { caughtErrors: 'none' }] },
  },
];
