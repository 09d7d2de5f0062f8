// What a test's script can do to a page. The page is in a frame, so that it can be reloaded and resized.
'use strict';

const said = [];
const taken = [];
let frame;

const page = () => frame.contentDocument;
const all = (selector) => [...page().querySelectorAll(selector)];
const one = (selector) => page().querySelector(selector);
const text = (selector) => one(selector).textContent;
const texts = (selector) => all(selector).map((element) => element.textContent);
const withText = (selector, part) => all(selector).find((element) => element.textContent.includes(part));
const next = (target, event) => new Promise((resolve) => target.addEventListener(event, resolve, {once: true}));
const settled = () => new Promise((resolve) => setTimeout(resolve));

function same(seen, wanted) {
  const [a, b] = [seen, wanted].map((value) => JSON.stringify(value));
  said.push(a === b ? 'ok' : `check ${said.length + 1}: ${a} is not ${b}`);
}

function holds(whole, part) {
  same(whole.includes(part) ? part : whole, part);
}

// Hands texts to the test, which may run them.
const take = (...lines) => taken.push(...lines);

// Opens the address as a stranger who was sent it does.
async function visit(address, width = 1200) {
  frame?.remove();
  frame = Object.assign(document.createElement('iframe'), {src: address, width, height: 700});
  document.body.append(frame);
  await next(frame, 'load');
  await settled();
}

async function reload() {
  frame.contentWindow.location.reload();
  await next(frame, 'load');
  await settled();
}

async function travel(steps) {
  frame.contentWindow.history.go(steps);
  await next(frame.contentWindow, 'popstate');
  await new Promise((resolve) => frame.contentWindow.setTimeout(resolve));
}

// The browser may still scroll, and lay out maps, in the frames after a move.
async function drawn() {
  for (let frames = 0; frames < 3; ++frames)
    await new Promise((resolve) => frame.contentWindow.requestAnimationFrame(resolve));
}

async function resize(width) {
  const resized = next(frame.contentWindow, 'resize');
  frame.width = width;
  await resized;
}

function click(element) {
  element.focus();
  element.click();
}

function enter(selector, value, event) {
  one(selector).value = value;
  one(selector).dispatchEvent(new Event(event));
}

const type = (words) => enter('#search', words, 'input');
// Replaces the words, and leaves the field.
function searchFor(words) {
  for (let length = 1; length <= words.length; ++length) type(words.slice(0, length));
  enter('#search', words, 'change');
}

const choose = (result) => enter('#results', result, 'change');
const press = (key) => page().activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));

// The browser prints the document once it has loaded, and a frame that is still being written delays that.
async function read(script) {
  const unfinished = document.body.appendChild(document.createElement('iframe')).contentDocument;
  unfinished.open();
  const deadline = new Promise((_, reject) => setTimeout(reject, 500000, 'the page did not answer'));
  try {
    await Promise.race([visit('page.html').then(script), deadline]);
  } catch (error) {
    said.push(`after check ${said.length}: ${error}`);
  }
  const plain = JSON.stringify(taken).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  document.body.append(`\nBEGIN\n${said.join('\n')}\nTAKEN\n${plain}\n`);
  unfinished.close();
}
