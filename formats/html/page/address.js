// The address holds the whole state of the page, after its "#". Every control
// changes the address, and the page is then drawn from it. So a reload, the
// Back button and a link that was sent all give the same view.

/** The parts of the address that belong to the panel of a file, and those that belong to one view. */
const NO_PANEL = { file: "", with: "", "partners-sort": "", "partners-show": "", "commits-show": "" };
const NO_VIEW = { ...NO_PANEL, rows: "", columns: "", size: "", sort: "", show: "" };

/** @type {(name: string) => string} */
const setting = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** @type {(name: string, fallback: number) => number} */
const numberSetting = (name, fallback) => Math.max(0, Math.ceil(Number(setting(name)))) || fallback;

/** @type {(changes: Changes) => string} */
function addressWith(changes) {
  const settings = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") settings.delete(name);
    else settings.set(name, String(value));
  }
  return "#" + settings.toString().replaceAll("%2F", "/");
}

/**
 * Moves to another address. The reader stays where they are on the page,
 * unless it now shows something else.
 * @param {string} address
 * @param {boolean} [replace] Whether Back should skip the present address.
 */
function go(address, replace = false) {
  const subject = () => JSON.stringify(["repo", "view", "rows", "columns"].map(setting));
  const before = subject();
  rememberPlace();
  if (replace) history.replaceState(history.state, "", address);
  else history.pushState(history.state, "", address);
  render(subject() === before ? null : 0);
}

function rememberPlace() {
  history.replaceState({ scrollY }, "");
}

/**
 * Returns a link that changes parts of the address.
 * @param {Changes} changes
 * @param {object} properties
 * @param {...(Node | string)} children
 */
function link(changes, properties, ...children) {
  const node = element("a", { href: addressWith(changes), ...properties }, ...children);
  node.dataset.changes = JSON.stringify(changes);
  return node;
}

/**
 * Follows a click on a link. The browser follows one that leads to another page.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const node = /** @type {Element} */ (event.target).closest("a");
  const address = node?.getAttribute("href");
  const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!node || elsewhere) return;
  if (!address?.startsWith("#")) return rememberPlace();
  event.preventDefault();
  // The address may have changed since the link was drawn.
  go(node.dataset.changes ? addressWith(JSON.parse(node.dataset.changes)) : address);
}

/**
 * Returns what tells a control apart across a redrawing: its id, or the changes that it makes.
 * @type {(node: Element | null) => string}
 */
const identityOf = (node) => node?.id || node?.getAttribute("data-changes") || "";

/**
 * Focuses the link with an identity, or else a chart, or else the first link.
 * @type {(parent: HTMLElement, identity: string | undefined) => void}
 */
function refocus(parent, identity) {
  const links = [...parent.querySelectorAll("a")];
  const same = links.find((node) => identityOf(node) === identity);
  (same ?? links.find((node) => node.getAttribute("tabindex") === "0") ?? links[0])?.focus({ preventScroll: true });
}

/**
 * Replaces what an element holds, without losing the focus.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
function redraw(parent, children) {
  const focused = document.activeElement;
  const hadFocus = parent.contains(focused);
  parent.replaceChildren(...children);
  if (hadFocus) refocus(parent, identityOf(focused));
}
