// Wording, and the only ways that text enters the page: never as markup.

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {string} tag
 * @param {object} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** @type {(...children: (Node | string)[]) => HTMLElement} */
const note = (...children) => element("p", { className: "note" }, ...children);

/** @type {(...children: (Node | string)[]) => HTMLElement} */
const empty = (...children) => element("p", { className: "empty" }, ...children);

/**
 * Returns a line of text that opens to show a list of details.
 * @type {(text: string, details: string[]) => HTMLElement}
 */
const explain = (text, details) =>
  element(
    "details",
    { className: "explained" },
    element("summary", {}, text),
    element("ul", {}, ...details.map((detail) => element("li", {}, detail))),
  );

/** @type {(title: string, ...children: (Node | string)[]) => HTMLElement} */
const card = (title, ...children) => element("section", { className: "card" }, element("h2", {}, title), ...children);

/** @type {(text: string, className?: string) => HTMLElement} */
const tag = (text, className = "") => element("span", { className: `tag ${className}` }, visible(text));

/** @type {(n: number) => string} */
const number = d3.format(",d");

/** @type {(plural: string) => string} */
const singular = (plural) => plural.replace(/ies$/, "y").replace(/s$/, "");

/** @type {(n: number, plural: string) => string} */
const count = (n, plural) => `${number(n)} ${n === 1 ? singular(plural) : plural}`;

/** @type {(text: string) => string} */
const capital = (text) => text[0].toUpperCase() + text.slice(1);

/**
 * Spells out the characters that would hide or would reorder their neighbours.
 * @type {(text: string) => string}
 */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

/**
 * Returns a path's folder with its final slash, or nothing at the root.
 * @type {(path: string) => string}
 */
const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/** @type {(path: string) => string} */
const nameOf = (path) => path.slice(folderOf(path).length);

/**
 * Removes what a search ignores: case, accents and Unicode form.
 * @type {(text: string) => string}
 */
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();

/** @type {(query: string) => string[]} */
const wordsOf = (query) => fold(query).split(/\s+/).filter(Boolean);

/** @type {(text: string, words: string[]) => boolean} */
function hasAll(text, words) {
  const folded = words.length > 0 ? fold(text) : text;
  return words.every((word) => folded.includes(word));
}

/**
 * Returns text that may wrap after each slash.
 * @type {(path: string) => (Node | string)[]}
 */
const breakable = (path) =>
  visible(path)
    .split(/(?<=\/)/)
    .flatMap((part) => [part, element("wbr", {})]);

/** The name of the files at the root, which as a component are ".". */
const TOP_LEVEL = "top-level files";

/**
 * Returns a path with its folder in a quieter colour.
 * @type {(path: string) => (Node | string)[]}
 */
const pathText = (path) => [
  element("span", { className: "muted" }, ...breakable(folderOf(path))),
  path === "." ? TOP_LEVEL : visible(nameOf(path)),
];

/** @type {(file: Entry) => HTMLElement} */
function fileLink(file) {
  const className = file.deleted ? "path deleted" : "path";
  return link({ ...NO_PANEL, file: file.name }, { className }, ...pathText(file.name));
}

/**
 * Returns a bar and a percentage, rounded down so that 100% means always.
 * @type {(part: number, whole: number) => HTMLElement}
 */
const share = (part, whole) =>
  element(
    "span",
    { className: "share" },
    element("span", { className: "meter" }, element("i", { style: `width:${(100 * part) / whole}%` })),
    element("span", {}, part * 100 < whole ? "<1%" : `${Math.floor((100 * part) / whole)}%`),
  );
