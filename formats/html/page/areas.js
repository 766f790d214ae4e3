// Splitting files into the rows and columns of the matrix.
//
// An area's id is its name in the address: "src/" for a folder, "src/*" for the
// files directly in it, and a file's own name. The root is "".

/**
 * Returns the deepest folder that holds all the files.
 * @type {(files: {folder: string}[]) => string}
 */
const commonFolder = (files) =>
  files.reduce((folder, file) => {
    while (!file.folder.startsWith(folder)) folder = folderOf(folder.slice(0, -1));
    return folder;
  }, files[0]?.folder ?? "");

/**
 * Returns the area with an id, or nothing if the repository has none.
 * @type {(repo: Repo, id: string) => Area | undefined}
 */
function findArea(repo, id) {
  const file = repo.byName.get(id);
  if (file) return { id, kind: "file", files: [file] };
  const kind = id.endsWith("*") ? "direct" : "folder";
  const files = repo.files.filter(({ folder }) => (kind === "direct" ? `${folder}*` === id : folder.startsWith(id)));
  const named = kind === "direct" || id === folderOf(id);
  return id === "" || (named && files.length > 0) ? { id, kind, files } : undefined;
}

/**
 * Splits files one level below the folder that they share.
 * @type {(repo: Repo, files: Entry[]) => Area[]}
 */
function splitOnce(repo, files) {
  const base = commonFolder(files);
  const groups = d3.group(files, ({ folder }) => folder.slice(0, folder.indexOf("/", base.length) + 1));
  /** @type {(file: Entry) => Area} */
  const fileArea = (file) => ({ id: file.name, kind: "file", files: [file] });
  if (groups.size === 1) return files.map(fileArea);
  return [...groups].map(([folder, group]) => {
    if (group.length === 1 && (!folder || repo.summary.components)) return fileArea(group[0]);
    return folder ? { id: folder, kind: "folder", files: group } : { id: `${base}*`, kind: "direct", files: group };
  });
}

/**
 * Splits an area's files that changed in the period. While one part has most of
 * the changes, or there are few, the largest is split too,
 * since a matrix of src/, docs/ and the root says little.
 * @type {(counts: Counts, area: Area) => Area[]}
 */
function splitArea(counts, area) {
  const { repo, commits } = counts;
  /** @type {(files: Entry[]) => number} */
  const changes = (files) => d3.sum(files, (file) => commits[file.id]);
  const active = activeFiles(counts, area.files);
  let areas = splitOnce(repo, active);
  if (setting("whole") === "true") return areas;
  for (;;) {
    const largest = d3.greatest(areas, (part) => changes(part.files));
    if (!largest || largest.files.length === 1) return areas;
    if (areas.length >= 6 && 2 * changes(largest.files) <= changes(active)) return areas;
    areas = [...areas.filter((part) => part !== largest), ...splitOnce(repo, largest.files)];
  }
}

/**
 * Returns an area for each owner, and one for the files that have none.
 * @type {(counts: Counts) => Area[]}
 */
function teamAreas(counts) {
  const active = activeFiles(counts, counts.repo.files);
  const owned = active.flatMap((file) =>
    (file.owners.length > 0 ? file.owners : ["no owner"]).map((team) => ({ team, file })),
  );
  return d3
    .groups(owned, ({ team }) => team)
    .map(([id, group]) => ({ id, kind: "team", files: group.map(({ file }) => file) }));
}

/**
 * Names an area, leaving off a folder that is shown elsewhere.
 * @type {(area: Area, base?: string) => string}
 */
function labelOf({ id, kind }, base = "") {
  if (id === "") return "All folders";
  if (id === "*" || id === ".") return TOP_LEVEL;
  if (kind === "direct" && id === `${base}*`) return "files directly here";
  return id.slice(base.length) || id;
}
