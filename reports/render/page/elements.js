// Small parts of the page. Text from the report goes into text nodes and titles, never into markup.

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// For lists that may be too long to spread into arguments.
function appendAll(parent, children) {
  for (const child of children) parent.append(child);
  return parent;
}

const aside = (...children) => make('span', {className: 'about'}, ...children);
const separated = (parts, separator) => parts.flatMap((part, index) => (index ? [separator, part] : [part]));

function mark(shade) {
  const {name, sign, meaning} = SHADES[shade];
  return make('span', {className: `mark ${name}`, title: meaning, ariaHidden: 'true'}, sign);
}

function legend(shades) {
  return make('p', {className: 'legend'}, ...[...new Set(shades)].sort((a, b) => b - a).map((shade) =>
    make('span', {title: SHADES[shade].detail}, mark(shade), SHADES[shade].meaning)));
}

function factList(facts) {
  return appendAll(make('dl'), facts.flatMap(([name, value]) => [make('dt', {}, name), make('dd', {}, value)]));
}

// Explains those of the report's own terms that the text uses.
function termsIn(text) {
  return GLOSSARY.filter(([, , pattern]) => pattern?.test(text)).map(([term, meaning]) =>
    make('p', {className: 'about term'}, make('b', {}, `${term}: `), meaning));
}

function fillSection(id, ...children) {
  byId(id).append(...children);
  byId(id).hidden = false;
}

// A list that holds the first few of its entries, and a button for more.
function shortList(entries, drawEntry, step) {
  const list = make('ul', {className: 'entries'});
  const more = make('button');
  const extend = () => {
    const added = entries.slice(list.childElementCount, list.childElementCount + step).map(drawEntry);
    list.append(...added);
    more.textContent = `Show more (${number(entries.length - list.childElementCount)} left)`;
    more.hidden = list.childElementCount === entries.length;
    return added;
  };
  showMoreOn(more, () => extend()[0]?.querySelector('a'));
  extend();
  return make('div', {}, list, more);
}

async function copyText(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    return true;
  } catch {
    // A page that is served without HTTPS has no clipboard object.
    getSelection().selectAllChildren(element);
    return document.execCommand('copy');
  }
}

function withCopyButton(code) {
  const button = make('button', {className: 'copy', ariaLive: 'polite'}, 'Copy');
  button.onclick = async () => {
    button.textContent = await copyText(code) ? 'Copied' : 'Press Ctrl+C';
  };
  button.onblur = () => button.textContent = 'Copy';
  return make('div', {className: 'command'}, code, button);
}

const command = (line) => withCopyButton(make('code', {className: 'replay'}, line));
const sourceText = (text) => withCopyButton(make('code', {className: 'source', tabIndex: 0}, text));
