// Keeps the room's files and the browser's database alike, in both directions, since other tabs write too.
//
// A tab holds a Web Lock for each run that it has open, so that no other opens it. Where a browser has no locks,
// or two tabs are too quick for them, worker/folders.js keeps both versions.

import { state, update } from "../core/state.js";
import { openDatabase, readBack, readChanged, write } from "./database.js";

const SYNC_MILLISECONDS = 1000;
/** Between tries to write to a store that has refused. Each may copy much. */
const RETRY_MILLISECONDS = 5000;
const LOCK_PREFIX = "evolarium/";
/** A lock that has just been released may still be listed, so this tab's own are told by their names. */
const OWN_LOCK_PREFIX = `${LOCK_PREFIX}${crypto.getRandomValues(new Uint32Array(2)).join("-")}/`;

/** @type {IDBDatabase | undefined} */
let database;
/** @type {CallWorker} */
let callRoom;
/** The stamps of the folders as the room has them. @type {Map<string, string | null>} */
const known = new Map();
/** For each folder, what ends this tab's lock on it. @type {Map<string, () => void>} */
const locks = new Map();
let latestSync = Promise.resolve();
/** @type {Promise<void> | undefined} */
let nextSync;
let isLeaving = false;
let failedAt = -Infinity;

/** Reads the stored runs, which can be done while Python starts. */
export async function openStore() {
  try {
    database = await openDatabase();
    return await readChanged(database, known);
  } catch (error) {
    database = undefined;
    update({ storage: /** @type {Error} */ (error).name === "VersionError" ? "newer" : "refused" });
    return [];
  }
}

/**
 * @param {CallWorker} call
 * @param {StoredFolder[]} folders
 */
export async function fillRoom(call, folders) {
  callRoom = call;
  await giveToRoom(folders, []);
  if (!database) return;
  await sync();
  setInterval(sync, SYNC_MILLISECONDS);
  addEventListener("focus", sync);
  document.addEventListener("visibilitychange", () => {
    isLeaving = document.hidden;
    sync();
  });
}

/** Resolves once all that the room has done so far is stored, or cannot be. */
export function sync() {
  nextSync ??= latestSync.then(() => {
    nextSync = undefined;
    return database && syncOnce(database).catch(noteFailure);
  });
  return (latestSync = nextSync);
}

/** @param {Error} error */
function noteFailure(error) {
  failedAt = performance.now();
  if (error instanceof DOMException) return update({ storage: error.name === "QuotaExceededError" ? "full" : "refused" });
  if (state.storage !== "failed") reportError(error);
  update({ storage: "failed" });
}

/** @param {IDBDatabase} database */
async function syncOnce(database) {
  for (let isDone = false; !isDone; ) {
    /** @type {{ isKept: boolean, changes: FolderChange[], locked: string[] }} */
    const { isKept, changes, locked } = await callRoom("collect", isLeaving);
    isLeaving = false;
    for (const name of locked) lock(name);
    // What is gone for good goes first and by itself, since it may make room for the rest.
    const purges = changes.filter(({ isPurge }) => isPurge);
    const others = changes.filter(({ isPurge }) => !isPurge);
    const mayWrite = purges.length > 0 || performance.now() - failedAt > RETRY_MILLISECONDS;
    isDone = (await store(database, purges)) && (!mayWrite || (await store(database, others)));
    if (isDone && mayWrite) {
      update({ storage: isKept ? "kept" : "failed" });
      for (const [name, release] of locks) if (!locked.includes(name)) release();
    }
    // Asked first, so that a run which another tab has let go of is read as that tab left it.
    const lockedElsewhere = await othersLocks();
    await giveToRoom(await readChanged(database, known), lockedElsewhere);
  }
}

/**
 * Tells whether it did. If not, another tab's changes have to be taken in first.
 * @param {IDBDatabase} database
 * @param {FolderChange[]} changes
 */
async function store(database, changes) {
  if (!changes.length) return true;
  if (!(await write(database, changes))) return false;
  const names = changes.map(({ name }) => name);
  await callRoom("noteStored", names, await readBack(database, changes).catch(() => []));
  for (const { name, stamp } of changes) known.set(name, stamp);
  return true;
}

/**
 * @param {StoredFolder[]} folders
 * @param {string[]} lockedElsewhere
 */
async function giveToRoom(folders, lockedElsewhere) {
  await callRoom("takeIn", folders, lockedElsewhere);
  for (const { name, stamp } of folders) known.set(name, stamp);
}

/** @param {string} name */
function lock(name) {
  if (locks.has(name) || !navigator.locks) return;
  const released = new Promise((release) => locks.set(name, () => release(locks.delete(name))));
  navigator.locks.request(OWN_LOCK_PREFIX + name, () => released).catch(() => {});
}

async function othersLocks() {
  const { held = [] } = (await navigator.locks?.query().catch(() => undefined)) ?? {};
  return held
    .map(({ name = "" }) => name)
    .filter((name) => name.startsWith(LOCK_PREFIX) && !name.startsWith(OWN_LOCK_PREFIX))
    .map((name) => name.slice(name.lastIndexOf("/") + 1));
}
