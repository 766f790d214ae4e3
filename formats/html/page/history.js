// Counting from a history, which is how every number of the page is exact.
//
// A history is a list of files for each changeset, and its inverse, a list of
// changesets for each file. The partners of a file are found by walking its
// changesets and adding one for each file met there. The matrix does the same
// after replacing each file by its folder or team. Nothing keeps all the pairs.

/** @type {(lists: Lists, i: number) => Int32Array} */
const listAt = ({ starts, items }, i) => items.subarray(starts[i], starts[i + 1]);

/** @type {(lists: Lists, i: number) => number} */
const lengthAt = ({ starts }, i) => starts[i + 1] - starts[i];

/**
 * Returns where each list starts, given their lengths.
 * @type {(lengths: ArrayLike<number>) => Int32Array}
 */
function startsOf(lengths) {
  const starts = new Int32Array(lengths.length + 1);
  for (let i = 0; i < lengths.length; i++) starts[i + 1] = starts[i] + lengths[i];
  return starts;
}

/**
 * Returns, for each number below size, the lists that hold it, in order.
 * @type {(lists: Lists, size: number) => Lists}
 */
function invert({ starts, items }, size) {
  const lengths = new Int32Array(size);
  for (let k = 0; k < items.length; k++) lengths[items[k]]++;
  const inverse = { starts: startsOf(lengths), items: new Int32Array(items.length) };
  const next = inverse.starts.slice();
  for (let i = 0; i + 1 < starts.length; i++) {
    for (let k = starts[i]; k < starts[i + 1]; k++) inverse.items[next[items[k]]++] = i;
  }
  return inverse;
}

/**
 * Undoes html.History.Pack.
 * @type {(packed: PackedHistory, files: number) => CommitHistory}
 */
function unpackHistory(packed, files) {
  const starts = startsOf(packed.fileCounts ?? []);
  const items = new Int32Array(packed.fileSteps ?? []);
  const days = new Int32Array(starts.length - 1);
  days.set(packed.daySteps ?? []);
  for (let i = 0; i < days.length; i++) {
    if (i > 0) days[i] += days[i - 1];
    for (let k = starts[i] + 1; k < starts[i + 1]; k++) items[k] += items[k - 1];
  }

  const commitStarts = startsOf(packed.commitCounts ?? []);
  /** @type {string[][] | undefined} */
  let columns;
  /** @type {CommitHistory["commitsOf"]} */
  function commitsOf(changeset) {
    columns ??= [packed.ids, packed.authors, packed.subjects].map((lines) => lines.split("\n"));
    const [ids, authors, subjects] = columns;
    return d3
      .range(commitStarts[changeset], commitStarts[changeset + 1])
      .map((i) => ({ id: ids[i] ?? "", author: authors[i] ?? "", subject: subjects[i] ?? "" }));
  }

  const filesOf = { starts, items };
  const [firstDay = 0, lastDay = 0] = d3.extent(days);
  return { packed, filesOf, changesetsOf: invert(filesOf, files), days, firstDay, lastDay, commitsOf };
}

/** @type {(size: number) => Tally} */
const newTally = (size) => ({ found: [], shared: new Int32Array(size), last: new Int32Array(size) });

/** @param {Tally} tally */
function clearTally(tally) {
  for (const id of tally.found) tally.shared[id] = 0;
  tally.found.length = 0;
}

/**
 * Counts how many of some changesets hold each id, from the id `from` on.
 * @param {Tally} tally Its earlier content is lost.
 * @param {Int32Array} changesets
 * @param {Lists} members The ids in each changeset, which are in order unless from is 0.
 * @param {Int32Array} days
 * @param {number} from
 */
function tallyMembers(tally, changesets, { starts, items }, days, from) {
  clearTally(tally);
  const { found, shared, last } = tally;
  for (let i = 0; i < changesets.length; i++) {
    const changeset = changesets[i];
    const day = days[changeset];
    for (let k = starts[changeset + 1] - 1; k >= starts[changeset] && items[k] >= from; k--) {
      const id = items[k];
      if (shared[id] === 0) found.push(id);
      if (shared[id] === 0 || day > last[id]) last[id] = day;
      shared[id]++;
    }
  }
  return tally;
}

/**
 * Cuts a period out of a history.
 * @type {(repo: Repo, history: CommitHistory, span: Span) => HistoryCounts}
 */
function countHistory(repo, history, span) {
  const numbers = history.days
    .map((_, i) => i)
    .filter((i) => span.from <= history.days[i] && history.days[i] <= span.to);
  let { filesOf, changesetsOf, days } = history;
  if (numbers.length < days.length) {
    const starts = startsOf(numbers.map((i) => lengthAt(history.filesOf, i)));
    const items = new Int32Array(starts[numbers.length]);
    numbers.forEach((changeset, i) => items.set(listAt(history.filesOf, changeset), starts[i]));
    filesOf = { starts, items };
    changesetsOf = invert(filesOf, repo.files.length);
    days = numbers.map((i) => history.days[i]);
  }
  const tally = newTally(repo.files.length);
  return {
    repo,
    history,
    period: span.name,
    changesets: numbers.length,
    numbers,
    days,
    filesOf,
    changesetsOf,
    commits: new Int32Array(repo.files.length).map((_, file) => lengthAt(changesetsOf, file)),
    partners: (file, from) => tallyMembers(tally, listAt(changesetsOf, file), filesOf, days, from),
    lack: "",
  };
}

/** @type {(counts: Counts) => counts is HistoryCounts} */
const hasHistory = (counts) => "history" in counts;

/**
 * Returns the areas that each changeset touches, each once. A file may be in several areas.
 * @type {(counts: HistoryCounts, areas: Area[]) => Lists}
 */
function areasTouched({ repo, filesOf, changesets }, areas) {
  const filesOfArea = {
    starts: startsOf(areas.map((area) => area.files.length)),
    items: new Int32Array(areas.flatMap((area) => area.files.map((file) => file.id))),
  };
  const areasOf = invert(filesOfArea, repo.files.length);
  const lastSeenIn = new Int32Array(areas.length).fill(-1);
  const starts = new Int32Array(changesets + 1);
  const items = [];
  for (let changeset = 0; changeset < changesets; changeset++) {
    for (let k = filesOf.starts[changeset]; k < filesOf.starts[changeset + 1]; k++) {
      const file = filesOf.items[k];
      for (let j = areasOf.starts[file]; j < areasOf.starts[file + 1]; j++) {
        const area = areasOf.items[j];
        if (lastSeenIn[area] !== changeset) items.push(area);
        lastSeenIn[area] = changeset;
      }
    }
    starts[changeset + 1] = items.length;
  }
  return { starts, items: new Int32Array(items) };
}
