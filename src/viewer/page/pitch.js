// The true state on the pitch. Lengths are in metres.

import { createSvg, getElement } from "./dom.js";

const TEAM_SIZE = 11;
/** Players and the ball are drawn larger than their physical size. */
export const PLAYER_RADIUS = 1.15;
export const BALL_RADIUS = 0.5;
/** From the centre of a short text down to its baseline. */
export const TEXT_BASELINE_OFFSET = 0.52;
const ZOOM_FACTOR = 2;
const BALL_TRAIL_FRAMES = 12;
/** A longer displacement in one frame is a repositioning, and is not interpolated. */
const MAX_STEP_DISTANCE = 4;

/** @param {number} player */
export const getSide = (player) => (player < TEAM_SIZE ? "left" : "right");
/** @param {number} player */
export const getUniformNumber = (player) => (player % TEAM_SIZE) + 1;
/**
 * @param {number[]} centimetres
 * @returns {Point}
 */
export const toMetres = ([x, y]) => [x / 100, y / 100];
/**
 * @param {Point} from
 * @param {Point} to
 */
export const getDistance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} fraction
 * @returns {Point}
 */
export function lerp(from, to, fraction) {
  return [from[0] + (to[0] - from[0]) * fraction, from[1] + (to[1] - from[1]) * fraction];
}

export class Pitch {
  isZoomed = false;
  #trail = createSvg("polyline", { class: "trail of-ball" });
  #ball = createSvg("circle", { class: "ball", r: BALL_RADIUS });
  #players = Array.from({ length: 2 * TEAM_SIZE }, (_, player) => {
    const points = "0.8,0.5 1.5,0 0.8,-0.5";
    const direction = createSvg("polygon", { class: "body-direction", points });
    const number = createSvg(
      "text",
      { class: "uniform-number", y: TEXT_BASELINE_OFFSET },
      `${getUniformNumber(player)}`,
    );
    const body = createSvg("circle", { class: "body", r: PLAYER_RADIUS });
    const group = createSvg("g", { class: getSide(player) }, direction, body, number);
    return { direction, group };
  });

  /**
   * @param {import("./frames.js").FrameCache} frames
   * @param {string} markings An SVG document.
   */
  constructor(frames, markings) {
    const root = new DOMParser().parseFromString(markings, "image/svg+xml").documentElement;
    this.frames = frames;
    this.size = (root.getAttribute("viewBox") ?? "").split(" ").slice(2).map(Number);
    const groups = this.#players.map(({ group }) => group);
    getElement("markings").append(...root.children);
    getElement("objects").append(this.#trail, ...groups, this.#ball);
  }

  /** @param {number} position In frames; a fractional position is interpolated. */
  drawFrame(position) {
    const frame = Math.floor(position);
    const current = this.frames.getFrame(frame);
    if (!current) return;
    const next = this.frames.getFrame(frame + 1) ?? current;
    /**
     * @param {number[]} from
     * @param {number[]} to
     */
    const interpolatePosition = (from, to) => {
      const [start, end] = [toMetres(from), toMetres(to)];
      const isContinuous = getDistance(start, end) < MAX_STEP_DISTANCE;
      return isContinuous ? lerp(start, end, position - frame) : start;
    };
    this.#players.forEach(({ group, direction }, index) => {
      const player = current.players[index];
      group.setAttribute("display", player ? "inline" : "none");
      if (!player) return;
      const centre = interpolatePosition(player, next.players[index] ?? player);
      const [, , bodyDegrees, isGoalie] = player;
      group.setAttribute("transform", `translate(${centre})`);
      group.classList.toggle("goalie", isGoalie === 1);
      direction.setAttribute("transform", `rotate(${bodyDegrees}) scale(${PLAYER_RADIUS})`);
    });
    const ball = interpolatePosition(current.ball, next.ball);
    this.#ball.setAttribute("transform", `translate(${ball})`);
    this.#drawTrail(frame, ball);
    this.#updateViewBox(ball);
  }

  /**
   * @param {number} frame
   * @param {Point} ball
   */
  #drawTrail(frame, ball) {
    const points = [ball];
    for (let age = 0; age <= BALL_TRAIL_FRAMES; age++) {
      const snapshot = this.frames.getFrame(frame - age);
      if (!snapshot || getDistance(points[0], toMetres(snapshot.ball)) >= MAX_STEP_DISTANCE) break;
      points.unshift(toMetres(snapshot.ball));
    }
    this.#trail.setAttribute("points", points.join(" "));
  }

  /** @param {Point} ball */
  #updateViewBox(ball) {
    const viewSize = this.size.map((length) => (this.isZoomed ? length / ZOOM_FACTOR : length));
    const origin = viewSize.map((length, axis) => {
      const maxOffset = (this.size[axis] - length) / 2;
      return Math.max(-maxOffset, Math.min(maxOffset, ball[axis])) - length / 2;
    });
    getElement("pitch").classList.toggle("zoomed", this.isZoomed);
    getElement("pitch").setAttribute("viewBox", [...origin, ...viewSize].join(" "));
  }
}
