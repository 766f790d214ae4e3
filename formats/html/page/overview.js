// The list of repositories.

/** @type {(repo: RepoSummary) => string} */
function describeTrouble(repo) {
  if (!repo.error) return "";
  const stale = repo.status === "failed" && repo.updated;
  const lead = stale ? `The last run failed, so these results are from ${repo.updated}: ` : "";
  return lead + repo.error.split("\n").map(visible).join("\n");
}

/** @returns {Column<RepoSummary>[]} */
const overviewColumns = () => [
  {
    id: "name",
    title: "Repository",
    key: (repo) => repo.name.toLowerCase(),
    ascending: true,
    cell(repo) {
      const href = repo.page || "#" + new URLSearchParams({ repo: repo.name });
      return element("a", { href }, ...breakable(repo.name));
    },
    class: "lead name",
  },
  {
    id: "findings",
    title: "Findings",
    key: (repo) => repo.findings ?? -1,
    cell: (repo) => (repo.findings === null ? "–" : number(repo.findings)),
    class: "number",
  },
  {
    id: "first",
    title: "First finding",
    cell: (repo) => element("div", {}, ...(repo.topFinding ?? []).map((path) => element("div", {}, ...pathText(path)))),
    class: "lead",
  },
  numberColumn("commits", "Commits counted", (repo) => repo.counted),
  numberColumn("files", "Files", (repo) => repo.files),
  {
    id: "updated",
    title: "Updated",
    key: (repo) => repo.updated,
    cell: (repo) => repo.updated || "–",
    class: "number",
  },
  {
    id: "status",
    title: "Status",
    key: (repo) => Number(repo.status !== "ok"),
    cell: (repo) =>
      element(
        "span",
        {},
        element("span", { className: repo.error ? "status bad" : "status" }, repo.status),
        element("small", {}, describeTrouble(repo)),
      ),
  },
];

/** @param {RepoSummary[]} repos */
function drawOverview(repos) {
  /** @type {(size: (repo: RepoSummary) => number, plural: string) => string} */
  const total = (size, plural) => count(d3.sum(repos, size), plural);
  const troubled = d3.groups(
    repos.filter((repo) => repo.error),
    (repo) => repo.status,
  );
  const facts = [
    count(repos.length, "repositories"),
    total((repo) => repo.counted, "commits"),
    total((repo) => repo.findings ?? 0, "findings"),
    ...troubled.map(([status, group]) => `${number(group.length)} ${status}`),
  ];
  byId("facts").replaceChildren(element("p", {}, facts.join(" · ")));
  byId("tabs").replaceChildren();
  showControls("Find a repository", []);

  const words = wordsOf(setting("search"));
  const rows = repos.filter((repo) => hasAll(`${repo.name} ${repo.status}`, words));
  // What needs attention comes first.
  const table = sortedTable({ id: "repos", columns: overviewColumns(), rows, noun: "repositories" }, "-status");
  redraw(byId("view"), [
    element("section", { className: "card" }, rows.length > 0 ? table : empty("No repository matches.")),
  ]);
}
