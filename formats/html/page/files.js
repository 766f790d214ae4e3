// The table of files, which is where a search leads.

/**
 * Returns a file's pairs in a period, the most shared first and then the latest.
 * @type {(counts: Counts, file: Entry) => Pair[]}
 */
function partnersOf(counts, file) {
  const { found, shared, last } = counts.partners(file.id, 0);
  return found
    .filter((other) => other !== file.id)
    .map((other) => ({ a: file, b: counts.repo.files[other], shared: shared[other], last: last[other] }))
    .sort((x, y) => y.shared - x.shared || y.last - x.last || x.b.id - y.b.id);
}

/** @type {(counts: Counts) => Node[]} */
function drawFiles(counts) {
  const { repo, commits } = counts;
  const words = wordsOf(setting("search"));
  const living = setting("living") === "true";
  /** @type {(file: Entry) => string | undefined} */
  const matchingName = (file) =>
    hasAll(file.name, words) ? file.name : file.oldNames.find((old) => hasAll(old, words));
  // A search finds a file even if it did not change in the period.
  const rows = repo.files.filter(
    (file) => !(living && file.deleted) && (words.length > 0 ? matchingName(file) : commits[file.id] > 0),
  );
  if (rows.length === 0) return [card(capital(repo.noun), empty(`No counted ${singular(repo.noun)} matches.`))];

  /** @type {Map<Entry, Pair | undefined>} */
  const bestPairs = new Map();
  /** @type {(draw: (pair: Pair) => Node | string) => (file: Entry) => Node | string} */
  const ofBestPartner = (draw) => (file) => {
    if (!bestPairs.has(file)) bestPairs.set(file, partnersOf(counts, file)[0]);
    const pair = bestPairs.get(file);
    return pair ? draw(pair) : "–";
  };
  /** @type {Column<Entry>[]} */
  const columns = [
    {
      ...fileColumn("name", capital(singular(repo.noun)), (/** @type {Entry} */ file) => file),
      cell(file) {
        const name = matchingName(file) ?? file.name;
        return element(
          "span",
          {},
          fileLink(file),
          element("small", {}, name === file.name ? "" : `was ${visible(name)}`),
        );
      },
    },
    numberColumn("commits", capital(repo.unit), (file) => commits[file.id]),
    {
      id: "partner",
      title: "Changes most with",
      cell: ofBestPartner((pair) => fileLink(pair.b)),
      class: "lead titled",
    },
    {
      id: "often",
      title: "How often",
      cell: ofBestPartner((pair) => share(pair.shared, commits[pair.a.id])),
      class: "number",
    },
  ];
  const about = `Choose a ${singular(repo.noun)} to see its partners${repo.history ? " and its trend" : ""}. ${counts.lack}`;
  return [
    card(capital(repo.noun), note(about), sortedTable({ id: "files", columns, rows, noun: repo.noun }, "-commits")),
  ];
}
