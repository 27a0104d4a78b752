// Loaded before the page is drawn, so that a dark page never flashes white.
(() => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  // The admin keeps its choice under the same key, as JSON.
  const THEME_KEY = "adminTheme";

  function applyTheme(forced) {
    const choice = forced || (localStorage.getItem(THEME_KEY) || "").replaceAll('"', "");
    const dark = choice === "dark" || (choice !== "light" && system.matches);
    root.dataset.theme = dark ? "dark" : "light";
    document.dispatchEvent(new Event("themechange"));
  }
  applyTheme();
  system.addEventListener("change", () => applyTheme());
  addEventListener("storage", () => applyTheme());

  async function copyLink(button) {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(location.href);
    } else {
      // A site served over plain HTTP has no clipboard API.
      const field = Object.assign(document.createElement("textarea"), { value: location.href });
      button.after(field);
      field.select();
      document.execCommand("copy");
      field.remove();
      button.focus();
    }
    button.dataset.label ??= button.textContent;
    button.textContent = button.dataset.copyLink;
    setTimeout(() => (button.textContent = button.dataset.label), 2000);
  }

  const openMenus = () => document.querySelectorAll("details.menu[open]");

  document.addEventListener("click", ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
    const button = target.closest("button");
    if (!button) return;
    if ("print" in button.dataset) print();
    if ("copyLink" in button.dataset) copyLink(button);
    if ("chooseTheme" in button.dataset) {
      localStorage.setItem(THEME_KEY, JSON.stringify(button.dataset.chooseTheme));
      applyTheme();
    }
  });

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    for (const menu of openMenus()) {
      menu.open = false;
      menu.querySelector("summary").focus();
    }
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-submit]")) target.form.requestSubmit();
  });

  let openedForPrint = [];
  addEventListener("beforeprint", () => {
    applyTheme("light");
    openedForPrint = [...document.querySelectorAll("details:not(.menu, [open])")];
    for (const details of openedForPrint) details.open = true;
  });
  addEventListener("afterprint", () => {
    applyTheme();
    for (const details of openedForPrint) details.open = false;
  });
})();
