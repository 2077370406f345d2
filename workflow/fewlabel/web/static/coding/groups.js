// Pointing at a group, in the list or on the map, marks it in both.
const parts = document.querySelectorAll("[data-group]");

function mark(event) {
  const group = event.target.closest("[data-group]")?.dataset.group;
  for (const part of parts) part.classList.toggle("pointed", part.dataset.group === group);
}

document.addEventListener("pointerover", mark);
document.addEventListener("focusin", mark);
