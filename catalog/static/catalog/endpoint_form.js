// The page of a version or an evaluation model: the fields of its kind, and the Test button.
document.addEventListener("DOMContentLoaded", () => {
  const page = document.querySelector("[data-endpoint]");
  if (!page) return;
  const form = page.closest("form");
  const fields = form.elements;
  const find = (selector) => page.querySelector(selector);
  const json = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");
  const application = () => fields.application?.value ?? page.dataset.application;

  function showFieldsOfKind() {
    const kind = fields.kind?.value ?? page.dataset.endpoint;
    for (const [name, kinds] of Object.entries(json("kinds-of"))) {
      find(`.field-${name}`)?.toggleAttribute("hidden", !kinds.includes(kind));
    }
    for (const group of page.querySelectorAll("fieldset.module")) {
      group.hidden = !group.querySelector(".field-line:not([hidden])");
    }
    find(".endpoint-prices").hidden = !json("kinds-of").input_price.includes(kind);
    for (const card of page.querySelectorAll("[data-kinds]")) {
      card.hidden = !card.dataset.kinds.split(" ").includes(kind);
    }
  }

  function showModulesOfApplication() {
    for (const option of page.querySelectorAll("option[data-application]")) {
      option.hidden = option.disabled = option.dataset.application !== application();
      if (option.hidden) option.selected = false;
    }
  }

  function placeholders() {
    const shown = ".endpoint-fields .field-line:not([hidden]) :is(textarea, input:not([type=password]))";
    const text = [...page.querySelectorAll(shown)].map((field) => field.value).join("\n");
    const names = [...text.matchAll(/\{\{([^{}"\n]+)\}\}/g)].map((match) => match[1].trim());
    return json("saved-placeholders") ?? [...new Set(names.filter(Boolean))];
  }

  async function showTestInputs() {
    const list = find("[data-test-inputs]");
    if (!list) return;
    const boxes = new Map([...list.children].map((box) => [box.dataset.name, box]));
    const names = placeholders();
    for (const [name, box] of boxes) if (!names.includes(name)) box.remove();
    for (const name of names.filter((each) => !boxes.has(each))) {
      const box = list.appendChild(find("[data-test-input]").content.firstElementChild.cloneNode(true));
      box.dataset.name = box.querySelector("code").textContent = name;
      box.querySelector("textarea").name = `input:${name}`;
    }
    if (!application()) return;
    const query = new URLSearchParams([["application", application()], ...names.map((n) => ["name", n])]);
    const reply = await fetch(`${list.dataset.testInputs}?${query}`).catch(() => null);
    if (!reply?.ok || reply.redirected) return;
    const cells = await reply.json();
    for (const box of list.children) {
      // A default value gives way to anything that the user has typed.
      box.querySelector("textarea").defaultValue = cells[box.dataset.name] ?? "";
      box.querySelector("span").hidden = box.dataset.name in cells;
    }
  }

  async function post(address, data) {
    const reply = await fetch(address, { method: "POST", body: data }).catch(() => null);
    return reply?.ok && !reply.redirected ? reply.text() : find("[data-unanswered]").innerHTML;
  }

  async function test(button) {
    const result = find("[data-test-result]");
    button.disabled = true;
    result.innerHTML = find("[data-waiting]").innerHTML;
    await showTestInputs();
    result.innerHTML = await post("test/", new FormData(form));
    button.disabled = false;
    button.focus();
  }

  let latestReading = 0;
  async function readAgain() {
    const readings = find("[data-readings]");
    if (!readings) return;
    const data = new FormData(form);
    data.append("reply", new Blob([document.getElementById("kept-reply").textContent]));
    const reading = ++latestReading;
    const html = await post("read/", data);
    if (reading === latestReading) readings.innerHTML = html;
  }

  function usePath(target, path) {
    const outputs = find("[data-pairs=outputs]");
    if (target.endsWith("_tokens_path")) {
      fields[target].value = path;
    } else if (target === "other_output") {
      let key = path.match(/[\p{L}_][\p{L}\p{N}_]*/gu)?.at(-1) ?? "output";
      while (pairs.names(outputs).includes(key)) key += "_2";
      pairs.set(outputs, key, path);
    } else {
      pairs.set(outputs, target, path);
    }
  }

  page.addEventListener("reply-pick", ({ detail }) => {
    usePath(detail.target, detail.path);
    readAgain();
  });

  page.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.matches("[data-test]")) test(button);
    if (button?.dataset.usePaths) {
      for (const pick of Object.entries(JSON.parse(button.dataset.usePaths))) usePath(...pick);
      readAgain();
    }
    if (button?.dataset.baseUrl) {
      fields.url.value = button.dataset.baseUrl;
      fields.url.focus();
    }
  });

  page.addEventListener("change", ({ target }) => {
    if (!target.closest(".endpoint-fields")) return;
    if (target.name === "kind") find("[data-test-result]").replaceChildren();
    if (target.name === "method" && !fields.application.disabled) offerBody();
    if (target.closest(".field-outputs, [name$=_tokens_path]")) readAgain();
    else refresh();
  });

  // A new version's example body would be sent with a GET too, so it makes way.
  function offerBody() {
    const isUntouched = ["", fields.body.defaultValue].includes(fields.body.value);
    if (isUntouched) fields.body.value = fields.method.value === "GET" ? "" : fields.body.defaultValue;
  }

  function refresh() {
    showFieldsOfKind();
    showModulesOfApplication();
    showTestInputs();
  }
  refresh();
});
