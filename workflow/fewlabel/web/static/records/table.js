// Ticking records, to decide many at once. Shift ticks all since the last one.
import { $ } from "../dom.js";

const boxes = [...document.querySelectorAll("#many [name=id]")];
const everything = document.querySelector("#many [name=all]");
let last = null;

function update() {
  const ticked = boxes.filter((box) => box.checked).length;
  if (everything && ticked < boxes.length) everything.checked = false;
  const count = everything?.checked ? Number(everything.value) : ticked;
  Object.assign($("tick-all"), { checked: ticked === boxes.length, indeterminate: ticked > 0 && ticked < boxes.length });
  $("ticked").textContent = `${count.toLocaleString()} ticked`;
  $("bulk").hidden = !ticked;
}

function tick(among, checked) {
  for (const box of among) box.checked = checked;
  update();
}

for (const [place, box] of boxes.entries()) {
  box.onclick = ({ shiftKey }) => {
    const other = shiftKey ? (last ?? place) : place;
    last = place;
    tick(boxes.slice(Math.min(place, other), Math.max(place, other) + 1), box.checked);
  };
}
if (boxes.length) $("tick-all").onclick = ({ target }) => tick(boxes, target.checked);
if (everything) everything.onclick = () => tick(everything.checked ? boxes : [], true);
