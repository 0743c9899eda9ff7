// Draws the sound with its speakers, pauses and flags: all of it, and the seconds at the cursor.

import { clock, h } from "./dom.js";

const PIXELS_A_SECOND = 150;
const [LINES, LINE_HEIGHT] = [3, 14];
const MOST_SAMPLES_A_COLUMN = 200;

export class Waveform {
  #from = 0;

  constructor(player, transcript, onSeek) {
    Object.assign(this, { player, transcript });
    this.samples = player.sound.getChannelData(0);
    this.peak = this.samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 1e-6);
    const canvas = (kind, label, window) => {
      const onclick = ({ offsetX, target }) => onSeek(window()[0] + (window()[1] * offsetX) / target.clientWidth);
      return h(`canvas.${kind}`, { role: "img", "aria-label": label, onclick });
    };
    this.whole = canvas("whole", "The waveform of the whole recording", () => [player.start, player.sound.duration]);
    this.close = canvas("close", "The waveform around the chosen word", () => [this.#from, this.length]);
    this.element = h("div.waveform", {}, this.whole, this.close);
  }

  /** The seconds that the close-up shows. */
  get length() {
    return Math.min(this.close.clientWidth / PIXELS_A_SECOND, this.player.sound.duration);
  }

  draw() {
    const { player, length } = this;
    const now = player.position ?? this.transcript.span.start ?? player.start;
    // The close-up holds still until the cursor nears its edge.
    if (now < this.#from || now > this.#from + 0.85 * length) this.#from = now - 0.2 * length;
    this.#from = Math.min(Math.max(this.#from, player.start), player.end - length);

    const whole = this.#sound(this.whole, player.start, player.sound.duration, 0);
    whole.pen.strokeStyle = whole.colour("ink");
    whole.pen.strokeRect(whole.x(this.#from) + 0.5, 0.5, whole.x(this.#from + length) - whole.x(this.#from) - 1, whole.height - 1);
    this.#words(this.#sound(this.close, this.#from, length, LINES * LINE_HEIGHT + 4));
  }

  #sound(canvas, from, length, margin) {
    const { transcript, player } = this;
    const view = viewOf(canvas, from, length, margin);
    const { pen, width, height, colour, band } = view;
    for (const turn of transcript.turns) band(turn, `${turn.speaker}-wash`);
    for (const pause of transcript.pauses) band(pause, "pause-wash");
    for (const flag of transcript.flags) band(flag, "warm", 5);
    if (transcript.word) band(transcript.word, "chosen");
    pen.fillStyle = colour("accent");
    for (let column = 0; column < width; column++) {
      const reach = Math.max(0.92 * height * this.#peak(from + (length * column) / width, length / width), 1);
      pen.fillRect(column, (height - reach) / 2, 1, reach);
    }
    pen.fillStyle = colour("warm");
    if (player.isPlaying) pen.fillRect(view.x(player.position) - 1, 0, 2, height);
    return view;
  }

  #words({ pen, x, width, height, colour }) {
    pen.font = `13px ${getComputedStyle(this.close).fontFamily}`;
    pen.fillStyle = colour("muted");
    pen.fillText(clock(this.#from), 6, 19);
    pen.fillStyle = colour("ink");
    // Words are often shorter in sound than in print, so each takes the first line with room.
    const taken = Array(LINES).fill(0);
    for (const { text, start } of this.transcript.turns.flatMap((turn) => turn.words)) {
      const line = taken.findIndex((edge) => edge <= x(start));
      if (start === null || line < 0 || x(start) > width) continue;
      pen.fillText(text, x(start), height + LINE_HEIGHT * (line + 1));
      taken[line] = x(start) + pen.measureText(text).width + 2;
    }
  }

  #peak(from, seconds) {
    const rate = this.player.sound.sampleRate;
    const first = Math.floor((from - this.player.start) * rate);
    const stride = Math.ceil((seconds * rate) / MOST_SAMPLES_A_COLUMN);
    let peak = 0;
    for (let index = first; index < first + seconds * rate; index += stride) {
      peak = Math.max(peak, Math.abs(this.samples[index] ?? 0));
    }
    return peak / this.peak;
  }
}

/** A cleared canvas that shows `length` seconds, with a margin for words below them. */
function viewOf(canvas, from, length, margin) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight - margin];
  Object.assign(canvas, { width: width * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const x = (seconds) => (width * (seconds - from)) / length;
  function band({ start, end }, name, depth = height) {
    pen.fillStyle = colour(name);
    if (start !== null) pen.fillRect(x(start), 0, Math.max(x(end) - x(start), 2), depth);
  }
  return { pen, width, height, colour, x, band };
}
