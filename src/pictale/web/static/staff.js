// The staff's controls during a visit. They open only if a button is held, and show no one else.

import { get, send } from "./api.js";
import { address, button, field, fill, h, notice, visitTitle } from "./dom.js";
import { release } from "./leaving.js";
import { faultOf } from "./levels.js";
import { recall } from "./memory.js";
import { microphoneOptions } from "./microphone.js";

const MILLISECONDS_OF_HOLDING = 1500;

export class StaffPanel {
  #trouble = notice();
  #body = h("fieldset");
  #files = [];
  #player = null;

  constructor(stage) {
    this.stage = stage;
    this.opener = holdButton(() => this.#open());
    const title = h("h2", { tabindex: -1, autofocus: true }, visitTitle(stage.sitting.participant, stage.sitting.visit));
    const back = button("Back to the participant", () => this.element.close(), "button.primary");
    const onclose = () => {
      this.#files = [];
      this.#player?.stop();
    };
    this.element = h("dialog.staff", { lang: "en", "aria-label": "For staff", onclose }, h("header", {}, title, back), this.#trouble, this.#body);
  }

  set isBusy(isBusy) {
    this.#body.disabled = isBusy;
  }

  tell(reason = "") {
    if (this.#trouble.textContent !== reason) fill(this.#trouble, reason);
  }

  /** One file is this picture's. Staff say which is which of several. */
  async offer(files) {
    const { stage } = this;
    if (!files.length || !stage.step || stage.isRecording) return;
    if (files.length === 1 && !this.element.open) {
      await this.#copy([[files[0], stage.step]])();
      if (this.#trouble.textContent) this.#open();
    } else {
      this.#files = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
      this.#open();
    }
  }

  draw() {
    const { stage } = this;
    fill(this.opener, stage.say.staff);
    if (!this.element.open) return;
    const body = () => {
      if (this.#files.length) return this.#assignment();
      if (stage.isRecording) return h("p", {}, "A recording is under way. The other controls come back when it has ended.");
      const retry = !stage.plan && button("Try again", stage.action(() => stage.refresh()));
      return [retry, stage.plan && this.#pictures(), stage.step && [this.#takes(), this.#sources()], this.#exits()];
    };
    fill(this.#body, body());
  }

  #open() {
    if (!this.element.open) this.element.showModal();
    this.draw();
  }

  #pictures() {
    const { stage } = this;
    const line = (step, index) => {
      const state = step.broken_off ? "⚠ unfinished" : step.chosen ? "✓ recorded" : "not recorded";
      const isShown = index === stage.index;
      const control = isShown ? button("Skip it", () => stage.goTo(index + 1)) : button("Go to it", () => stage.goTo(index));
      control.ariaLabel = `${isShown ? "Skip" : "Go to"} picture ${step.picture}`;
      return h("li", { "aria-current": isShown && "true" }, h("span", {}, h("b", {}, step.picture), ` ${state}`), control);
    };
    return [h("h3", {}, "Pictures"), h("ul", {}, stage.plan.steps.map(line))];
  }

  #takes() {
    const { stage } = this;
    const { takes, chosen, unfinished, broken_off } = stage.step;
    const line = (name, index) => {
      const title = `Take ${index + 1}`;
      const listen = button("Listen", stage.action(() => this.#play(name)));
      const use = button("Use it", stage.action(async () => {
        await send("PUT", "visit/take", { ...stage.slot(), name });
        await stage.refresh();
      }));
      Object.assign(listen, { ariaLabel: `Listen to take ${index + 1}` });
      Object.assign(use, { ariaLabel: `Use take ${index + 1}`, disabled: name === chosen && !broken_off });
      return h("li", {}, h("span", {}, h("b", {}, title), name === chosen && " ✓ in the study", unfinished.includes(name) && " (unfinished)"), listen, use);
    };
    return takes.length > 0 && [h("h3", {}, "Takes of this picture"), h("ul", {}, takes.map(line))];
  }

  /** A second press stops it. */
  async #play(name) {
    const wasPlaying = this.#player?.isPlaying && this.#player.name === name;
    this.#player?.stop();
    if (wasPlaying) return;
    this.#player = Object.assign(await this.stage.hear(name), { name });
    this.#player.play();
  }

  #sources() {
    const { stage } = this;
    const files = h("input.unseen", { type: "file", multiple: true, onchange: () => this.offer([...files.files]) });
    const microphone = h("select", { onchange: stage.action(() => stage.useMicrophone(microphone.value)) });
    microphoneOptions().then((options) => (fill(microphone, options).value = recall("microphone") ?? ""));
    return h("div.fields", {}, field("Microphone", microphone), h("label.button.file", {}, "Use files from elsewhere", files));
  }

  #assignment() {
    const { steps } = this.stage.plan;
    const open = steps.filter((step, place) => place >= this.stage.index && (!step.chosen || this.#files.length === 1));
    const choices = this.#files.map((file, index) => {
      const options = steps.map((step, place) => new Option(`Picture ${step.picture}${step.chosen ? " (replaces its take)" : ""}`, place));
      const select = h("select", { "aria-label": file.name }, new Option("Do not use it", ""), options);
      select.value = open[index] ? steps.indexOf(open[index]) : "";
      return [file, select];
    });
    const use = () => {
      const pairs = choices.filter(([, select]) => select.value).map(([file, select]) => [file, steps[select.value]]);
      if (new Set(pairs.map(([, step]) => step)).size < pairs.length) return this.tell("Two files have the same picture.");
      this.#copy(pairs)();
    };
    const lines = choices.map(([file, select]) => h("li", {}, h("span", {}, file.name), select));
    return [h("h3", {}, "Which picture is each file of?"), h("ul", {}, lines), h("div.actions", {}, button("Copy them into the study", use))];
  }

  #copy(pairs) {
    const { stage } = this;
    return stage.action(async () => {
      // A browser shows no answer to an upload that is cut off, so the limit is applied here too.
      const { largestUpload } = await get("study");
      const faults = [];
      for (const [file, step] of pairs) {
        this.tell(`Copying ${file.name}…`);
        try {
          if (file.size > largestUpload) throw new Error(`${file.name} is larger than the limit of ${largestUpload / 1e6} MB.`);
          const name = await send("POST", "visit/upload", { ...stage.slot(step), name: file.name }, file);
          await send("PUT", "visit/take", { ...stage.slot(step), name, device: "" });
          if (faultOf((await stage.hear(name, step)).sound) === "silent") faults.push(`${file.name} was copied, but no speech can be heard in it.`);
        } catch (error) {
          faults.push(error.message);
        }
      }
      this.#files = [];
      this.tell();
      await stage.refresh();
      if (faults.length) throw new Error(faults.join("\n"));
    });
  }

  #exits() {
    const { participant, visit } = this.stage.sitting;
    const exit = (label, hash) => button(label, () => {
      if (document.fullscreenElement) document.exitFullscreen();
      release(hash);
    });
    const exits = h("div.actions", {}, exit("Back to the study", "#"), exit("Record another visit", "#setup"));
    const result = exit("Show the result", address("result", { person: participant, visit }));
    if (this.stage.plan?.steps.some((step) => step.chosen)) get("study").then((study) => study.hasModel && exits.append(result), () => {});
    return [h("h3", {}, "End the visit"), h("p.quiet", {}, "Turn the screen away from the participant first."), exits];
  }
}

/** A tap does nothing. It works by a held key too. */
function holdButton(action) {
  let timer;
  const end = () => {
    clearTimeout(timer);
    control.classList.remove("held");
  };
  const begin = () => {
    end();
    control.classList.add("held");
    timer = setTimeout(() => (end(), action()), MILLISECONDS_OF_HOLDING);
  };
  const control = h("button.hold", {
    type: "button",
    onpointerdown: begin,
    onkeydown: (event) => !event.repeat && ["Enter", " "].includes(event.key) && begin(),
    oncontextmenu: (event) => event.preventDefault(),
  });
  for (const type of ["pointerup", "pointerleave", "pointercancel", "keyup", "blur"]) control.addEventListener(type, end);
  return control;
}
