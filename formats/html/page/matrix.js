// The matrices of folders and of teams. A cell is the number of changesets
// that touch both its row and its column.

/** @typedef {{row: Area, column: Area, shared: number, fewer: number}} Cell */

const MATRIX_SIZE = 14;
const STRONGEST = 10;

/**
 * Counts the cells of the busiest rows and columns, and finds the greatest cells among all.
 * @param {HistoryCounts} counts
 * @param {Area[]} rows
 * @param {Area[]} columns The very same list if the matrix is symmetric.
 * @param {number} size
 */
function tabulate(counts, rows, columns, size) {
  /** @param {Area[]} areas */
  function axis(areas) {
    const touched = areasTouched(counts, areas);
    const changesets = invert(touched, areas.length);
    const busiest = d3.sort(d3.range(areas.length), (i) => -lengthAt(changesets, i));
    return { touched, changesets, busiest, shown: busiest.slice(0, size) };
  }
  const down = axis(rows);
  const across = rows === columns ? down : axis(columns);
  const tally = newTally(columns.length);
  /** @type {(y: number) => Tally} */
  const tallyRow = (y) => tallyMembers(tally, listAt(down.changesets, y), across.touched, counts.days, 0);
  /** @type {(y: number, x: number) => Cell} */
  const cellAt = (y, x) => ({
    row: rows[y],
    column: columns[x],
    shared: tally.shared[x],
    fewer: Math.min(lengthAt(down.changesets, y), lengthAt(across.changesets, x)),
  });

  const grid = down.shown.map((y) => {
    tallyRow(y);
    return across.shown.map((x) => cellAt(y, x));
  });
  /** @type {Cell[]} */
  let strongest = [];
  const done = new Set();
  for (const y of down.busiest) {
    // No cell is greater than its row's own count, and the rows only get quieter.
    if (strongest.length === STRONGEST && lengthAt(down.changesets, y) <= strongest[STRONGEST - 1].shared) break;
    if (rows === columns) done.add(y);
    const fresh = tallyRow(y).found.filter((x) => !done.has(x));
    strongest = d3.sort([...strongest, ...fresh.map((x) => cellAt(y, x))], (cell) => -cell.shared).slice(0, STRONGEST);
  }
  return { grid, strongest };
}

/**
 * Returns the least value of each shade: round, and about evenly spaced in ratio.
 * @type {(most: number) => number[]}
 */
function shadeSteps(most) {
  const least = Math.max(1, most / 60);
  const steps = d3.range(1, 5).map((i) => Math.round(Number((least * (most / least) ** (i / 5)).toPrecision(1))));
  return [...new Set([1, ...steps.filter((step) => step <= most)])];
}

/**
 * @param {HistoryCounts} counts
 * @param {Area[]} rows
 * @param {Area[]} columns
 * @param {string} noun What the areas are.
 * @param {string} advice What choosing a cell does.
 */
function drawMatrix(counts, rows, columns, noun, advice) {
  const { unit } = counts.repo;
  const size = numberSetting("size", MATRIX_SIZE);
  const { grid, strongest } = tabulate(counts, rows, columns, size);
  const [rowBase, columnBase] = [rows, columns].map((areas) =>
    areas.length > 1 && areas[0].kind !== "team" ? commonFolder(areas.flatMap((area) => area.files)) : "",
  );

  /** @type {(cell: Cell) => Changes} */
  function choose({ row, column }) {
    if (row.kind !== "file" || column.kind !== "file") return { ...NO_VIEW, rows: row.id, columns: column.id };
    return { ...NO_PANEL, file: row.id, with: row === column ? "" : column.id };
  }
  /** @type {(cell: Cell) => string} */
  function describe({ row, column, shared }) {
    const where = row === column ? labelOf(row) : `${labelOf(row)} × ${labelOf(column)}`;
    return `${visible(where)}: ${count(shared, unit)}`;
  }
  // The diagonal is each area's own count. It would take the darkest shades, so it takes none.
  const most = d3.max(grid.flat(), (cell) => (cell.row === cell.column ? 0 : cell.shared)) ?? 0;
  const steps = shadeSteps(most);
  /** @type {(step: number) => string} */
  const shade = (step) => `heat${Math.round((4 * step) / Math.max(1, steps.length - 1))}`;
  /** @param {Cell} cell */
  function drawCell(cell) {
    const heat = cell.shared === 0 ? "zero" : shade(d3.bisectRight(steps, cell.shared) - 1);
    const className = cell.row === cell.column ? "own" : heat;
    const properties = { className, title: describe(cell), ariaLabel: describe(cell) };
    return link(choose(cell), properties, number(cell.shared));
  }
  const cells = grid.map((row) => row.map(drawCell));
  steerByArrows(cells, cells[0][0]);

  /** @type {(scope: string, area: Area, base: string) => HTMLElement} */
  const heading = (scope, area, base) =>
    element("th", { scope, title: visible(area.id) }, element("span", {}, ...breakable(labelOf(area, base))));
  const top = element("tr", {}, element("td", {}), ...grid[0].map((cell) => heading("col", cell.column, columnBase)));
  const body = grid.map((row, y) =>
    element("tr", {}, heading("row", row[0].row, rowBase), ...cells[y].map((cell) => element("td", {}, cell))),
  );
  const table = element("table", { id: "matrix" }, element("thead", {}, top), element("tbody", {}, ...body));

  const shades = steps.map((from, i) => {
    const to = (steps[i + 1] ?? most + 1) - 1;
    return legendKey(`swatch ${shade(i)}`, from >= to ? number(from) : `${number(from)}–${number(to)}`);
  });
  const own = rows === columns ? legendKey("swatch own", `all its own ${unit}`) : "";
  const all = Math.max(rows.length, columns.length);
  const wider = link({ size: size + MATRIX_SIZE }, { id: "matrix-more", className: "button" }, "Show more");
  const matrix = card(
    `${capital(unit)} that touch both`,
    note(describeBases(rowBase, columnBase), advice),
    element("div", { className: "scroller" }, table),
    element("div", { className: "legend" }, ...(most > 0 ? shades : []), own),
    all > size ? element("div", { className: "more" }, `The ${size} busiest of ${count(all, noun)}`, wider) : "",
  );

  const sharedBase = commonFolder([{ folder: rowBase }, { folder: columnBase }]);
  const links = strongest.map((cell) => {
    const names = [labelOf(cell.row, sharedBase), labelOf(cell.column, sharedBase)];
    const both = element("span", {}, ...names.map((name) => element("span", {}, ...breakable(name))));
    const amount = element(
      "span",
      { className: "number" },
      element("b", {}, number(cell.shared)),
      share(cell.shared, cell.fewer),
    );
    return element("li", {}, link(choose(cell), { ariaLabel: describe(cell) }, both, amount));
  });
  const about = note(`The most shared ${unit}, and how often the less active side takes the other with it.`);
  const ranking = card(
    "Strongest links",
    about,
    links.length > 0 ? element("ol", { id: "links" }, ...links) : empty("None."),
  );
  return element("div", { className: "beside" }, matrix, ranking);
}

/** @type {(rowBase: string, columnBase: string) => string} */
function describeBases(rowBase, columnBase) {
  if (rowBase === columnBase) return rowBase && `All are in ${visible(rowBase)}. `;
  const rows = rowBase && `Rows are in ${visible(rowBase)}. `;
  const columns = columnBase && `Columns are in ${visible(columnBase)}. `;
  return rows + columns;
}

/**
 * Lists the pairs with one file in each of two areas, the row's file first.
 * @type {(counts: Counts, row: Area, column: Area) => Promise<HTMLElement>}
 */
async function drawPairsBetween(counts, row, column) {
  const { repo } = counts;
  const inRow = maskOf(repo, row.files);
  const inColumn = maskOf(repo, column.files);
  /** @param {Pair} pair */
  function wanted(pair) {
    const { a, b } = pair;
    if (inRow[a.id] && inColumn[b.id]) return true;
    pair.a = b;
    pair.b = a;
    return Boolean(inRow[b.id] && inColumn[a.id]);
  }
  const files = activeFiles(counts, repo.files).filter((file) => inRow[file.id] || inColumn[file.id]);
  const { rows, table } = await pairsTable(counts, files, wanted);
  const where = row.id === column.id ? `within ${labelOf(row)}` : `between ${labelOf(row)} and ${labelOf(column)}`;
  return card(`Pairs ${visible(where)}`, rows.length > 0 ? table : empty("There are none in this period."));
}

/** @type {(counts: HistoryCounts) => Promise<Node[]>} */
async function drawFolders(counts) {
  const { repo } = counts;
  const [row, column] = ["rows", "columns"].map((part) => {
    const area = findArea(repo, setting(part));
    if (!area) warn(`This repository has no folder "${setting(part)}", so all folders stand in for it.`);
    return area ?? /** @type {Area} */ (findArea(repo, ""));
  });
  const rows = splitArea(counts, row);
  const columns = row.id === column.id ? rows : splitArea(counts, column);
  const matrix =
    rows.length > 0 && columns.length > 0
      ? drawMatrix(counts, rows, columns, "parts", "Choose a cell to look inside it.")
      : card("Folders", empty("Nothing changed here in this period."));
  if (row.id === "" && column.id === "") return [matrix];
  return [drawBreadcrumbs(row, column), matrix, await drawPairsBetween(counts, row, column)];
}

/**
 * Links to each folder that holds both the areas.
 * @type {(row: Area, column: Area) => HTMLElement}
 */
function drawBreadcrumbs(row, column) {
  const folders = ["", ...[...row.id.matchAll(/\//g)].map((slash) => row.id.slice(0, slash.index + 1))];
  const above = folders.filter(
    (folder) => column.id.startsWith(folder) && !(folder === row.id && folder === column.id),
  );
  const steps = above.map((folder, i) =>
    link(
      { ...NO_VIEW, rows: folder, columns: folder },
      {},
      visible(folder.slice(above[i - 1]?.length) || "All folders"),
    ),
  );
  const names = new Set([row, column].map((area) => labelOf(area, above.at(-1))));
  const here = element("b", {}, visible([...names].join(" × ")));
  return element("nav", { id: "trail", ariaLabel: "Folders above" }, ...steps, here);
}

/** @type {(counts: HistoryCounts) => Promise<Node[]>} */
async function drawTeams(counts) {
  const teams = teamAreas(counts);
  if (teams.length === 0) return [card("Teams", empty("Nothing changed in this period."))];
  const [row, column] = ["rows", "columns"].map((part) => {
    const team = teams.find(({ id }) => id === setting(part));
    if (setting(part) && !team) warn(`No file of "${setting(part)}" changed in this period.`);
    return team;
  });
  if (!row || !column) {
    const advice = "A file with several owners counts for each. Choose a cell to list its pairs.";
    return [drawMatrix(counts, teams, teams, "teams", advice)];
  }
  const here = element("b", {}, visible([...new Set([row.id, column.id])].join(" × ")));
  const trail = element("nav", { id: "trail", ariaLabel: "Above" }, link(NO_VIEW, {}, "All teams"), here);
  return [trail, await drawPairsBetween(counts, row, column)];
}
