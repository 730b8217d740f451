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

/**
 * @param {ArrayBuffer} buffer
 * @returns {Frame}
 */
export function readFrame(buffer) {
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
  shapesBefore = shapes;
  return frame;
}
