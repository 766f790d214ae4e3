// Drawing the page from its address, and wiring the controls to the address.

/** @type {PageData} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/**
 * What is on the screen: the repository, which is null for the list, and the address that its view was drawn from.
 * @type {{summary?: RepoSummary | null, repo?: Promise<Repo>, view?: string}}
 */
const drawn = {};

/** Returns the address without the panel's part, since the view behind a panel does not depend on it. */
const viewAddress = () => addressWith(NO_PANEL);

/**
 * Shows a message above the view, once.
 * @param {string} text
 * @param {string} [kind]
 */
function warn(text, kind = "trouble") {
  const message = text.split("\n").map(visible).join("\n");
  const notices = byId("notices");
  if ([...notices.children].some((notice) => notice.textContent === message)) return;
  notices.append(element("p", { className: `notice ${kind}` }, message));
}

/** Returns the repository that the address names, or null for the list. */
function chosenRepo() {
  const { repos } = report;
  const name = setting("repo");
  if (name) return repos.find((repo) => repo.name === name && !repo.page) ?? null;
  return repos.length === 1 && !repos[0].page ? repos[0] : null;
}

/**
 * Draws what the address says.
 * @param {number | null} scrollTop Where to scroll to, if anywhere.
 */
async function render(scrollTop) {
  document.body.ariaBusy = "true";
  const summary = chosenRepo();
  const arrived = summary !== drawn.summary;
  if (arrived) {
    drawn.summary = summary;
    drawn.repo = summary?.detail ? unpack(summary, summary.detail) : undefined;
    drawn.view = undefined;
  }
  const repo = await drawn.repo;
  if (summary !== drawn.summary) return;

  const view = viewAddress();
  if (view !== drawn.view) {
    if (!drawn.view) drawHeading(summary, repo);
    drawn.view = "drawing";
    await drawBody(summary, repo);
    if (view !== viewAddress()) return;
    drawn.view = view;
  }
  if (arrived) byId("title").focus({ preventScroll: true });
  if (scrollTop !== null) scrollTo(0, scrollTop);
  drawPanel(repo);
  document.body.ariaBusy = "false";
}

/** @type {(summary: RepoSummary | null, repo: Repo | undefined) => void} */
function drawHeading(summary, repo) {
  const title = summary ? visible(summary.name) : "Repositories";
  document.title = `${title} · Tandem`;
  byId("title").textContent = title;
  byId("home").hidden = !summary || (report.repos.length === 1 && !report.index);
  byId("view").replaceChildren();
  if (summary) drawFacts(summary, repo);
}

/** @type {(summary: RepoSummary | null, repo: Repo | undefined) => Promise<void>} */
async function drawBody(summary, repo) {
  byId("notices").replaceChildren();
  if (!summary) {
    if (setting("repo")) warn(`This report has no repository "${setting("repo")}".`);
    byId("view").dataset.view = "repositories";
    return drawOverview(report.repos);
  }
  if (summary.error) warn(describeTrouble(summary));
  if (repo) return drawView(repo);
  if (!summary.error) warn("No commit was counted, so there is nothing to show.", "hint");
  byId("toolbar").hidden = true;
  byId("controls").hidden = true;
}

function wireControls() {
  // Back undoes a whole search or number, not each key of it.
  byId("search").oninput = () => {
    const search = control("search").value;
    const lists = ["repositories", "pairs", "files"].includes(byId("view").dataset.view ?? "");
    if (lists) go(addressWith({ search, show: "" }), Boolean(setting("search")));
    else go(addressWith({ ...NO_VIEW, search, view: "files" }));
  };
  byId("search").onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    byId("view").querySelector("tbody")?.querySelector("a")?.click();
  };
  byId("least").oninput = () => go(addressWith({ least: control("least").value, show: "" }), Boolean(setting("least")));
  byId("period").onchange = () => go(addressWith({ period: control("period").value, show: "" }));
  for (const id of CHECKBOXES) {
    byId(id).onchange = () => go(addressWith({ [id]: control(id).checked ? "true" : "", show: "" }));
  }

  const panel = byId("panel");
  const dismiss = () => go(addressWith(NO_PANEL));
  byId("close").onclick = dismiss;
  panel.oncancel = dismiss;
  panel.onclick = (event) => {
    if (event.target === panel && event.clientX < panel.getBoundingClientRect().left) dismiss();
  };
}

function wireTheme() {
  const { style } = document.documentElement;
  /** @param {(storage: Storage) => void} use */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // A browser may refuse storage to a file. The choice then lasts until the page is closed.
    }
  }
  withStorage((storage) => (style.colorScheme = storage.getItem("tandem-theme") ?? ""));
  byId("theme").onclick = () => {
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
    withStorage((storage) => storage.setItem("tandem-theme", style.colorScheme));
  };
}

function start() {
  byId("version").textContent = report.version;
  byId("licence").textContent = byId("d3-licence").textContent;
  byId("home").setAttribute("href", report.index || "#");
  wireTheme();
  wireControls();
  addEventListener("unhandledrejection", (event) => {
    warn(`This report cannot be shown (${event.reason}). Try a newer browser, or make it again.`);
  });

  const restore = () => render(history.state?.scrollY ?? 0);
  history.scrollRestoration = "manual";
  addEventListener("popstate", restore);
  addEventListener("click", followLink);
  let scrolling = 0;
  addEventListener("scroll", () => {
    // Browsers limit how often a page may write to its history.
    clearTimeout(scrolling);
    scrolling = setTimeout(rememberPlace, 150);
  });

  let width = innerWidth;
  addEventListener("resize", () => {
    // Only the graph is drawn for one width. A phone's keyboard changes only the height.
    if (width === innerWidth || !byId("graph")) return;
    width = innerWidth;
    drawn.view = "resized";
    render(null);
  });
  restore();
}
