// Colours the comments, literals and keywords of C and C++.

import { make } from '../../core/dom.js';

const C_KEYWORDS = new Set(
  `alignas alignof asm auto bool break case catch char class co_await co_return co_yield const constexpr continue
  decltype default delete do double else enum explicit extern false float for friend goto if inline int long namespace
  new noexcept nullptr operator override private protected public register return short signed sizeof static struct
  switch template this throw true try typedef typename union unsigned using virtual void volatile while`.split(/\s+/),
);

const C_TOKENS = /(\/\/.*|\/\*.*?(?:\*\/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])+'|\b\d[\w.']*)|(^\s*#\s*\w+|\w+)/g;
const LONGEST_SHOWN_LINE = 500;
const COMMENT_START = '/*';

export class SourceText {
  /** @param {string} text */
  constructor(text) {
    this.lines = text.replace(/^\ufeff|\r?\n$/g, '').split(/\r?\n/);
    /** For each line as far as one was needed, whether it starts within a comment. */
    this.inComment = [false];
  }

  /** @param {number} index gives the line, after the start of a comment if it is within one */
  opened(index) {
    return (this.inComment[index] ? `${COMMENT_START} ` : '') + this.lines[index].slice(0, LONGEST_SHOWN_LINE);
  }

  /** @param {number} index from 0 */
  highlight(index) {
    for (let at = this.inComment.length - 1; at < index; at++) {
      const line = this.opened(at);
      const last = line.includes(COMMENT_START) ? [...line.matchAll(C_TOKENS)].pop()?.[1] : '';
      this.inComment.push(Boolean(last?.startsWith(COMMENT_START) && !last.slice(2).endsWith('*/')));
    }
    const line = this.opened(index);
    let done = this.inComment[index] ? COMMENT_START.length + 1 : 0;
    /** @type {(Node | string)[]} */
    const parts = [];
    for (const { 0: token, 1: comment, 2: literal, index: start = 0 } of line.matchAll(C_TOKENS)) {
      if (!comment && !literal && !C_KEYWORDS.has(token) && !token.includes('#')) continue;
      const className = comment ? 'comment' : literal ? 'literal' : 'keyword';
      parts.push(line.slice(done, start), make('span', { className }, token.slice(Math.max(0, done - start))));
      done = start + token.length;
    }
    return [...parts, line.slice(done), this.lines[index].length > LONGEST_SHOWN_LINE ? '…' : ''];
  }
}
