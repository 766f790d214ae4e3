// Sortable tables that show their rows a page at a time. A table's order and
// length are in the address, as "sort" and "show" after its prefix.

const PAGE_ROWS = 50;

/**
 * Returns the order that the address asks for, such as "-shared" for the most shared first.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {string} prefix
 * @param {string} fallback
 * @returns {Order<Row>}
 */
function orderOf(columns, prefix, fallback) {
  for (const sort of [setting(prefix + "sort") || fallback, fallback]) {
    const column = columns.find(({ id }) => id === sort.replace(/^-/, ""));
    if (column?.key) return { column, key: column.key, descending: sort.startsWith("-") };
    warn(`This table has no column "${sort}" to sort by.`);
  }
  throw new Error(`no column for ${fallback}`);
}

/**
 * Draws the first rows of a table, which are already in order.
 * @template Row
 * @param {object} table
 * @param {string} table.id
 * @param {string} [table.prefix]
 * @param {Column<Row>[]} table.columns
 * @param {Order<Row>} [table.order]
 * @param {Row[]} table.rows
 * @param {number} table.total The number of all rows.
 * @param {string} table.noun What the rows are.
 */
function drawTable({ id, prefix = "", columns, order, rows, total, noun }) {
  /** @param {Column<Row>} column */
  function heading(column) {
    const properties = { scope: "col", className: column.class ?? "" };
    if (!column.key) return element("th", properties, column.title);
    const sorted = column === order?.column;
    const descending = sorted ? !order.descending : !column.ascending;
    const changes = { [prefix + "sort"]: (descending ? "-" : "") + column.id };
    const ariaSort = sorted ? (order.descending ? "descending" : "ascending") : null;
    return element("th", { ...properties, ariaSort }, link(changes, { id: `${id}-by-${column.id}` }, column.title));
  }
  /** @type {(column: Column<Row>, row: Row) => HTMLElement} */
  function cell(column, row) {
    const node = element("td", { className: column.class ?? "" }, column.cell(row));
    node.dataset.title = column.title; // A narrow screen shows it beside the value.
    return node;
  }
  const body = element("tbody", {});
  for (const row of rows) body.append(element("tr", {}, ...columns.map((column) => cell(column, row))));
  const head = element("thead", {}, element("tr", {}, ...columns.map(heading)));
  return element(
    "div",
    { id, className: "listing" },
    element("table", {}, head, body),
    showMore(id, prefix, rows.length, total, noun),
  );
}

/**
 * Says how much of a list is shown, with a link to more.
 * @type {(id: string, prefix: string, shown: number, total: number, noun: string) => HTMLElement}
 */
function showMore(id, prefix, shown, total, noun) {
  if (shown >= total) return element("div", { className: "more" }, count(total, noun));
  const more = link(
    { [prefix + "show"]: shown + 2 * PAGE_ROWS },
    { id: `${id}-more`, className: "button" },
    "Show more",
  );
  return element("div", { className: "more" }, element("span", {}, `${number(shown)} of ${count(total, noun)}`), more);
}

/**
 * Sorts rows as the address asks, and draws the first of them. Ties keep their order.
 * @template Row
 * @param {{id: string, prefix?: string, columns: Column<Row>[], rows: Row[], noun: string}} table
 * @param {string} sort The order to start with.
 * @param {number} [shown] The length to start with.
 */
function sortedTable(table, sort, shown = PAGE_ROWS) {
  const prefix = table.prefix ?? "";
  const order = orderOf(table.columns, prefix, sort);
  const compare = order.descending ? d3.descending : d3.ascending;
  const keyed = table.rows.map((row) => ({ row, key: order.key(row) })).sort((x, y) => compare(x.key, y.key));
  const rows = keyed.slice(0, numberSetting(prefix + "show", shown)).map(({ row }) => row);
  return drawTable({ ...table, order, rows, total: keyed.length });
}

/**
 * @template Row
 * @param {string} id
 * @param {string} title
 * @param {(row: Row) => number} key
 * @returns {Column<Row>}
 */
const numberColumn = (id, title, key) => ({ id, title, key, cell: (row) => number(key(row)), class: "number" });

/**
 * @template Row
 * @param {string} id
 * @param {string} title
 * @param {(row: Row) => Entry} file
 * @returns {Column<Row>}
 */
const fileColumn = (id, title, file) => ({
  id,
  title,
  key: (row) => file(row).id,
  ascending: true,
  cell: (row) => fileLink(file(row)),
  class: "lead",
});

/**
 * Returns the column of last shared days, or none if the dump has no dates.
 * @type {(repo: Repo) => Column<Pair>[]}
 */
const lastColumn = (repo) =>
  repo.dated
    ? [{ id: "last", title: "Last", key: (pair) => pair.last, cell: (pair) => dateOf(pair.last), class: "number" }]
    : [];

/**
 * Lists the commits of some changesets, the latest first.
 * @type {(repo: Repo, history: CommitHistory, changesets: number[], limit?: number) => HTMLElement}
 */
function listCommits(repo, history, changesets, limit = Infinity) {
  /** @type {(commit: {id: string, author: string, subject: string}) => HTMLElement} */
  const describe = ({ id, author, subject }) =>
    element(
      "span",
      { className: "commit" },
      element("code", {}, visible(id)),
      subject && ` ${visible(subject)}`,
      author && element("span", { className: "muted" }, ` ${visible(author)}`),
    );
  const list = element("ul", { className: history.packed.subjects ? "commits" : "commits brief" });
  for (const changeset of d3.sort(changesets, (i) => -history.days[i]).slice(0, limit)) {
    const date = element("time", {}, repo.dated ? dateOf(history.days[changeset]) : "");
    const commits = element("span", {}, ...history.commitsOf(changeset).map(describe));
    const size = element("span", { className: "muted" }, count(lengthAt(history.filesOf, changeset), repo.noun));
    list.append(element("li", {}, date, commits, size));
  }
  return list;
}
