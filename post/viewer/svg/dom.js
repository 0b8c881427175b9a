// Small helpers over the document. Text only ever goes in as text.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the picture has no element "${id}"`);
  return element;
}

/**
 * @param {string} namespace
 * @returns {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => Element}
 */
function maker(namespace) {
  return (tag, attributes, ...children) => {
    const element = document.createElementNS(namespace, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    element.append(...children);
    return element;
  };
}

export const svg = maker('http://www.w3.org/2000/svg');
export const html = maker('http://www.w3.org/1999/xhtml');

/**
 * @param {Element} parent
 * @param {Iterable<Node>} children which may be too many to pass as arguments
 */
export function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.textContent = '';
  parent.append(fragment);
}
