// Tells silence and clipping, while recording and afterwards.

import { h } from "./dom.js";

const CLIPPED = 0.985;
const HEARD = 0.01;
const DEAD = 0.00001;
const FLOOR_DECIBELS = -60;

const peakOf = (samples) => samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0);

/** A level meter. A pause for thought is no fault: silence counts only before the first sound. */
export class Meter {
  #level = 0;
  #now = 0;
  #last = { clipped: -Infinity, heard: -Infinity, alive: 0 };

  constructor(label) {
    this.element = h("meter", { "aria-label": label, min: 0, max: 1, high: 0.97, optimum: 0.6 });
  }

  get hasHeard() {
    return this.#last.heard >= 0;
  }

  /** Returns "clipping", "silence" or null. */
  hear(block, rate) {
    const [peak, last] = [peakOf(block), this.#last];
    const now = (this.#now += block.length / rate);
    if (peak >= CLIPPED) last.clipped = now;
    if (peak >= HEARD) last.heard = now;
    if (peak >= DEAD) last.alive = now;
    this.#level = Math.max(peak, 0.8 * this.#level);
    this.element.value = Math.max(1 - (20 * Math.log10(this.#level)) / FLOOR_DECIBELS, 0);
    if (now - last.clipped < 3) return "clipping";
    return now - last.alive > 2 || (!this.hasHeard && now > 6) ? "silence" : null;
  }
}

/** The fault of a whole take. Speech rises far above its background, however quiet both are. */
export function faultOf(sound) {
  const samples = sound.getChannelData(0);
  const clipped = samples.reduce((count, sample) => count + (Math.abs(sample) >= CLIPPED), 0);
  if (clipped > samples.length / 1000) return "clipped";
  const size = sound.sampleRate / 20;
  const frame = (_, index) => peakOf(samples.subarray(index * size, (index + 1) * size));
  const peaks = Float32Array.from({ length: samples.length / size }, frame).sort();
  const quantile = (share) => peaks[Math.floor(share * peaks.length)] ?? 0;
  return quantile(0.95) > 2.5 * quantile(0.05) ? null : "silent";
}
