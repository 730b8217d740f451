// Reads the frames that frames.py writes.

import { makeShape } from "../canvas/shapes.js";

/** @import { Frame, Shape } from "./types.js" */

/** Each array's type, and how many of its values make one sprite, line or cell. */
const ARRAYS = /** @type {const} */ ({
  x: [Uint16Array, 1],
  y: [Uint16Array, 1],
  sizes: [Float32Array, 1],
  opacities: [Float32Array, 1],
  colours: [Uint8Array, 3],
  angles: [Float32Array, 1],
  ids: [Float64Array, 1],
  ends: [Float32Array, 4],
});

/** @type {Map<string, Shape>} */
let shapesBefore = new Map();

/** The next of a tab's frames, which leaves out the shapes that the last one had. @param {ArrayBuffer} buffer */
export function readFrame(buffer) {
  const { frame, shapes } = read(buffer);
  shapesBefore = shapes;
  return frame;
}

/** A frame that is not one of a tab's. @param {ArrayBuffer} buffer */
export function readLoneFrame(buffer) {
  return read(buffer).frame;
}

/**
 * @param {ArrayBuffer} buffer
 * @returns {{ frame: Frame, shapes: Map<string, Shape> }}
 */
function read(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  /** @type {Map<string, Shape>} */
  const shapes = new Map();
  for (const scene of frame.scenes) {
    for (const layer of scene.layers) {
      for (const [name, [Type, width]] of Object.entries(ARRAYS)) {
        const offset = layer.arrays[name];
        if (offset !== undefined) layer[name] = new Type(buffer, 4 + length + offset, layer.count * width);
      }
      if (layer.kind === "sprites") {
        const name = layer.shape;
        layer.shape = shapes.get(name) ?? shapesBefore.get(name) ?? makeShape(name, frame.shapes[name]);
        shapes.set(name, layer.shape);
      }
    }
  }
  return { frame, shapes };
}
