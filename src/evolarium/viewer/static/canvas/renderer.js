// Draws a scene on a 2-D canvas, in the canvas's own pixels. Large sprites are paths, small ones are
// stamps, and crowds are dots, so it stays fast with no graphics card.

import { drawDots } from "./dots.js";
import { drawRaster } from "./raster.js";
import { drawArt, reachOf, stampOf } from "./shapes.js";
import { drawSwarm, swarmOf } from "./swarm.js";

/** @import { Lines, Projection, Rectangle, Scene, Sprites } from "../core/types.js" */

const LARGEST_STAMP = 56;
const STAMP_SIZES_PER_DOUBLING = 4;
/** Small stamps are drawn finer than the screen, so that they stay crisp when turned. */
const FINE_BELOW = 16;
const FINENESS = 1.6;
/** Turning a stamp as it is drawn takes three times as long, so many small sprites get one for each heading. */
const HEADINGS = 64;
const TURNED_FROM = 60;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Projection} projection
 * @param {number} pixel The canvas's pixels in one of the page's.
 */
export function drawScene(context, scene, projection, pixel) {
  const { zoom } = projection;
  const [left, top] = [Math.round(projection.left), Math.round(projection.top)];
  const [width, height] = [Math.round(scene.width * zoom), Math.round(scene.height * zoom)];
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  drawGround(context, scene, { left, top, width, height });
  context.imageSmoothingEnabled = scene.antialias;

  const layers = scene.layers.filter((layer) => layer.count);
  const dotted = layers.flatMap((layer) =>
    layer.kind === "sprites" && isDotted(layer, zoom) ? [layer] : [],
  );
  const shaped = layers.flatMap((layer) => (layer.kind === "sprites" && !dotted.includes(layer) ? [layer] : []));
  const swarm = scene.antialias && !scene.wireframe ? swarmOf(shaped, zoom) : [];
  for (const layer of layers) {
    if (layer.kind === "lines") drawLines(context, layer, projection, pixel);
    else if (layer.kind === "raster") drawRaster(context, layer, projection);
    else if (layer === dotted[0]) drawDots(context, dotted, projection, scene.antialias);
    else if (layer === swarm[0]) drawSwarm(context, swarm, projection, { left, top, width, height });
    else if (shaped.includes(layer) && !swarm.includes(layer))
      drawSprites(context, layer, scene, projection, pixel);
    context.resetTransform();
    context.globalAlpha = 1;
  }
  context.restore();
}

/**
 * A gradient is drawn as one plain band for each shade, which looks the same and is many times faster.
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Rectangle} rectangle
 */
function drawGround(context, { background, background_bottom }, { left, top, width, height }) {
  const [upper, lower] = [background, background_bottom ?? background].map((colour) =>
    [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)),
  );
  const bands = 1 + Math.max(...upper.map((value, channel) => Math.abs(lower[channel] - value)));
  for (let band = 0; band < bands; band++) {
    const [from, to] = [band, band + 1].map((edge) => top + Math.round((height * edge) / bands));
    const shade = upper.map(
      (value, channel) => value + ((lower[channel] - value) * band) / Math.max(1, bands - 1),
    );
    context.fillStyle = `rgb(${shade.map(Math.round).join(" ")})`;
    context.fillRect(left, from, width, to - from);
  }
}

/**
 * @param {Sprites} layer
 * @param {number} zoom
 */
function isDotted(layer, zoom) {
  const size = layer.size * zoom;
  const isSpecks = size < (layer.shape.isDisc && !layer.glow ? 4 : 1.2);
  return layer.crowd || (isSpecks && layer.count > 700);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Lines} layer
 * @param {Projection} projection
 * @param {number} pixel
 */
function drawLines(context, layer, { zoom, left, top }, pixel) {
  const { ends } = layer;
  context.strokeStyle = layer.colour;
  context.globalAlpha = layer.opacity;
  context.lineWidth = layer.width * pixel;
  // One path of many crossing lines is far slower to fill than a path for each.
  for (let at = 0; at < ends.length; at += 4) {
    context.beginPath();
    context.moveTo(ends[at] * zoom + left, ends[at + 1] * zoom + top);
    context.lineTo(ends[at + 2] * zoom + left, ends[at + 3] * zoom + top);
    context.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Sprites} layer
 * @param {Scene} scene
 * @param {Projection} projection
 * @param {number} pixel
 */
function drawSprites(context, layer, { antialias, wireframe }, { zoom, left, top }, pixel) {
  const { shape, glow, sizes, angles, opacities, colours } = layer;
  const art = { shape, glow, wireframe, colour: layer.colour ?? "#ffffff" };
  const reach = reachOf(art);
  const { width, height } = context.canvas;
  /** @type {Map<number, { stamp: HTMLCanvasElement, size: number }>} */
  const atHand = new Map();
  const isTurned = !colours && layer.count >= TURNED_FROM && layer.size * zoom < FINE_BELOW * pixel;
  context.globalAlpha = layer.opacity;
  for (let sprite = 0; sprite < layer.count; sprite++) {
    const [worldX, worldY] = placeOf(layer, sprite);
    const [x, y] = [worldX * zoom + left, worldY * zoom + top];
    const size = Math.max(0.7, (sizes ? sizes[sprite] : layer.size) * zoom);
    const extent = size * reach;
    if (!(x + extent > 0 && y + extent > 0 && x - extent < width && y - extent < height)) continue;
    if (opacities) context.globalAlpha = Math.min(1, Math.max(0, opacities[sprite]));
    const angle = angles?.[sprite] || 0;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const flip = layer.upright && cos < 0 ? -1 : 1;

    if (extent > (antialias ? 1 : 6) * LARGEST_STAMP * pixel || (shape.isShaded && angle)) {
      context.setTransform(1, 0, 0, flip, x, y);
      drawArt(context, { ...art, colour: colourOf(layer, sprite) }, size, angle * flip, pixel);
      continue;
    }
    const grade = Math.round(Math.log2(size) * STAMP_SIZES_PER_DOUBLING);
    const heading = isTurned ? Math.round((flip * angle * HEADINGS) / (2 * Math.PI)) : 0;
    const key = (colours ? roundedColour(colours, sprite) : heading) * 256 + grade;
    let entry = atHand.get(key);
    if (!entry) {
      const fineness = antialias && size < FINE_BELOW ? FINENESS : 1;
      const stampSize = fineness * 2 ** (grade / STAMP_SIZES_PER_DOUBLING);
      const coloured = { ...art, colour: colourOf(layer, sprite) };
      const turn = (2 * Math.PI * heading) / HEADINGS;
      entry = { stamp: stampOf(coloured, stampSize, fineness * pixel, antialias, turn), size: stampSize };
      atHand.set(key, entry);
    }
    const scale = size / entry.size;
    if (isTurned) context.setTransform(scale, 0, 0, scale * flip, x, y);
    else context.setTransform(cos * scale, sin * scale, -sin * scale * flip, cos * scale * flip, x, y);
    context.drawImage(entry.stamp, -entry.stamp.width / 2, -entry.stamp.width / 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Scene} scene
 * @param {Set<number>} ids
 * @param {Projection} projection In the page's pixels.
 * @param {number} pixel
 */
export function drawRings(context, scene, ids, { zoom, left, top }, pixel) {
  context.strokeStyle = "#ffffffb0";
  context.lineWidth = pixel;
  for (const layer of scene.layers) {
    if (layer.kind !== "sprites" || !layer.ids) continue;
    for (let sprite = 0; sprite < layer.count; sprite++) {
      if (!ids.has(layer.ids[sprite])) continue;
      const [x, y] = placeOf(layer, sprite);
      const radius = 1.7 * (layer.sizes?.[sprite] ?? layer.size) * zoom + 2;
      context.beginPath();
      context.arc((x * zoom + left) * pixel, (y * zoom + top) * pixel, radius * pixel, 0, 2 * Math.PI);
      context.stroke();
    }
  }
}

/**
 * Sixteen shades a channel keep the number of stamps small.
 * @param {Uint8Array} colours
 * @param {number} sprite
 */
function roundedColour(colours, sprite) {
  const at = 3 * sprite;
  return ((colours[at] >> 4) << 8) | ((colours[at + 1] >> 4) << 4) | (colours[at + 2] >> 4);
}

/**
 * @param {Sprites} layer
 * @param {number} sprite
 */
export function colourOf(layer, sprite) {
  if (!layer.colours) return layer.colour ?? "#ffffff";
  return `#${roundedColour(layer.colours, sprite).toString(16).padStart(3, "0")}`;
}

/**
 * @param {Sprites} layer
 * @param {number} sprite
 */
export function placeOf({ grid, x, y }, sprite) {
  return [grid[0] + x[sprite] * grid[2], grid[1] + y[sprite] * grid[3]];
}

/**
 * The individual whose edge is nearest to a point of the world, if that is within `reach`.
 * @param {Scene} scene
 * @param {number} x
 * @param {number} y
 * @param {number} reach
 */
export function individualAt(scene, x, y, reach) {
  let nearest = null;
  for (const layer of scene.layers) {
    if (layer.kind !== "sprites" || !layer.ids) continue;
    for (let sprite = 0; sprite < layer.count; sprite++) {
      const [spriteX, spriteY] = placeOf(layer, sprite);
      const size = layer.sizes ? layer.sizes[sprite] : layer.size;
      const distance = Math.hypot(spriteX - x, spriteY - y);
      if (distance - size <= reach && (!nearest || distance <= nearest.distance)) {
        nearest = { id: layer.ids[sprite], distance };
      }
    }
  }
  return nearest;
}

/**
 * Draw one sprite to fill a small square canvas: for the legend and the inspector.
 * @param {CanvasRenderingContext2D} context
 * @param {number} side
 * @param {Sprites} layer
 * @param {string} colour
 */
export function drawEmblem(context, side, { shape, glow, opacity }, colour) {
  const reach = Math.max(shape.reach, glow ? 1.6 : 0);
  context.translate(side / 2, side / 2);
  context.globalAlpha = Math.max(0.6, opacity);
  drawArt(context, { shape, glow, colour, wireframe: false }, ((shape.isDisc ? 0.25 : 0.47) * side) / reach);
}
