// The console reads its session key from localStorage, under this name.
const sessionItem = "tinyeventqueues.session";

// causeOf describes a failed response. The server explains itself in plain text, but a proxy may send a whole page.
async function causeOf(response) {
  const status = `${response.status} ${response.statusText}`.trim();
  const text = response.headers.get("Content-Type")?.startsWith("text/plain") ? (await response.text()).trim().slice(0, 200) : "";
  return `the server or a proxy answered ${status}${text && ` (${text})`}`;
}

// signIn trades a credential for a session and opens the console. It shows refusal if the
// credential is wrong, and the cause of any other failure.
async function signIn(credential, refusal) {
  const problem = document.getElementById("problem");
  try {
    const response = await fetch("/signin", { method: "POST", headers: { Authorization: "Bearer " + credential } });
    if (response.status === 401) {
      problem.textContent = refusal;
      return;
    }
    if (!response.ok) throw new Error(await causeOf(response));
    localStorage.setItem(sessionItem, (await response.json()).session);
    if (location.pathname === "/signin") {
      location.replace("/");
    } else {
      location.reload();
    }
  } catch (error) {
    problem.textContent = "Could not sign in: " + error.message;
  }
}

document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(document.getElementById("token").value.trim(), "That is not this server's token.");
});

function useLink() {
  const code = location.hash.slice(1);
  history.replaceState(null, "", location.pathname); // The code stays out of the address bar.
  signIn(code, "This link has expired, or belongs to another server. Paste the token instead.");
}

const hasLink = () => location.pathname === "/signin" && location.hash !== "";
addEventListener("hashchange", () => hasLink() && useLink());
if (hasLink()) {
  useLink();
} else if (localStorage.getItem(sessionItem)) {
  signIn(localStorage.getItem(sessionItem), "Your session has ended. Sign in again.");
}
