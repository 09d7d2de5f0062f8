// The address is the one record of the reader's place: #probe=launch/Identity&result=fail&q=cluster=8&case=ID.
// The controls and the list are drawn from it, so a link, a reload and Back all give the same view.

function currentPlace() {
  const hash = location.hash.slice(1);
  if (!hash.includes('=')) return hash ? {at: hash} : {};
  return Object.fromEntries(new URLSearchParams(hash));
}

function addressOf(place) {
  const entries = Object.entries(place).filter(([, value]) => value);
  if (entries.length === 1 && entries[0][0] === 'at') return `#${encodeURIComponent(place.at)}`;
  return `#${new URLSearchParams(entries).toString().replaceAll('%2F', '/')}`;
}

// The link by which the reader left each entry of the history, so that Back returns the focus to it.
const exits = new Map();

// Adds an entry to the history. One that is `typed` is replaced by the next keystroke.
function remember(place, {typed = false} = {}) {
  const depth = history.state?.depth ?? 0;
  if (typed && history.state?.typed) return history.replaceState(history.state, '', addressOf(place));
  exits.set(depth, document.activeElement);
  exits.delete(depth + 1);
  history.pushState({depth: depth + 1, typed}, '', addressOf(place));
}

function amendPlace(change) {
  history.replaceState(history.state, '', addressOf({...currentPlace(), ...change}));
}

// Scrolls to the place, and takes the keyboard's focus along.
function jump(place) {
  const section = [...document.querySelectorAll('section')].find(({id}) => id === place.at);
  const opened = !section && byId('list').querySelector('details[open] > summary');
  const first = !section && byId('list').querySelector('summary');
  const focused = opened || first || (section ?? byId('cases')).querySelector('h2');
  if (focused.tagName === 'H2') focused.tabIndex = -1;
  (opened && opened !== first ? opened : section ?? byId('cases')).scrollIntoView();
  focused.focus({preventScroll: true});
}

function goTo(place) {
  remember(place);
  showCases(place);
  jump(place);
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

function followAddress() {
  const arrive = () => {
    history.replaceState(history.state ?? {depth: 0}, '');
    showCases(currentPlace());
    if (location.hash) jump(currentPlace());
  };
  addEventListener('popstate', ({state}) => {
    // An entry without a state is one that the reader has just typed or pasted.
    if (!state) return arrive();
    showCases(currentPlace());
    const exit = exits.get(state.depth);
    if (exit?.isConnected) exit.focus({preventScroll: true});
    // The browser restores its own offset after this event.
    else if (location.hash) setTimeout(() => jump(currentPlace()));
  });
  if (location.hash) {
    // After a reload the browser's own offset is wrong, since maps out of sight are not laid out yet.
    history.scrollRestoration = 'manual';
    addEventListener('load', () => setTimeout(() => history.scrollRestoration = 'auto'));
  }
  arrive();
}
