// The findings. Their rules are in Go, and the page only shows what they chose.

/** @type {(counts: HistoryCounts) => Node[]} */
function drawFindings({ repo, history }) {
  const { rules } = history.packed.review;
  const findings = history.packed.review.findings ?? [];
  const about = explain(rules[0], rules.slice(1));
  about.id = "rules";
  if (findings.length === 0) {
    const pairs = link({ ...NO_VIEW, view: "pairs" }, {}, "See all the pairs");
    return [card("No findings", about, empty(`No ${repo.noun} meet these rules. `, pairs, "."))];
  }
  const shown = findings.slice(0, numberSetting("show", 20));
  const list = element("ol", { id: "findings" }, ...shown.map((finding) => drawFinding(repo, history, finding)));
  return [about, list, showMore("findings", "", shown.length, findings.length, "findings")];
}

/**
 * Names a finding by its files, as in "3 × types.go and schema.sql".
 * @type {(repo: Repo, files: Entry[]) => string}
 */
function titleOf(repo, files) {
  const groups = d3.groups(files, (file) =>
    visible(repo.summary.components ? file.name.replace(/^\.$/, TOP_LEVEL) : nameOf(file.name)),
  );
  const names = groups
    .slice(0, 2)
    .map(([name, group]) => (group.length > 1 ? `${group.length}\u00a0×\u00a0${name}` : name));
  const others = d3.sum(groups.slice(2), ([, group]) => group.length);
  return others > 0 ? `${names.join(", ")} and\u00a0${number(others)}\u00a0more` : names.join(" and ");
}

/** @type {(repo: Repo, history: CommitHistory, finding: Finding) => HTMLElement} */
function drawFinding(repo, history, { members, changesets }) {
  const files = members.map((member) => repo.files[member.file]);
  const rows = members.map(({ partner, shared, commits }, i) => {
    const whose = element("small", {}, `with ${visible(tellApart(repo.files[partner], files))}`);
    const often = element("span", { className: "often" }, `${number(shared)} of its ${count(commits, repo.unit)}`);
    const member = element("span", { className: "member" }, fileLink(files[i]), " ", whose);
    return element("li", {}, share(shared, commits), often, member);
  });
  /** @type {(items: Node[]) => HTMLElement} */
  const list = (items) => element("ul", { className: "members" }, ...items);
  const inView = rows.length > 5 ? 4 : 5;
  const rest = rows.slice(inView);

  const teams = new Set(files.map((file) => file.owners.join(" ")).filter(Boolean));
  const lastDay = d3.max(changesets, (changeset) => history.days[changeset]) ?? 0;
  const head = element(
    "header",
    {},
    element("h2", {}, titleOf(repo, files)),
    ...(teams.size > 1 ? [...teams].map((team) => tag(team, "team")) : []),
    element("span", { className: "muted" }, repo.dated ? `last together ${dateOf(lastDay)}` : ""),
  );
  const evidence = `The ${count(changesets.length, repo.unit)} that changed ${rows.length > 2 ? "the first two" : "both"}`;
  return element(
    "li",
    { className: "card finding" },
    head,
    list(rows.slice(0, inView)),
    rest.length > 0 ? folded(count(rest.length, `more ${repo.noun}`), () => list(rest)) : "",
    folded(evidence, () => listCommits(repo, history, changesets)),
  );
}

/**
 * Returns the shortest end of a file's path that no other of the files has.
 * @type {(file: Entry, files: Entry[]) => string}
 */
function tellApart(file, files) {
  if (file.name === ".") return TOP_LEVEL;
  const parts = file.name.split("/");
  const ends = parts.map((_, i) => parts.slice(-1 - i).join("/"));
  return (
    ends.find((end) => files.every((other) => other === file || !`/${other.name}`.endsWith(`/${end}`))) ?? file.name
  );
}

/**
 * Returns a closed section, whose content is made when it is first opened.
 * @type {(title: string, content: () => Node) => HTMLElement}
 */
function folded(title, content) {
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}
