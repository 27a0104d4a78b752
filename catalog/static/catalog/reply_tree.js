// Picking paths from templates/catalog/reply_tree.html, which may arrive after the page has loaded.
(() => {
  const LINE = ".reply-lines button";

  document.addEventListener("click", (event) => {
    const line = event.target.closest(LINE);
    const tree = line?.closest(".reply-tree");
    const choice = tree?.querySelector(".reply-targets :checked");
    if (!choice) return;
    const target = choice.value;
    const path = target === "retrieved_context" ? line.dataset.listPath : line.dataset.path;

    for (const mark of tree.querySelectorAll("mark")) {
      if (mark.dataset.target === target) mark.remove();
    }
    const mark = line.appendChild(document.createElement("mark"));
    mark.dataset.target = target;
    mark.textContent = choice.parentElement.textContent.trim();

    const field = line.form?.elements[target];
    if (field) field.value = path;
    tree.dispatchEvent(new CustomEvent("reply-pick", { bubbles: true, detail: { target, path } }));
  });

  // The tree is one tab stop, and the arrow keys move within it.
  document.addEventListener("keydown", (event) => {
    const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!side || !event.target.matches(LINE)) return;
    event.preventDefault();
    const next = event.target.parentElement[side]?.firstElementChild;
    if (!next) return;
    [event.target.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  });
})();
