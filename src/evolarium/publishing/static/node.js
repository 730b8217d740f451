// Runs boot.js in Node, and then code.py, with the files of the folder "work", and writes result.json.

async function runInNode() {
  const fs = await import("node:fs");
  Object.assign(globalThis, { require: () => ({}) }); // Otherwise Pyodide imports a package for sockets.
  try {
    const pyodide = fs.existsSync("parts")
      ? await bootPython(async (name) => new Blob([fs.readFileSync(`parts/${name}`)]), () => {}, process.cwd())
      : await loadPyodide({
          createPyodideModule,
          indexURL: process.cwd(),
          lockFileContents: NO_PACKAGES,
          env: { PYTHONNODEBUGRANGES: "1" }, // Bytecode with no columns for tracebacks is a sixth smaller.
        });
    pyodide.FS.mkdirTree("/work");
    for (const name of fs.existsSync("work") ? fs.readdirSync("work") : []) {
      pyodide.FS.writeFile(`/work/${name}`, fs.readFileSync(`work/${name}`));
    }
    fs.writeFileSync("result.json", pyodide.runPython(fs.readFileSync("code.py", "utf8")));
  } catch (error) {
    console.error(String(error)); // Node would print the whole of the line, and Pyodide is one line.
    process.exitCode = 1;
  }
}

runInNode();
