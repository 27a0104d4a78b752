// The Criteria pages: limits saved in place, parts of a form redrawn by the server, and row editors.

async function post(url, body, options = {}) {
  const response = await fetch(url, { method: "POST", body, ...options });
  // A redirect means that the login has ended.
  if (!response.ok || response.redirected) throw new Error(response.statusText);
  return response;
}

async function saveLimit(input) {
  const actions = document.getElementById("criteria-actions");
  const status = document.getElementById(`${input.id}-status`);
  const body = new FormData(actions);
  const sent = input.value;
  body.set("value", sent);
  status.textContent = "";
  // keepalive lets the save outlive a click on Run evaluation.
  const answer = await post(input.dataset.savesTo, body, { keepalive: true })
    .then((response) => response.json())
    .catch(() => ({ error: actions.dataset.failure }));
  if (input.value !== sent) return;
  input.setAttribute("aria-invalid", Boolean(answer.error));
  status.textContent = answer.error ?? actions.dataset.saved;
  if (!answer.error) input.value = answer.value;
}

const latestRefresh = new WeakMap();

// Sends the form as it stands, and takes one element's new content from the page that comes back.
async function refresh(form, id, action) {
  const region = document.getElementById(id);
  const body = new FormData(form);
  body.set(action, "1");
  latestRefresh.set(region, body);
  // An old preview must not be confirmed while the new one is on its way.
  region.inert = action === "_preview";
  region.setAttribute("aria-busy", region.inert);
  let content;
  try {
    const html = await (await post(location.href, body)).text();
    content = new DOMParser().parseFromString(html, "text/html").getElementById(id).childNodes;
  } catch {
    if (action === "_refresh") return; // Saving checks the form as it stands anyway.
    const note = { className: "es-note es-error", textContent: form.dataset.failure };
    content = [Object.assign(document.createElement("p"), note)];
  }
  if (latestRefresh.get(region) !== body) return;
  if (action === "_refresh") replaceKeepingEdits(region, [...content]);
  else region.replaceChildren(...content);
  region.inert = false;
  region.removeAttribute("aria-busy");
}

// The user may have moved on into the region while it was being fetched.
function replaceKeepingEdits(region, content) {
  const fields = (nodes) => [...nodes].map((node) => node.dataset?.field ?? "").join("");
  if (!fields(content) || fields(content) !== fields(region.childNodes)) region.replaceChildren(...content);
}

function showFieldsOfArea() {
  const area = document.getElementById("id_area")?.value;
  for (const part of document.querySelectorAll("[data-for-module]")) {
    part.hidden = part.dataset.forModule !== String(area === "module");
  }
  for (const option of document.querySelectorAll("option[data-area]")) {
    option.hidden = option.disabled = option.dataset.area !== area;
    if (option.hidden && option.selected) option.parentElement.value = "";
  }
}

function editRows(editor, button) {
  const rows = editor.querySelector("tbody");
  const copyOf = (name) => editor.querySelector(`template[data-${name}]`).content.cloneNode(true);
  if (button.matches("[data-add-row]")) {
    rows.append(copyOf("blank"));
    rows.lastElementChild.querySelector("input").focus();
  } else if (button.matches("[data-remove-row]")) {
    button.closest("tr").remove();
    editor.querySelector("[data-add-row]").focus();
  } else if (button.matches("[data-restore-rows]")) {
    rows.replaceChildren(copyOf("default"));
  }
}

document.addEventListener("change", ({ target }) => {
  const { savesTo, presses } = target.dataset;
  if (savesTo) saveLimit(target);
  if (presses) document.getElementById(presses).click();
  if (target.id === "id_area") showFieldsOfArea();
  const source = target.closest("[data-refreshes]");
  if (source) refresh(target.form, source.dataset.refreshes, "_refresh");
});

document.addEventListener("click", (event) => {
  const button = event.target.closest(".criteria-page button");
  if (!button) return;
  const editor = button.closest("[data-rows]");
  if (editor) editRows(editor, button);
  if (button.dataset.restores) document.getElementById(button.dataset.restores).value = button.dataset.default;
  if (button.dataset.refreshes) {
    event.preventDefault();
    refresh(button.form, button.dataset.refreshes, button.name);
  }
});

showFieldsOfArea();
