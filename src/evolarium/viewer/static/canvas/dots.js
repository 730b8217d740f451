// Crowds and specks, written straight into a pixel buffer: a hundred times faster than a call for each.

import { contextOf } from "../core/dom.js";

/** @import { Projection, Sprites } from "../core/types.js" */

const LARGEST_RADIUS = 4;
const SMALLEST_RADIUS = 0.75;
const FAINTEST = 0.55;

const canvas = document.createElement("canvas");
let image = new ImageData(1, 1);

/**
 * Draw every sprite of `layers` as a dot.
 * @param {CanvasRenderingContext2D} context
 * @param {Sprites[]} layers
 * @param {Projection} projection
 * @param {boolean} antialias
 */
export function drawDots(context, layers, projection, antialias) {
  const { width, height } = context.canvas;
  if (image.width !== width || image.height !== height) {
    image = new ImageData(width, height);
    Object.assign(canvas, { width, height });
  }
  const pixels = new Uint32Array(image.data.buffer);
  const touched = { left: width, top: height, right: 0, bottom: 0 };
  for (const layer of layers) plot(pixels, layer, projection, antialias, touched);
  const { left, top, right, bottom } = touched;
  if (right <= left || bottom <= top) return;
  contextOf(canvas).putImageData(image, 0, 0, left, top, right - left, bottom - top);
  context.drawImage(canvas, left, top, right - left, bottom - top, left, top, right - left, bottom - top);
  pixels.fill(0, top * width, bottom * width);
}

/**
 * @param {Uint32Array} pixels Alpha, blue, green and red, from the highest byte down.
 * @param {Sprites} layer
 * @param {Projection} projection
 * @param {boolean} antialias
 * @param {{ left: number, top: number, right: number, bottom: number }} touched Grows to hold every dot.
 */
function plot(pixels, layer, { zoom, left, top }, antialias, touched) {
  const { width, height } = image;
  const { x: xs, y: ys, sizes, colours, opacities } = layer;
  const [startX, startY] = [layer.grid[0] * zoom + left, layer.grid[1] * zoom + top];
  const [stepX, stepY] = [layer.grid[2] * zoom, layer.grid[3] * zoom];
  const rgb = parseInt((layer.colour ?? "#ffffff").slice(1), 16);
  let colour = (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16);
  const strength = layer.opacity * Math.max(...layer.shape.parts.map((part) => part.opacity));
  for (let sprite = 0; sprite < layer.count; sprite++) {
    const x = startX + xs[sprite] * stepX;
    const y = startY + ys[sprite] * stepY;
    const size = (sizes ? sizes[sprite] : layer.size) * zoom;
    const isSpeck = size < SMALLEST_RADIUS;
    const edge = isSpeck ? 0 : Math.min(LARGEST_RADIUS, size) + 0.5;
    const firstColumn = Math.max(0, Math.floor(x - edge));
    const lastColumn = Math.min(width - 1, Math.floor(x + edge));
    const firstRow = Math.max(0, Math.floor(y - edge));
    const lastRow = Math.min(height - 1, Math.floor(y + edge));
    if (firstColumn > lastColumn || firstRow > lastRow) continue;
    if (firstColumn < touched.left) touched.left = firstColumn;
    if (lastColumn >= touched.right) touched.right = lastColumn + 1;
    if (firstRow < touched.top) touched.top = firstRow;
    if (lastRow >= touched.bottom) touched.bottom = lastRow + 1;
    if (colours)
      colour = colours[3 * sprite] | (colours[3 * sprite + 1] << 8) | (colours[3 * sprite + 2] << 16);
    const opacity = 255 * strength * (opacities ? Math.min(1, opacities[sprite]) : 1);
    if (isSpeck) {
      const fade = FAINTEST + ((1 - FAINTEST) * size) / SMALLEST_RADIUS;
      pixels[firstRow * width + firstColumn] = ((opacity * fade) << 24) | colour;
      continue;
    }
    for (let row = firstRow; row <= lastRow; row++) {
      for (let column = firstColumn; column <= lastColumn; column++) {
        const cover = edge - Math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2);
        const alpha = (opacity * (antialias ? Math.min(1, cover) : +(cover > 0.5))) | 0;
        const at = row * width + column;
        if (alpha > 0 && alpha >= pixels[at] >>> 24) pixels[at] = (alpha << 24) | colour;
      }
    }
  }
}
