// Periods and their days. A day is a number of days since 1970, in UTC.

const DAY = 864e5;

/** The calendar's units, the widest first, with the months in each and the names of their periods. */
const CALENDAR = [
  { unit: "year", months: 12, pattern: /^(\d{4})$/, format: d3.utcFormat("%Y") },
  { unit: "quarter", months: 3, pattern: /^(\d{4})-Q([1-4])$/, format: d3.utcFormat("%Y-Q%q") },
  { unit: "month", months: 1, pattern: /^(\d{4})-(0[1-9]|1[0-2])$/, format: d3.utcFormat("%Y-%m") },
];

/** @type {(day: number) => string} */
const dateOf = (day) => new Date(day * DAY).toISOString().slice(0, 10);

/** @type {(name: string) => number} */
const windowDays = (name) => Number(/^(\d{1,7})d$/.exec(name)?.[1] ?? NaN);

/**
 * Returns the days of a period such as all, 90d, 2024 or 2024-Q1, or nothing if the name is none of those.
 * @param {string} name
 * @param {number} asOf The last day of a window.
 * @returns {Span | undefined}
 */
function spanOf(name, asOf) {
  if (name === "all") return { name, from: -Infinity, to: Infinity };
  if (windowDays(name) >= 0) return { name, from: asOf - windowDays(name), to: asOf };
  for (const { months, pattern } of CALENDAR) {
    const match = pattern.exec(name);
    if (!match) continue;
    const start = d3.utcMonth.offset(new Date(`${match[1]}-01-01`), months * (Number(match[2] ?? 1) - 1));
    return { name, from: Number(start) / DAY, to: Number(d3.utcMonth.offset(start, months)) / DAY - 1 };
  }
}

/**
 * Returns the periods of a calendar unit that cover some days.
 * @param {(typeof CALENDAR)[number]} unit
 * @param {number} from
 * @param {number} to
 */
function spansCovering(unit, from, to) {
  const spans = [];
  for (let day = from; day <= to;) {
    const span = spanOf(unit.format(new Date(day * DAY)), 0);
    if (!span || span.to < day) break; // The year has more than four digits.
    spans.push(span);
    day = span.to + 1;
  }
  return spans;
}

/** @type {(repo: Repo, name: string) => string} */
function describePeriod({ history, tables }, name) {
  if (name === "all") return history?.packed.whole ? "all history" : "all that was counted";
  if (Number.isNaN(windowDays(name))) return name;
  return `the ${count(windowDays(name), "days")} to ${history ? dateOf(history.packed.asOf) : tables.asOf}`;
}

/**
 * Names the periods to offer. A history can give any, so it adds a few windows and its years to the run's.
 * @type {(repo: Repo) => string[]}
 */
function periodsOf({ history, tables, dated }) {
  if (!history) return tables.periods.map((period) => period.counts.name);
  if (!dated) return ["all"];
  const { firstDay, lastDay, packed } = history;
  const windows = [730, 365, 90].filter((days) => packed.asOf - days > firstDay).map((days) => `${days}d`);
  const years = spansCovering(CALENDAR[0], firstDay, lastDay).map((span) => span.name);
  return ["all", ...windows, ...years, ...(packed.periods ?? [])];
}

/**
 * Fills the list of periods: everything and the windows, then each calendar unit's, the latest first.
 * @param {Repo} repo
 * @param {string} chosen
 */
function listPeriods(repo, chosen) {
  const names = d3.sort(new Set([...periodsOf(repo), chosen])).reverse();
  const byUnit = d3.group(names, (name) => CALENDAR.find(({ pattern }) => pattern.test(name))?.unit);
  /** @type {(name: string) => HTMLOptionElement} */
  const option = (name) => new Option(capital(describePeriod(repo, name).replace(/^the /, "")), name);
  const widestFirst = d3.sort(byUnit.get(undefined) ?? [], (name) => (name === "all" ? -Infinity : -windowDays(name)));
  const groups = CALENDAR.filter(({ unit }) => byUnit.has(unit)).map(({ unit }) =>
    element("optgroup", { label: `By ${unit}` }, ...(byUnit.get(unit) ?? []).map(option)),
  );
  byId("period").replaceChildren(...widestFirst.map(option), ...groups);
  control("period").value = chosen;
}
