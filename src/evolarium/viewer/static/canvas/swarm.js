// Thousands of small sprites, blended into a pixel buffer. With no graphics card, a call to draw each would
// cost more than all of its pixels do.

import { contextOf } from "../core/dom.js";
import { reachOf, stampOf } from "./shapes.js";

/** @import { Projection, Sprites } from "../core/types.js" */
/** @typedef {{ side: number, pixels: Uint32Array }} Tile A square whose colours are multiplied by their alpha. */
/** @typedef {{ fine: Tile, turned: Tile[] }} Tiles One sprite at one size. */

const FEWEST = 600;
const LARGEST_REACH = 40;
const SIZES_PER_DOUBLING = 6;
const HEADINGS = 48;
const MOST_PIXELS = 6_000_000;
/** Two of a pixel's four channels, so that one multiplication does for both. */
const PAIR = 0xff00ff;

const canvas = document.createElement("canvas");
let image = new ImageData(1, 1);
/** @type {Map<string, Tiles[]>} */
const looks = new Map();
let keptPixels = 0;

/**
 * Those of `layers` that are worth drawing in this way.
 * @param {Sprites[]} layers
 * @param {number} zoom
 */
export function swarmOf(layers, zoom) {
  const small = layers.filter(
    ({ sizes, colours, upright, glow, shape, size }) =>
      sizes && !colours && !upright && !glow && !shape.isShaded && size * zoom * shape.reach <= LARGEST_REACH,
  );
  return small.reduce((sum, layer) => sum + layer.count, 0) >= FEWEST ? small : [];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprites[]} layers
 * @param {Projection} projection
 * @param {{ left: number, top: number, width: number, height: number }} world Its place on the canvas.
 */
export function drawSwarm(context, layers, projection, world) {
  const [left, top] = [Math.max(0, world.left), Math.max(0, world.top)];
  const width = Math.min(context.canvas.width, world.left + world.width) - left;
  const height = Math.min(context.canvas.height, world.top + world.height) - top;
  if (width < 1 || height < 1) return;
  if (image.width !== width || image.height !== height) {
    image = new ImageData(width, height);
    Object.assign(canvas, { width, height });
  }
  if (keptPixels > MOST_PIXELS) {
    looks.clear();
    keptPixels = 0;
  }
  const pixels = new Uint32Array(image.data.buffer).fill(0);
  const shifted = { zoom: projection.zoom, left: projection.left - left, top: projection.top - top };
  for (const layer of layers) blendLayer(pixels, layer, shifted);
  for (let at = 0; at < pixels.length; at++) {
    const alpha = pixels[at] >>> 24;
    if (alpha && alpha < 255) pixels[at] = (scaled(pixels[at], (65280 / alpha) | 0) & 0xffffff) | (alpha << 24);
  }
  contextOf(canvas).putImageData(image, 0, 0);
  context.drawImage(canvas, left, top);
}

/**
 * @param {number} pixel
 * @param {number} share Out of 256.
 */
function scaled(pixel, share) {
  return ((Math.imul(pixel & PAIR, share) >>> 8) & PAIR) | (Math.imul((pixel >>> 8) & PAIR, share) & ~PAIR);
}

/**
 * @param {Uint32Array} pixels
 * @param {Sprites} layer
 * @param {Projection} projection
 */
function blendLayer(pixels, layer, { zoom, left, top }) {
  const { grid, sizes, angles, opacities } = layer;
  const look = `${layer.shape.name} ${layer.colour}`;
  const bySize = looks.get(look) ?? [];
  looks.set(look, bySize);
  for (let sprite = 0; sprite < layer.count; sprite++) {
    const size = (sizes?.[sprite] ?? 0) * zoom;
    if (!(size >= 0 && size < Infinity)) continue;
    const grade = Math.max(0, Math.round(Math.log2(2 * size) * SIZES_PER_DOUBLING));
    const tiles = (bySize[grade] ??= { fine: fineTile(layer, 2 ** (grade / SIZES_PER_DOUBLING)), turned: [] });
    // Places are in half pixels, so that slow movement stays smooth.
    const x = Math.round(2 * ((grid[0] + layer.x[sprite] * grid[2]) * zoom + left));
    const y = Math.round(2 * ((grid[1] + layer.y[sprite] * grid[3]) * zoom + top));
    const heading = (Math.round(((angles?.[sprite] || 0) * HEADINGS) / (2 * Math.PI)) + HEADINGS) % HEADINGS;
    const which = 4 * heading + 2 * (y & 1) + (x & 1);
    const tile = (tiles.turned[which] ??= turnedTile(tiles.fine, heading, x & 1, y & 1));
    const opacity = Math.min(1, Math.max(0, opacities ? opacities[sprite] : layer.opacity));
    blend(pixels, tile, (x >> 1) - tile.side / 2, (y >> 1) - tile.side / 2, (256 * opacity) | 0);
  }
}

/**
 * @param {Uint32Array} pixels
 * @param {Tile} tile
 * @param {number} left
 * @param {number} top
 * @param {number} opacity Out of 256.
 */
function blend(pixels, { side, pixels: source }, left, top, opacity) {
  const { width, height } = image;
  const [first, last] = [Math.max(0, -left), Math.min(side, width - left)];
  for (let row = Math.max(0, -top), end = Math.min(side, height - top); row < end; row++) {
    for (let column = first, at = (top + row) * width + left + first; column < last; column++, at++) {
      let pixel = source[row * side + column] | 0;
      if (!pixel) continue;
      if (opacity < 256) pixel = scaled(pixel, opacity);
      pixels[at] = pixel + scaled(pixels[at], 255 - (pixel >>> 24));
    }
  }
}

/**
 * A sprite at twice the size that it is shown at.
 * @param {Sprites} layer
 * @param {number} size
 * @returns {Tile}
 */
function fineTile({ shape, colour }, size) {
  const art = { shape, colour: colour ?? "#ffffff", glow: null, wireframe: false };
  const stamp = stampOf(art, Math.min(size, (4 * LARGEST_REACH) / reachOf(art)), 1, true, 0);
  const drawn = new Uint32Array(contextOf(stamp).getImageData(0, 0, stamp.width, stamp.width).data.buffer);
  keptPixels += drawn.length;
  const pixels = drawn.map((pixel) => (scaled(pixel, 1 + (pixel >>> 24)) & 0xffffff) | (pixel & 0xff000000));
  return { side: stamp.width, pixels };
}

/**
 * Each pixel is the mean of four of the fine tile's.
 * @param {Tile} fine
 * @param {number} heading
 * @param {number} right Half pixels to move it by.
 * @param {number} down
 * @returns {Tile}
 */
function turnedTile(fine, heading, right, down) {
  const side = 2 * Math.ceil(fine.side / 4);
  const pixels = new Uint32Array(side * side);
  const angle = (2 * Math.PI * heading) / HEADINGS;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (let row = 0; row < 2 * side; row++) {
    for (let column = 0; column < 2 * side; column++) {
      const x = column - side - right;
      const y = row - side - down;
      const across = Math.floor(fine.side / 2 + x * cos + y * sin);
      const along = Math.floor(fine.side / 2 - x * sin + y * cos);
      if (across < 0 || along < 0 || across >= fine.side || along >= fine.side) continue;
      pixels[(row >> 1) * side + (column >> 1)] += (fine.pixels[along * fine.side + across] >>> 2) & 0x3f3f3f3f;
    }
  }
  keptPixels += pixels.length + 50;
  return { side, pixels };
}
