// Taste against one measure, with the designs that nothing beats on both.
import { ACCENT, LINE, dots, extent, label, line, plot, pointing, thumbnails } from "./canvas.js";
import { number, words } from "./dom.js";

export function paretoPlot(survey, column, front, criterion) {
  const [xs, ys] = [new Float32Array(survey.count), new Float32Array(survey.count)];
  const [[left, right], [low, high]] = [extent(column.values), extent(survey.score)];
  const drawing = plot((pen, width, height) => {
    const xOf = (value) => 120 + ((width - 190) * (value - left)) / (right - left);
    const yOf = (score) => 44 + ((height - 128) * (high - score)) / (high - low);
    for (let step = 0; step <= 4; step++) {
      const [value, score] = [left + ((right - left) * step) / 4, low + ((high - low) * step) / 4];
      line(pen, [[xOf(value), yOf(low)], [xOf(value), yOf(high)]], LINE);
      line(pen, [[xOf(left), yOf(score)], [xOf(right), yOf(score)]], LINE);
      label(pen, number(value), xOf(value), height - 42);
      label(pen, score.toFixed(1), 70, yOf(score), "right");
    }
    label(pen, `${words(column.name)} ${column.unit && `(${column.unit})`}`, width / 2, height - 18);
    label(pen, criterion, 22, height / 2 - 20, "center", -Math.PI / 2);
    survey.id.forEach((id, place) => {
      xs[place] = survey.marks[id] === "dismissed" ? NaN : xOf(column.values[place]);
      ys[place] = yOf(survey.score[place]);
    });
    line(pen, front.map((place) => [xs[place], ys[place]]), ACCENT, 1.5);
    dots(pen, survey, xs, ys, width, height);
    pictures.draw(pen, front, xs, ys, width, height, 76);
  });
  const pictures = thumbnails(survey, drawing.redraw);
  pointing(drawing, survey, xs, ys, pictures);
  drawing.element.classList.add("pareto");
  return drawing.element;
}
