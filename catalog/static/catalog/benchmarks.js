// A file over the limit is refused here, before minutes are spent sending it.
function checkSize(event) {
  const input = event.target;
  if (!input.matches("[data-max-bytes]")) return;
  // The admin theme would write the file's name into the nearest text field.
  event.stopPropagation();
  const tooLarge = input.files[0]?.size > Number(input.dataset.maxBytes);
  input.setCustomValidity(tooLarge ? input.dataset.tooLarge : "");
  if (tooLarge) input.reportValidity();
}
document.addEventListener("change", checkSize, { capture: true });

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
