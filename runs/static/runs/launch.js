// Disables what cannot run on the versions that are switched on, and shows the reason.
const form = document.getElementById("launch");
const all = (selector, within = form) => [...within.querySelectorAll(selector)];
// A box that is disabled loses its tick, and gets it back when it can be chosen again.
const wanted = new Map();

function settle(box, versions, isUnavailable = false) {
  const reasons = all(".launch-why p", box.closest(".launch-option"));
  for (const reason of reasons) {
    const { withVersion, withoutVersion } = reason.dataset;
    if (withVersion) reason.hidden = !versions.some((version) => version.value === withVersion);
    if (withoutVersion !== undefined) reason.hidden = versions.length > 0;
  }
  box.disabled = isUnavailable || reasons.some((reason) => !reason.hidden);
  box.checked = wanted.get(box) && !box.disabled;
}

function update() {
  const outputsOnly = form.elements.outputs_only.checked;
  form.classList.toggle("is-outputs-only", outputsOnly);
  form.elements.sample_size.readOnly = !form.elements.is_trial.checked;
  for (const task of all(".launch-task")) {
    const versions = all(`[name=versions][data-module="${task.dataset.module}"]:checked`);
    const [box, ...metrics] = all("input", task);
    settle(box, versions);
    metrics.forEach((metric) => settle(metric, versions, box.disabled));
    const isPart = metrics.some((metric) => !metric.checked && !metric.disabled);
    box.indeterminate = box.checked && isPart && !outputsOnly;
  }
}

function follow(changed) {
  const [box, ...metrics] = all("input", changed.closest(".launch-task"));
  wanted.set(changed, changed.checked);
  if (changed === box) metrics.forEach((metric) => wanted.set(metric, box.checked));
  else wanted.set(box, metrics.some((metric) => metric.checked));
}

form?.addEventListener("change", ({ target }) => {
  if (target.name === "switch_to") return form.requestSubmit(document.getElementById("switch"));
  if (target.closest(".launch-task")) follow(target);
  update();
});

form?.addEventListener("click", ({ target }) => {
  if (target.dataset.tickAll === undefined) return;
  for (const box of wanted.keys()) wanted.set(box, Boolean(target.dataset.tickAll));
  update();
});

if (form?.elements.outputs_only) {
  for (const box of all(".launch-task input")) wanted.set(box, box.checked);
  update();
}
