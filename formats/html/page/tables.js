// Counts for an output folder that holds no history. They come from the top of its pairs table.

/** @type {(repo: Repo, period: PackedPeriod) => Counts} */
function countTables(repo, period) {
  const commits = new Int32Array(repo.files.length);
  period.files?.forEach((file, i) => (commits[file] = period.commits[i]));
  const first = period.first ?? [];
  const filesOfPair = {
    starts: startsOf(first.map(() => 2)),
    items: new Int32Array(first.flatMap((file, pair) => [file, period.second[pair]])),
  };
  const pairsOf = invert(filesOfPair, repo.files.length);
  const tally = newTally(repo.files.length);

  /** @type {Counts["partners"]} */
  function partners(file, from) {
    clearTally(tally);
    for (const pair of listAt(pairsOf, file)) {
      const other = first[pair] === file ? period.second[pair] : first[pair];
      if (other < from) continue;
      tally.found.push(other);
      tally.shared[other] = period.shared[pair];
      tally.last[other] = period.last?.[pair] ?? 0;
    }
    return tally;
  }
  const { name, changesets } = period.counts;
  return { repo, period: name, changesets, commits, partners, lack: describeLack(period, repo.unit) };
}

/** @type {(period: PackedPeriod, unit: string) => string} */
function describeLack({ counts, shared }, unit) {
  const sentences = [];
  const held = shared?.length ?? 0;
  if (held < counts.pairs) {
    sentences.push(`This page holds only the top ${number(held)} of the period's ${count(counts.pairs, "pairs")}.`);
    // The cut may fall among pairs that tie.
    if (held > 0) sentences.push(`None with more than ${count(shared[held - 1], `shared ${unit}`)} is missing.`);
  }
  const removed = Object.entries(counts.below ?? {}).filter(([, pairs]) => pairs > 0);
  if (removed.length > 0) {
    const causes = removed.map(([flag, pairs]) => `${count(pairs, "pairs")} by --${flag}`);
    sentences.push(`The run removed ${causes.join(", ")}.`);
  }
  return sentences.join(" ");
}
