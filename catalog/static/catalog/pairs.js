// Rows of names and values: templates/admin/catalog/endpoint/pairs.html.
const pairs = (() => {
  const inputs = (row) => row.querySelectorAll("input");
  const rows = (list) => [...list.querySelectorAll("[data-pair]")];

  function add(list) {
    const template = list.querySelector("template");
    const taken = rows(list).map((row) => Number(inputs(row)[0].name.split("-").at(-2)));
    const index = Math.max(-1, ...taken) + 1;
    template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__index__", index));
    return template.previousElementSibling;
  }

  function set(list, name, value) {
    const row = rows(list).find((each) => inputs(each)[0].value.trim() === name) ?? add(list);
    [inputs(row)[0].value, inputs(row)[1].value] = [name, value];
  }

  // The server applies the same rule, so this only shows what will happen.
  function showSecrecy(row) {
    const [name, value, secret] = inputs(row);
    if (!secret) return;
    const always = new RegExp(row.closest("[data-pairs]").dataset.secretNames, "i");
    secret.disabled = always.test(name.value);
    secret.checked ||= secret.disabled;
    value.type = secret.checked ? "password" : "text";
    value.autocomplete = secret.checked ? "new-password" : "off";
  }

  document.addEventListener("click", ({ target }) => {
    const list = target.closest("[data-pairs]");
    if (target.matches("[data-add-pair]")) inputs(add(list))[0].focus();
    if (target.matches("[data-remove-pair]")) {
      target.closest("[data-pair]").remove();
      list.querySelector("[data-add-pair]").focus();
      list.dispatchEvent(new Event("change", { bubbles: true }));
    }
  });
  document.addEventListener("input", ({ target }) => {
    if (target.closest("[data-pair]")) showSecrecy(target.closest("[data-pair]"));
  });
  document.addEventListener("DOMContentLoaded", () => rows(document).forEach(showSecrecy));

  return { set, names: (list) => rows(list).map((row) => inputs(row)[0].value.trim()) };
})();
