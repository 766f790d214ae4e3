// The page of one repository: what was counted, its views and their controls.

const CHECKBOXES = ["cross", "living", "whole"];

/**
 * Undoes the packing of html.Repo.Detail.
 * @type {(summary: RepoSummary, detail: string) => Promise<Repo>}
 */
async function unpack(summary, detail) {
  const text = atob(detail);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  /** @type {PackedDetail} */
  const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  const files = packed.files.names.map((name, id) => ({
    id,
    name,
    folder: summary.components && name !== "." ? `${name}/` : folderOf(name),
    deleted: packed.files.deleted[id] === 1,
    oldNames: packed.files.oldNames[id] ?? [],
    owners: packed.files.owners[id] ?? [],
  }));
  return {
    summary,
    unit: summary.unit,
    noun: summary.components ? "components" : "files",
    files,
    byName: new Map(files.map((file) => [file.name, file])),
    dated: packed.history ? packed.history.dated : packed.tables.periods.some((period) => period.last),
    history: packed.history && unpackHistory(packed.history, files.length),
    tables: packed.tables,
  };
}

/**
 * Returns a period's counts, or nothing if the repository has no such period.
 * @type {(repo: Repo, name: string) => Counts | undefined}
 */
function countPeriod(repo, name) {
  const { history, tables } = repo;
  if (!history) {
    const period = tables.periods.find((p) => p.counts.name === name);
    return period && countTables(repo, period);
  }
  const span = spanOf(name, history.packed.asOf);
  const overlaps = span && repo.dated && span.from <= history.lastDay && span.to >= history.firstDay;
  return span && (overlaps || periodsOf(repo).includes(name)) ? countHistory(repo, history, span) : undefined;
}

/** @type {Counts | undefined} */
let lastCounts;

/**
 * Returns the counts of the period in the address.
 * @type {(repo: Repo) => Counts}
 */
function chosenCounts(repo) {
  const fallback = repo.history ? "all" : repo.tables.default;
  const name = setting("period") || fallback;
  if (lastCounts?.repo === repo && lastCounts.period === name) return lastCounts;
  lastCounts = countPeriod(repo, name);
  if (!lastCounts) {
    warn(`This repository has no period "${name}", so this is ${describePeriod(repo, fallback)}.`);
    lastCounts = /** @type {Counts} */ (countPeriod(repo, fallback));
  }
  return lastCounts;
}

/**
 * Returns those of some files that changed in a period, and that the reader has not hidden.
 * @type {(counts: Counts, files: Entry[]) => Entry[]}
 */
function activeFiles({ commits }, files) {
  const living = setting("living") === "true";
  return files.filter((file) => commits[file.id] > 0 && !(living && file.deleted));
}

/**
 * Returns the views that a repository has, the first to open on first.
 * @param {Repo} repo
 * @returns {{id: string, title: string, controls: string[], draw(counts: any): Promise<Node[]> | Node[]}[]}
 */
function viewsOf(repo) {
  const living = repo.files.some((file) => file.deleted) ? ["living"] : [];
  const cross = repo.summary.components ? [] : ["cross"];
  const always = [
    { id: "pairs", title: "Pairs", controls: ["period", "least", ...cross, ...living], draw: drawPairs },
    { id: "files", title: capital(repo.noun), controls: ["period", ...living], draw: drawFiles },
  ];
  if (!repo.history) return always;
  const owned = repo.files.some((file) => file.owners.length > 0);
  return [
    { id: "findings", title: "Findings", controls: [], draw: drawFindings },
    { id: "folders", title: "Folders", controls: ["period", ...living, "whole"], draw: drawFolders },
    ...(owned ? [{ id: "teams", title: "Teams", controls: ["period", ...living], draw: drawTeams }] : []),
    ...always,
  ];
}

/**
 * Says what was counted.
 * @param {RepoSummary} summary
 * @param {Repo | undefined} repo
 */
function drawFacts(summary, repo) {
  if (!summary.updated) return byId("facts").replaceChildren();
  const { history } = repo ?? {};
  const dates = history && repo?.dated ? `, from ${dateOf(history.firstDay)} to ${dateOf(history.lastDay)}` : "";
  const size = `${number(summary.counted)} of ${count(summary.commits, "commits")} were counted${dates}.`;
  const leftOut = (summary.leftOut ?? []).map((reason) => `Left out: ${reason}.`);
  const sentences = [size, ...(summary.scope ?? []).map(visible)].join(" ");
  byId("facts").replaceChildren(explain(sentences, [...leftOut, `The run was on ${summary.updated}.`]));
}

/**
 * Draws the view that the address names, unless the reader moves on first.
 * @param {Repo} repo
 */
async function drawView(repo) {
  const views = viewsOf(repo);
  const view = views.find(({ id }) => id === setting("view")) ?? views[0];
  if (setting("view") && setting("view") !== view.id) warn(`This repository has no view "${setting("view")}".`);
  if (!repo.history) {
    warn(
      "The run stored no history of this repository, so the page has only pairs and files. A new tandem run with the default " +
        "--tables would add findings, the matrix of folders, every partner of a file, its trend, and the commits behind a pair.",
      "hint",
    );
  }
  const tabs = views.map(({ id, title }) => {
    const searches = id === "pairs" || id === "files";
    const changes = { ...NO_VIEW, view: id, ...(searches ? {} : { search: "" }) };
    const badge = id === "findings" ? tag(number(repo.summary.findings ?? 0)) : "";
    return link(changes, { id: `tab-${id}`, ariaCurrent: id === view.id ? "page" : null }, title, badge);
  });
  redraw(byId("tabs"), tabs);

  const counts = chosenCounts(repo);
  listPeriods(repo, counts.period);
  showControls(view.id === "pairs" ? "Search the pairs" : `Find a ${singular(repo.noun)}`, view.controls);
  byId("extent").textContent = `${count(counts.changesets, repo.unit)} in this period`;
  byId("view").dataset.view = view.id;

  const wanted = viewAddress();
  const children = await view.draw(counts);
  if (wanted === viewAddress()) redraw(byId("view"), children);
}

/**
 * Sets the controls from the address, and shows those that apply.
 * @param {string} searchLabel
 * @param {string[]} shown
 */
function showControls(searchLabel, shown) {
  byId("toolbar").hidden = false;
  byId("controls").hidden = shown.length === 0;
  for (const id of ["period", "least", ...CHECKBOXES]) {
    /** @type {HTMLElement} */ (byId(id).parentElement).hidden = !shown.includes(id);
  }
  Object.assign(byId("search"), { placeholder: searchLabel, ariaLabel: searchLabel });
  // Setting a field to what it already means would move the caret of a reader who is typing.
  if (control("search").value !== setting("search")) control("search").value = setting("search");
  if (document.activeElement !== byId("least") || control("least").value !== setting("least")) {
    control("least").value = String(numberSetting("least", 1));
  }
  for (const id of CHECKBOXES) control(id).checked = setting(id) === "true";
}
