// Builds HTML elements, in a page or within an SVG file. Texts only ever become text nodes.

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/** @type {<Made extends Element>(element: Made, attributes: Record<string, string | number | boolean>) => Made} */
export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @type {<Made extends HTMLElement>(element: Made, property: string, value: string) => Made} */
export function withStyle(element, property, value) {
  element.style.setProperty(property, value);
  return element;
}

/**
 * Replaces the children unless they would look the same, so that new data does not swallow a click or end a
 * selection of text. What a child's handlers do must follow from how it looks.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function updateChildren(parent, children) {
  const old = parent.childNodes;
  if (old.length !== children.length) parent.replaceChildren(...children);
  else children.forEach((child, i) => child.isEqualNode(old[i]) || old[i].replaceWith(child));
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
