// The runs in IndexedDB. Each change is one transaction, so a crash leaves the runs as they were before it or after.
//
// `folders` has each folder's stamp under its name. `files` has each StoredFile under [folder, path].

const NAME = "evolarium";
const VERSION = 1;

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {string} folder */
const filesIn = (folder) => IDBKeyRange.bound([folder], [folder, []]);

/** @param {any} record */
const isFile = (record) => record?.data instanceof Blob || ArrayBuffer.isView(record?.data);

export async function openDatabase() {
  const request = indexedDB.open(NAME, VERSION);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("folders");
    request.result.createObjectStore("files");
  };
  const database = await result(request);
  database.onversionchange = () => database.close();
  return database;
}

/**
 * The folders whose stamps are not the `known` ones.
 * @param {IDBDatabase} database
 * @param {Map<string, string | null>} known
 * @returns {Promise<StoredFolder[]>}
 */
export async function readChanged(database, known) {
  const transaction = database.transaction(["folders", "files"]);
  const [folders, files] = [transaction.objectStore("folders"), transaction.objectStore("files")];
  const [names, stamps] = await Promise.all([result(folders.getAllKeys()), result(folders.getAll())]);
  const stored = new Map(names.map((name, at) => [`${name}`, stamps[at]]));
  const everyName = [...new Set([...stored.keys(), ...known.keys()])];
  const changed = everyName.filter((name) => (stored.get(name) ?? null) !== (known.get(name) ?? null));
  return Promise.all(
    changed.map(async (name) => {
      const [keys, values] = await Promise.all([result(files.getAllKeys(filesIn(name))), result(files.getAll(filesIn(name)))]);
      const paths = /** @type {string[][]} */ (keys).map(([, path]) => path);
      // A record that is no file counts as a file that is missing, which a run knows how to do without.
      const whole = paths.flatMap((path, at) => (isFile(values[at]) ? [/** @type {const} */ ([path, values[at]])] : []));
      return { name, stamp: stored.get(name) ?? null, files: new Map(whole) };
    }),
  );
}

/**
 * Stores all of the changes or, if another tab has changed one of their folders first, none. Tells which.
 * @param {IDBDatabase} database
 * @param {FolderChange[]} changes
 */
export async function write(database, changes) {
  const transaction = database.transaction(["folders", "files"], "readwrite");
  const [folders, files] = [transaction.objectStore("folders"), transaction.objectStore("files")];
  /** @type {Promise<DOMException | null>} */
  const failure = new Promise((resolve) => {
    transaction.oncomplete = () => resolve(null);
    transaction.onabort = () => resolve(transaction.error ?? new DOMException("The write was broken off."));
  });
  const stamps = await Promise.all(changes.map(({ name }) => result(folders.get(name))));
  if (changes.some(({ before }, at) => before !== (stamps[at] ?? null))) return false;
  try {
    for (const { name, stamp, written, removed } of changes) {
      if (stamp === null) folders.delete(name);
      else folders.put(stamp, name);
      for (const path of removed) files.delete([name, path]);
      for (const [path, file] of written) files.put(file, [name, path]);
    }
  } catch (error) {
    transaction.abort();
    throw error;
  }
  const error = await failure;
  if (error) throw error;
  return true;
}

/**
 * The large files that were just written, as they are read from the disk. Then their memory can be freed.
 * @param {IDBDatabase} database
 * @param {FolderChange[]} changes
 * @returns {Promise<(StoredFile | undefined)[]>}
 */
export function readBack(database, changes) {
  const files = database.transaction("files").objectStore("files");
  const keys = changes.flatMap(({ name, written }) =>
    [...written].filter(([, { data }]) => data instanceof Blob).map(([path]) => [name, path]),
  );
  return Promise.all(keys.map((key) => result(files.get(key))));
}
