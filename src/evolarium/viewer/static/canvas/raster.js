// Draws a grid of coloured cells as one small picture, enlarged.

import { contextOf } from "../core/dom.js";

/** @import { Projection, Raster } from "../core/types.js" */

const cells = document.createElement("canvas");

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Raster} layer
 * @param {Projection} projection
 */
export function drawRaster(context, { across, count, colours, box, smooth, opacity }, { zoom, left, top }) {
  const image = new ImageData(across, count / across);
  const pixels = new Uint32Array(image.data.buffer);
  for (let cell = 0, at = 0; cell < count; cell++, at += 3) {
    pixels[cell] = 0xff000000 | (colours[at + 2] << 16) | (colours[at + 1] << 8) | colours[at];
  }
  if (cells.width !== image.width || cells.height !== image.height) {
    Object.assign(cells, { width: image.width, height: image.height });
  }
  contextOf(cells).putImageData(image, 0, 0);
  context.save();
  context.globalAlpha = opacity;
  context.imageSmoothingEnabled = smooth;
  context.drawImage(cells, box[0] * zoom + left, box[1] * zoom + top, box[2] * zoom, box[3] * zoom);
  context.restore();
}
