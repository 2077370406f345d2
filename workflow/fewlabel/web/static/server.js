/** The server's answer, as JSON. An error is `final` if asking again cannot help. */
export async function ask(path, body) {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, sending);
    if (response.ok) return await response.json();
  } catch {
    throw new Error("fewlabel does not answer. Start it again with the same command.");
  }
  throw Object.assign(new Error(await response.text()), { final: [400, 413].includes(response.status) });
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
