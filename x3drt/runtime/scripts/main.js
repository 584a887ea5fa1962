// Runs the scripts of one Browser. They share this engine, and each has its own variables.

/** Calls a method of the Python side's `Host`. */
function host(...request) {
  const [error, result] = callPython(...request);
  if (error !== null) throw new Error(error);
  return result ?? null;
}

const printing = { print: Browser.println, trace: Browser.println, console: {} };
for (const level of ["log", "info", "warn", "error", "debug"]) printing.console[level] = Browser.println;
Object.assign(globalThis, classes, printing, { Browser, X3DConstants, X3DScene, TRUE: true, FALSE: false, NULL: null });

// Made by `Function`, so that scripts see none of the names in these files. Gives a way to look up their functions.
const evaluate = new Function(`with (arguments[0]) eval(arguments[1]);
  return function () { return eval("typeof " + arguments[0] + " == 'function' ? " + arguments[0] + " : null"); };`);

const ASSIGNED = /(?<![\w$.])([A-Za-z_$][\w$]*)\s*(?:=(?!=)|in\b|of\b)/g;
const DECLARED = /\bfunction\s+([\w$]+)/g;
const namesIn = (source, pattern) => Array.from(source.matchAll(pattern), (match) => match[1]);

const scripts = new Map();

function startScript(handle, source, fields, wanted) {
  const scope = Object.create(null), node = nodeOf(handle), slots = new Map();
  // Scripts assign to names that they never declare, and two instances of a prototype must not share those.
  const declared = new Set(namesIn(source, DECLARED));
  for (const name of namesIn(source, ASSIGNED)) if (!declared.has(name)) scope[name] = globalThis[name];
  for (const [name, spellings] of fields) {
    const slot = Object.assign(slotOf(node, name), { lasting: true, value: undefined });
    slots.set(name, slot);
    const access = { get: () => slot.read(), set: (value) => slot.write(value), configurable: true };
    for (const spelling of spellings) Object.defineProperty(scope, spelling, access);
  }
  const lookUp = evaluate(scope, source);
  const find = (name) => {
    try {
      const assigned = !slots.has(name) && typeof scope[name] === "function" && scope[name];
      return (/^[\w$]+$/.test(name) && lookUp(name)) || assigned;
    } catch {
      return null; // a field's name need not be one that ECMAScript allows
    }
  };
  const functions = new Map(wanted.map((name) => [name, find(name)]).filter(([, found]) => found));
  scripts.set(handle, { node, slots, functions });
  return [...functions.keys()];
}

const jobs = {
  start: startScript,
  /** `stale` names the script's own fields that something else has written to. */
  call(handle, name, stale, time, type, value) {
    const { node, slots, functions } = scripts.get(handle);
    for (const field of stale) slots.get(field).value = undefined;
    functions.get(name).apply(node, type ? [types[type].decode(value), time] : [time]);
  },
  notify(handle, stale, source, field, type, value) {
    const { node, slots } = scripts.get(handle);
    for (const name of stale) slots.get(name).value = undefined;
    const listening = [...callbacksOf(nodeOf(source), field).values()];
    for (const callback of listening) callback.call(node, types[type].decode(value));
  },
  stop(handle) {
    scripts.delete(handle);
    callbacks.delete(handle);
  },
  /** Gives the handles that scripts still hold. */
  sweep() {
    const unused = [...wrappers].filter(([, wrapper]) => !wrapper.deref()).map(([handle]) => handle);
    for (const handle of unused) wrappers.delete(handle);
    return [...wrappers.keys()];
  },
};

Object.defineProperty(globalThis, "__runJob", {
  value() {
    const [name, ...given] = host("next_job");
    runningScript = given[0];
    changedSlots.clear(); // a call that ran out of time leaves these behind
    for (const slot of filledSlots.splice(0)) if (!slot.lasting) slot.value = undefined;
    try {
      return jobs[name](...given);
    } finally {
      for (const slot of changedSlots) slot.handBack();
    }
  },
});
