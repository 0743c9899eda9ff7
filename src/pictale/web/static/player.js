// Plays any stretch of a sound, to the sample.

const RATE = 16000;

export class Player {
  #context;
  #source = null;
  #began = 0;

  /** `origin` is the time of the first sample, where the sound is a cut of a longer file. */
  static async of(blob, signal, origin = 0) {
    const sound = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await blob.arrayBuffer());
    const player = Object.assign(new Player(), { sound, start: origin, end: origin + sound.duration });
    signal.addEventListener("abort", () => player.#context?.close());
    return player;
  }

  /** Called when playing starts or stops. */
  onchange = () => {};

  /** Null unless it is playing. */
  get position() {
    return this.#source && this.#context.currentTime - this.#began;
  }

  get isPlaying() {
    return this.#source !== null;
  }

  play(from = this.start, to = this.end) {
    this.stop();
    this.#context ??= new AudioContext();
    const first = Math.max(from, this.start);
    const source = new AudioBufferSourceNode(this.#context, { buffer: this.sound });
    source.connect(this.#context.destination);
    source.onended = () => this.#source === source && this.stop();
    source.start(0, first - this.start, Math.max(to - first, 0));
    this.#source = source;
    this.#began = this.#context.currentTime - first;
    this.onchange();
  }

  stop() {
    this.#source?.stop();
    this.#source = null;
    this.onchange();
  }
}
