/** A file as the database keeps it, and as it passes between Workers. */
interface StoredFile {
  /** New whenever its contents are. */
  version: string;
  modified: number;
  /** A large file stays on the browser's disk until it is read. */
  data: Uint8Array<ArrayBuffer> | Blob;
}

/** A run, a deleted run, or with the name "" the loose files beside them. */
interface StoredFolder {
  name: string;
  /** New whenever any of its files is. Null for one that is not stored. */
  stamp: string | null;
  /** By path within it. */
  files: Map<string, StoredFile>;
}

/** What a tab has done to a folder. It is stored only if the folder still has the stamp `before`. */
interface FolderChange {
  name: string;
  before: string | null;
  /** Null if the folder has gone. */
  stamp: string | null;
  written: Map<string, StoredFile>;
  removed: string[];
  /** Whether it has gone for good, and not to another place. */
  isPurge: boolean;
}

/** Calls a function of `CALLS` in worker/main.js, and gives its answer. */
type CallWorker = (name: string, ...given: unknown[]) => Promise<any>;

/** From `evolarium publish`. */
declare const evolariumRuntime: {
  manifest: Manifest;
  unsupported: string | null;
  part(name: string): Promise<Blob>;
  startWorker(source: string, onProgress?: (fraction: number, words: string) => void): Promise<Worker>;
};

declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}
