// One design, or several side by side.
import { Refusal, download, get, pictureAt, post, request } from "../api.js";
import { button, fill, h, number, select, signed, tabs, words } from "../dom.js";
import { loadSurvey, startJob, view } from "../store.js";
import { basis, gallery, markButtons } from "../tiles.js";
import { zoom } from "../zoom.js";

const FILES = { ".csv": "Cut list (CSV)", ".xlsx": "Cut list (Excel)", ".forces.glb": "GLB, by force" };

export default async function design(argument = "") {
  const survey = await loadSurvey();
  const ids = argument.split(",").map(Number).filter((id) => survey.placeOf.has(id)).slice(0, 4);
  if (!ids.length) throw new Refusal("The study has no such design.");
  const details = await Promise.all(ids.map((id) => get(`designs/${id}`, { criterion: view.criterion })));
  const stages = details.map((each) => stage(each, ids.length === 1));
  const leave = () => stages.forEach((each) => each.leave());
  const tables = ["measures", "parameters"].map((kind) => values(survey, kind, details.map((each) => each.design)));
  if (ids.length > 1) {
    const columns = details.map((each, at) => h("", heading(survey, each.design, "h2"), stages[at].element));
    return { element: h("section.page.wide.compared", { style: { "--count": ids.length } }, h(".columns", columns), tables), leave };
  }
  const [{ design: shown, neighbours, downloads }] = details;
  const near = neighbours.map((id) => survey.placeOf.get(id)).filter((place) => place !== undefined);
  const files = downloads.map((suffix) => button(FILES[suffix] ?? suffix.slice(1).toUpperCase(), () => download(`designs/${shown.id}/download`, { suffix }), ".chip"));
  const side = h("aside.side", heading(survey, shown, "h1"), h("p.soft", shown.origin.remark || shown.origin.source), actions(shown),
    files.length > 0 && [h("h3", "Download"), h(".row", files)], tables, h("p", button("Delete this design", () => remove(shown), ".plain")));
  const body = h(".scrolling", stages[0].element, near.length > 0 && [h("h2", "Most alike"), gallery(survey, near)]);
  return { element: h("section.split.design", body, side), leave };
}

function heading(survey, { id, name }, level) {
  const place = survey.placeOf.get(id);
  const score = `${view.criterion} ${signed(survey.score[place])} ± ${survey.uncertainty[place].toFixed(2)}`;
  return h(".heading", h(".row.title", h(level, name), markButtons(survey, id)), h(".row", h("b", `${place + 1} of ${survey.count}`), h("span.soft", score), basis(survey, place)));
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
  const columns = survey.columns.filter((column) => column.kind === kind && designs.some((each) => column.name in each[kind]));
  const row = ({ name, unit, meaning }) => {
    const cells = designs.map((each) => each[kind][name]);
    return h(designs.length > 1 && new Set(cells).size === 1 ? "tr.soft" : "tr", { title: meaning },
      h("th", words(name)), cells.map((value) => h("td", number(value), typeof value === "number" && /^\D|\//.test(unit) && h("small", ` ${unit}`))));
  };
  return columns.length > 0 && [h("h3", kind), h("table.values", columns.map(row))];
}

function stage({ design: { id, pictures, origin }, models, analyses }, withAnalyses) {
  const frame = h(".frame");
  let orbit;
  let visit = 0;
  async function show(key) {
    const [kind, which] = key.split(":");
    const mine = ++visit;
    if (kind === "picture") {
      const enlarge = () => zoom(pictures.map((picture) => pictureAt(picture, 3200)), Number(which));
      return fill(frame, h("img", { src: pictureAt(pictures[which], 1280), alt: "", onclick: enlarge }));
    }
    fill(frame, h("p.empty", "Drawing…"));
    const response = await request(kind === "model" ? `/api/models/${models[which]}` : `/api/designs/${id}/analysis/${which}`)
      .catch((error) => { fill(frame, h("p.empty", error.message)); });
    if (!response) return;
    if (kind === "analysis") {
      const src = URL.createObjectURL(await response.blob());
      return mine === visit && fill(frame, h("img.analysis", { src, alt: "", onclick: () => zoom([src]) }));
    }
    const [{ viewer }, glb] = await Promise.all([import("../viewer.js"), response.arrayBuffer()]);
    if (mine !== visit) return;
    orbit ??= viewer(origin.generator || models.forces ? 0 : 0.55);
    fill(frame, orbit.element);
    await orbit.load(glb, which);
  }
  const views = [
    ...pictures.map((_, page) => [`picture:${page}`, page ? `${page + 1}` : "Picture"]),
    ...Object.keys(models).map((name) => [`model:${name}`, name === "model" ? "3D" : `3D ${name}`]),
  ];
  if (!views.length) return { element: h(""), leave() {} };
  const analysed = analyses.map(({ kind, title, slow }) => [`analysis:${kind}`, slow ? `${title} (slow)` : title]);
  show(views[0][0]);
  const tools = h(".toolbar", tabs(views, views[0][0], show),
    withAnalyses && analysed.length > 0 && select([[views[0][0], "Analysis"], ...analysed], views[0][0], show, "Analysis"));
  return { element: h(".panel.stage", tools, frame), leave() { visit++; orbit?.leave(); } };
}
