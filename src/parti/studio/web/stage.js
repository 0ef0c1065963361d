// A design's pictures, 3D models and analysis pictures, one at a time.
import { get, pictureAt, request } from "./api.js";
import { fill, h, select, tabs } from "./dom.js";
import { BUILDING, GARDEN } from "./viewings.js";
import { zoom } from "./zoom.js";

function pictureTitles({ design: { pictures, origin }, building }) {
  if (!building || origin.source) return pictures.map((_, page) => (page ? `${page + 1}` : "Picture"));
  return ["Cutaway", "Outside", ...pictures.slice(3).map((_, storey) => `Plan ${storey + 1}`), "Section"];
}

function viewing({ design: { origin }, models, building }) {
  if (building) return { ...BUILDING, wash: origin.source ? 0.55 : 0 };
  if (origin.generator || models.forces) return origin.generator === "gardens" ? GARDEN : {};
  return { wash: 0.55, lines: true };
}

/** `present(details)` keeps the tab and the camera of the design before, so that designs can be flipped through. */
export function stage({ withAnalyses = false } = {}) {
  const [tools, frame] = [h(".toolbar"), h(".frame")];
  const element = h(".panel.stage", tools, frame);
  let [orbit, details, title, visit] = [null, null, null, 0];

  async function show(key) {
    const [kind, which] = key.split(":");
    const { design: { id, pictures }, models, building } = details;
    const mine = ++visit;
    if (kind === "picture") {
      const enlarge = () => zoom(pictures.map((picture) => pictureAt(picture, 3200)), Number(which));
      const image = h("img", { src: pictureAt(pictures[which], 1280), alt: "", onclick: enlarge });
      await image.decode().catch(() => {}); // or flipping would flash
      return mine === visit && fill(frame, image);
    }
    if (kind === "analysis" || !orbit?.element.isConnected) fill(frame, h("p.empty", "Drawing…"));
    const response = await request(kind === "model" ? `/api/models/${models[which]}` : `/api/designs/${id}/analysis/${which}`)
      .catch((error) => { fill(frame, h("p.empty", error.message)); });
    if (!response) return;
    if (kind === "analysis") {
      const src = URL.createObjectURL(await response.blob());
      return mine === visit && fill(frame, h("img.analysis", { src, alt: "", onclick: () => zoom([src]) }));
    }
    const [{ viewer }, glb, storeys] = await Promise.all([import("./viewer.js"), response.arrayBuffer(), building && get(`buildings/${id}/storeys`)]);
    if (mine !== visit) return;
    orbit ??= viewer(viewing(details));
    if (!orbit.element.isConnected) fill(frame, orbit.element);
    await orbit.load(glb, { colouring: which, floors: storeys ? storeys.heights.map(([floor]) => floor) : [] });
  }

  function present(next) {
    details = next;
    const views = new Map([
      ...pictureTitles(details).map((name, page) => [name, `picture:${page}`]),
      ...Object.keys(details.models).map((name) => [name === "model" ? "3D" : `3D ${name}`, `model:${name}`]),
    ]);
    element.hidden = !views.size;
    if (!views.size) return;
    const [first] = views.keys();
    const current = views.has(title) ? title : first;
    const analysed = details.analyses.map(({ kind, title: name, slow }) => [`analysis:${kind}`, slow ? `${name} (slow)` : name]);
    fill(tools, tabs([...views.keys()].map((name) => [name, name]), current, (name) => show(views.get((title = name)))),
      withAnalyses && analysed.length > 0 && select([[views.get(first), "Analysis"], ...analysed], views.get(first), show, "Analysis"));
    show(views.get(current));
  }

  return { element, present, leave() { visit++; orbit?.leave(); } };
}
