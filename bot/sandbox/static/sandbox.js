// The page's link to the sandbox: the latest snapshot, and a way to act on it.

export const workspace = {};

export function watch(onChange) {
  const feed = new EventSource("/page/feed");
  feed.onopen = () => complain("");
  feed.onerror = () => complain("The demo has stopped.");
  feed.onmessage = (event) => {
    Object.assign(workspace, JSON.parse(event.data));
    onChange();
  };
}

// Resolves to { errors } when the action went through, and to { problem } when it did not.
export async function act(action) {
  const answer = await fetch("/page/act", { method: "POST", body: JSON.stringify(action) })
    .then((response) => (response.status === 413 ? { problem: "That file is too large." } : response.json()))
    .catch(() => ({ problem: "The sandbox did not answer." }));
  complain(answer.problem ?? "");
  return answer;
}

function complain(problem) {
  document.getElementById("problem").textContent = problem;
}
