// Turns a Worker, or Node, into a Python that can import Evolarium. Pyodide's own scripts come before it.

const NO_PACKAGES = { info: { abi_version: "2026_0", arch: "wasm32", python: "3.14.2" }, packages: {} };
const EMPTY_ZIP = new Uint8Array([0x50, 0x4b, 5, 6, ...Array(18).fill(0)]);
const FILE_PARTS = ["standard-library", "libraries", "evolarium", "worlds"];
const KERNEL_STACK_BYTES = 1 << 20;

/** @param {Blob} part */
const unzipped = (part) => part.stream().pipeThrough(new DecompressionStream("gzip"));

/**
 * @param {(name: string) => Promise<Blob>} getPart Gives a part as it was published, compressed.
 * @param {(fraction: number) => void} report How much of the work here is done.
 * @param {string} indexURL In Node, a folder with Pyodide's WebAssembly.
 */
async function bootPython(getPart, report, indexURL = "https://page.invalid/") {
  /** @param {string} name */
  const bytesOf = async (name) => new Uint8Array(await new Response(unzipped(await getPart(name))).arrayBuffer());
  const archives = new Map(FILE_PARTS.map((name) => [name, bytesOf(name)]));
  /** @param {string} name */
  const archive = (name) => /** @type {Promise<Uint8Array>} */ (archives.get(name));

  // Pyodide asks for two files by their addresses. Answering here also keeps all Python off the network.
  globalThis.fetch = async (address) => {
    if (String(address).endsWith("/stdlib.zip")) return new Response(EMPTY_ZIP);
    if (!String(address).endsWith("/pyodide.asm.wasm")) throw new TypeError("A published page uses no network.");
    return new Response(unzipped(await getPart("python")), { headers: { "Content-Type": "application/wasm" } });
  };
  const pyodide = await loadPyodide({
    createPyodideModule,
    indexURL,
    stdLibURL: "https://page.invalid/stdlib.zip",
    lockFileContents: NO_PACKAGES,
    env: { PYTHONPATH: "/lib/python3.14", PYTHONDONTWRITEBYTECODE: "1" },
    fsInit: async (/** @type {any} */ FS) => unpackFiles(FS, await archive("standard-library")),
  });
  pyodide.registerJsModule("kernel_host", kernelHost(pyodide));
  report(0.3);
  unpackFiles(pyodide.FS, fromZstd(pyodide, await archive("libraries")));
  // Each sweep for garbage would go through all that has been imported so far, and find nothing.
  pyodide.runPython("import gc; gc.disable(); import numpy");
  report(0.55);
  unpackFiles(pyodide.FS, fromZstd(pyodide, await archive("evolarium")));
  unpackFiles(pyodide.FS, await archive("worlds"));
  pyodide.runPython("import evolarium.kit");
  report(0.8);
  pyodide.runPython("import evolarium.published; evolarium.published.start(); gc.freeze(); gc.enable()");
  return pyodide;
}

/**
 * Few browsers can do this themselves.
 * @param {any} pyodide
 * @param {Uint8Array} compressed
 * @returns {Uint8Array}
 */
function fromZstd(pyodide, compressed) {
  const decompress = pyodide.runPython("from compression import zstd; lambda given: zstd.decompress(given.to_bytes())");
  const inPython = decompress(compressed);
  const bytes = inPython.toJs();
  inPython.destroy();
  return bytes;
}

/**
 * An archive is the length of its listing in four bytes, the listing as JSON, and then the files.
 * @param {any} FS
 * @param {Uint8Array} archive
 */
function unpackFiles(FS, archive) {
  let at = 4 + new DataView(archive.buffer).getUint32(0, true);
  /** @type {Record<string, number>} */
  const sizes = JSON.parse(new TextDecoder().decode(archive.subarray(4, at)));
  for (const folder of new Set(Object.keys(sizes).map((path) => path.slice(0, path.lastIndexOf("/"))))) {
    FS.mkdirTree(folder);
  }
  for (const [path, size] of Object.entries(sizes)) {
    FS.writeFile(path, archive.subarray(at, at + size), { canOwn: true });
    at += size;
  }
}

/**
 * What `compiler/wasm_backend` calls. All kernels work in Python's memory, and share a stack and a table.
 * @param {any} pyodide
 */
function kernelHost(pyodide) {
  const python = pyodide._module;
  const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
  const stackTop = (python._malloc(KERNEL_STACK_BYTES) + KERNEL_STACK_BYTES) & -64;
  const stack = new WebAssembly.Global({ value: "i32", mutable: true }, stackTop);
  return {
    /**
     * Adds a module's exports to the table, and gives the place of the first.
     * @param {string} file
     * @param {number} constantsAddress
     * @param {string} exportNames
     */
    link(file, constantsAddress, exportNames) {
      const module = new WebAssembly.Module(pyodide.FS.readFile(file));
      /** @type {WebAssembly.ModuleImports} */
      const env = {
        __linear_memory: python.memory,
        __indirect_function_table: table,
        __stack_pointer: stack,
        __memory_base: constantsAddress,
      };
      for (const { name } of WebAssembly.Module.imports(module)) env[name] ??= python[`_${name}`];
      const { exports } = new WebAssembly.Instance(module, { env });
      const names = exportNames.split(" ");
      const first = table.grow(names.length);
      names.forEach((name, offset) => table.set(first + offset, exports[name] ?? null));
      return first;
    },

    /** @param {number} place @param {number} buffer */
    call(place, buffer) {
      try {
        return table.get(place)(buffer);
      } catch (trap) {
        stack.value = stackTop;
        throw trap;
      }
    },
  };
}
