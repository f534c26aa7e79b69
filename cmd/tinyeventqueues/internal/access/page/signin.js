// The console reads its session key from localStorage, under this name.
const sessionItem = "tinyeventqueues.session";

// signIn trades a credential for a session and opens the console, or shows refusal.
async function signIn(credential, refusal) {
  const problem = document.getElementById("problem");
  try {
    const response = await fetch("/signin", { method: "POST", headers: { Authorization: "Bearer " + credential } });
    if (!response.ok) {
      problem.textContent = refusal;
      return;
    }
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
