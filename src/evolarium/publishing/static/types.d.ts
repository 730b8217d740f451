/** What a page holds. */
interface Manifest {
  title: string;
  version: string;
  /** Changes with anything in the page's parts. */
  id: string;
  isOneFile: boolean;
  /** Files beside a folder's page. */
  serviceWorker: string | null;
  lessons: string | null;
  worlds: { name: string; title: string }[];
  /** Each one's part is a .evo file. */
  runs: { name: string; world: string; part: string }[];
  /** Sizes are in bytes, compressed. In one file, `file` is the id of an element. */
  parts: Record<string, { file: string; size: number }>;
  /** The parts that a Worker needs before it has Python. */
  runtimeParts: string[];
}

/** What a folder's service worker keeps, by path: each page with its seal, and each part with its hash. */
interface OfflineListing {
  version: string;
  pages: Record<string, string>;
  parts: Record<string, string>;
}

// `node.py` puts these ahead of boot.js.
declare function loadPyodide(options: object): Promise<any>;
declare const createPyodideModule: unknown;

/** From the script that `startWorker` is given. */
declare function main(pyodide: any): void | Promise<void>;
