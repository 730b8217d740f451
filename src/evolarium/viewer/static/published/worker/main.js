// In a Worker, after files.js and folders.js: what the page may call. One Worker has the room, and others do its jobs.

/** Pyodide. @type {any} */
let python;
/** The module browser/host.py, and its `Host`. @type {any} */
let hostModule;
/** @type {any} */
let host;

/** @type {Map<number, (response: object) => void>} */
const openRequests = new Map();
let requestCount = 0;

/** @type {(name: string, ...given: unknown[]) => void} */
const tellPage = (name, ...given) => postMessage({ name, given });

/** A Python object as one of ours. Nothing else frees it. @param {any} proxy */
function taken(proxy) {
  try {
    return proxy.toJs();
  } finally {
    proxy.destroy();
  }
}

/**
 * Lends Python an object of its own kind.
 * @template Result
 * @param {unknown} value
 * @param {(lent: unknown) => Result} use
 */
function lend(value, use) {
  const lent = python.toPy(value);
  try {
    return use(lent);
  } finally {
    lent.destroy();
  }
}

// A timer waits at least 4 ms, and a message does not.
const soon = new MessageChannel();
let isTurnComing = false;
let turnTimer = 0;

function wake() {
  if (!isTurnComing) soon.port2.postMessage(null);
  isTurnComing = true;
}

soon.port1.onmessage = () => {
  clearTimeout(turnTimer);
  // A frame that is sent in this turn needs no other.
  const seconds = host.turn();
  isTurnComing = false;
  if (seconds > 0) turnTimer = setTimeout(wake, Math.ceil(1000 * seconds));
  else wake();
};

/** As browser/bridge.py describes it. Python's bytes are only lent to these. */
const BRIDGE = {
  wake,
  /** @param {any} message */
  send(message) {
    if (typeof message === "string") return tellPage("send", message);
    const { buffer } = message.toJs();
    postMessage({ name: "send", given: [buffer] }, { transfer: [buffer] });
  },
  /** @type {(number: number, status: number, type: string, body: any) => void} */
  respond(number, status, type, body) {
    openRequests.get(number)?.({ status, type, content: body.toJs() });
    openRequests.delete(number);
  },
  /** @type {(number: number, parcel: any, mayWait: boolean) => void} */
  start_job: (number, parcel, mayWait) => tellPage("startJob", { number, parcel: parcel.toJs(), files: filesOfCopies(), mayWait }),
  /** @type {(number: number, evenIfBegun: boolean) => void} */
  cancel_job: (number, evenIfBegun) => tellPage("cancelJob", number, evenIfBegun),
  /** @type {(source: string, target: string) => void} */
  link: (source, target) => putFile(target, asStored(nodeAt(source))),
};

/** @type {Record<string, (...given: any[]) => unknown>} */
const CALLS = {
  openRoom() {
    host = hostModule.Host(BRIDGE, ROOT);
    wake();
  },
  connect: (run) => host.connect(run),
  receive: (text) => host.receive(text),
  request: (method, path, body) =>
    new Promise((resolve) => {
      openRequests.set(++requestCount, resolve);
      lend(readBlob(body), (lent) => host.request(requestCount, method, path, lent));
    }),
  unpackScript(name, part) {
    unpackFiles(FS, fromZstd(python, readBlob(part)));
    const script = FS.readFile(`/${name}`);
    FS.unlink(`/${name}`);
    return script;
  },
  findGivenRun: (key) => host.given_runs.find(key),
  addGivenRun: (key, name, file) => lend(readBlob(file), (lent) => host.given_runs.add(key, name, lent)),

  collect(isLeaving) {
    const isKept = host.keep(isLeaving);
    return { isKept, changes: collectChanges(), locked: taken(host.locked_folders()) };
  },
  noteStored,
  takeIn(folders, lockedElsewhere) {
    const splits = takeInFolders(folders, taken(host.locked_folders()));
    for (const [name, newName] of splits) host.note_split(name, newName);
    host.note_other_tabs(lockedElsewhere, folders.length > 0);
  },

  noteProgress: (number, done, total) => host.background.note_progress(number, done, total),
  noteAnswer: (number, answer) => lend(answer, (lent) => host.background.note_answer(number, lent)),
  noteFailure: (number, reason) => host.background.note_failure(number, reason),

  /** In a Worker that does jobs. */
  perform(parcel, /** @type {Map<string, StoredFile>} */ files) {
    for (const [path, file] of files) putFile(path, file);
    try {
      const progress = (/** @type {number} */ done, /** @type {number} */ total) => tellPage("progress", done, total);
      return taken(lend(parcel, (lent) => hostModule.perform(lent, progress)));
    } finally {
      for (const path of files.keys()) removeFile(path, ROOT);
    }
  },
};

/** The runtime calls it once Python is ready. @param {any} pyodide */
function start(pyodide) {
  [python, FS] = [pyodide, pyodide.FS];
  pyodide._api.on_fatal = (/** @type {unknown} */ error) => tellPage("died", String(error));
  FS.mkdirTree(ROOT);
  hostModule = pyodide.pyimport("evolarium.viewer.browser.host");
  hostModule.start_worker();
  onmessage = async ({ data: { number, name, given } }) => {
    try {
      postMessage({ number, answer: await CALLS[name](...given) });
    } catch (error) {
      postMessage({ number, error: String(error) });
    }
  };
}

Object.assign(self, { main: start });
