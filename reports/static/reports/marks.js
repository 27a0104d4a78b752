// Marks cases without a reload, by mouse or by keyboard.
(() => {
  const words = document.getElementById("mark-shortcuts").dataset;
  const forms = [...document.querySelectorAll("form.mark")];
  // One request at a time, so that quick keys are stored in the order in which they were pressed.
  let sent = Promise.resolve();

  function complain(form, text) {
    Object.assign(form.querySelector("[role=alert]"), { textContent: text, hidden: !text });
  }

  function show(form, choice, html) {
    form.dataset.mark = choice;
    form.querySelector(".mark-state").innerHTML = html;
    for (const button of form.querySelectorAll("[aria-pressed]")) {
      button.setAttribute("aria-pressed", button.dataset.choice === choice);
    }
    const clear = form.querySelector('[data-choice=""]');
    if (!choice && document.activeElement === clear) form.focus();
    clear.hidden = !choice;
    if (!choice) form.elements.note.value = "";
  }

  // With no choice given, it saves the note beside the mark that the case has by then.
  async function send(form, given) {
    const choice = given ?? form.dataset.mark;
    if (!choice && given === undefined) return complain(form, form.elements.note.value && words.needsMark);
    const body = new FormData(form);
    body.set("mark", choice);
    // An ended session is sent to the login page, which must not pass for a saved mark.
    const reply = await fetch(form.action, { method: "POST", body, redirect: "error", keepalive: true });
    const text = await reply.text();
    if (reply.ok) show(form, choice, text);
    complain(form, reply.ok ? "" : reply.status === 400 ? text : words.failed);
  }

  function save(form, choice) {
    sent = sent.then(() => send(form, choice)).catch(() => complain(form, words.failed));
  }

  for (const form of forms) {
    form.addEventListener("click", ({ target }) => {
      if ("choice" in target.dataset) save(form, target.dataset.choice);
    });
    form.elements.note.addEventListener("change", () => save(form));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const hasFailed = !form.querySelector("[role=alert]").hidden;
      if (hasFailed) save(form);
      form.focus();
    });
  }

  const formAtFocus = () => forms.find((form) => form.parentElement.contains(document.activeElement));

  function move(step) {
    const at = forms.indexOf(formAtFocus());
    const form = at < 0 ? forms.find((each) => each.getBoundingClientRect().bottom > 0) : forms[at + step];
    if (!form) return document.querySelector(`.pager [rel=${step > 0 ? "next" : "prev"}]`)?.focus();
    form.focus({ preventScroll: true });
    form.parentElement.scrollIntoView({ block: "nearest" });
  }

  // By the key's place, not its letter, which a Korean layout changes.
  const MOVES = { KeyJ: 1, KeyK: -1 };
  const CHOICES = { KeyR: "right", KeyW: "wrong", KeyC: "" };

  document.addEventListener("keydown", (event) => {
    const { code, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const form = formAtFocus();
    if (target.matches("input, textarea, select")) {
      if (code === "Escape" && !event.isComposing) form?.focus();
      return;
    }
    if (code in MOVES) move(MOVES[code]);
    else if (form && code in CHOICES && !event.repeat) save(form, CHOICES[code]);
    else if (form && code === "KeyN") form.elements.note.focus();
    else return;
    event.preventDefault();
  });
})();
