// The address says which cases are listed: #probe=launch/Identity&result=fail&q=cluster=8&case=ID.
// The controls and the list are drawn from it, so a link, a reload and Back all give the same view.

function currentPlace() {
  const hash = location.hash.slice(1);
  if (!hash.includes('=')) return hash ? {at: hash} : {};
  return Object.fromEntries(new URLSearchParams(hash));
}

// It must not name an element, or be a bare "#", to which the browser would scroll again on the way back.
function addressOf(place) {
  const query = new URLSearchParams(Object.entries(place).filter(([, value]) => value)).toString();
  return query ? `#${query.replaceAll('%2F', '/')}` : location.href.split('#')[0];
}

// The name of the history's entry that is shown, which is also that entry's state.
let entry;
const newEntry = () => Math.random().toString(36).slice(2);

// The link by which the reader left each entry, so that Back returns the focus to it.
const exits = new Map();

// Adds an entry to the history, and shows its cases.
function remember(place) {
  keepView(entry);
  exits.set(entry, document.activeElement);
  entry = newEntry();
  history.pushState(entry, '', addressOf(place));
  showCases(place);
}

function amendPlace(change) {
  history.replaceState(entry, '', addressOf({...currentPlace(), ...change}));
}

// Takes the keyboard's focus to the place, and gives what is to be scrolled to.
function focusOn(place) {
  const section = sections().find(({id}) => id === place.at);
  const opened = !section && byId('list').querySelector('details[open] > summary');
  const first = !section && byId('list').querySelector('summary');
  const focused = opened || first || (section ?? byId('cases')).querySelector('h2');
  if (focused.tagName === 'H2') focused.tabIndex = -1;
  focused.focus({preventScroll: true});
  return opened && opened !== first ? opened : section ?? byId('cases');
}

function goTo(place) {
  remember(place);
  focusOn(place).scrollIntoView();
}

function link(place, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // A move to a section leaves the list of cases as it is.
    goTo(place.at ? {...currentPlace(), ...place} : place);
  };
  return make('a', {href: addressOf(place), onclick}, ...children);
}

function arrive() {
  // An entry without a name is one that the reader has just typed or pasted.
  entry = typeof history.state === 'string' ? history.state : newEntry();
  amendPlace({});
  showCases(currentPlace());
  const view = keptView(entry);
  const exit = exits.get(entry);
  const target = location.hash ? focusOn(currentPlace()) : null;
  if (exit?.isConnected) exit.focus({preventScroll: true});
  if (view) restoreView(view);
  else target?.scrollIntoView();
}

function followAddress() {
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => {
    keepView(entry);
    arrive();
  });
  addEventListener('pagehide', () => keepView(entry));
  arrive();
}
