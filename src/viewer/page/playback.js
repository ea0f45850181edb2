// The playback position and its animation.

import { getJson } from "./api.js";

/** The duration of a cycle in real-time play. */
const CYCLE_DURATION_MS = 100;

export class Playback {
  /** In frames; fractional while playing. */
  position = 0;
  speed = 1;
  isPlaying = false;
  #animationId = 0;
  #isLoading = false;
  /** Counts calls of `seek`, so that a late response cannot override a newer position. */
  #seekCount = 0;

  /**
   * @param {Match} match
   * @param {import("./frames.js").FrameCache} frames
   * @param {(snapshot: FrameSnapshot) => void} onChange Called once the frame is loaded.
   */
  constructor(match, frames, onChange) {
    this.frames = frames;
    this.onChange = onChange;
    this.lastFrame = match.frame_count - 1;
  }

  get frame() {
    return Math.floor(this.position);
  }

  /** Undefined while the current frame is loading. */
  get snapshot() {
    return this.frames.getFrame(this.frame);
  }

  /** @param {number} position */
  seek(position) {
    this.position = Math.max(0, Math.min(this.lastFrame, position));
    this.#seekCount += 1;
    if (!this.snapshot) return void this.#loadCurrentFrame();
    void this.frames.loadAround(this.frame);
    this.onChange(this.snapshot);
  }

  /** Waits for one chunk at a time, so that dragging the timeline does not queue requests. */
  async #loadCurrentFrame() {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      while (!this.snapshot) await this.frames.loadAround(this.frame);
      this.onChange(this.snapshot);
    } catch (error) {
      this.#stopAnimation();
      throw error;
    } finally {
      this.#isLoading = false;
    }
  }

  #stopAnimation() {
    cancelAnimationFrame(this.#animationId);
    this.isPlaying = false;
  }

  pause(frame = this.frame) {
    this.#stopAnimation();
    this.seek(frame);
  }

  /**
   * If the clock stopped at `cycle`, selects the last frame of that cycle.
   * @param {number} cycle
   */
  async pauseAtCycle(cycle) {
    this.#stopAnimation();
    const seekCount = this.#seekCount;
    const frame = await getJson(`cycle/${Math.max(0, Math.floor(cycle) || 0)}`);
    if (seekCount === this.#seekCount) this.pause(frame);
  }

  togglePlaying() {
    if (this.isPlaying) return this.pause();
    this.isPlaying = true;
    if (this.frame === this.lastFrame) this.seek(0);
    let previousTime = performance.now();
    const advancePosition = () => {
      // A hidden tab receives no animation frames, and must resume where it stopped.
      const elapsedMs = Math.min(performance.now() - previousTime, CYCLE_DURATION_MS);
      previousTime = performance.now();
      this.#animationId = requestAnimationFrame(advancePosition);
      this.seek(this.position + (this.snapshot ? (this.speed * elapsedMs) / CYCLE_DURATION_MS : 0));
      if (this.frame === this.lastFrame) this.pause();
    };
    advancePosition();
  }
}
