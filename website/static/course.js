// A keyboard can scroll only what it can focus.
function focusableWhereScrolling() {
  for (const box of document.querySelectorAll("article :is(pre, div, mjx-container)")) {
    const scrolls = /auto|scroll/.test(getComputedStyle(box).overflowX);
    if (scrolls && (box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)) {
      box.tabIndex = 0;
    }
  }
}
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  focusableWhereScrolling();
});
addEventListener("resize", focusableWhereScrolling);
addEventListener("toggle", focusableWhereScrolling, true);

// Sphinx makes the sidebar's captions headings, but gives them no level.
addEventListener("DOMContentLoaded", () => {
  for (const caption of document.querySelectorAll("p.caption[role=heading]")) {
    caption.setAttribute("aria-level", "2");
  }
});
