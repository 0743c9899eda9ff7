// The words of a transcript as buttons, turn by turn, and the box in which one is retyped.

import { button, clock, fill, h } from "./dom.js";

const NAMES = { participant: "Participant", interviewer: "Interviewer" };

/** `act` runs a command by its name. Only the word at the cursor is a stop for the Tab key. */
export function drawTurns(place, transcript, act) {
  const pauses = transcript.pauses.toReversed();
  const at = (turn, word, command) => () => {
    transcript.cursor = { turn, word };
    act(command);
  };

  function pausesBefore({ start }, speaker) {
    const passed = [];
    while (start !== null && pauses.at(-1)?.start < start) passed.push(pauses.pop());
    const shown = speaker === "participant" ? passed : [];
    return shown.map((each) => h("span.pause", { title: "A pause" }, `${(each.end - each.start).toFixed(1)} s`));
  }

  function wordButton(word, turn, index) {
    const isFlagged = word.start !== null && transcript.flags.some((flag) => flag.start < word.end && word.start < flag.end);
    const tag = `button.word${isFlagged ? ".flagged" : ""}`;
    return h(tag, { tabindex: -1, onclick: at(turn, index, "hear"), ondblclick: at(turn, index, "edit") }, word.text);
  }

  function row({ speaker, start, words }, turn) {
    const who = button(NAMES[speaker], at(turn, 0, "speaker"), "button.speaker");
    Object.assign(who, { tabIndex: -1, ariaLabel: `${NAMES[speaker]}: change the speaker` });
    const said = words.map((word, index) => [pausesBefore(word, speaker), wordButton(word, turn, index)]);
    const blank = h("button.word.blank", { tabindex: -1, onclick: at(turn, 0, "edit") }, "Add words");
    const time = start !== null && h("span.quiet", {}, clock(start));
    return h(`div.turn.${speaker}`, {}, h("div", { lang: "en" }, who, time), h("p", {}, said.length ? said : blank));
  }

  fill(place, transcript.turns.map(row));
}

/** Marks the word at the cursor, and returns its button. */
export function markCursor(place, { turn, word }) {
  for (const each of place.querySelectorAll("[aria-current]")) Object.assign(each, { ariaCurrent: null, tabIndex: -1 });
  return Object.assign(place.children[turn].querySelectorAll(".word")[word], { ariaCurrent: "true", tabIndex: 0 });
}

/** Enter, or leaving the box, keeps what was typed. Escape does not. */
export function retype(word, text, onDone) {
  let isOver = false;
  function end(typed) {
    if (isOver) return;
    isOver = true;
    onDone(typed);
  }
  function onkeydown(event) {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    end(event.key === "Enter" ? box.value : text);
  }
  const box = h("input.word", { value: text, "aria-label": "The words", autocapitalize: "off", onkeydown, onblur: () => end(box.value) });
  word.replaceWith(box);
  box.focus();
  box.select();
}
