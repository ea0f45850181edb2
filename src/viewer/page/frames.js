// The frames of the match, loaded in chunks so that memory does not grow with the log.

import { getJson } from "./api.js";

/** A match of normal length fits, so seeking within it needs no second request. */
const MAX_CACHED_CHUNKS = 16;

export class FrameCache {
  /** @type {Map<number, FrameSnapshot[]>} */
  #chunks = new Map();
  /** @type {Map<number, Promise<void>>} */
  #requests = new Map();

  /** @param {Match} match */
  constructor({ frame_count, frames_per_chunk }) {
    this.chunkSize = frames_per_chunk;
    this.chunkCount = Math.ceil(frame_count / frames_per_chunk);
  }

  /**
   * @param {number} frame
   * @returns {FrameSnapshot | undefined} Undefined if the frame is not loaded.
   */
  getFrame(frame) {
    return this.#chunks.get(Math.floor(frame / this.chunkSize))?.[frame % this.chunkSize];
  }

  /**
   * Loads the chunk of `frame`, and prefetches the two adjacent chunks.
   * @param {number} frame
   */
  loadAround(frame) {
    const chunk = Math.floor(frame / this.chunkSize);
    const request = this.#loadChunk(chunk);
    // A failed prefetch is repeated, and reported, when the chunk is displayed.
    for (const adjacent of [chunk + 1, chunk - 1]) this.#loadChunk(adjacent)?.catch(() => {});
    return request;
  }

  /** @param {number} chunk */
  #loadChunk(chunk) {
    if (chunk < 0 || chunk >= this.chunkCount || this.#chunks.has(chunk)) return undefined;
    const request =
      this.#requests.get(chunk) ??
      getJson(`frames/${chunk}`)
        .then((frames) => this.#storeChunk(chunk, frames))
        .finally(() => this.#requests.delete(chunk));
    this.#requests.set(chunk, request);
    return request;
  }

  /**
   * If the cache is full, evicts the chunk that is farthest from the new one.
   * @param {number} chunk
   * @param {FrameSnapshot[]} frames
   */
  #storeChunk(chunk, frames) {
    this.#chunks.set(chunk, frames);
    if (this.#chunks.size <= MAX_CACHED_CHUNKS) return;
    const [farthest] = [...this.#chunks.keys()].sort(
      (a, b) => Math.abs(b - chunk) - Math.abs(a - chunk),
    );
    this.#chunks.delete(farthest);
  }
}
