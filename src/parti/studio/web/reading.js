// How a garden's brief was read, as menus and chips that can be changed.
import { button, h, select, words } from "./dom.js";

const MENUS = { season: "Season", light: "Light", weather: "Weather", viewpoint: "Viewpoint" };
const EMPHASES = [["form", "the building's form"], ["balanced", "both alike"], ["setting", "its setting"]];
const ENDS = { building: "the building", second: "the second building" };
/** The generator's parameters that have a menu here, and so need no slider. */
export const IN_READING = ["category", ...Object.keys(MENUS)];
let isPromptOpen = false;

/** `terms` are the vocabulary's, by field. `drawn` are the parameters of the garden on view. `onedit` gets the whole reading, changed. */
export function readingView(reading, terms, drawn, onedit) {
  const byId = new Map(Object.values(terms).flat().map((term) => [term.id, term]));
  const english = (id) => ENDS[id] ?? byId.get(id)?.english ?? words(id);
  const both = (id) => `${english(id)} ${byId.get(id)?.chinese ?? ""}`.trim();
  const options = (...fields) => fields.flatMap((field) => terms[field].map(({ id }) => [id, both(id)]));
  const edit = (changes) => onedit({ ...reading, ...changes });
  const line = (label, ...controls) => h(".line", h("span.soft", label), h(".row", controls));
  const open = (key) => ([null, "ambiguous"].includes(reading[key]) && drawn[key] ? `any (here, ${english(drawn[key])})` : "any");
  const menu = (label, key, choices, unstated = ["", open(key)]) =>
    line(label, select(unstated ? [unstated, ...choices] : choices, reading[key] ?? "", (value) => edit({ [key]: value }), label));
  const chip = (label, changes, kind = "") => Object.assign(button(`${label} ×`, () => edit(changes), `.chip${kind}`), { title: "Remove" });
  const without = (key, item) => ({ [key]: reading[key].filter((other) => other !== item) });

  function chips(label, key, choices, opposite) {
    const add = (id) => edit({ [key]: [...reading[key], id], ...without(opposite, id) });
    const adder = select([["", "+ add"], ...choices.filter(([id]) => !reading[key].includes(id))], "", add, `Add to ${label}`);
    adder.classList.add("chip", "adder");
    return line(label, reading[key].map((id) => chip(both(id), without(key, id), `.${key}`)), adder);
  }

  const warnings = reading.warnings.map((warning) => h("p.warning", { role: "status" }, warning));
  if (!reading.prompt) return warnings;
  const categories = [...new Set([...reading.candidates, ...terms.category.map(({ id }) => id)])].map((id) => [id, both(id)]);
  const stated = [
    reading.landmark && chip(`after ${both(reading.landmark)}`, { landmark: null }),
    reading.corner && chip(both(reading.corner), { corner: null }),
    ["bays", "storeys", "sides"].map((key) => reading[key] && chip(`${key}: ${reading[key]}`, { [key]: null })),
  ].flat().filter(Boolean);
  const relations = reading.relations.map((each) => chip([each.subject, each.relation, each.object].map(english).join(" "), without("relations", each)));
  return [
    h("h3", "How it was read"), warnings,
    menu("Building", "category", categories, ["ambiguous", open("category")]),
    stated.length > 0 && line("", stated),
    chips("Form", "modifiers", options("modifier"), "unwanted"),
    menu("Second building", "second", options("category"), ["", "none"]),
    chips("With", "wanted", options("element"), "unwanted"),
    chips("Without", "unwanted", options("element"), "wanted"),
    relations.length > 0 && line("Places", relations),
    chips("Composition", "composition", options("composition"), "unwanted"),
    Object.entries(MENUS).map(([key, label]) => menu(label, key, options(key))),
    h("details", { open: isPromptOpen, ontoggle: ({ target }) => { isPromptOpen = target.open; } }, h("summary", "Prompt and LoRA plan"),
      h("p.prompt", reading.prompt), h("p.prompt.soft", `Negative: ${reading.negative_prompt}`),
      menu("Emphasis on", "emphasis", EMPHASES, null),
      h("table.values", reading.loras.map(({ name, weight }) => h("tr", h("th", name), h("td", weight.toFixed(2))))),
      h("p.soft", reading.lora_reason), h("p", button("Copy the prompt", () => navigator.clipboard.writeText(reading.prompt), ".chip"))),
  ];
}
