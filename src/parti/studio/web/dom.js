// Building the page. Children that are strings become text nodes, so users' words are never markup.

export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  fill(element, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") for (const [key, each] of Object.entries(value)) element.style.setProperty(key, each);
    else if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const button = (label, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, label);

export const field = (label, control) => h("label.field", h("span", label), control);

/** `options` are values, or [value, label] pairs. */
export function select(options, value, onchange, label = "") {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, words(option)]));
  const choices = pairs.map(([each, text]) => h("option", { value: each }, text));
  const element = h("select", { value, onchange: (event) => onchange(event.target.value) }, choices);
  if (label) element.ariaLabel = label;
  return element;
}

export function tabs(options, value, onchange) {
  const element = h(".tabs");
  const show = (current) => fill(element, options.map(([each, label]) => h("button", {
    type: "button",
    "aria-pressed": each === current,
    onclick: () => { show(each); onchange(each); },
  }, label)));
  return show(value);
}

export function form(onsubmit, ...children) {
  return h("form.row", { onsubmit: (event) => { event.preventDefault(); onsubmit(); } }, children);
}

export const numberInput = (value, min, max) => h("input", { type: "number", min, max, value, required: true });

export function dialog(kind, ...children) {
  const element = h(`dialog${kind}`, { onclose: () => element.remove() }, children,
    h("button.close", { onclick: () => element.close(), "aria-label": "Close" }, "×"));
  document.body.append(element);
  element.showModal();
  return element;
}

export function notify(message) {
  const notices = document.getElementById("notices");
  if ([...notices.children].some((other) => other.textContent === message)) return;
  const notice = h(".notice.bad", { onclick: () => notice.remove() }, message);
  notices.append(notice);
  setTimeout(() => notice.remove(), 9000);
}

export const words = (name) => String(name).replaceAll("_", " ").replace(/\b(mser|sam)\b/g, (initials) => initials.toUpperCase());

export function number(value) {
  if (typeof value !== "number") return value ?? "–";
  return value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export const signed = (score) => (score < 0 ? "−" : "+") + Math.abs(score).toFixed(2);

export const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export const anySeed = () => 1 + Math.floor(Math.random() * 99999);

/** Runs `work` at once, or if it is running, once more afterwards: sliders never queue up requests. */
export function latest(work) {
  let running = false;
  let again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) { again = false; await work(); }
    } finally { running = false; }
  };
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name !== "Refusal") return;
  event.preventDefault();
  notify(event.reason.message);
});
