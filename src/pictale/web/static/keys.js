// The corrector's keys. No command is a plain letter, since typing on a word retypes it.

const PLAIN = {
  ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "previousTurn", ArrowDown: "nextTurn",
  Enter: "edit", Delete: "remove", Backspace: "remove",
};
// By their place on the keyboard, since Alt changes the letter on a Mac.
const WITH_ALT = { KeyP: "play", KeyT: "split", KeyS: "speaker", KeyF: "flag", KeyN: "skip" };
const WITH_CONTROL = { z: "undo", y: "redo", s: "save", enter: "goOn" };
const WHILE_TYPING = new Set(["save", "goOn", "play"]);

/** The command that a key stands for, if any. `type` means that the key begins a new word. */
export function commandOf(event) {
  const { key, target } = event;
  const isAltGr = event.getModifierState("AltGraph") || (event.altKey && event.ctrlKey);
  let command;
  if (event.altKey && !event.ctrlKey && event.code in WITH_ALT) command = WITH_ALT[event.code];
  else if ((event.ctrlKey || event.metaKey) && !isAltGr) command = WITH_CONTROL[key.toLowerCase()];
  else if (target.matches("select") || (event.altKey && !isAltGr && key.length > 1)) return;
  else if (target.matches(".word")) command = key.length === 1 && key !== " " ? "type" : PLAIN[key];
  else if (key !== "Enter") command = PLAIN[key];
  if (command === "undo" && event.shiftKey) command = "redo";
  return target.matches("input") && !WHILE_TYPING.has(command) ? undefined : command;
}
