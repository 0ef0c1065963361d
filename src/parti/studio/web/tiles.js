// A design as a card in a gallery.
import { pictureAt } from "./api.js";
import { h, signed } from "./dom.js";
import { store, toggleMark } from "./store.js";

export function basis(survey, place) {
  const [shown, picked] = [survey.shown[place], survey.picked[place]];
  return shown
    ? h("span.basis.judged", { title: `Seen ${shown} times, picked ${picked}` }, "judged")
    : h("span.basis", { title: "Never shown: scored from what it shares with designs that were" }, "predicted");
}

export function markButtons(survey, id, onchange = () => {}) {
  const buttons = [["favourite", "★", "Favourite"], ["dismissed", "✕", "Dismiss"]].map(([mark, symbol, label]) => h("button.mark", {
    value: mark, title: label, "aria-label": label,
    onclick: async () => { await toggleMark(survey, id, mark); sync(); onchange(); },
  }, symbol));
  const sync = () => buttons.forEach((each) => { each.ariaPressed = survey.marks[id] === each.value; });
  sync();
  return buttons;
}

export function tile(survey, place, { oncompare, note } = {}) {
  const [id, name, picture] = [survey.id[place], survey.name[place], survey.picture[place]];
  const dim = () => element.classList.toggle("dismissed", survey.marks[id] === "dismissed");
  const compare = oncompare && h("input", {
    type: "checkbox", checked: store.compared.has(id), title: "Compare", "aria-label": "Compare",
    onchange: ({ target }) => { store.compared[target.checked ? "add" : "delete"](id); oncompare(); },
  });
  const element = h("article.tile",
    h("a", { href: `#design/${id}` }, picture ? h("img", { loading: "lazy", src: pictureAt(picture, 640), alt: name }) : h(".blank", name)),
    h(".marks", markButtons(survey, id, dim), compare),
    h(".caption", h("b", place + 1), h("span.name", { title: name }, name)),
    h(".caption", h("span.name.soft", `${signed(survey.score[place])} ± ${survey.uncertainty[place].toFixed(2)}`), note, basis(survey, place)));
  dim();
  return element;
}

/** Cards are made as they are scrolled to, so any number of places can be given. */
export function gallery(survey, places, options) {
  const [grid, end] = [h(".gallery"), h(".end")];
  const more = () => grid.append(...Array.from(places.slice(grid.children.length, grid.children.length + 48), (place) => tile(survey, place, options)));
  const watcher = new IntersectionObserver(([{ isIntersecting }]) => {
    if (!isIntersecting || grid.children.length >= places.length) return;
    more();
    watcher.unobserve(end);
    watcher.observe(end);
  });
  more();
  watcher.observe(end);
  return h("", grid, end);
}
