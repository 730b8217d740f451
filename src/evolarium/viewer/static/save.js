// Saving a picture, the statistics and the report.

import { request } from "./connection.js";
import { byId, contextOf, element, fill } from "./dom.js";
import { factRows } from "./panels.js";
import { camera, canvas } from "./stage.js";
import { on, state, update } from "./state.js";

const KEEP_MILLISECONDS = 60_000;

/**
 * @param {Blob} blob
 * @param {string} name
 */
function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
}

/**
 * Fetch a file and save it. The button shows that it is at work meanwhile.
 * @param {HTMLElement} button
 * @param {string} path
 * @param {string} name
 */
export async function download(button, path, name) {
  if (button.ariaBusy) return;
  const spinner = button.appendChild(element("i", { class: "spinner" }));
  button.ariaBusy = "true";
  try {
    const response = await request(path);
    if (response) offer(await response.blob(), name);
  } finally {
    spinner.remove();
    button.ariaBusy = null;
  }
}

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
  const name = `${state.run?.world}-tick-${state.frame?.tick}.png`;
  pictureOfWorld().toBlob((blob) => blob && offer(blob, name));
}

const stem = () => `${state.run?.world}-seed-${state.run?.seed}`;

byId("save-picture").onclick = savePicture;
byId("save-stats").onclick = () => download(byId("save-stats"), "/api/stats.csv", `${stem()}-stats.csv`);
byId("save-report").onclick = () =>
  download(byId("save-report"), "/api/report.html", `${stem()}-report.html`);

on(["run"], () => {
  const { run } = state;
  if (run)
    fill(
      byId("run-facts"),
      ...factRows([
        ["Seed", `${run.seed}`],
        ["Folder", run.folder],
      ]),
    );
});
