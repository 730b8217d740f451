// Runs boot.js in a Worker. The page sends the parts as they arrive, through a port of their own.

// Pyodide refuses a classic Worker, which it tells by this function. It needs nothing of a module Worker.
Object.assign(self, { importScripts: undefined });

/** @param {MessageEvent} event */
self.onmessage = async ({ ports: [port] }) => {
  self.onmessage = null;
  /** @type {Map<string, (part: Blob) => void>} */
  const waiting = new Map();
  port.onmessage = ({ data }) => waiting.get(data.name)?.(data.part);
  /** @param {string} name @returns {Promise<Blob>} */
  const getPart = (name) =>
    new Promise((resolve) => {
      waiting.set(name, resolve);
      port.postMessage({ wanted: name });
    });
  /** @param {unknown} error */
  const fail = (error) => port.postMessage({ error: String(error) });

  // Pyodide tells only the console when its WebAssembly cannot start, and then waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...given) =>
    instantiate(...given).catch((error) => {
      fail(error);
      throw error;
    });
  try {
    await main(await bootPython(getPart, (fraction) => port.postMessage({ fraction })));
    port.postMessage({ isReady: true });
  } catch (error) {
    fail(error);
  }
};
