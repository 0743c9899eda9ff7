// What the participant sees: one picture, one sentence, and one large button, all in their language.

import { download, get, send, url } from "./api.js";
import { address, button, clock, fill, h, notice, pause } from "./dom.js";
import { guardLeaving, holdHere, release } from "./leaving.js";
import { faultOf, Meter } from "./levels.js";
import { recall, remember } from "./memory.js";
import { openMicrophone } from "./microphone.js";
import { flush } from "./outbox.js";
import { Player } from "./player.js";
import { StaffPanel } from "./staff.js";
import { Uplink } from "./uplink.js";

// The large button stays in one place, so an unsteady hand must not press the next one too.
const MILLISECONDS_AT_REST = 700;
// The last word is often still in the air, or in a buffer, when the button is pressed.
const MILLISECONDS_OF_TAIL = 300;
const MILLISECONDS_BETWEEN_LOOKS = 250;
const LOOKS_BETWEEN_TRIES = 12;

export async function stageScreen(root, { step, ...sitting }, signal) {
  holdHere();
  await new Stage(root, sitting, Number(step), signal).open();
}

class Stage {
  plan = null;
  #place = h("span");
  #sentence = h("h1", { "aria-live": "polite", dir: "auto" });
  #picture = h("div");
  #warning = notice();
  #left = h("div.side");
  #middle = h("div.middle");
  #right = h("div.side");
  #controls = h("fieldset.controls", {}, this.#left, this.#middle, this.#right);
  #microphone = null;
  #onBlock = null;
  #uplink = null;
  #player = null;

  constructor(root, sitting, index, signal) {
    Object.assign(this, { root, sitting, index, signal });
    this.staff = new StaffPanel(this);
  }

  get say() {
    return this.plan?.wording ?? recall(`wording ${this.sitting.language}`) ?? { staff: "⚙", trouble: "⚠" };
  }

  /** Undefined after the last picture. */
  get step() {
    return this.plan?.steps[this.index];
  }

  get isRecording() {
    return this.#uplink !== null;
  }

  slot(step = this.step) {
    return { ...this.sitting, picture: step.picture };
  }

  async open() {
    const { root, staff } = this;
    Object.assign(root, { className: "stage", lang: this.sitting.language });
    const picture = h("div.picture", {}, this.#picture, this.#warning);
    fill(root, h("div.top", {}, this.#place, staff.opener), this.#sentence, picture, this.#controls, staff.element);
    root.ondrop = (event) => staff.offer([...event.dataTransfer.files]);
    guardLeaving(() => this.isRecording, this.signal);
    await this.action(() => this.refresh())();
    // It is open before anyone speaks. If it fails, Start says why: a file needs no microphone.
    if (this.step) this.#listen().catch(() => {});
  }

  goTo(step) {
    release(address("picture", { ...this.sitting, step }));
  }

  /** One at a time: if two overlapped, the screen would show the end of one in the midst of the other. */
  action(action) {
    return async (event) => {
      if (this.#controls.disabled) return;
      this.#controls.disabled = this.staff.isBusy = true;
      this.#warn();
      await Promise.resolve(event).then(action).catch((error) => this.#warn("trouble", error.message));
      this.#controls.disabled = this.staff.isBusy = false;
      this.staff.draw();
    };
  }

  /** Shows the picture as the study now has it. */
  async refresh() {
    await this.#load();
    this.#uplink = null;
    const { say, step, plan, index } = this;
    this.root.classList.toggle("thanks", !step);
    if (!step) return void fill(this.#sentence, say.thanks);
    const place = say.place.replace("{number}", index + 1).replace("{count}", plan.steps.length);
    fill(this.#place, (document.title = place));
    if (!this.#picture.firstChild) fill(this.#picture, h("img", { src: url("picture", this.slot()), alt: place, draggable: "false" }));
    if (!step.chosen && !step.broken_off) return this.#show(step.instruction, [say.start, () => this.#record()]);
    const listen = button(say.listen, () => (this.#player.isPlaying ? this.#player.stop() : this.#player.play()));
    const again = button(say.again, this.action(() => this.#record()));
    const onwards = [index + 1 === plan.steps.length ? say.end : say.next, () => this.goTo(index + 1)];
    if (step.broken_off) this.#show(say.broken_off, [say.resume, () => this.#record(step.broken_off)], listen, again);
    else this.#show(say.saved, onwards, listen, again);
    listen.disabled = true;
    this.#review(step.broken_off ?? step.chosen, listen).catch((error) => listen.isConnected && this.#warn("trouble", error.message));
  }

  async hear(name, step) {
    return Player.of(await download("visit/take", { ...this.slot(step), name }), this.signal);
  }

  async useMicrophone(id) {
    remember("microphone", id);
    (await this.#microphone?.catch(() => null))?.close();
    await this.#listen();
  }

  async #load() {
    await flush();
    this.plan = await get("visit", this.sitting);
    this.signal.throwIfAborted();
    remember(`wording ${this.sitting.language}`, this.say);
  }

  /** The participant reads a phrase of their language. The reason is for staff. */
  #warn(phrase, reason = this.plan?.english[phrase]) {
    const text = this.say[phrase] ?? "";
    if (this.#warning.textContent !== text) fill(this.#warning, text);
    this.staff.tell(reason);
  }

  /** A microphone that was lost, or could not be opened, is opened anew. */
  #listen() {
    const reopen = (old) => {
      if (old?.isLive()) return old;
      old?.close();
      return openMicrophone(recall("microphone"), (block, rate) => this.#onBlock?.(block, rate), this.signal);
    };
    return (this.#microphone = Promise.resolve(this.#microphone).catch(() => null).then(reopen));
  }

  #show(sentence, [label, action, kind = "primary"], left, right) {
    const press = async () => {
      main.disabled = true;
      await this.action(action)();
      restAWhile(main);
    };
    const main = button(label, press, `button.main.${kind}`);
    restAWhile(main);
    this.#player?.stop();
    fill(this.#sentence, sentence);
    fill(this.#middle, main);
    fill(this.#left, left);
    fill(this.#right, right);
  }

  async #review(name, listen) {
    const player = await this.hear(name);
    if (!listen.isConnected) return;
    player.onchange = () => fill(listen, player.isPlaying ? this.say.stop : this.say.listen);
    this.#player = player;
    listen.disabled = false;
    if (!this.#warning.textContent) this.#warn(faultOf(player.sound));
  }

  /** `after` names a take to go on with. */
  async #record(after = "") {
    const { say, plan } = this;
    const before = after ? (await this.hear(after)).sound.duration : 0;
    const microphone = await this.#listen();
    await microphone.resume();
    const uplink = (this.#uplink = new Uplink({ ...this.slot(), after, device: microphone.name }));
    const [meter, time] = [new Meter(say.level), h("span", { role: "timer" })];
    this.#onBlock = (block, rate) => {
      uplink.add(block, rate);
      time.textContent = clock(before + uplink.seconds);
      const fault = meter.hear(block, rate);
      if (uplink.trouble) this.#warn("trouble", `${uplink.trouble} The sound is kept in this browser meanwhile.`);
      else this.#warn(fault);
    };
    let [wasPrompted, looks] = [false, 0];
    const finish = () => {
      if (wasPrompted || !this.#onBlock || before + uplink.seconds >= plan.least_seconds) return this.#finish(microphone);
      wasPrompted = true;
      fill(this.#sentence, say.more);
    };
    const tryAgain = () => {
      if (++looks % LOOKS_BETWEEN_TRIES === 0) get("identity").then(() => this.#uplink === uplink && this.action(finish)(), () => {});
    };
    const watch = setInterval(() => {
      if (this.#uplink !== uplink || this.signal.aborted) clearInterval(watch);
      else if (!this.#onBlock) tryAgain();
      else if (!microphone.isLive()) this.action(() => this.#breakOff())();
      else if (before + uplink.seconds >= plan.most_seconds) this.action(() => this.#finish(microphone))();
    }, MILLISECONDS_BETWEEN_LOOKS);
    const status = h("span.live", {}, say.recording, " ", time);
    this.#show(this.step.instruction, [say.finish, finish, "finish"], status, meter.element);
  }

  async #breakOff() {
    this.#onBlock = null;
    await this.refresh();
    throw new Error("The microphone was lost. Plug it in again, and let the participant continue.");
  }

  /** If the server cannot be reached, the sound is kept, and this is tried again. */
  async #finish(microphone) {
    await pause(MILLISECONDS_OF_TAIL);
    this.#onBlock = null;
    fill(this.#left);
    fill(this.#right);
    await this.#load();
    const { broken_off: name, chosen } = this.step;
    if (!name || !this.#uplink.seconds) {
      await this.refresh();
      if (!this.step.chosen) throw new Error("The microphone gave no sound at all.");
      return;
    }
    const isSilent = async (take) => faultOf((await this.hear(take)).sound) === "silent";
    const isWorse = chosen && chosen !== name && (await isSilent(name)) && !(await isSilent(chosen));
    await send("PUT", isWorse ? "visit/spare" : "visit/take", { ...this.slot(), name, device: microphone.name });
    await this.refresh();
    this.#warn(isWorse ? "silent_retake" : undefined);
  }
}

function restAWhile(control) {
  control.disabled = true;
  setTimeout(() => {
    control.disabled = false;
    if (document.activeElement === document.body) control.focus();
  }, MILLISECONDS_AT_REST);
}
