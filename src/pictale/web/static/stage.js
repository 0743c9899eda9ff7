// What the participant sees: one picture, one sentence, and one large button.

import { download, get, Refusal, send, url } from "./api.js";
import { address, button, clock, fill, h, notice, reporting } from "./dom.js";
import { guardLeaving } from "./leaving.js";
import { faultOf, Meter } from "./levels.js";
import { openMicrophone } from "./microphone.js";
import { Player } from "./player.js";
import { Uplink } from "./uplink.js";
import { sittingOf, WORDING } from "./wording.js";

// The large button stays in one place, so an unsteady hand must not press the next one too.
const MILLISECONDS_AT_REST = 700;
// The last word is often still in the air, or in a buffer, when the button is pressed.
const MILLISECONDS_OF_TAIL = 300;

export async function stageScreen(root, values, signal) {
  const steps = await get("visit", sittingOf(values));
  signal.throwIfAborted();
  await new Stage(root, values, steps, signal).open();
}

class Stage {
  #sentence = h("h1", { "aria-live": "polite" });
  #warning = notice();
  #left = h("div.side");
  #middle = h("div.middle");
  #right = h("div.side");
  #controls = h("fieldset.controls", {}, this.#left, this.#middle, this.#right);
  #forStaff = h("fieldset.staff");
  #microphone = null;
  #onBlock = null;
  #uplink = null;
  #player = null;
  #isBusy = false;

  constructor(root, values, steps, signal) {
    Object.assign(this, { root, values, steps, signal, say: WORDING[values.wording] });
    this.index = Number(values.step);
    this.slot = { ...sittingOf(values), picture: steps[this.index].picture };
  }

  async open() {
    const { root, say, slot, steps, index } = this;
    const place = say.place(index + 1, steps.length);
    root.className = "stage";
    root.lang = this.values.wording;
    fill(
      root,
      h("div.top", {}, h("span", {}, place), this.#forStaff),
      this.#sentence,
      h("div.picture", {}, h("img", { src: url("picture", slot), alt: place, draggable: "false" }), this.#warning),
      this.#controls,
    );
    root.ondrop = this.#action((event) => this.#upload(event.dataTransfer.files[0]));
    guardLeaving(() => this.#uplink?.error, this.signal);
    // It is open before anyone speaks. If it fails, Start says why: a file needs no microphone.
    this.#listen().catch(() => {});
    await this.#action(() => this.#rest(steps[index]))();
  }

  #listen() {
    const onBlock = (block, rate) => this.#onBlock?.(block, rate);
    return (this.#microphone ??= openMicrophone(this.values.device, onBlock, this.signal));
  }

  /** One at a time: if two overlapped, the screen would show the end of one in the midst of the other. */
  #action(action) {
    return async (event) => {
      if (this.#isBusy) return;
      this.#setBusy(true);
      await reporting(this.#warning, action)(event);
      this.#setBusy(false);
    };
  }

  #setBusy(isBusy) {
    this.#isBusy = this.#controls.disabled = this.#forStaff.disabled = isBusy;
  }

  #show(sentence, [label, action, kind = "primary"], left, right, forStaff) {
    const press = async () => {
      main.disabled = true;
      await this.#action(action)();
      restAWhile(main);
    };
    const main = button(label, press, `button.main.${kind}`);
    restAWhile(main);
    this.#player?.stop();
    fill(this.#sentence, sentence);
    fill(this.#middle, main);
    fill(this.#left, left);
    fill(this.#right, right);
    fill(this.#forStaff, forStaff);
  }

  #rest(step) {
    const { say } = this;
    const forStaff = [this.#takeChoice(step), this.#fileChoice(), h("a", { href: "#" }, say.leave)];
    if (!step.chosen) return this.#show(say.instruction, [say.start, () => this.#record()], null, null, forStaff);
    const isLast = this.index + 1 === this.steps.length;
    const onwards = address(isLast ? "thanks" : "picture", { ...this.values, step: this.index + 1 });
    const listen = button(say.listen, () => (this.#player.isPlaying ? this.#player.stop() : this.#player.play()));
    listen.disabled = true;
    if (step.unfinished.includes(step.chosen)) {
      const keep = button(say.keep, this.#action(() => this.#choose(step.chosen)));
      this.#show(say.brokenOff, [say.again, () => this.#record()], listen, keep, forStaff);
    } else {
      const again = button(say.again, this.#action(() => this.#record()));
      this.#show(say.saved, [isLast ? say.end : say.next, () => (location.hash = onwards)], listen, again, forStaff);
    }
    this.#review(step.chosen, listen).catch((error) => listen.isConnected && fill(this.#warning, error.message));
  }

  async #review(name, listen) {
    const { say } = this;
    const player = await Player.of(await download("visit/take", { ...this.slot, name }), this.signal);
    if (!listen.isConnected) return;
    player.onchange = () => fill(listen, player.isPlaying ? say.stop : say.listen);
    this.#player = player;
    listen.disabled = false;
    fill(this.#warning, say[faultOf(player.sound)]);
  }

  async #record() {
    const { say } = this;
    await (await this.#listen()).resume();
    const [uplink, meter, time] = [new Uplink(this.slot), new Meter(say.level), h("span", { role: "timer" })];
    this.#uplink = uplink;
    this.#onBlock = (block, rate) => {
      uplink.add(block, rate);
      time.textContent = clock(uplink.seconds);
      const fault = meter.hear(block, rate);
      const warning = uplink.error ? say.unsaved : (say[fault] ?? "");
      if (this.#warning.textContent !== warning) fill(this.#warning, warning);
    };
    const status = h("span.live", {}, say.recording, " ", time);
    this.#show(say.instruction, [say.finish, () => this.#finish(), "finish"], status, meter.element);
  }

  /** If the server cannot be reached, the sound is kept, and the same button tries again. */
  async #finish() {
    await new Promise((resume) => setTimeout(resume, MILLISECONDS_OF_TAIL));
    this.#onBlock = null;
    fill(this.#left);
    fill(this.#warning);
    try {
      await this.#choose(await this.#uplink.finish());
    } catch (error) {
      if (error instanceof Refusal) await this.#refresh();
      throw error;
    }
  }

  async #choose(name) {
    await send("PUT", "visit/take", { ...this.slot, name });
    await this.#refresh();
  }

  async #refresh() {
    const steps = await get("visit", this.slot);
    this.#uplink = null;
    this.#rest(steps[this.index]);
  }

  async #upload(file) {
    if (!file || this.#uplink) return;
    // A browser shows no answer to an upload that is cut off, so the limit is applied here too.
    const { largestUpload } = await get("study");
    if (file.size > largestUpload) throw new Error(`${file.name} is larger than the limit of ${largestUpload / 1e6} MB.`);
    fill(this.#warning, this.say.copying);
    await this.#choose(await send("POST", "visit/upload", { ...this.slot, name: file.name }, file));
  }

  #fileChoice() {
    const onchange = this.#action(() => this.#upload(input.files[0]).finally(() => (input.value = "")));
    const input = h("input.unseen", { type: "file", onchange });
    return h("label.file", {}, this.say.file, input);
  }

  #takeChoice({ takes, chosen, unfinished }) {
    if (takes.every((name) => name === chosen)) return null;
    const options = takes.map((value, index) => h("option", { value }, this.say.take(index + 1), unfinished.includes(value) && this.say.unfinished));
    const onchange = this.#action((event) => this.#choose(event.target.value));
    return Object.assign(h("select", { "aria-label": this.say.takes, onchange }, options), { value: chosen });
  }
}

function restAWhile(control) {
  control.disabled = true;
  setTimeout(() => {
    control.disabled = false;
    if (document.activeElement === document.body) control.focus();
  }, MILLISECONDS_AT_REST);
}

export async function thanksScreen(root, { participant, visit, wording }) {
  if (document.fullscreenElement) document.exitFullscreen();
  const links = h("div.actions", {}, h("a.button", { href: "#" }, "Back to the study"), h("a.button", { href: "#setup" }, "Record another visit"));
  root.className = "thanks";
  fill(root, h("h1", { lang: wording }, WORDING[wording].thanks), h("footer", {}, h("p", {}, "For staff"), links));
  const result = address("result", { person: participant, visit });
  if ((await get("study")).hasModel) links.append(h("a.button", { href: result }, "Show the result"));
}
