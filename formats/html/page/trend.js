// A file's history over the calendar.
//
// Neither measure counts pairs, so a sweeping commit cannot dominate them. It
// adds one to the file's commits, and it makes no partner a close one.

/** A close partner is in at least this many of a file's changesets in a period, and this share of them. */
const CLOSE = { changesets: 3, share: 0.25 };

/**
 * @param {HistoryCounts} counts
 * @param {Entry} file
 * @param {Entry | undefined} partner
 */
function drawTrend({ repo, history, period }, file, partner) {
  const own = listAt(history.changesetsOf, file.id);
  const firstDay = d3.min(own, (changeset) => history.days[changeset]) ?? history.lastDay;
  const lastDay = history.lastDay;
  // The widest unit that gives enough bars to show a trend.
  const unit = CALENDAR.find((u) => spansCovering(u, firstDay, lastDay).length >= 6) ?? CALENDAR[2];
  const tally = newTally(repo.files.length);
  const points = spansCovering(unit, firstDay, lastDay).map(({ name, from, to }) => {
    const changesets = own.filter((changeset) => from <= history.days[changeset] && history.days[changeset] <= to);
    const { found, shared } = tallyMembers(tally, changesets, history.filesOf, history.days, 0);
    const enough = Math.max(CLOSE.changesets, CLOSE.share * changesets.length);
    return {
      name,
      part: from < history.firstDay || to > lastDay,
      commits: changesets.length,
      together: partner ? shared[partner.id] : 0,
      close: found.filter((other) => other !== file.id && shared[other] >= enough).length,
    };
  });
  /** @typedef {(typeof points)[number]} Point */

  const partnerName = partner && visible(tellApart(partner, [file, partner]));
  /** @type {(point: Point) => string} */
  function describe({ name, part, commits, together, close }) {
    const when = part ? `${name}, a part ${unit.unit}` : name;
    const shared = partner ? `, ${number(together)} with ${partnerName}` : "";
    return `${when}: ${count(commits, repo.unit)}${shared}; ${count(close, "close partners")}`;
  }
  const mostCommits = d3.max(points, (point) => point.commits) ?? 0;
  const mostClose = d3.max(points, (point) => point.close) ?? 0;
  /** @type {(className: string, n: number, most: number) => HTMLElement} */
  const bar = (className, n, most) =>
    element("i", { className, style: `height:${n && Math.max(2, (100 * n) / most)}%` });
  const labelEvery = Math.ceil(points.length / (unit.unit === "year" ? 7 : 5));
  const readout = element("p", { className: "note readout" }, `Choose a ${unit.unit} to count only that one.`);

  const columns = points.map((point, i) => {
    const tell = () => (readout.textContent = describe(point));
    const chosen = point.name === period;
    const properties = {
      id: `trend-${point.name}`,
      className: point.part ? "part" : "",
      ariaLabel: describe(point),
      ariaCurrent: chosen ? "true" : null,
      onfocus: tell,
      onpointerenter: tell,
    };
    return link(
      { period: chosen ? "" : point.name },
      properties,
      element("span", {}, bar("all", point.commits, mostCommits), bar("together", point.together, mostCommits)),
      element("span", {}, bar("close", point.close, mostClose)),
      element("small", {}, (points.length - 1 - i) % labelEvery === 0 ? point.name : ""),
    );
  });
  const current = columns.find((column) => column.ariaCurrent) ?? columns[0];
  steerByArrows([columns], current);

  const scale = element(
    "div",
    { className: "scale" },
    ...[mostCommits, mostClose].map((n) => element("span", {}, number(n))),
  );
  return element(
    "section",
    { id: "trend" },
    element("h3", {}, `By ${unit.unit}`),
    element("div", { className: "trend" }, scale, ...columns),
    element(
      "div",
      { className: "legend" },
      legendKey("swatch all", `its ${repo.unit}`),
      partner ? legendKey("swatch together", `with ${partnerName}`) : "",
      legendKey("swatch close", `close partners, in ${CLOSE.changesets} or more and ${100 * CLOSE.share}% of them`),
      points.some((point) => point.part) ? legendKey("swatch all part", `part ${unit.unit}`) : "",
    ),
    readout,
  );
}
