// A transcript being corrected, with a cursor and a history. It knows nothing of the screen.

const OTHER = { participant: "interviewer", interviewer: "participant" };
const SHOWN_PAUSE = 0.5;
const UNTIMED = { start: null, end: null };

export class Transcript {
  /** The turn and the word that the next edit applies to. */
  cursor = { turn: 0, word: 0 };
  #history = [];
  #undone = [];
  #saved;

  constructor({ turns, flags, pauses }, clip) {
    this.turns = turns.length ? turns : [{ speaker: "participant", start: clip.start, end: clip.end, words: [] }];
    this.flags = flags;
    this.pauses = (pauses.length ? pauses : gaps(turns)).filter((each) => each.end - each.start >= SHOWN_PAUSE);
    this.markSaved(this.content);
  }

  get content() {
    return structuredClone({ turns: this.turns, flags: this.flags });
  }

  get isChanged() {
    return JSON.stringify(this.content) !== this.#saved;
  }

  markSaved(content) {
    this.#saved = JSON.stringify(content);
  }

  get turn() {
    return this.turns[this.cursor.turn];
  }

  /** Undefined in a turn without words. */
  get word() {
    return this.turn.words[this.cursor.word];
  }

  /** The times of the word at the cursor, or else of the gap in which it lies. They may be null. */
  get span() {
    const { words, start, end } = this.turn;
    if (this.word?.start != null) return this.word;
    const before = words.slice(0, this.cursor.word).findLast(isTimed);
    const after = words.slice(this.cursor.word).find(isTimed);
    const gap = { start: before?.end ?? start, end: after?.start ?? end };
    return gap.start === null || gap.end === null ? UNTIMED : gap;
  }

  get #places() {
    return this.turns.flatMap((each, turn) =>
      (each.words.length ? each.words : [each]).map(({ end }, word) => ({
        turn,
        word,
        end: end ?? each.words.slice(word).find(isTimed)?.start ?? each.end,
      })),
    );
  }

  moveByWords(count) {
    const { turn, word } = this.cursor;
    const places = this.#places;
    this.cursor = places[places.findIndex((each) => each.turn === turn && each.word === word) + count] ?? this.cursor;
  }

  moveByTurns(count) {
    if (this.turns[this.cursor.turn + count]) this.cursor = { turn: this.cursor.turn + count, word: 0 };
  }

  placeAt(seconds) {
    return this.#places.find((each) => each.end > seconds);
  }

  moveTo(seconds) {
    this.cursor = this.placeAt(seconds) ?? this.cursor;
  }

  /** By the turn and the word themselves, since an edit may have moved them. */
  moveOnto(turn, word) {
    this.cursor = { turn: this.turns.indexOf(turn), word: Math.max(turn.words.indexOf(word), 0) };
  }

  /** Puts any number of words in place of the one at the cursor. Several are left to be aligned to the audio. */
  rewrite(text) {
    const texts = text.split(/\s+/).filter(Boolean);
    if (texts.join(" ") === (this.word?.text ?? "")) return;
    this.#remember();
    const { start, end } = (texts.length === 1 && this.word) || UNTIMED;
    const words = texts.map((text) => ({ text, start, end }));
    this.turn.words.splice(this.cursor.word, 1, ...words);
    const word = Math.min(this.cursor.word + Math.max(words.length - 1, 0), Math.max(this.turn.words.length - 1, 0));
    this.cursor = { turn: this.cursor.turn, word };
  }

  switchSpeaker() {
    this.#remember();
    this.turn.speaker = OTHER[this.turn.speaker];
  }

  /** Begins a new turn at the cursor. Between two words without times, both halves are left without. */
  split() {
    if (!this.cursor.word) return;
    this.#remember();
    const first = this.turn;
    const words = first.words.splice(this.cursor.word);
    const [end, start] = [first.words.at(-1).end ?? words[0].start, words[0].start ?? first.words.at(-1).end];
    const isKnown = first.start !== null && start !== null;
    const second = { speaker: first.speaker, words, ...(isKnown ? { start, end: Math.max(first.end, start) } : UNTIMED) };
    Object.assign(first, isKnown ? { end: Math.max(first.start, end) } : UNTIMED);
    this.turns.splice(this.cursor.turn + 1, 0, second);
    this.moveByTurns(1);
  }

  dismiss(flag) {
    this.#remember();
    this.flags = this.flags.filter((each) => each !== flag);
  }

  undo() {
    this.#restore(this.#history, this.#undone);
  }

  redo() {
    this.#restore(this.#undone, this.#history);
  }

  #restore(from, to) {
    if (!from.length) return;
    to.push({ ...this.content, cursor: this.cursor });
    Object.assign(this, from.pop());
  }

  #remember() {
    this.#history.push({ ...this.content, cursor: this.cursor });
    this.#undone = [];
  }
}

const isTimed = (word) => word.start !== null;

function gaps(turns) {
  return turns
    .filter((turn) => turn.speaker === "participant")
    .flatMap(({ words }) => words.slice(1).map((word, index) => ({ start: words[index].end, end: word.start })))
    .filter((gap) => gap.start !== null && gap.end !== null);
}
