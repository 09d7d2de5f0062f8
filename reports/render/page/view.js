// What the address leaves out of the reader's place: how far the page is scrolled, and what is unfolded. It is kept
// for each entry of the history, and outlasts a reload. The browser's own offset would be wrong, since the list is
// drawn anew and maps that are out of sight have no size yet.

const views = new Map();
const moreButtons = [];

// `extend` shows more, and gives what is to take the focus.
function showMoreOn(button, extend) {
  const more = {presses: 0};
  more.press = () => {
    ++more.presses;
    return extend();
  };
  button.onclick = () => more.press()?.focus();
  moreButtons.push(more);
}

const sections = () => [...document.querySelectorAll('section:not([hidden])')];
const foldsOf = (section) => [...section.querySelectorAll('details')];

function currentView() {
  const section = sections().findLast((each) => each.getBoundingClientRect().top < 1);
  return {
    section: section?.id,
    top: (section ?? document.body).getBoundingClientRect().top,
    rows: [listed.first, listed.end],
    presses: moreButtons.map(({presses}) => presses),
    folds: Object.fromEntries(sections().map((each) => [each.id, foldsOf(each).map(({open}) => Number(open))])),
  };
}

function keepView(entry) {
  views.set(entry, currentView());
  try {
    sessionStorage.setItem(`gb10-cts ${entry}`, JSON.stringify(views.get(entry)));
  } catch {
    // Where storage is forbidden, a reload goes by the address alone.
  }
}

function keptView(entry) {
  try {
    return views.get(entry) ?? JSON.parse(sessionStorage.getItem(`gb10-cts ${entry}`));
  } catch {
    return null;
  }
}

// The list must show the entry's cases already.
function restoreView({section, top, rows: [first, end], presses, folds}) {
  while (listed.first > first) extendList(true);
  while (listed.end < Math.min(end, listed.items.length)) extendList(false);
  moreButtons.forEach((more, index) => {
    while (more.presses < presses[index]) more.press();
  });
  for (const each of sections()) {
    foldsOf(each).forEach((fold, index) => {
      fold.open = folds[each.id]?.[index] ?? fold.open;
      if (fold.open) fold.fill?.();
    });
  }
  document.body.classList.add('laid-out');
  scrollBy(0, (byId(section) ?? document.body).getBoundingClientRect().top - top);
}
