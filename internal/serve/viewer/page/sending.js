// The form that sends a simulation the event which the selected node takes.

import { follow } from "./cursor.js";
import { element, toast } from "./dom.js";
import { visible } from "./format.js";
import { order } from "./session.js";
import { store } from "./store.js";
import { readValue } from "./value.js";

/** A node that the scenario scripts is a mock, and takes none. */
export const takesEvents = () => Boolean(store.status.can.play) && store.events.has(store.selected) && !store.mocks.has(store.selected);

export const focusSending = () => document.getElementById("send")?.querySelector("button")?.focus();

export function sendingForm() {
  const written = store.events.get(store.selected) ?? "";
  const field = (/** @type {string} */ name) => Object.assign(element("input", ""), { name, placeholder: name, ariaLabel: name, spellcheck: false });
  const [event, payload] = [Object.assign(field("event"), { value: written.includes("{") ? "" : written, required: true }), field("payload")];
  const form = Object.assign(element("form", "", event, payload, element("button", "plain", "Send")), { id: "send", autocomplete: "off" });
  form.addEventListener("submit", async (submit) => {
    submit.preventDefault();
    if (!(await order({ action: "send", key: event.value, value: payload.value ? readValue(payload.value) : null }))) return;
    toast(`${visible(event.value)} will be sent before the next tick.`);
    follow();
  });
  return element("div", "part", element("h3", "", "Send an event"), form);
}
