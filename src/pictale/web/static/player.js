// Plays any stretch of a sound, at any speed, without changing its pitch.

const RATE = 16000;
const MILLISECONDS_BETWEEN_LOOKS = 10;

export class Player {
  #element;
  #watch = null;

  /** `origin` is the time of the first sample, where the sound is a cut of a longer file. */
  static async of(blob, signal, origin = 0) {
    const sound = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await blob.arrayBuffer());
    const player = Object.assign(new Player(), { sound, start: origin, end: origin + sound.duration });
    player.#element = new Audio(URL.createObjectURL(blob));
    signal.addEventListener("abort", () => {
      player.stop();
      URL.revokeObjectURL(player.#element.src);
    });
    return player;
  }

  /** Called when playing starts or stops. */
  onchange = () => {};

  /** Null unless it is playing. */
  get position() {
    return this.isPlaying ? this.start + this.#element.currentTime : null;
  }

  get isPlaying() {
    return this.#watch !== null;
  }

  set speed(speed) {
    this.#element.playbackRate = speed;
  }

  play(from = this.start, to = this.end) {
    const element = this.#element;
    clearInterval(this.#watch);
    element.currentTime = Math.max(from - this.start, 0);
    element.play().catch(() => {}); // It is refused whenever another stretch is begun at once.
    this.#watch = setInterval(() => (element.paused || this.position >= to) && this.stop(), MILLISECONDS_BETWEEN_LOOKS);
    this.onchange();
  }

  stop() {
    this.#element.pause();
    clearInterval(this.#watch);
    this.#watch = null;
    this.onchange();
  }
}
