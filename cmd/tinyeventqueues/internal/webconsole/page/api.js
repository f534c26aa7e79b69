// The sign-in page stores the session key under this name.
const sessionItem = "tinyeventqueues.session";
const timeoutMS = 15_000;

// Unreachable is thrown when the server gives no answer at all.
export class Unreachable extends Error {}

// call runs a method of the server, and returns its reply. If the session has ended,
// it goes to the sign-in page, which says so.
export async function call(method, argument = {}) {
  let response, reply;
  try {
    response = await fetch(`/v1/${method}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${localStorage.getItem(sessionItem)}` },
      body: JSON.stringify(argument),
      signal: AbortSignal.timeout(timeoutMS),
    });
    // A reply that is not JSON comes from a proxy that could not reach the server.
    reply = await response.json();
  } catch (cause) {
    throw new Unreachable("the server did not answer", { cause });
  }
  if (response.status === 401) location.replace("/signin");
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

// isStandby reports whether another server delivers the turns. If this one cannot say,
// the call that is made beside this reports why.
export function isStandby() {
  return fetch("/readyz", { signal: AbortSignal.timeout(timeoutMS) })
    .then((response) => response.json())
    .then(({ role }) => role === "standby", () => false);
}

export function signOut() {
  localStorage.removeItem(sessionItem);
  location.replace("/signin");
}
