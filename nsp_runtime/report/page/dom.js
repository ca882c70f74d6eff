// DOM helpers. User-supplied text is only ever inserted as a text node or an attribute value.

const getElement = (id) => document.getElementById(id);

// A function in `attributes` is registered as an event listener.
function populateElement(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

const createHtml = (tag, attributes = {}, ...children) =>
  populateElement(document.createElement(tag), attributes, ...children);

const createSvg = (tag, attributes = {}, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);

// For charts and cell diagrams, which the payload holds as SVG source.
const parseSvg = (source) => new DOMParser().parseFromString(source, "image/svg+xml").documentElement;

// Each fact has a `title`, a `text` and optionally a `url`.
function renderFacts(facts) {
  return facts.flatMap(({ title, text, url }) => [
    createHtml("dt", {}, title),
    createHtml("dd", {}, url ? createHtml("a", { href: url, target: "_blank", rel: "noreferrer" }, text) : text),
  ]);
}

const formatInteger = (number) => number.toLocaleString("en-US");
const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;
// `start` is zero-based and `end` exclusive; the text is one-based and inclusive.
const formatRange = ({ start, end }) => `${formatInteger(start + 1)}–${formatInteger(end)}`;
const clamp = (value, minimum, maximum) => Math.max(minimum, Math.min(maximum, value));
