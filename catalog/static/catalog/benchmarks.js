// A file over the limit is refused here, before minutes are spent sending it.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-max-bytes]")) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.maxBytes);
  target.setCustomValidity(tooLarge ? target.dataset.tooLarge : "");
  if (tooLarge) target.reportValidity();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) {
    event.preventDefault();
  } else if (submitter?.name === "empty") {
    form.querySelector("[type=file]").value = "";
  } else {
    form.querySelector("[data-sending]")?.removeAttribute("hidden");
  }
});

addEventListener("pageshow", () => {
  document.querySelector("[data-sending]")?.setAttribute("hidden", "");
});
