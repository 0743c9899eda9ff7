// Correcting one transcript by ear.

import { send } from "./api.js";
import { button, clock, fill, h, notice, reporting } from "./dom.js";
import { commandOf } from "./keys.js";
import { guardLeaving } from "./leaving.js";
import { recall, remember } from "./memory.js";
import { Transcript } from "./transcript.js";
import { drawTurns, markCursor, retype, wordAt } from "./turns.js";
import { Waveform } from "./waveform.js";

// Word times are a little off, so a word is played with this much on either side.
const SECONDS_AROUND = 0.08;
const SPEEDS = [1, 0.75, 0.5];
const TOOLS = {
  play: ["Play from here", "Alt+P"],
  edit: ["Edit", "Enter"],
  remove: ["Delete", "Del"],
  split: ["New turn", "Alt+T"],
  speaker: ["Other speaker", "Alt+S"],
  undo: ["Undo", "Ctrl+Z"],
  redo: ["Redo", "Ctrl+Y"],
  skip: ["Skip", "Alt+N"],
  save: ["Save", "Ctrl+S"],
  goOn: ["Save and go to the next", "Ctrl+Enter"],
};

export class Editor {
  #flags = h("div");
  #status = h("span.quiet", { role: "status" });
  #trouble = notice();
  #saving = Promise.resolve();
  #box = null;
  #heard = null;

  constructor(path, proof, player, goOn) {
    Object.assign(this, { path, proof, player, goOn, version: proof.version });
    this.transcript = new Transcript(proof, player);
    this.waveform = new Waveform(player, this.transcript, (seconds) => this.#playFrom(seconds));
    this.turns = h("section.turns", { lang: proof.language, "aria-label": "The transcript" });
  }

  // Those that change the transcript, those that need it to be writable, and those that only move or play.
  #edits = {
    remove: () => this.transcript.rewrite(""),
    split: () => this.transcript.split(),
    speaker: () => this.transcript.switchSpeaker(),
    undo: () => this.transcript.undo(),
    redo: () => this.transcript.redo(),
  };
  #writes = {
    edit: () => this.#retype(),
    type: () => this.#retype(),
    save: reporting(this.#trouble, () => this.#save()),
    goOn: reporting(this.#trouble, () => this.#save().then(this.goOn)),
  };
  #moves = {
    previous: () => this.transcript.moveByWords(-1),
    next: () => this.transcript.moveByWords(1),
    previousTurn: () => this.transcript.moveByTurns(-1),
    nextTurn: () => this.transcript.moveByTurns(1),
    hear: () => this.#hear(this.transcript.span),
    play: () => (this.player.isPlaying ? this.#pause() : this.player.play(this.transcript.span.start ?? undefined)),
    flag: () => this.#nextFlag(),
    skip: reporting(this.#trouble, () => this.goOn()),
  };

  open(root, signal) {
    const { transcript, player, waveform, proof } = this;
    const tool = (name, tag) => {
      const [label, key] = TOOLS[name];
      const control = button([h("span", {}, label), h("kbd", { "aria-hidden": "true" }, key)], () => this.#act(name), tag);
      return Object.assign(control, { disabled: !this.#allows(name) });
    };
    const tools = ["play", "edit", "remove", "split", "speaker"].map((name) => tool(name));
    const saving = [tool("undo"), tool("redo"), this.#status, tool("skip"), tool("save"), tool("goOn", "button.primary")];
    const desk = h("div.desk", {}, waveform.element, h("div.tools", {}, tools, this.#speed()), h("div.tools.saving", {}, saving), this.#trouble);
    root.className = "correct";
    const readOnly = proof.read_only && notice(`You can listen, but not correct. ${proof.read_only}.`);
    const isEmpty = !proof.turns.some((turn) => turn.words.length) && notice("No words were heard in this recording. Add any that you hear, or skip it.");
    root.append(...[readOnly, isEmpty, this.#flags, desk, this.turns, h("footer", {}, help())].filter(Boolean));
    const animate = () => {
      if (signal.aborted) return;
      waveform.draw();
      this.#followSound();
      if (player.isPlaying) this.frame = requestAnimationFrame(animate);
    };
    player.onchange = () => {
      fill(tools[0].firstChild, player.isPlaying ? "Pause" : TOOLS.play[0]);
      cancelAnimationFrame(this.frame);
      animate();
    };
    // If the box closed now, the words would move, and the click would miss.
    root.onmousedown = (event) => this.#box && event.target.closest("button") && event.preventDefault();
    addEventListener("resize", () => waveform.draw(), { signal });
    addEventListener("keydown", (event) => this.#press(event), { signal });
    guardLeaving(() => transcript.isChanged || this.#box?.isChanged(), signal);
    if (transcript.flags.length) transcript.moveTo(transcript.flags[0].start);
    this.#redraw();
  }

  #speed() {
    const onchange = () => remember("speed", (this.player.speed = Number(select.value)));
    const select = h("select", { "aria-label": "Speed", onchange }, SPEEDS.map((each) => new Option(each === 1 ? "Full speed" : `${100 * each}% speed`, each)));
    select.value = this.player.speed = recall("speed") ?? 1;
    return select;
  }

  #allows(command) {
    return !this.proof.read_only || command in this.#moves;
  }

  #press(event) {
    const command = commandOf(event);
    if (!command) return;
    if (command !== "type") event.preventDefault(); // The letter goes on into the box that opens.
    this.#act(command);
  }

  /** On the word at the cursor, unless a turn and a word are given. */
  #act(command, turn, word) {
    if (!this.#allows(command)) return;
    this.#box?.close();
    if (turn) this.transcript.moveOnto(turn, word);
    (this.#edits[command] ?? this.#writes[command] ?? this.#moves[command])();
    if (command in this.#edits) this.#redraw();
    else if (command in this.#moves) this.#showCursor();
  }

  #redraw() {
    drawTurns(this.turns, this.transcript, (...what) => this.#act(...what), (flag) => this.#playFlag(flag));
    this.#drawFlags();
    fill(this.#status, this.transcript.isChanged && "Not saved yet");
    this.#showCursor();
  }

  #showCursor() {
    const word = markCursor(this.turns, this.transcript.cursor);
    word.focus({ preventScroll: true });
    word.scrollIntoView({ block: "nearest" });
    this.waveform.draw();
  }

  #followSound() {
    const place = this.player.isPlaying && !this.#box && this.transcript.placeAt(this.player.position);
    const word = place ? wordAt(this.turns, place) : null;
    if (word === this.#heard) return;
    this.#heard?.classList.remove("heard");
    this.#heard = word;
    word?.classList.add("heard");
    word?.scrollIntoView({ block: "nearest" });
  }

  #drawFlags() {
    const line = (flag, index) => {
      const name = `${flag.kind.replaceAll("_", " ")}, ${clock(flag.start)} to ${clock(flag.end)}`;
      const checked = button("Mark as checked", () => {
        this.#box?.close();
        this.transcript.dismiss(flag);
        this.#redraw();
      }, "button.link");
      Object.assign(checked, { ariaLabel: `Mark as checked: ${name}`, hidden: Boolean(this.proof.read_only) });
      const advice = Object.hasOwn(this.proof.advice, flag.kind) && this.proof.advice[flag.kind];
      return h("li", {}, button(`⚑ ${index + 1} ${name}`, () => this.#playFlag(flag), "button.link"), h("span", {}, advice), checked);
    };
    const { flags } = this.transcript;
    fill(this.#flags, flags.length > 0 && h("div.notice.flags", {}, h("b", {}, "Listen to these first"), h("ul", {}, flags.map(line))));
  }

  #retype() {
    const { transcript } = this;
    this.#box = retype(markCursor(this.turns, transcript.cursor), transcript.word?.text ?? "", (text) => {
      this.#box = null;
      transcript.rewrite(text);
      this.#redraw();
    });
  }

  #hear({ start, end }) {
    if (start !== null) this.player.play(start - SECONDS_AROUND, end + SECONDS_AROUND);
  }

  #pause() {
    this.transcript.moveTo(this.player.position);
    this.player.stop();
  }

  #playFrom(start, end) {
    this.#box?.close();
    this.transcript.moveTo(start);
    this.player.play(start, end);
    this.#showCursor();
  }

  #playFlag(flag) {
    this.lastFlag = flag;
    this.#playFrom(flag.start, flag.end);
  }

  #nextFlag() {
    const { flags } = this.transcript;
    if (flags.length) this.#playFlag(flags[(flags.indexOf(this.lastFlag) + 1) % flags.length]);
  }

  /** One save at a time, since each must name the version that the one before it made. */
  #save() {
    const save = async () => {
      const { content } = this.transcript;
      this.version = await send("PUT", `${this.path}/transcript`, {}, { ...content, version: this.version });
      this.transcript.markSaved(content);
      fill(this.#status, this.transcript.isChanged ? "Not saved yet" : "✓ Saved");
    };
    return (this.#saving = this.#saving.then(save, save));
  }
}

function help() {
  const keys = { "← →": "word", "↑ ↓": "turn", Space: "hear the word", "Alt+F": "next flagged passage" };
  return [
    h("p", {}, "Click a word to hear it. To replace it, just type. To add words, type them into a neighbour's box. Keep fillers and repetitions as spoken."),
    h("p", {}, Object.entries(keys).map(([key, meaning]) => h("span.key", {}, h("kbd", {}, key), ` ${meaning}`))),
  ];
}
