// Which part of the world the window shows. Until a person moves it, the camera fits the whole world.

import { clamp } from "../core/dom.js";

/** @import { Projection, Rectangle } from "../core/types.js" */
/** @typedef {{ width: number, height: number }} Size */

const CLOSEST = 24;
/** How far past the world's edge the view may go, in pixels: enough to clear the controls that float there. */
const OVERSHOOT = 56;

/**
 * The projection that fits `world` into the middle of `area`.
 * @param {Size} world
 * @param {Rectangle} area
 * @returns {Projection}
 */
export function fitted(world, area) {
  const zoom = Math.max(1e-6, Math.min(area.width / world.width, area.height / world.height));
  const left = area.left + (area.width - world.width * zoom) / 2;
  return { zoom, left, top: area.top + (area.height - world.height * zoom) / 2 };
}

export class Camera {
  /** @type {Size} */
  world = { width: 1, height: 1 };
  /** @type {Rectangle} The part of the window that nothing covers. */
  area = { left: 0, top: 0, width: 1, height: 1 };
  /** @type {{ x: number, y: number, zoom: number } | null} */
  #aim = null;

  get isFitted() {
    return !this.#aim;
  }

  get aim() {
    const { width, height } = this.world;
    return this.#aim ?? { x: width / 2, y: height / 2, zoom: fitted(this.world, this.area).zoom };
  }

  /** @returns {Projection} */
  get projection() {
    const { x, y, zoom } = this.aim;
    const { left, top, width, height } = this.area;
    return { zoom, left: left + width / 2 - x * zoom, top: top + height / 2 - y * zoom };
  }

  /**
   * @param {number} screenX
   * @param {number} screenY
   */
  toWorld(screenX, screenY) {
    const { zoom, left, top } = this.projection;
    return { x: (screenX - left) / zoom, y: (screenY - top) / zoom };
  }

  /**
   * Take up an aim as it was, perhaps before the world's size is known.
   * @param {{ x: number, y: number, zoom: number } | null} aim
   */
  restore(aim) {
    this.#aim = aim;
  }

  fit() {
    this.#aim = null;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  lookAt(x, y, zoom = this.aim.zoom) {
    /** @type {(at: number, world: number, area: number) => number} */
    const inside = (at, world, area) => {
      const edge = clamp((area / 2 - OVERSHOOT) / zoom, 0, world / 2);
      return clamp(at, edge, world - edge);
    };
    const { world, area } = this;
    this.#aim = { x: inside(x, world.width, area.width), y: inside(y, world.height, area.height), zoom };
  }

  /**
   * @param {number} across In screen pixels.
   * @param {number} down
   */
  pan(across, down) {
    const { x, y, zoom } = this.aim;
    this.lookAt(x - across / zoom, y - down / zoom);
  }

  /**
   * Zoom, keeping the point at `screen` where it is. Zooming out stops at the whole world.
   * @param {number} factor
   * @param {{ x: number, y: number }} [screen]
   */
  zoomBy(factor, screen) {
    const { x, y, zoom } = this.aim;
    const whole = fitted(this.world, this.area).zoom;
    const next = Math.min(zoom * factor, Math.max(CLOSEST, 8 * whole));
    if (next <= whole * 1.001) return this.fit();
    const pivot = screen ? this.toWorld(screen.x, screen.y) : { x, y };
    this.lookAt(pivot.x + ((x - pivot.x) * zoom) / next, pivot.y + ((y - pivot.y) * zoom) / next, next);
  }
}
