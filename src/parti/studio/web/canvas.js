// What the plots share.
import { pictureAt } from "./api.js";
import { fill, h, signed } from "./dom.js";
import { basis } from "./tiles.js";

export const [INK, SOFT, LINE, ACCENT] = ["#1d1d1b", "#6b6860", "#e3dfd5", "#b8452b"];
const STOPS = [[63, 107, 140], [157, 180, 191], [221, 211, 189], [221, 154, 91], [184, 69, 43]];
const RAMP = Array.from({ length: 33 }, (_, step) => {
  const stop = Math.min(step >> 3, 3);
  return `rgb(${STOPS[stop].map((from, part) => Math.round(from + (STOPS[stop + 1][part] - from) * (step / 8 - stop)))})`;
});

export const colourOf = (height) => RAMP[Math.round(height * 32)];

export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return high > low ? [low, high] : Number.isFinite(low) ? [low - 1, low + 1] : [0, 1];
}

/** A canvas that fills its element at the screen's resolution. `draw(pen, width, height)` runs at most once a frame. */
export function plot(draw) {
  const canvas = h("canvas");
  const element = h(".plot", canvas);
  let pending = 0;
  const redraw = () => {
    pending ||= requestAnimationFrame(() => {
      pending = 0;
      const [width, height] = [element.clientWidth, element.clientHeight];
      if (!width) return;
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      const pen = canvas.getContext("2d");
      pen.scale(devicePixelRatio, devicePixelRatio);
      pen.font = `12px ${getComputedStyle(element).fontFamily}`;
      draw(pen, width, height);
    });
  };
  new ResizeObserver(redraw).observe(element);
  return { element, canvas, redraw };
}

export function line(pen, points, colour, width = 1) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

export function label(pen, text, x, y, align = "center", angle = 0) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  Object.assign(pen, { textAlign: align, textBaseline: "middle", fillStyle: SOFT });
  pen.fillText(text, 0, 0);
  pen.restore();
}

/** Designs at `xs`, `ys` (NaN hides one), worst first. Judged ones are filled. A crowd is thinned to one dot a cell. */
export function dots(pen, survey, xs, ys, width, height) {
  const crowded = survey.count > 3000;
  const columns = (width >> 2) + 1;
  const taken = new Uint8Array(columns * ((height >> 2) + 1));
  const drawn = [];
  for (let place = 0; place < survey.count; place++) {
    if (!(xs[place] >= 0 && xs[place] < width && ys[place] >= 0 && ys[place] < height)) continue;
    const cell = (xs[place] >> 2) + columns * (ys[place] >> 2);
    if (!crowded || !taken[cell] || survey.shown[place]) drawn.push(place);
    taken[cell] = 1;
  }
  pen.lineWidth = 1.5;
  const small = drawn.length > 3000;
  for (const place of drawn.reverse()) {
    pen.fillStyle = colourOf(survey.height[place]);
    if (small) { pen.fillRect(xs[place] - 1.5, ys[place] - 1.5, 3, 3); continue; }
    pen.strokeStyle = pen.fillStyle;
    if (!survey.shown[place]) pen.fillStyle = "#fff";
    pen.beginPath();
    pen.arc(xs[place], ys[place], drawn.length > 400 ? 2.8 : 4.5, 0, 7);
    pen.fill();
    pen.stroke();
  }
  if (!small) return;
  pen.fillStyle = INK;
  for (const place of drawn) if (survey.shown[place]) pen.fillRect(xs[place] - 1, ys[place] - 1, 2, 2);
}

/** Pictures for the first of `places` that fit without covering each other. */
export function thumbnails(survey, redraw) {
  const images = new Map();
  let tiles = [];
  let size = 0;
  return {
    at: (x, y) => tiles.find((tile) => Math.abs(tile.x - x) < size / 2 && Math.abs(tile.y - y) < size * 0.375)?.place,
    draw(pen, places, xs, ys, width, height, wanted, mayLoad = true) {
      [tiles, size] = [[], wanted];
      const tried = new Set();
      for (const place of places) {
        const [x, y, picture] = [xs[place], ys[place], survey.picture[place]];
        if (!picture || !(x > 0 && x < width && y > 0 && y < height) || !(mayLoad || images.has(picture))) continue;
        const cell = (x >> 4) * 4096 + (y >> 4);
        if (tried.has(cell) || !tried.add(cell)) continue;
        if (tiles.every((tile) => Math.abs(tile.x - x) > size + 6 || Math.abs(tile.y - y) > size * 0.75 + 6)) tiles.push({ place, x, y });
      }
      for (const { place, x, y } of tiles) {
        const picture = survey.picture[place];
        if (!images.has(picture)) images.set(picture, h("img", { src: pictureAt(picture, 320), onload: redraw }));
        const image = images.get(picture);
        if (!image.naturalWidth) continue;
        const crop = Math.min(image.naturalWidth, image.naturalHeight / 0.75);
        const box = [x - size / 2, y - size * 0.375, size, size * 0.75];
        pen.imageSmoothingQuality = "high";
        pen.drawImage(image, (image.naturalWidth - crop) / 2, (image.naturalHeight - crop * 0.75) / 2, crop, crop * 0.75, ...box);
        pen.setLineDash(survey.shown[place] ? [] : [5, 3]);
        Object.assign(pen, { strokeStyle: colourOf(survey.height[place]), lineWidth: 2 });
        pen.strokeRect(...box);
      }
      pen.setLineDash([]);
    },
  };
}

/** A preview of the design under the pointer, and its page on a click that was not a drag. */
export function pointing({ element, canvas }, survey, xs, ys, pictures) {
  const card = h(".preview", { hidden: true });
  element.append(card);
  let pressed = [0, 0];
  let previewed;
  function placeAt({ offsetX, offsetY }) {
    let [found, nearest] = [undefined, 100];
    for (let place = 0; place < survey.count; place++) {
      const distance = (xs[place] - offsetX) ** 2 + (ys[place] - offsetY) ** 2;
      if (distance < nearest) [found, nearest] = [place, distance];
    }
    return pictures.at(offsetX, offsetY) ?? found;
  }
  canvas.addEventListener("pointermove", (event) => {
    const place = event.buttons ? undefined : placeAt(event);
    card.hidden = place === undefined;
    canvas.style.cursor = card.hidden ? "" : "pointer";
    if (card.hidden) return;
    if (previewed !== (previewed = place)) {
      fill(card, survey.picture[place] && h("img", { src: pictureAt(survey.picture[place], 320), alt: "" }),
        h(".caption", h("b", place + 1), h("span.name", survey.name[place])),
        h(".caption", h("span.name.soft", signed(survey.score[place])), basis(survey, place)));
    }
    card.style.left = `${event.offsetX + (event.offsetX > element.clientWidth - 280 ? -270 : 20)}px`;
    card.style.top = `${Math.max(0, Math.min(event.offsetY - 40, element.clientHeight - card.offsetHeight))}px`;
  });
  canvas.addEventListener("pointerleave", () => { card.hidden = true; });
  canvas.addEventListener("pointerdown", ({ clientX, clientY }) => { pressed = [clientX, clientY]; });
  canvas.addEventListener("click", (event) => {
    const place = placeAt(event);
    if (place !== undefined && Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < 5) location.hash = `design/${survey.id[place]}`;
  });
}
