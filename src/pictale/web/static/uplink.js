// Sends a take to the study while it is spoken. A piece that fails is sent again.

import { Refusal, send } from "./api.js";

const SECONDS_A_PIECE = 0.5;
const MOST_BLOCKS = 1000;

export class Uplink {
  /** Why the last piece was not saved, if it was not. */
  error = null;
  seconds = 0;
  #query;
  #unsent = [];
  #due = SECONDS_A_PIECE;
  #sending = null;
  #take = null;

  constructor(slot) {
    this.#query = { ...slot, token: crypto.randomUUID(), offset: 0 };
  }

  // The sound itself sets the pace, since a browser slows the timers of a hidden tab.
  add(block, rate) {
    if (this.error instanceof Refusal) return;
    this.#query.rate = rate;
    this.#unsent.push(block);
    this.seconds += block.length / rate;
    if (this.seconds >= this.#due && !this.#sending) {
      this.#due = this.seconds + SECONDS_A_PIECE;
      this.#sending = this.#sendPiece().finally(() => (this.#sending = null));
    }
  }

  /** Sends what is left, and returns the name of the take's file. */
  async finish() {
    await this.#sending;
    while (this.#unsent.length) {
      await this.#sendPiece();
      if (this.error) throw this.error;
    }
    if (!this.#take) throw new Refusal("The microphone gave no sound at all.");
    return this.#take;
  }

  async #sendPiece() {
    const blocks = this.#unsent.slice(0, MOST_BLOCKS);
    const piece = new Blob(blocks);
    try {
      this.#take = await send("PUT", "visit/stream", this.#query, piece);
      this.#query.offset += piece.size;
      this.#unsent.splice(0, blocks.length);
      this.error = null;
    } catch (error) {
      this.error = error;
    }
  }
}
