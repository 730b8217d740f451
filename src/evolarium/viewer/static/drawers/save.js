// The Save drawer: a picture, the statistics, the report, the whole run, and its name.

import { ofRun, renameRun } from "../core/connection.js";
import { byId, contextOf, element, fill, inputById, onTyped, presetName } from "../core/dom.js";
import { download, downloadRun, fileName, offer } from "../core/files.js";
import { changedWords } from "../core/labels.js";
import { factRows } from "../inspector/panels.js";
import { camera, canvas } from "../canvas/stage.js";
import { on, state, update } from "../core/state.js";

/** The part of the world that is in view, without the dark around it. */
export function pictureOfWorld() {
  const pixel = canvas.width / innerWidth;
  const { zoom, left, top } = camera.projection;
  const [x, y] = [Math.max(0, Math.round(left * pixel)), Math.max(0, Math.round(top * pixel))];
  const width = Math.min(canvas.width, Math.round((left + camera.world.width * zoom) * pixel)) - x;
  const height = Math.min(canvas.height, Math.round((top + camera.world.height * zoom) * pixel)) - y;
  const picture = element("canvas", { width, height });
  contextOf(picture).drawImage(canvas, -x, -y);
  return picture;
}

function savePicture() {
  if (!state.drawing) return update({ refusal: { text: "Turn drawing on (r) to take a picture." } });
  const name = fileName(state.labels[0], `-tick-${state.frame?.tick}.png`);
  pictureOfWorld().toBlob((blob) => blob && offer(blob, name));
}

byId("save-picture").onclick = savePicture;
for (const [id, file] of [
  ["save-stats", "stats.csv"],
  ["save-report", "report.html"],
]) {
  byId(id).onclick = () => download(byId(id), ofRun(`api/${file}`), fileName(state.labels[0], `-${file}`));
}
byId("save-run").onclick = () => downloadRun(byId("save-run"), state.labels[0]);

const nameField = inputById("run-name");
onTyped(nameField, async (name) => {
  if (!(await renameRun(state.labels[0], name))) nameField.value = state.labels[0].name;
});

/** The run whose name is in the field. */
let named = "";

on(["run", "labels"], () => {
  const [{ run }, [label]] = [state, state.labels];
  if (!run || !label) return;
  if (document.activeElement !== nameField || named !== label.id) nameField.value = label.name;
  named = label.id;
  /** @type {[string, string][]} */
  const facts = [
    ["World", run.title],
    ["Preset", presetName(label.preset)],
    ["Changed", changedWords(label, Infinity).join("; ")],
    ["Seed", `${label.seed}`],
    ["Folder", run.folder],
  ];
  fill(byId("run-facts"), ...factRows(facts.filter(([, value]) => value)));
});
