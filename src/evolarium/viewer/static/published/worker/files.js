// Lets Python's file system, which is in memory, hold files that stay on the browser's disk.
//
// A file whose node has `stored` is just as that says. Any write takes `stored` away.

/** A Blob is a file of its own in the database, which is not worth it for less. */
const SMALLEST_BLOB_BYTES = 16_384;

/** Emscripten's. @type {any} */
let FS;

function newVersion() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** @param {Blob} blob */
function readBlob(blob) {
  try {
    return new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob));
  } catch {
    const INPUT_OUTPUT_ERROR = 29;
    throw new FS.ErrnoError(INPUT_OUTPUT_ERROR);
  }
}

/**
 * @param {any} node
 * @param {StoredFile} file
 */
function setStored(node, file) {
  const inMemory = (node.inMemory ??= node.stream_ops);
  const { data } = file;
  const size = data instanceof Blob ? data.size : data.length;
  /** @type {(start: number, end: number) => Uint8Array} */
  const bytes = (start, end) => (data instanceof Blob ? readBlob(data.slice(start, end)) : data.slice(start, end));
  // Emscripten touches `contents` only to change it, since reading is done here.
  const bringIntoMemory = (/** @type {Uint8Array} */ value) => {
    Object.defineProperty(node, "contents", { value, writable: true, configurable: true });
    Object.assign(node, { stored: undefined, stream_ops: inMemory });
    return value;
  };
  Object.defineProperty(node, "contents", {
    get: () => bringIntoMemory(bytes(0, size)),
    set: bringIntoMemory,
    configurable: true,
  });
  /** @type {(stream: any, buffer: Uint8Array, offset: number, length: number, position: number) => number} */
  const read = (stream, buffer, offset, length, position) => {
    if (node.stored !== file) return node.stream_ops.read(stream, buffer, offset, length, position);
    const part = position < size ? bytes(position, position + length) : new Uint8Array();
    buffer.set(part, offset);
    return part.length;
  };
  Object.assign(node, { stored: file, usedBytes: size, mtime: file.modified, stream_ops: { ...inMemory, read } });
}

/**
 * @param {any} node
 * @returns {StoredFile}
 */
function asStored(node) {
  if (!node.stored) {
    const bytes = new Uint8Array(node.contents.subarray(0, node.usedBytes)); // Emscripten's may be signed.
    const data = bytes.length < SMALLEST_BLOB_BYTES ? bytes : new Blob([bytes]);
    setStored(node, { version: newVersion(), modified: node.mtime, data });
  }
  return node.stored;
}

/** @param {string} path */
function nodeAt(path) {
  return FS.analyzePath(path).object;
}

/**
 * @param {string} path
 * @param {StoredFile} file
 */
function putFile(path, file) {
  FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  if (nodeAt(path)) FS.unlink(path);
  const node = FS.create(path, 0o666);
  setStored(node, file);
  // The list of runs is in the order of their folders' times.
  node.parent.mtime = Math.max(...Object.values(node.parent.contents).map(({ mtime }) => mtime));
}

/**
 * Removes a file, and the folders that this leaves empty, up to `top`.
 * @param {string} path
 * @param {string} top
 */
function removeFile(path, top) {
  if (nodeAt(path)) FS.unlink(path);
  for (let folder = path; (folder = folder.slice(0, folder.lastIndexOf("/"))).length > top.length; ) {
    if (nodeAt(folder) && FS.readdir(folder).length === 2) FS.rmdir(folder);
  }
}

/**
 * Every file below a folder's node, with its path from there.
 * @param {any} folder
 * @returns {Generator<[string, any]>}
 */
function* filesBelow(folder, prefix = "") {
  for (const [name, node] of Object.entries(folder.contents)) {
    if (FS.isDir(node.mode)) yield* filesBelow(node, `${prefix}${name}/`);
    else yield [prefix + name, node];
  }
}
