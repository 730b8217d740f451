// Compares the room's folders with the database's: what this tab has changed, and what other tabs have.

const ROOT = "/evolarium-runs";
/** The copies that other Workers read. They are never stored. */
const COPY = "/.reading/";

/** The version of each file in each folder, as the database has it.
 * @type {Map<string, { stamp: string | null, versions: Map<string, string> }>} */
const inDatabase = new Map();
/** What is on its way there. @type {Map<string, FolderChange>} */
let onItsWay = new Map();

/**
 * Whether two tabs that both write a file would damage their run. A name or a bookmark is simply the later one.
 * @param {string} folder
 * @param {string} path
 */
function isRecord(folder, path) {
  return folder !== "" && path !== "name.txt" && !path.startsWith(".viewer/");
}

/** @type {(folder: string, path: string) => string} */
const pathIn = (folder, path) => (folder ? `${ROOT}/${folder}/${path}` : `${ROOT}/${path}`);

/** The files of each run, of each deleted run, and under "" the loose ones. */
function localFolders() {
  /** @type {Map<string, Map<string, StoredFile>>} */
  const folders = new Map();
  for (const [path, node] of filesBelow(nodeAt(ROOT))) {
    if (path.includes(COPY)) continue;
    const [, name = "", within] = /^(?:((?:\.deleted\/)?[^/]+)\/)?(.+)$/.exec(path) ?? [];
    folders.set(name, (folders.get(name) ?? new Map()).set(within, asStored(node)));
  }
  return folders;
}

function filesOfCopies() {
  const copied = [...filesBelow(nodeAt(ROOT), `${ROOT}/`)].filter(([path]) => path.includes(COPY));
  return new Map(copied.map(([path, node]) => [path, asStored(node)]));
}

/**
 * The paths that differ from those of a folder in the database.
 * @param {string} name
 * @param {Map<string, StoredFile>} files
 */
function changedPaths(name, files) {
  const versions = inDatabase.get(name)?.versions ?? new Map();
  const paths = new Set([...files.keys(), ...versions.keys()]);
  return [...paths].filter((path) => files.get(path)?.version !== versions.get(path));
}

function collectChanges() {
  const local = localFolders();
  const versionsHere = new Set([...local.values()].flatMap((files) => [...files.values()].map(({ version }) => version)));
  onItsWay = new Map();
  for (const name of new Set([...local.keys(), ...inDatabase.keys()])) {
    const files = local.get(name) ?? new Map();
    const paths = changedPaths(name, files);
    if (!paths.length) continue;
    const { stamp: before = null, versions = new Map() } = inDatabase.get(name) ?? {};
    onItsWay.set(name, {
      name,
      before,
      stamp: files.size ? newVersion() : null,
      written: new Map(paths.filter((path) => files.has(path)).map((path) => [path, files.get(path)])),
      removed: paths.filter((path) => !files.has(path)),
      isPurge: !files.size && ![...versions.values()].some((version) => versionsHere.has(version)),
    });
  }
  return [...onItsWay.values()];
}

/**
 * @param {string[]} names The folders whose changes are now in the database.
 * @param {(StoredFile | undefined)[]} onDisk Their large files, which take the place of those in memory.
 */
function noteStored(names, onDisk) {
  for (const name of names) {
    const { stamp, written, removed } = /** @type {FolderChange} */ (onItsWay.get(name));
    const versions = inDatabase.get(name)?.versions ?? new Map();
    for (const path of removed) versions.delete(path);
    for (const [path, { version }] of written) versions.set(path, version);
    if (stamp === null) inDatabase.delete(name);
    else inDatabase.set(name, { stamp, versions });
    onItsWay.delete(name);
  }
  if (!onDisk.length) return;
  const byVersion = new Map(onDisk.flatMap((file) => (file ? [[file.version, file]] : [])));
  for (const [, node] of filesBelow(nodeAt(ROOT))) {
    const file = byVersion.get(node.stored?.version);
    if (file) setStored(node, file);
  }
}

/**
 * Takes in what other tabs have stored. Where this tab has gone its own way with a run, its version gets a new name.
 * @param {StoredFolder[]} folders
 * @param {string[]} locked The runs that this tab has open.
 * @returns {[string, string][]} The old and the new name of each such run.
 */
function takeInFolders(folders, locked) {
  const local = folders.length ? localFolders() : new Map();
  const taken = new Set(folders.map(({ name }) => name));
  /** @type {[string, string][]} */
  const splits = [];
  for (const { name, stamp, files } of folders) {
    const own = local.get(name) ?? new Map();
    let [ours, theirs] = [changedPaths(name, own), changedPaths(name, files)];
    const hasRecord = (/** @type {string[]} */ paths) => paths.some((path) => isRecord(name, path));
    if (hasRecord(theirs) && (hasRecord(ours) || locked.includes(name))) {
      // Of a run that only one of the two still has, that one's version stays whole under its name.
      if (own.size && files.size) splits.push([name, moveAside(name, taken)]);
      [ours, theirs] = [[], [...files.keys()]];
    } else if (!files.size && hasRecord(theirs)) {
      [ours, theirs] = [[], [...own.keys()]];
    } else if (!own.size && hasRecord(ours)) {
      theirs = []; // A picture or a name does not bring back a run that was deleted here.
    }
    for (const path of theirs.filter((path) => !ours.includes(path))) {
      const file = files.get(path);
      if (file) putFile(pathIn(name, path), file);
      else removeFile(pathIn(name, path), ROOT);
    }
    const versions = new Map([...files].map(([path, { version }]) => [path, version]));
    if (stamp === null) inDatabase.delete(name);
    else inDatabase.set(name, { stamp, versions });
  }
  return splits;
}

/**
 * @param {string} name
 * @param {Set<string>} taken
 */
function moveAside(name, taken) {
  // The key of a deleted run is a number.
  const candidate = (/** @type {number} */ number) => (name.startsWith(".deleted/") ? name + number : `${name}-${number}`);
  let number = 2;
  while (taken.has(candidate(number)) || inDatabase.has(candidate(number)) || nodeAt(`${ROOT}/${candidate(number)}`)) number++;
  FS.rename(`${ROOT}/${name}`, `${ROOT}/${candidate(number)}`);
  return candidate(number);
}
