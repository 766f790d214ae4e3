// The panel of one file: its trend and partners, and the commits that it shares with one of them.

/**
 * Opens, redraws or closes the panel, as the address says.
 * @param {Repo | undefined} repo
 */
function drawPanel(repo) {
  const panel = /** @type {HTMLDialogElement} */ (byId("panel"));
  /** @type {(part: string) => Entry | undefined} */
  function named(part) {
    const name = setting(part);
    const file = repo?.byName.get(name) ?? repo?.files.findLast((f) => f.oldNames.includes(name));
    if (repo && name && !file) warn(`"${name}" is not among this repository's counted ${repo.noun}.`);
    return file;
  }
  const file = named("file");
  if (!repo || !file) return closePanel(panel);
  const partner = named("with");

  const counts = chosenCounts(repo);
  const partners = partnersOf(counts, file);
  const tags = [...(file.deleted ? [tag("deleted")] : []), ...file.owners.map((owner) => tag(owner, "team"))];
  const partnerCount = counts.lack ? "" : ` and ${count(partners.length, "partners")}`;
  const facts = `${count(counts.commits[file.id], repo.unit)}${partnerCount} in ${describePeriod(repo, counts.period)}.`;
  const oldNames = file.oldNames.length > 0 ? ` It was once ${file.oldNames.map(visible).join(", ")}.` : "";
  const children = [
    element("h2", { id: "panel-title", tabIndex: -1 }, ...pathText(file.name)),
    element("p", { className: "tags" }, ...tags),
    element("p", { id: "panel-facts", className: "note" }, facts, oldNames),
  ];
  if (hasHistory(counts) && repo.dated) children.push(drawTrend(counts, file, partner ?? partners[0]?.b));
  if (hasHistory(counts) && partner) children.push(drawShared(counts, file, partner));
  children.push(element("h3", {}, "Changes with"), note(counts.lack), drawPartners(counts, file, partners));
  redraw(byId("panel-body"), children);

  const subject = JSON.stringify([file.name, partner?.name]);
  const moved = !panel.open || panel.dataset.subject !== subject;
  panel.dataset.subject = subject;
  if (!panel.open) {
    panel.dataset.opener = identityOf(document.activeElement);
    panel.showModal();
  }
  if (moved) {
    byId("panel-title").focus();
    panel.scrollTop = 0;
  }
}

/**
 * Gives the focus back to the link that opened the panel, even if the view was redrawn meanwhile.
 * @param {HTMLDialogElement} panel
 */
function closePanel(panel) {
  if (!panel.open) return;
  panel.close();
  if (!byId("view").contains(document.activeElement)) refocus(byId("view"), panel.dataset.opener);
}

/** @type {(counts: Counts, file: Entry, partners: Pair[]) => HTMLElement} */
function drawPartners(counts, file, partners) {
  if (partners.length === 0)
    return empty(counts.lack ? "This page holds none of its pairs." : "Nothing in this period.");
  const commits = counts.commits[file.id];
  /** @type {Column<Pair>[]} */
  const columns = [
    fileColumn("name", "Partner", (pair) => pair.b),
    {
      id: "shared",
      title: "Together",
      key: (pair) => pair.shared,
      cell: (pair) => pairLink(counts, pair, `${number(pair.shared)} of ${number(commits)}`),
      class: "number",
    },
    { id: "often", title: "How often", cell: (pair) => share(pair.shared, commits), class: "number" },
    ...lastColumn(counts.repo),
  ];
  return sortedTable({ id: "partners", prefix: "partners-", columns, rows: partners, noun: "partners" }, "-shared", 15);
}

/** @type {(counts: HistoryCounts, file: Entry, partner: Entry) => HTMLElement} */
function drawShared({ repo, history, numbers, changesetsOf }, file, partner) {
  const theirs = new Set(listAt(changesetsOf, partner.id));
  const shared = [...listAt(changesetsOf, file.id)].filter((i) => theirs.has(i)).map((i) => numbers[i]);
  const limit = numberSetting("commits-show", 12);
  return element(
    "section",
    { id: "shared" },
    element("h3", {}, `${count(shared.length, repo.unit)} with `, fileLink(partner)),
    listCommits(repo, history, shared, limit),
    limit < shared.length ? showMore("shared", "commits-", limit, shared.length, repo.unit) : "",
  );
}
