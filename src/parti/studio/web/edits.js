// New buildings from one in the study: variations, a blend with another, or a part made afresh.
import { get, pictureAt } from "./api.js";
import { anySeed, button, dialog, field, fill, form, h, numberInput } from "./dom.js";
import { regionPicker } from "./region.js";
import { showStrip } from "./screens/strip.js";
import { startJob } from "./store.js";

const MOST_MADE = 24;
const MOST_OFFERED = 60;

async function start(kind, action, ids, body) {
  showStrip(kind, ids, await startJob(`buildings/${ids[0]}/${action}`, { ...body, seed: anySeed() }));
}

export const blend = (ids, count = 5) => start("blend", "blend", ids, { other: ids[1], count });

function vary({ id, name }) {
  const [count, strength] = [numberInput(4, 1, MOST_MADE), h("input", { type: "range", min: 0.1, max: 1, step: 0.05, value: 0.5 })];
  const go = () => start("variations", "vary", [id], { count: Number(count.value), strength: Number(strength.value) });
  dialog(".sheet", h("h2", `Vary ${name}`), h("p.soft", "Other rooms and openings in the same outer form."),
    form(go, h("button.primary", "Make variations"), field("How many", count), field("How different", strength)));
}

async function regenerate({ id, name }) {
  const [count, region] = [numberInput(4, 1, MOST_MADE), regionPicker(id, await get(`buildings/${id}/storeys`))];
  const go = () => start("part", "regenerate", [id], { count: Number(count.value), box: region.box() });
  dialog(".sheet.broad", h("h2", `Regenerate a part of ${name}`), h("p.soft", "Drag a box on the plan. All that is outside it stays as it is."),
    region.element, form(go, h("button.primary", "Regenerate"), field("How many", count), region.fields));
}

function choosePartner({ id, name }, survey) {
  const [count, cards] = [numberInput(5, 1, MOST_MADE), h(".gallery.partners")];
  const others = [...survey.id.keys()].filter((place) => survey.building[place] && survey.id[place] !== id);
  const card = (place) => h("button.tile", { type: "button", onclick: () => count.reportValidity() && blend([id, survey.id[place]], Number(count.value)) },
    h("img", { loading: "lazy", src: pictureAt(survey.picture[place], 320), alt: "" }), h(".caption", h("span.name", survey.name[place])));
  function narrow(search) {
    const places = others.filter((place) => survey.name[place].toLowerCase().includes(search.toLowerCase()));
    fill(cards, places.length ? places.slice(0, MOST_OFFERED).map(card) : h("p.empty", "There is no other building to blend with."));
  }
  narrow("");
  dialog(".sheet.broad", h("h2", `Blend ${name} with…`),
    h(".row", h("input", { type: "search", placeholder: "Find by name", oninput: ({ target }) => narrow(target.value) }), field("Steps between", count)), cards);
}

export const editButtons = (design, survey) => [
  button("Vary", () => vary(design)), button("Regenerate a part", () => regenerate(design)), button("Blend", () => choosePartner(design, survey)),
];
