// Talking to the server. Paths are those of the routes, such as "/api/queue".

/** Where this person's pages of this project lie. */
export const root = document.documentElement.dataset.root;
const NO_ANSWER = "fewlabel does not answer. Start it again with the same command.";

/** The address of a route. */
export function url(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return root + path + (given.length ? `?${new URLSearchParams(given)}` : "");
}

/** An error is `final` if asking again cannot help. */
const failure = (status, message) => Object.assign(new Error(message), { status, final: [400, 413].includes(status) });

/** The answer from an address, as JSON. With a body, the request is a POST. */
export async function send(address, body) {
  let response;
  try {
    const method = body === undefined ? "GET" : "POST";
    response = await fetch(address, { method, body, headers: { "X-Requested-With": "fewlabel" } });
    if (response.ok) return await response.json();
  } catch {
    throw new Error(NO_ANSWER);
  }
  throw failure(response.status, await response.text());
}

export const get = (path, query) => send(url(path, query));
export const post = (path, value = {}, query = {}) => send(url(path, query), JSON.stringify(value));

/** Send one file. `onProgress` gets the share that has gone, which `fetch` could not tell. */
export function upload(address, file, onProgress = () => {}) {
  const target = new URL(address, location);
  target.searchParams.set("name", file.name);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", target);
    request.setRequestHeader("X-Requested-With", "fewlabel");
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error(NO_ANSWER));
    request.onload = () =>
      request.status === 200
        ? resolve(JSON.parse(request.responseText))
        : reject(failure(request.status, request.responseText));
    request.send(file);
  });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
