// One design, or several side by side.
import { Refusal, download, get, post } from "../api.js";
import { button, h, number, signed, words } from "../dom.js";
import { blend, editButtons } from "../edits.js";
import { fileLabel } from "../files.js";
import { stage } from "../stage.js";
import { loadSurvey, startJob, view } from "../store.js";
import { basis, gallery, markButtons } from "../tiles.js";

export default async function design(argument = "") {
  const survey = await loadSurvey();
  const ids = argument.split(",").map(Number).filter((id) => survey.placeOf.has(id)).slice(0, 4);
  if (!ids.length) throw new Refusal("The study has no such design.");
  const details = await Promise.all(ids.map((id) => get(`designs/${id}`, { criterion: view.criterion })));
  const stages = ids.map(() => stage({ withAnalyses: ids.length === 1 }));
  stages.forEach((each, at) => each.present(details[at]));
  const leave = () => stages.forEach((each) => each.leave());
  const tables = ["measures", "parameters"].map((kind) => values(survey, kind, details.map((each) => each.values)));
  if (ids.length > 1) {
    const columns = details.map((each, at) => h("", heading(survey, each.design, "h2"), stages[at].element));
    const blending = ids.length === 2 && details.every((each) => each.building) && h(".toolbar", button("Blend these two", () => blend(ids), ".primary"));
    return { element: h("section.page.wide.compared", { style: { "--count": ids.length } }, blending, h(".columns", columns), tables), leave };
  }
  const [{ design: shown, neighbours, downloads, building }] = details;
  const near = neighbours.map((id) => survey.placeOf.get(id)).filter((place) => place !== undefined);
  const files = downloads.map((suffix) => button(fileLabel(suffix), (event) => fetchFile(shown, suffix, event.target), ".chip"));
  const side = h("aside.side", heading(survey, shown, "h1"), h("p.soft", shown.origin.remark || shown.origin.source), actions(shown),
    building && h(".row", editButtons(shown, survey)),
    files.length > 0 && [h("h3", "Download"), h(".row", files)], tables, h("p", button("Delete this design", () => remove(shown), ".plain")));
  const body = h(".scrolling", stages[0].element, near.length > 0 && [h("h2", "Most alike"), gallery(survey, near)]);
  return { element: h("section.split.design", body, side), leave };
}

function heading(survey, { id, name }, level) {
  const place = survey.placeOf.get(id);
  const score = `${view.criterion} ${signed(survey.score[place])} ± ${survey.uncertainty[place].toFixed(2)}`;
  return h(".heading", h(".row.title", h(level, name), markButtons(survey, id)), h(".row", h("b", `${place + 1} of ${survey.count}`), h("span.soft", score), basis(survey, place)));
}

async function fetchFile({ id }, suffix, pressed) {
  pressed.disabled = true; // some are drawn on request
  try { await download(`designs/${id}/download`, { suffix }); } finally { pressed.disabled = false; }
}

async function remove({ id, name }) {
  if (!confirm(`Delete ${name} from the study?`)) return;
  await post(`designs/${id}/remove`);
  location.hash = "browse";
}

function actions({ id, name, parameters, origin }) {
  async function more() {
    await startJob("suggest", { like: name, criterion: view.criterion, juror: view.juror });
    location.hash = "suggest";
  }
  return h(".row", Object.keys(parameters).length > 0 && button("More like this", more, ".primary"),
    origin.generator && h("a.button", { href: `#generate/${id}` }, "Open in sliders"));
}

function values(survey, kind, designs) {
  const known = new Map(survey.columns.filter((column) => column.kind === kind).map((column) => [column.name, column]));
  const columns = [...new Set(designs.flatMap((each) => Object.keys(each[kind])))].flatMap((name) => known.get(name) ?? []);
  const row = ({ name, unit, meaning }) => {
    const cells = designs.map((each) => each[kind][name]);
    return h(designs.length > 1 && new Set(cells).size === 1 ? "tr.soft" : "tr", { title: meaning },
      h("th", words(name)), cells.map((value) => h("td", number(value), typeof value === "number" && /^\D|\//.test(unit) && h("small", ` ${unit}`))));
  };
  return columns.length > 0 && [h("h3", kind), h("table.values", columns.map(row))];
}
