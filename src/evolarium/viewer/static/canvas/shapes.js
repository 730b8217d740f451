// Draws the vector art of sprites, and keeps small pictures of it (stamps), which are much faster to draw.

import { contextOf } from "../core/dom.js";

/** @import { Part, Shape } from "../core/types.js" */
/** @typedef {{ shape: Shape, colour: string, glow: string | null, wireframe: boolean }} Art */

const TURN = 2 * Math.PI;
const GLOW_REACH = 2.2;
const MOST_STAMP_PIXELS = 8_000_000;

/**
 * @param {string} name
 * @param {Part[]} parts
 * @returns {Shape}
 */
export function makeShape(name, parts) {
  const reaches = parts.flatMap((part) =>
    part.kind === "circle"
      ? [Math.hypot(part.x, part.y) + part.radius]
      : part.points.map(([x, y]) => Math.hypot(x, y) + (part.kind === "stroke" ? part.width / 2 : 0)),
  );
  const isShaded = parts.some((part) => part.kind === "circle" && part.shaded);
  const [first] = parts;
  const isRound = parts.length === 1 && first.kind === "circle" && !first.outline && !first.x && !first.y;
  const isDisc = isRound && first.radius === 1 && first.opacity === 1 && !first.colour && !isShaded;
  return { name, parts, reach: Math.max(0.1, ...reaches), isDisc, isShaded };
}

/** @param {Art} art */
export function reachOf(art) {
  return art.glow ? Math.max(GLOW_REACH, art.shape.reach) : art.shape.reach;
}

/**
 * Draw at the origin of `context`, whose unit is a pixel.
 * @param {CanvasRenderingContext2D} context
 * @param {Art} art
 * @param {number} size The sprite's radius in pixels.
 * @param {number} angle
 * @param {number} hairline The width of the thinnest line.
 */
export function drawArt(context, art, size, angle = 0, hairline = 1) {
  const opacity = context.globalAlpha;
  context.save();
  context.scale(size, size);
  context.rotate(angle);
  context.lineCap = context.lineJoin = "round";
  if (art.glow) drawGlow(context, art.glow);
  for (const part of art.shape.parts) {
    context.globalAlpha = opacity * part.opacity;
    context.fillStyle = context.strokeStyle = part.colour ?? art.colour;
    context.lineWidth = Math.max(hairline / size, part.kind === "stroke" && !art.wireframe ? part.width : 0);
    context.beginPath();
    if (part.kind === "circle") context.arc(part.x, part.y, part.radius, 0, TURN);
    else for (const [x, y] of part.points) context.lineTo(x, y);
    if (part.kind === "polygon") context.closePath();
    if (art.wireframe || part.kind === "stroke" || (part.kind === "circle" && part.outline)) {
      context.stroke();
    } else {
      context.fill();
      if (part.kind === "circle" && part.shaded) drawShading(context, part, angle);
    }
  }
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 */
function drawGlow(context, colour) {
  const halo = context.createRadialGradient(0, 0, 0, 0, 0, GLOW_REACH);
  halo.addColorStop(0, `${colour}b0`);
  halo.addColorStop(0.35, `${colour}68`);
  halo.addColorStop(0.7, `${colour}18`);
  halo.addColorStop(1, `${colour}00`);
  context.fillStyle = halo;
  context.fillRect(-GLOW_REACH, -GLOW_REACH, 2 * GLOW_REACH, 2 * GLOW_REACH);
}

/**
 * Light the present path from the upper left of the screen, however the sprite is turned.
 * @param {CanvasRenderingContext2D} context
 * @param {{ x: number, y: number, radius: number }} circle
 * @param {number} angle
 */
function drawShading(context, { x, y, radius }, angle) {
  const toLight = -0.375 * TURN - angle;
  const lightX = x + 0.5 * radius * Math.cos(toLight);
  const lightY = y + 0.5 * radius * Math.sin(toLight);
  const shade = context.createRadialGradient(lightX, lightY, 0, lightX, lightY, 1.5 * radius);
  shade.addColorStop(0, "#ffffff99");
  shade.addColorStop(0.38, "#ffffff00");
  shade.addColorStop(0.39, "#00000000");
  shade.addColorStop(1, "#000000bb");
  context.fillStyle = shade;
  context.fill();
}

/** @type {Map<string, HTMLCanvasElement>} */
const stamps = new Map();
let stampPixels = 0;

/**
 * A picture of `art`, centred in a square.
 * @param {Art} art
 * @param {number} size The sprite's radius in the stamp's pixels.
 * @param {number} hairline
 * @param {boolean} antialias
 * @param {number} angle
 */
export function stampOf(art, size, hairline, antialias, angle) {
  const key = [art.shape.name, art.colour, art.glow, art.wireframe, size, hairline, antialias, angle].join();
  let stamp = stamps.get(key);
  if (!stamp) {
    if (stampPixels > MOST_STAMP_PIXELS) {
      stamps.clear();
      stampPixels = 0;
    }
    stamp = document.createElement("canvas");
    // An odd width puts a hairline along the sprite's axis on one row of pixels.
    stamp.width = stamp.height = 2 * Math.ceil(size * reachOf(art) + hairline) + 1;
    const context = contextOf(stamp);
    context.translate(stamp.width / 2, stamp.width / 2);
    drawArt(context, art, size, angle, hairline);
    if (!antialias) harden(context, Math.max(...art.shape.parts.map((part) => part.opacity)));
    stamps.set(key, stamp);
    stampPixels += stamp.width ** 2 + 1000;
  }
  return stamp;
}

/**
 * A canvas always smooths its edges, so turning that off means rounding each pixel in or out.
 * @param {CanvasRenderingContext2D} context
 * @param {number} opacity That of the pixels that stay.
 */
function harden(context, opacity) {
  const image = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const solid = 255 * opacity;
  for (let alpha = 3; alpha < image.data.length; alpha += 4) {
    image.data[alpha] = image.data[alpha] > 0.4 * solid ? solid : 0;
  }
  context.putImageData(image, 0, 0);
}
