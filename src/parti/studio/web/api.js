// Requests. One that fails throws a Refusal, which is shown to the user unless the caller deals with it.

export class Refusal extends Error { name = "Refusal"; }

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Refusal("The studio cannot be reached. Is Parti still running?");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Refusal(isJson ? (await response.json()).detail : await response.text());
}

export const address = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;

export const send = (path, body = {}, signal = null) =>
  request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

export const get = async (path, query) => (await request(address(`/api/${path}`, query))).json();

export const post = async (path, body) => (await send(`/api/${path}`, body)).json();

export function save(href, name = "") {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** Fetched first, so that a refusal is shown instead of being saved as the file. */
export async function download(path, query) {
  const response = await request(address(`/api/${path}`, query));
  const name = decodeURIComponent(response.headers.get("content-disposition").split("''")[1]);
  save(URL.createObjectURL(await response.blob()), name);
}

export const pictureAt = (stored, size) => `/api/pictures/${stored}?size=${size}`;
