// The types of the page's scripts, which share one scope. Check them with
// "tsc -p jsconfig.json", given the npm packages typescript and @types/d3.
// Go writes an empty list as null.

/** html.Report */
interface PageData {
  version: string;
  repos: RepoSummary[];
  index: string;
}

/** html.Repo, with detail in base64. */
interface RepoSummary {
  name: string;
  status: string;
  error: string;
  updated: string;
  unit: string;
  components: boolean;
  commits: number;
  counted: number;
  files: number;
  scope: string[] | null;
  leftOut: string[] | null;
  findings: number | null;
  topFinding: string[] | null;
  page: string;
  detail: string | null;
}

interface PackedDetail {
  files: { names: string[]; deleted: number[]; oldNames: (string[] | null)[]; owners: (string[] | null)[] };
  history: PackedHistory | null;
  tables: PackedTables;
}

interface PackedHistory {
  dated: boolean;
  whole: boolean;
  asOf: number;
  periods: string[] | null;
  review: { rules: string[]; findings: Finding[] | null };
  daySteps: number[] | null;
  fileCounts: number[] | null;
  commitCounts: number[] | null;
  fileSteps: number[] | null;
  ids: string;
  authors: string;
  subjects: string;
}

interface PackedTables {
  periods: PackedPeriod[];
  default: string;
  asOf: string;
}

interface PackedPeriod {
  counts: { name: string; changesets: number; pairs: number; below?: Record<string, number> };
  files: number[] | null;
  commits: number[];
  first: number[] | null;
  second: number[];
  shared: number[];
  last: number[] | null;
}

interface Finding {
  members: { file: number; partner: number; shared: number; commits: number }[];
  changesets: number[];
}

/** A file, or a component. */
interface Entry {
  id: number;
  name: string;
  /** Its folder with a final slash, or nothing at the root. A component is a folder of its own. */
  folder: string;
  deleted: boolean;
  oldNames: string[];
  owners: string[];
}

/** A repository that has been unpacked. It has a history, or else tables. */
interface Repo {
  summary: RepoSummary;
  unit: string;
  /** "files" or "components". */
  noun: string;
  files: Entry[];
  byName: Map<string, Entry>;
  dated: boolean;
  history: CommitHistory | null;
  tables: PackedTables;
}

/** Many lists of numbers in two arrays: list i is items from starts[i] up to starts[i + 1]. */
interface Lists {
  starts: Int32Array;
  items: Int32Array;
}

interface CommitHistory {
  packed: PackedHistory;
  /** The files of each changeset, in order, and the changesets of each file. */
  filesOf: Lists;
  changesetsOf: Lists;
  days: Int32Array;
  firstDay: number;
  lastDay: number;
  commitsOf(changeset: number): { id: string; author: string; subject: string }[];
}

/** The days of a period, both included. */
interface Span {
  name: string;
  from: number;
  to: number;
}

/** What changed with one thing. shared and last have an entry for every id, which holds only for those found. */
interface Tally {
  found: number[];
  shared: Int32Array;
  last: Int32Array;
}

/** A repository in one period. */
interface Counts {
  repo: Repo;
  period: string;
  changesets: number;
  /** How many changesets hold each file. */
  commits: Int32Array;
  /** Tallies a file's partners whose ids are from or more. The next call overwrites the result. */
  partners(file: number, from: number): Tally;
  /** What the page lacks of the period's pairs, in words. */
  lack: string;
}

/** Counts that come from a history. Its changesets are numbered within the period. */
interface HistoryCounts extends Counts {
  history: CommitHistory;
  /** The history's number for each changeset. */
  numbers: Int32Array;
  days: Int32Array;
  filesOf: Lists;
  changesetsOf: Lists;
}

interface Pair {
  a: Entry;
  b: Entry;
  shared: number;
  last: number;
}

/** A row or a column of the matrix: a folder, the files directly in one, one file, or a team's files. */
interface Area {
  /** Its name in the address. */
  id: string;
  kind: "folder" | "direct" | "file" | "team";
  files: Entry[];
}

interface Column<Row> {
  /** Its name in the address. */
  id: string;
  title: string;
  /** What the column sorts by, if it can. */
  key?(row: Row): number | string;
  /** Whether the first click puts the least first. */
  ascending?: boolean;
  cell(row: Row): Node | string;
  class?: string;
}

interface Order<Row> {
  column: Column<Row>;
  key(row: Row): number | string;
  descending: boolean;
}

/** New values for parts of the address. An empty one removes its part. */
type Changes = Record<string, string | number>;

type Drawing = import("d3").Selection<any, any, any, any>;
