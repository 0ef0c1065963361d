// Designs that belong together, in order: a blend, or variations. They appear as they are made.
import { Refusal, get, pictureAt } from "../api.js";
import { fill, h, latest } from "../dom.js";
import { stage } from "../stage.js";
import { events, isActive, loadSurvey, store, view } from "../store.js";
import { markButtons } from "../tiles.js";

const KINDS = {
  blend: { title: "Blend", caption: (at, count) => (at % (count - 1) ? `${Math.round((100 * at) / (count - 1))}%` : null) },
  variations: { title: "Variations", caption: (at) => (at ? null : "Original") },
  part: { title: "A part regenerated", caption: (at) => (at ? null : "Original") },
  gardens: { title: "Variations on the brief" },
  added: { title: "Added" },
};

/** What `job` makes will stand after the first of `ids`. */
export function showStrip(kind, ids, job) { location.hash = `strip/${kind}/${ids}/${job.id}`; }

export default async function strip(kind, listed = "", jobId = "") {
  if (!Object.hasOwn(KINDS, kind)) throw new Refusal("There is no such page.");
  const given = listed.split(",").filter(Boolean).map(Number);
  const [shown, cards, heading, waiting] = [stage(), h(".strip"), h(".row"), h("p.empty")];
  const scrubber = h("input.scrubber", { type: "range", min: 0, value: 0, oninput: () => choose(ids[scrubber.value]), "aria-label": "Step" });
  let survey = await loadSurvey();
  const newest = survey.id.reduce((a, b) => Math.max(a, b), 0);
  let [ids, chosen, seen, hasLeft] = [[], null, null, false];

  const present = latest(async () => {
    const details = await get(`designs/${chosen}`, { criterion: view.criterion });
    if (hasLeft) return;
    shown.present(details);
    const { id, name } = details.design;
    fill(heading, h("a", { href: `#design/${id}` }, name), markButtons(survey, id));
  });

  function choose(id) {
    scrubber.value = ids.indexOf(id);
    [...cards.querySelectorAll("button")].forEach((card, at) => { card.ariaPressed = ids[at] === id; });
    if (chosen !== (chosen = id)) present();
  }

  const follow = latest(async () => {
    const job = store.state.jobs.find(({ id }) => id === Number(jobId));
    if (seen === (seen = `${job?.state} ${store.state.count}`)) return;
    const isMaking = Boolean(job && isActive(job));
    survey = await loadSurvey();
    if (hasLeft) return;
    const made = job ? job.result?.ids ?? survey.id.filter((id) => id > newest).sort((a, b) => a - b) : [];
    ids = [...given.slice(0, 1), ...made, ...given.slice(1)].filter((id) => survey.placeOf.has(id));
    if (!isMaking) history.replaceState(null, "", `#strip/${kind}/${ids}`);
    const steps = ids.map((id, at) => {
      const [name, picture] = [survey.name[survey.placeOf.get(id)], survey.picture[survey.placeOf.get(id)]];
      return h("button.tile", { type: "button", title: name, onclick: () => choose(id) }, picture && h("img", { src: pictureAt(picture, 320), alt: "" }),
        h(".caption", h("span.name", (!isMaking && KINDS[kind].caption?.(at, ids.length)) || name)));
    });
    if (isMaking) steps.splice(kind === "blend" ? -1 : steps.length, 0, h(".tile.awaited", `${job.title}…`));
    fill(cards, steps);
    fill(waiting, isMaking ? "The first will be here in a moment." : job?.problems[0] ?? "Nothing was made.").hidden = ids.length > 0;
    shown.element.hidden = !ids.length;
    Object.assign(scrubber, { max: ids.length - 1, hidden: kind !== "blend" });
    if (ids.length) choose(ids.includes(chosen) ? chosen : ids[0]);
  });

  await follow();
  events.addEventListener("state", follow);
  return {
    element: h("section.series", h("header", h("h1", KINDS[kind].title), heading), shown.element, waiting, scrubber, cards),
    changed() {},
    leave() { hasLeft = true; events.removeEventListener("state", follow); shown.leave(); },
  };
}
