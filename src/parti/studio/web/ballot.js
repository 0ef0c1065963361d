// The ballot, as the owner and jurors with a link both see it.
import { Refusal, address, send } from "./api.js";
import { button, counted, fill, h, notify, number, words } from "./dom.js";
import { zoom } from "./zoom.js";

const KEYS = "1234567890-=";

/**
 * `identity()` gives the query that says who picks, and `wish()` the criterion, mode and size.
 * `onballot` is told of each ballot that is shown.
 */
export function ballotView({ base, identity, wish, onballot, controls }) {
  const question = h("h1");
  const cards = h(".cards");
  const progress = h("span.soft.progress");
  const none = h("button", { onclick: () => answer([]) }, "No preference ", h("kbd", "N"));
  const back = h("button", { onclick: () => undo() }, "Undo ", h("kbd", "U"));
  const status = h(".status.soft");
  const element = h("section.ballot", h("header", question, controls), cards, h("footer", h(".row", back, none, progress), status));
  let ballot = null;
  let busy = false;
  let stale = false;
  const at = (path, query) => address(`${base}/${path}`, { ...identity(), ...query });
  const ask = async (path, body) => (await send(at(path), body)).json();

  // Keys are ignored until the next ballot's pictures are up, so a double press never answers unseen.
  async function step(work) {
    if (busy) return;
    busy = true;
    try { await show(await work()); } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      cards.querySelector(".chosen")?.classList.remove("chosen");
      if (ballot?.id) notify(error.message);
      else fill(cards, h("p.empty", error.message));
      if (/no longer open|answered already/.test(error.message)) { ballot = null; stale = true; }
    } finally { busy = false; }
    if (stale) refresh();
  }

  function refresh() {
    stale = busy;
    return step(() => ask("next", wish()));
  }

  function answer(places) {
    if (!ballot?.id) return;
    step(async () => {
      for (const place of places) cards.children[place].classList.add("chosen");
      await ask(`${ballot.id}/answer`, { places });
      return ask("next", wish());
    });
  }

  const undo = () => step(() => ask("undo"));

  function standAside(place) {
    if (!confirm("Stand aside from this entry? You will not see it again, and your votes on it will not count.")) return;
    step(async () => { await ask(`${ballot.id}/${place}/aside`); return ask("next", wish()); });
  }

  function card({ pages, values }, place, { id, round }) {
    const page = (index, size) => at(`${id}/${place}/${index}`, { size });
    const enlarge = () => {
      const pick = button("Pick this one", () => { shown.close(); answer([place]); }, ".primary");
      const shown = zoom(Array.from({ length: pages }, (_, index) => page(index, 3200)), 0, pick);
    };
    const face = pages
      ? h("img", { src: page(0, innerWidth * devicePixelRatio > 1900 ? 1280 : 640), alt: `Design ${place + 1}`, draggable: false })
      : h("dl", values.map(([name, value]) => [h("dt", words(name)), h("dd", number(value))]));
    return h(".card", h("button.face", { onclick: () => answer([place]) }, face), h("kbd", KEYS[place]),
      h(".corner", round && button("Stand aside", () => standAside(place)),
        pages > 0 && button(pages > 1 ? counted(pages, "picture") : "Zoom", enlarge, ".enlarge")));
  }

  async function show(next) {
    if (next.id && next.id === ballot?.id) return;
    const faces = next.id ? next.cards.map((each, place) => card(each, place, next)) : [];
    await Promise.allSettled(faces.flatMap((face) => [...face.querySelectorAll("img")].map((image) => image.decode())));
    ballot = next;
    none.disabled = !next.id;
    question.textContent = next.id ? next.question : "That was the last ballot. Thank you.";
    cards.style.setProperty("--across", faces.length < 4 ? faces.length || 1 : Math.min(4, Math.ceil(faces.length / 2)));
    cards.dataset.ballot = next.id;
    fill(cards, next.id ? faces : h("p.empty", "Every pick is saved. If there is another round, it will appear here."));
    const ofRound = `Round ${next.round}: ballot ${next.answered + 1} of ${next.answered + next.left}`;
    progress.textContent = !next.id ? "" : next.round ? ofRound : counted(next.answered, "pick");
    onballot(next);
  }

  function onkeydown(event) {
    const typing = event.target.matches("input, textarea");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    // The key's position, not its letter: on a French keyboard the digits need Shift.
    const digit = /^(Digit|Numpad)(\d)$/.exec(event.code)?.[2] ?? event.key;
    const place = digit.length === 1 ? KEYS.indexOf(digit) : -1;
    if (place >= 0 && place < ballot?.cards?.length) {
      if (event.shiftKey && event.key !== digit) cards.children[place].querySelector(".enlarge")?.click();
      else answer([place]);
    } else if (event.key.toLowerCase() === "n") answer([]);
    else if (["u", "backspace"].includes(event.key.toLowerCase())) undo();
    else return;
    event.preventDefault();
  }

  addEventListener("keydown", onkeydown);
  const waiting = setInterval(() => ballot?.id || busy || refresh(), 1500);
  refresh();
  return { element, status, refresh, leave() { removeEventListener("keydown", onkeydown); clearInterval(waiting); } };
}
