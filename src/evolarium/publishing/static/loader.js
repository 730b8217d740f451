// On the page's main thread: gets the published parts, and starts Workers that have Python.

/** @param {Manifest} manifest */
function makeRuntime(manifest) {
  const SHARE_OF_DOWNLOAD = 0.5;
  /** @type {Map<string, Promise<Blob>>} */
  const compressedParts = new Map();
  /** @type {Map<string, number>} */
  const bytesArrived = new Map();
  /** Says when more of a part has arrived. */
  const arrivals = new EventTarget();

  /** @param {string} name @param {number} bytes */
  function noteArrival(name, bytes) {
    bytesArrived.set(name, bytes);
    arrivals.dispatchEvent(new Event("arrival"));
  }

  /** In one file, a part is the text of an element, which is there once the parser has passed it. @param {string} name */
  async function readEmbedded(name) {
    while (!bytesArrived.has(name)) {
      if (document.readyState !== "loading") throw new Error("This file is incomplete. Get a new copy of it.");
      await new Promise((resolve) => {
        arrivals.addEventListener("arrival", resolve, { once: true });
        document.addEventListener("readystatechange", resolve, { once: true });
      });
    }
    const element = /** @type {HTMLElement} */ (document.getElementById(manifest.parts[name].file));
    const text = element.textContent ?? "";
    element.remove();
    return (await fetch(`data:application/octet-stream;base64,${text}`)).blob();
  }

  /** @param {string} name */
  async function download(name) {
    const { file, size } = manifest.parts[name];
    const failure = new Error(`${file} could not be loaded. Check the connection, and reload the page.`);
    const response = await fetch(file).catch(() => null);
    if (!response?.ok || !response.body) throw failure;
    let bytes = 0;
    const counter = new TransformStream({
      transform(chunk, output) {
        noteArrival(name, (bytes += chunk.length));
        output.enqueue(chunk);
      },
    });
    const part = await new Response(response.body.pipeThrough(counter)).blob().catch(() => null);
    if (part?.size !== size) throw failure;
    return part;
  }

  /** @param {string} name */
  function compressedPart(name) {
    if (!Object.hasOwn(manifest.parts, name)) return Promise.reject(new Error(`This page has no ${name}.`));
    let part = compressedParts.get(name);
    if (!part) {
      compressedParts.set(name, (part = manifest.isOneFile ? readEmbedded(name) : download(name)));
      part.catch(() => compressedParts.delete(name)); // The next to ask tries again.
    }
    return part;
  }

  /** @param {string} name */
  async function part(name) {
    return new Response((await compressedPart(name)).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  }

  /**
   * A Worker whose Python is ready, and in which the `main(pyodide)` of `source` has returned.
   * @param {string} source
   * @param {(fraction: number, words: string) => void} onProgress
   * @returns {Promise<Worker>}
   */
  async function startWorker(source, onProgress = () => {}) {
    let booted = 0;
    const total = manifest.runtimeParts.reduce((sum, name) => sum + manifest.parts[name].size, 0);
    const report = () => {
      const arrived = manifest.runtimeParts.reduce((sum, name) => sum + (bytesArrived.get(name) ?? 0), 0) / total;
      const fraction = SHARE_OF_DOWNLOAD * arrived + (1 - SHARE_OF_DOWNLOAD) * booted;
      onProgress(fraction, arrived < 1 ? "Loading the laboratory" : "Starting the laboratory");
    };
    const script = part("worker");
    for (const name of manifest.runtimeParts) compressedPart(name);
    arrivals.addEventListener("arrival", report);
    let address = "";
    try {
      address = URL.createObjectURL(new Blob([await script, "\n", source], { type: "text/javascript" }));
      const worker = new Worker(address);
      const { port1: port, port2 } = new MessageChannel();
      await new Promise((resolve, reject) => {
        worker.onerror = (event) => reject(new Error(event.message));
        port.onmessage = ({ data }) => {
          if (data.wanted) {
            compressedPart(data.wanted).then((part) => port.postMessage({ name: data.wanted, part }), reject);
          } else if (data.error) reject(new Error(`Python could not start. ${data.error}`));
          else if (data.isReady) resolve(undefined);
          else {
            booted = data.fraction;
            report();
          }
        };
        worker.postMessage(null, [port2]);
      }).catch((error) => {
        worker.terminate();
        throw error;
      });
      worker.onerror = null;
      port.close();
      return worker;
    } finally {
      arrivals.removeEventListener("arrival", report);
      URL.revokeObjectURL(address);
    }
  }

  function whyUnsupported() {
    // The smallest module that has both a vector instruction and an `externref`.
    const trial = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 111, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11]);
    const has = typeof WebAssembly === "object" && typeof DecompressionStream === "function" && "Tag" in WebAssembly;
    if (!has || !WebAssembly.validate(trial)) {
      return "This browser is too old for Evolarium, or has WebAssembly turned off. Try a newer Chrome, Edge or Firefox.";
    }
    if (!manifest.isOneFile && location.protocol === "file:") {
      return "This folder opens only from a web server. To open Evolarium from a disk, publish it as one .html file.";
    }
    return null;
  }

  return {
    manifest,
    unsupported: whyUnsupported(),
    part,
    startWorker,
    /** In one file, a script after each part calls this. @param {string} name */
    parsed: (name) => noteArrival(name, manifest.parts[name].size),
  };
}
