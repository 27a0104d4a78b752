// The run list is patched in place, so that focus, selected text and typing outlive each update.
const list = document.getElementById("run-list");
const stale = document.getElementById("run-list-stale");

function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, fresh);
}

function isSame(node, fresh) {
  return node.nodeName === fresh.nodeName && node.id === fresh.id;
}

// A child that stays is never moved, since moving it would take its focus away.
function patchChildren(parent, freshParent) {
  const wanted = [...freshParent.childNodes];
  const keptIds = new Set(wanted.map((fresh) => fresh.id));
  let next = parent.firstChild;
  for (const fresh of wanted) {
    const match = findMatch(next, fresh, keptIds);
    if (!match) {
      parent.insertBefore(fresh, next);
      continue;
    }
    removeBetween(next, match);
    patch(match, fresh);
    next = match.nextSibling;
  }
  removeBetween(next, null);
}

function findMatch(first, fresh, keptIds) {
  for (let node = first; node; node = node.nextSibling) {
    if (isSame(node, fresh)) return node;
    const wouldLoseElement = node.id ? keptIds.has(node.id) : node.tagName && !fresh.tagName;
    if (wouldLoseElement && !fresh.id) return null;
  }
  return null;
}

function removeBetween(first, end) {
  for (let node = first, after; node !== end; node = after) {
    after = node.nextSibling;
    node.remove();
  }
}

list.addEventListener("htmx:configRequest", (event) => {
  if (document.hidden) event.preventDefault();
  event.detail.path = location.pathname + location.search;
});

list.addEventListener("htmx:afterRequest", ({ detail }) => {
  stale.hidden = Boolean(detail.successful);
  if (!detail.successful) return;
  const page = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
  const fresh = page.getElementById(list.id);
  if (fresh) patchChildren(list, fresh);
  else location.reload(); // The login has expired.
});

// What is expanded is kept in the address.
list.addEventListener("click", ({ target }) => {
  const run = target.dataset.toggle;
  if (!run) return;
  const url = new URL(location);
  if (url.searchParams.has("open", run)) url.searchParams.delete("open", run);
  else url.searchParams.append("open", run);
  history.replaceState(null, "", url);
  htmx.trigger(list, "refresh");
});
