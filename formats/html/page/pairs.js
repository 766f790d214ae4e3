// The table of pairs. It is ranked anew from all the pairs of the period
// whenever a control changes, and only the rows on show are kept.

/** @type {(counts: Counts) => Column<Pair>[]} */
function pairColumns(counts) {
  const { repo, commits } = counts;
  const noun = capital(singular(repo.noun));
  /** @type {(pair: Pair) => number} */
  const fewer = (pair) => Math.min(commits[pair.a.id], commits[pair.b.id]);
  return [
    fileColumn("file1", `${noun} 1`, (pair) => pair.a),
    fileColumn("file2", `${noun} 2`, (pair) => pair.b),
    {
      ...numberColumn("shared", "Shared", (/** @type {Pair} */ pair) => pair.shared),
      cell: (pair) => pairLink(counts, pair, number(pair.shared)),
    },
    numberColumn("commits1", `${capital(repo.unit)} 1`, (pair) => commits[pair.a.id]),
    numberColumn("commits2", `${capital(repo.unit)} 2`, (pair) => commits[pair.b.id]),
    {
      id: "confidence",
      title: "Confidence",
      key: (pair) => pair.shared / fewer(pair),
      cell: (pair) => share(pair.shared, fewer(pair)),
      class: "number",
    },
    ...lastColumn(repo),
  ];
}

/**
 * Links to the commits behind a pair, if the page has them.
 * @type {(counts: Counts, pair: Pair, text: string) => Node | string}
 */
const pairLink = (counts, { a, b }, text) =>
  hasHistory(counts)
    ? link({ file: a.name, with: b.name, "commits-show": "" }, { title: "Show these commits" }, text)
    : text;

/**
 * Finds the first pairs in an order, and counts all that are wanted. Ties go to
 * the most shared, and then by name. Long work is done in slices, so that the
 * page still answers, and is dropped when the reader moves on.
 * @param {Counts} counts
 * @param {Entry[]} files The files that may be in a pair, by id.
 * @param {(pair: Pair) => boolean} wanted It may swap the pair's files, but must not keep the pair.
 * @param {Order<Pair>} order
 * @param {number} limit
 */
async function rankPairs(counts, files, wanted, { column, key, descending }, limit) {
  const sign = descending ? -1 : 1;
  /** @type {(x: Pair, y: Pair) => number} */
  const compare = (x, y) =>
    sign * (Number(key(x)) - Number(key(y))) || y.shared - x.shared || x.a.id - y.a.id || x.b.id - y.b.id;
  const allowed = maskOf(counts.repo, files);
  const address = viewAddress();
  /** @type {Pair[]} */
  let best = [];
  /** @type {Pair | undefined} */
  let worst;
  let total = 0;
  const pair = { a: files[0], b: files[0], shared: 0, last: 0 };

  /** @param {Entry} file */
  function addPairsOf(file) {
    const { found, shared, last } = counts.partners(file.id, file.id + 1);
    for (const other of found) {
      if (!allowed[other]) continue;
      pair.a = file;
      pair.b = counts.repo.files[other];
      pair.shared = shared[other];
      pair.last = last[other];
      if (!wanted(pair)) continue;
      total++;
      if (worst && compare(pair, worst) > 0) continue;
      best.push({ ...pair });
      if (best.length < 2 * limit) continue;
      best = best.sort(compare).slice(0, limit);
      worst = best.at(-1);
    }
  }

  let pauseAt = performance.now() + 100;
  // If the pairs came worst first, each would have to be kept for a while.
  for (const file of descending && column.id.startsWith("file") ? files.toReversed() : files) {
    addPairsOf(file);
    if (performance.now() < pauseAt) continue;
    await new Promise((resume) => setTimeout(resume));
    if (address !== viewAddress()) break;
    pauseAt = performance.now() + 50;
  }
  return { rows: best.sort(compare).slice(0, limit), total };
}

/** @type {(repo: Repo, files: Entry[]) => Uint8Array} */
function maskOf(repo, files) {
  const mask = new Uint8Array(repo.files.length);
  for (const file of files) mask[file.id] = 1;
  return mask;
}

/**
 * Ranks some pairs as the address asks, and returns their first rows and their table.
 * @param {Counts} counts
 * @param {Entry[]} files
 * @param {(pair: Pair) => boolean} wanted
 */
async function pairsTable(counts, files, wanted) {
  const columns = pairColumns(counts);
  const order = orderOf(columns, "", "-shared");
  const { rows, total } = await rankPairs(counts, files, wanted, order, numberSetting("show", PAGE_ROWS));
  return { rows, table: drawTable({ id: "pairs", columns, order, rows, total, noun: "pairs" }) };
}

/** @type {(counts: Counts) => Promise<Node[]>} */
async function drawPairs(counts) {
  const { repo, commits } = counts;
  const least = numberSetting("least", 1);
  const cross = setting("cross") === "true";
  const files = activeFiles(counts, repo.files).filter((file) => commits[file.id] >= least);

  // A file has a bit for each word of the search that its path lacks. A pair must lack none.
  const words = wordsOf(setting("search")).slice(0, 31);
  const lacking = new Int32Array(repo.files.length);
  const folders = new Int32Array(repo.files.length);
  const folderIds = new Map();
  for (const file of files) {
    const path = words.length > 0 ? fold(file.name) : "";
    lacking[file.id] = words.reduce((bits, word, i) => (path.includes(word) ? bits : bits | (1 << i)), 0);
    if (!folderIds.has(file.folder)) folderIds.set(file.folder, folderIds.size);
    folders[file.id] = folderIds.get(file.folder);
  }
  /** @type {(pair: Pair) => boolean} */
  const wanted = ({ a, b, shared }) =>
    shared >= least && (lacking[a.id] & lacking[b.id]) === 0 && !(cross && folders[a.id] === folders[b.id]);

  const { rows, table } = await pairsTable(counts, files, wanted);
  if (rows.length === 0) {
    const elsewhere = link({ ...NO_VIEW, view: "files" }, {}, `Look among the ${repo.noun}`);
    return [card("Pairs", note(counts.lack), empty("No pair matches. ", elsewhere, "."))];
  }
  const thing = singular(repo.noun);
  const about = `Confidence is how often a change to the less active ${thing} changes the other too. ${counts.lack}`;
  return [drawGraph(counts, rows), card("Pairs", note(about), table)];
}
