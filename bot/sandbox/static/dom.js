// Building and patching elements. Strings only ever become text nodes.

export function h(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

// Within this many pixels of a list's end, its reader has not scrolled away.
export const NEAR_END = 80;

const drawn = new WeakMap();

// Make `parent` show `items`, each [data, draw]. Unchanged ones keep their element, and so their focus.
export function patch(parent, items) {
  const before = drawn.get(parent) ?? new Map();
  const after = new Map();
  for (const [data, draw] of items) {
    const key = JSON.stringify(data);
    after.set(key, before.get(key) ?? draw());
  }
  const hadFocus = parent.contains(document.activeElement);
  for (const [key, element] of before) if (!after.has(key)) element.remove();
  [...after.values()].forEach((element, index) => {
    if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
  });
  if (hadFocus && !parent.contains(document.activeElement)) parent.focus({ preventScroll: true });
  drawn.set(parent, after);
}

// Patch a scrolling list, and stay at its end unless the reader has scrolled away.
export function follow(list, items) {
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END;
  patch(list, items);
  if (atEnd) list.scrollTop = list.scrollHeight;
}
