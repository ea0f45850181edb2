// DOM helpers. Strings become text nodes, never markup.

const MESSAGE_DURATION_MS = 7000;

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function createHtml(tag, attributes = {}, ...children) {
  return populateElement(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function createSvg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return populateElement(element, attributes, children);
}

/**
 * Typed as an input element, whose properties include all that the page uses.
 * @param {string} id
 */
export function getElement(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function openDialog(id) {
  /** @type {HTMLDialogElement} */ (document.getElementById(id)).showModal();
}

/**
 * Joins the keys of `flags` whose value is true into a class attribute.
 * @param {Record<string, boolean>} flags
 */
export function joinClasses(flags) {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {boolean} isError
 */
function setMessage(text, isError) {
  const node = document.createTextNode(text);
  getElement("message").replaceChildren(...(text ? [node] : []));
  getElement("message").classList.toggle("error", isError);
  return node;
}

/**
 * Shows `text` over the pitch for `MESSAGE_DURATION_MS`.
 * @param {string} text
 */
export function showMessage(text) {
  const node = setMessage(text, false);
  setTimeout(() => node.remove(), MESSAGE_DURATION_MS);
}

/**
 * Shows `text` until it is clicked or replaced, so that a failed save cannot go unnoticed.
 * @param {string} text
 */
export function showError(text) {
  setMessage(text, true);
}
