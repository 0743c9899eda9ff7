// Correcting a transcript by ear. Nothing here names the person, a diagnosis or a score.

import { download, get, send } from "./api.js";
import { address, button, clock, fill, h, heading, notice, reporting } from "./dom.js";
import { guardLeaving } from "./leaving.js";
import { Player } from "./player.js";
import { follow } from "./tasks.js";
import { Transcript } from "./transcript.js";
import { drawTurns, markCursor, retype } from "./turns.js";
import { Waveform } from "./waveform.js";

const TITLE = "Correct a transcript";
// Word times are a little off, so a word is played with this much on either side.
const SECONDS_AROUND = 0.08;
const KEYS = {
  ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "previousTurn", ArrowDown: "nextTurn",
  Enter: "edit", Delete: "remove", Backspace: "remove", p: "play", t: "split", s: "speaker", f: "flag",
};
const KEYS_WITH_CONTROL = { z: "undo", s: "save" };
const TOOLS = [
  ["play", "Play from here", "P"],
  ["edit", "Edit", "Enter"],
  ["remove", "Delete", "Del"],
  ["split", "New turn", "T"],
  ["speaker", "Other speaker", "S"],
  ["undo", "Undo", "Ctrl+Z"],
];

export async function correctScreen(root, { key }, signal) {
  const path = `recordings/${key}`;
  const progress = h("div");
  fill(root, heading(TITLE), progress);
  let proof = await get(`${path}/transcript`);
  if (!proof) {
    await follow(await send("POST", `${path}/transcript`), progress, signal);
    proof = await get(`${path}/transcript`);
  }
  const player = await Player.of(await download(`${path}/audio`), signal, proof.start);
  signal.throwIfAborted();
  new Editor(path, proof, player).open(root, signal);
}

class Editor {
  #flags = h("div");
  #status = h("span.quiet", { role: "status" });
  #trouble = notice();
  #saving = Promise.resolve();

  constructor(path, proof, player) {
    Object.assign(this, { path, player, version: proof.version, picture: proof.picture });
    this.transcript = new Transcript(proof, player);
    this.waveform = new Waveform(player, this.transcript, (seconds) => this.#playFrom(seconds));
    this.turns = h("section.turns", { lang: proof.language, "aria-label": "The transcript" });
  }

  // Those that change the transcript, and those that only move or play.
  #edits = {
    remove: () => this.transcript.rewrite(""),
    split: () => this.transcript.split(),
    speaker: () => this.transcript.switchSpeaker(),
    undo: () => this.transcript.undo(),
  };
  #moves = {
    previous: () => this.transcript.moveByWords(-1),
    next: () => this.transcript.moveByWords(1),
    previousTurn: () => this.transcript.moveByTurns(-1),
    nextTurn: () => this.transcript.moveByTurns(1),
    hear: () => this.#hear(this.transcript.span),
    play: () => (this.player.isPlaying ? this.#pause() : this.player.play(this.transcript.span.start ?? undefined)),
    flag: () => this.#nextFlag(),
    save: reporting(this.#trouble, () => this.#save()),
  };

  open(root, signal) {
    const { transcript, player, waveform } = this;
    const tools = TOOLS.map(([name, label, key]) => button([h("span", {}, label), h("kbd", {}, key)], () => this.#act(name)));
    const saveAndGoOn = reporting(this.#trouble, () => this.#saveAndGoOn());
    const saving = [this.#status, button("Save", () => this.#act("save")), button("Save and go to the next", saveAndGoOn, "button.primary")];
    root.className = "correct";
    fill(
      root,
      heading(this.picture ? `${TITLE}: picture ${this.picture}` : TITLE, saving),
      this.#flags,
      h("div.desk", {}, waveform.element, h("div.tools", {}, tools), this.#trouble),
      this.turns,
      h("footer", {}, help()),
    );
    const animate = () => {
      if (signal.aborted) return;
      waveform.draw();
      if (player.isPlaying) this.frame = requestAnimationFrame(animate);
    };
    player.onchange = () => {
      fill(tools[0].firstChild, player.isPlaying ? "Pause" : TOOLS[0][1]);
      cancelAnimationFrame(this.frame);
      animate();
    };
    addEventListener("resize", () => waveform.draw(), { signal });
    addEventListener("keydown", (event) => this.#press(event), { signal });
    guardLeaving(() => transcript.isChanged, signal);
    if (transcript.flags.length) transcript.moveTo(transcript.flags[0].start);
    this.#redraw();
  }

  #press(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isTyping = event.target.matches("input");
    const withControl = event.ctrlKey || event.metaKey;
    if (isTyping && withControl && key === "s") event.target.blur();
    else if (isTyping || event.altKey || (key === "Enter" && !event.target.matches(".word"))) return;
    const command = (withControl ? KEYS_WITH_CONTROL : KEYS)[key];
    if (!command) return;
    event.preventDefault();
    this.#act(command);
  }

  #act(command) {
    if (command === "edit") return this.#retype();
    (this.#edits[command] ?? this.#moves[command])();
    if (command in this.#edits) this.#redraw();
    else this.#showCursor();
  }

  #redraw() {
    drawTurns(this.turns, this.transcript, (command) => this.#act(command));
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

  #drawFlags() {
    const line = (flag) => {
      const name = `${flag.kind.replaceAll("_", " ")}, ${clock(flag.start)} to ${clock(flag.end)}`;
      const checked = button("Checked", () => {
        this.transcript.dismiss(flag);
        this.#redraw();
      }, "button.link");
      checked.ariaLabel = `Checked: ${name}`;
      return h("li", {}, button(`▶ ${name}`, () => this.#playFlag(flag), "button.link"), checked);
    };
    const { flags } = this.transcript;
    fill(this.#flags, flags.length > 0 && h("div.notice.flags", {}, h("b", {}, "Listen to these first"), h("ul", {}, flags.map(line))));
  }

  #retype() {
    const { transcript } = this;
    retype(markCursor(this.turns, transcript.cursor), transcript.word?.text ?? "", (text) => {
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

  async #saveAndGoOn() {
    await this.#save();
    const key = await get(`${this.path}/next`);
    location.hash = key ? address("correct", { key }) : "";
  }
}

function help() {
  const keys = { "← →": "word", "↑ ↓": "turn", Space: "hear the word", F: "next flagged passage", "Ctrl+S": "save" };
  return [
    h("p", {}, "Click a word to hear it, and double-click to edit it. To add words, type them into a neighbour's box. Keep fillers and repetitions as spoken."),
    h("p", {}, Object.entries(keys).map(([key, meaning]) => h("span.key", {}, h("kbd", {}, key), ` ${meaning}`))),
  ];
}
