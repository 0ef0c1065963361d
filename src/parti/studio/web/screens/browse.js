// The ranked gallery, narrowed by a search, parallel coordinates or a Pareto front.
import { Refusal, get } from "../api.js";
import { button, counted, fill, h, select, tabs, words } from "../dom.js";
import { parallelCoordinates } from "../parallel.js";
import { paretoPlot } from "../pareto.js";
import { events, loadSurvey, store, view } from "../store.js";
import { gallery } from "../tiles.js";

const MAX_COMPARED = 4;
const settings = { chart: "none", only: "kept", search: "", axes: null, against: null, less: true, brushes: new Map() };
const keyOf = (column) => `${column.kind}:${column.name}`;

export default async function browse() {
  const survey = await loadSurvey();
  if (!survey.count) throw new Refusal("There are no designs yet. Drop some files here.");
  const columns = new Map(survey.columns.filter((column) => column.varies).map((column) => [keyOf(column), column]));
  const ofKind = (kind) => [...columns.values()].filter((column) => column.kind === kind).map(keyOf);
  const named = (keys) => keys.map((key) => [key, words(columns.get(key).name)]);
  const [chart, results, count, compare] = [h(".panel"), h(""), h("span.soft.count"), h("a.button.primary")];
  const filters = {
    kept: (place) => survey.marks[survey.id[place]] !== "dismissed",
    favourite: (place) => survey.marks[survey.id[place]] === "favourite",
    dismissed: (place) => survey.marks[survey.id[place]] === "dismissed",
    judged: (place) => filters.kept(place) && survey.shown[place] > 0,
    predicted: (place) => filters.kept(place) && !survey.shown[place],
  };
  let [axes, strands, front] = [[], null, null];

  function oncompare() {
    const ids = [...store.compared].filter((id) => survey.placeOf.has(id)).slice(-MAX_COMPARED);
    Object.assign(compare, { hidden: ids.length < 2, href: `#design/${ids}`, textContent: `Compare ${ids.length}` });
  }

  function narrow(withGallery = true) {
    const search = settings.search.toLowerCase();
    const brushed = axes.filter((axis) => settings.brushes.has(axis.key)).map((axis) => [axis.values, ...settings.brushes.get(axis.key)]);
    const places = (front ?? [...survey.id.keys()]).filter((place) => filters[settings.only](place)
      && (!search || survey.name[place].toLowerCase().includes(search))
      && brushed.every(([values, low, high]) => values[place] >= low && values[place] <= high));
    count.textContent = (places.length < survey.count ? `${places.length.toLocaleString("en")} of ` : "") + counted(survey.count, "design");
    strands?.show(places);
    if (withGallery) fill(results, places.length ? gallery(survey, places, { oncompare }) : h("p.empty", "No design fits."));
  }

  async function showAxes() {
    settings.axes = settings.axes?.filter((key) => columns.has(key)) ?? [...ofKind("parameters").slice(0, 5), ...ofKind("measures").slice(0, 4)];
    const loaded = await Promise.all(settings.axes.map(async (key) => ({ key, ...(await survey.column(columns.get(key))) })));
    axes = [...loaded, { key: "taste", name: view.criterion, values: survey.score }];
    strands = parallelCoordinates(survey, axes, settings.brushes, narrow);
    const set = (keys) => { settings.axes = keys; showChart(); };
    const unused = [...columns.keys()].filter((key) => !settings.axes.includes(key));
    return [h(".toolbar",
      named(settings.axes).map(([key, name]) => button(`${name} ×`, () => set(settings.axes.filter((other) => other !== key)), ".chip")),
      select([["", "Add an axis"], ...named(unused)], "", (key) => set([...settings.axes, key]), "Add an axis"),
      h("span.legend.soft", "Drag along an axis to filter; click it to clear.")), strands.element];
  }

  async function showPareto() {
    const keys = [...ofKind("measures"), ...ofKind("parameters")];
    if (!keys.length) return h("p.empty", "These designs have no measures to set against taste.");
    if (!columns.has(settings.against)) settings.against = keys.find((key) => /steel/i.test(key)) ?? keys[0];
    const column = await survey.column(columns.get(settings.against));
    const ids = await get("pareto", { ...view, kind: column.kind, name: column.name, less: settings.less });
    front = ids.map((id) => survey.placeOf.get(id)).filter((place) => place !== undefined);
    const set = (key, value) => { settings[key] = value; showChart(); };
    return [h(".toolbar", select(named(keys), settings.against, (key) => set("against", key), "Measure"),
      tabs([[true, "Less is better"], [false, "More is better"]], settings.less, (less) => set("less", less)),
      h("span.legend.soft", "Nothing beats the designs on the line on both counts.")), paretoPlot(survey, column, front, view.criterion)];
  }

  async function showChart() {
    [axes, strands, front] = [[], null, null];
    chart.hidden = settings.chart === "none";
    fill(chart, await { none: () => null, axes: showAxes, pareto: showPareto }[settings.chart]());
    narrow();
  }

  const only = [["kept", "All but dismissed"], ["favourite", "Favourites"], ["judged", "Judged"], ["predicted", "Only predicted"], ["dismissed", "Dismissed"]];
  const methods = [["default", "Parti's ranking"], ["paper", "The paper's network"]];
  const tools = h(".toolbar",
    tabs([["none", "Gallery"], ["axes", "Parallel coordinates"], ["pareto", "Pareto"]], settings.chart, (value) => { settings.chart = value; showChart(); }),
    select(only, settings.only, (value) => { settings.only = value; narrow(); }, "Which designs"),
    survey.hasVotes && select(methods, view.method, (method) => { view.method = method; events.dispatchEvent(new Event("reshow")); }, "Method"),
    h("input", { type: "search", placeholder: "Find by name", value: settings.search, oninput: ({ target }) => { settings.search = target.value; narrow(); } }),
    compare, count);
  oncompare();
  await showChart();
  const guess = !survey.hasVotes && h("p.soft", "There are no picks yet, so this order is only a guess. ", h("a", { href: "#pick" }, "Start picking"));
  return { element: h("section.page.wide", tools, guess, chart, results), leave() { if (location.hash !== "#browse") view.method = "default"; } };
}
