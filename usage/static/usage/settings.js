// Shows one step of Usage settings at a time. All of them are sent by Save.
(() => {
  const form = document.querySelector(".usage-settings");
  if (!form) return;
  const steps = [...form.querySelectorAll(".usage-step")];
  let current = steps.findIndex((step) => !step.hidden);

  function show(index) {
    current = index;
    steps.forEach((step, at) => (step.hidden = at !== index));
    for (const button of form.querySelectorAll("[data-step]")) {
      button.setAttribute("aria-pressed", Number(button.dataset.step) === index);
    }
    for (const button of form.querySelectorAll("[data-move]")) {
      button.disabled = !steps[index + Number(button.dataset.move)];
    }
  }

  form.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    const { step, move, fill } = button?.dataset ?? {};
    if (step || move) {
      show(step ? Number(step) : current + Number(move));
      steps[current].querySelector("h2").focus();
    }
    if (fill) {
      for (const [name, value] of Object.entries(JSON.parse(fill))) form.elements[name].value = value;
      button.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });

  show(current);
  steps[current].querySelector("[aria-invalid]")?.focus();
})();
