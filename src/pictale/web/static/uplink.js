// Sends a take to the study while it is spoken, by way of the outbox.

import { flush, keep } from "./outbox.js";

const SECONDS_A_PIECE = 0.5;
const SECONDS_UNTIL_LATE = 4;

export class Uplink {
  seconds = 0;
  #query;
  #error = null;
  #sent = 0;
  #due = SECONDS_A_PIECE;
  #isSending = false;

  /** `query` names the picture, the microphone, and any take that this one continues. */
  constructor(query) {
    this.#query = { ...query, token: crypto.randomUUID(), offset: 0 };
  }

  /** Why the sound is not reaching the study, if it is not. */
  get trouble() {
    const isLate = this.seconds - this.#sent > SECONDS_UNTIL_LATE;
    return this.#error?.message ?? (isLate ? "pictale is slow to answer." : null);
  }

  // The sound itself sets the pace, since a browser slows the timers of a hidden tab.
  add(samples, rate) {
    keep({ query: { ...this.#query, rate }, samples }).catch((error) => (this.#error = error));
    this.#query.offset += samples.byteLength;
    this.seconds += samples.length / rate;
    if (this.seconds >= this.#due && !this.#isSending) this.send().catch(() => {});
  }

  async send() {
    const { seconds } = this;
    [this.#isSending, this.#due] = [true, seconds + SECONDS_A_PIECE];
    try {
      await flush();
      [this.#sent, this.#error] = [seconds, null];
    } catch (error) {
      throw (this.#error = error);
    } finally {
      this.#isSending = false;
    }
  }
}
