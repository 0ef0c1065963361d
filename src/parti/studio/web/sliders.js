// A slider or a menu for each of a generator's parameters.
import { h, select, words } from "./dom.js";

/** A parameter's `choices` are values, or [value, label] pairs. */
export function sliders(parameters, sketch, onchange) {
  function slider({ name, meaning, low, high, step, unit, choices }) {
    const lock = h("input", {
      type: "checkbox", checked: sketch.locked.has(name), title: "Keep this value in random designs", "aria-label": `Keep ${name}`,
      onchange: () => sketch.locked[lock.checked ? "add" : "delete"](name),
    });
    const set = (value) => { sketch.parameters[name] = value; onchange(); };
    const value = sketch.parameters[name];
    if (choices.length) return h(".slider", { title: meaning }, lock, h("span", words(name)), select(choices, value, set, name));
    const follow = ({ target }) => {
      if (!target.value || !target.validity.valid) return;
      (target === range ? typed : range).value = Number(Number(target.value).toPrecision(4));
      set(Number(target.value));
    };
    const bounds = { min: low, max: high, oninput: follow };
    const range = h("input", { type: "range", ...bounds, step: step || "any", value, "aria-label": name });
    const typed = h("input", { type: "number", ...bounds, step: step === 1 ? 1 : "any", value: Number(value.toPrecision(step ? 4 : 3)), "aria-label": `${name} value` });
    return h(".slider", { title: meaning }, lock, h("span", words(name), unit && h("small.soft", ` ${unit}`)), range, typed);
  }

  const groups = [...new Set(parameters.map((each) => each.group))];
  return groups.map((group) => [h("h3", group), parameters.filter((each) => each.group === group).map(slider)]);
}
