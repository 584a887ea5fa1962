// The matrix classes. Numbers go row by row, and vectors are rows: the translation is in the last row.

const range = (count) => Array.from({ length: count }, (_, i) => i);
const sideOf = (m) => Math.sqrt(m.length);
const tabulate = (n, cell) => range(n * n).map((i) => cell(Math.floor(i / n), i % n));
const identity = (n) => tabulate(n, (row, column) => +(row === column));
const transposed = (m, n = sideOf(m)) => tabulate(n, (row, column) => m[column * n + row]);
const rowTimes = (v, m) => v.map((_, column) => v.reduce((sum, x, k) => sum + x * m[k * v.length + column], 0));
const product = (a, b, n = sideOf(a)) => range(n).flatMap((row) => rowTimes(a.slice(row * n, row * n + n), b));

function cofactor(m, row, column) {
  const n = sideOf(m);
  return (-1) ** (row + column) * determinant(m.filter((_, i) => Math.floor(i / n) !== row && i % n !== column));
}

function determinant(m) {
  return m.length === 1 ? m[0] : range(sideOf(m)).reduce((sum, k) => sum + m[k] * cofactor(m, 0, k), 0);
}

/** A point or, with `w` 0, a direction through a matrix. A vector as long as a row is taken as it is. */
function through(vector, m, w) {
  if (vector._v.length === sideOf(m)) return vector._like(rowTimes(vector._v, m));
  const moved = rowTimes([...vector._v, w], m), last = moved.pop();
  return vector._like(w ? scaled(moved, 1 / last) : moved);
}

/** The matrix of a Transform node with these fields; any may be left out. */
function composed(translation, rotation, scale, scaleOrientation, center) {
  const shift = (by, sign) => [...identity(4).slice(0, 12), ...range(3).map((i) => sign * (by?.[i] ?? 0)), 1];
  const linear = (image) => [...range(3).flatMap((i) => [...image(range(3).map((k) => +(k === i))), 0]), 0, 0, 0, 1];
  const [turn, axes] = [rotation, scaleOrientation].map((given) => classes.SFRotation.convert(given ?? undefined));
  const stretch = (axis) => axes.multVec(axes.inverse().multVec(axis).multVec(scale ?? [1, 1, 1]));
  const shape = linear((axis) => turn.multVec(stretch(axis)));
  return [shift(center, -1), shape, shift(center, 1), shift(translation, 1)].reduce((a, b) => product(a, b));
}

const matrixMethods = {
  transpose() { return this._like(transposed(this._v)); },
  determinant() { return determinant(this._v); },
  inverse() {
    const whole = this.determinant();
    return this._like(tabulate(sideOf(this._v), (row, column) => cofactor(this._v, column, row) / whole));
  },
  multLeft(other) { return this._like(product(other._v, this._v)); },
  multRight(other) { return this._like(product(this._v, other._v)); },
  multVecMatrix(vector) { return through(vector, this._v, 1); },
  multMatrixVec(vector) { return through(vector, transposed(this._v), 1); },
  multDirMatrix(vector) { return through(vector, this._v, 0); },
  multMatrixDir(vector) { return through(vector, transposed(this._v), 0); },
};

const spaceMethods = {
  setTransform(...parts) { this._set(composed(...parts)); },
  /** Fills in those of translation, rotation, scale and scaleOrientation that are given. */
  getTransform(...parts) { host("decompose", this._v).forEach((numbers, i) => parts[i]?._set(numbers)); },
};

// In the plane a rotation is an angle, or a vector whose last number is the angle.
const planeMethods = {
  setTransform(translation, rotation, scale, scaleOrientation, center) {
    const aboutZ = (angle) => [0, 0, 1, angle?.[2] ?? angle ?? 0];
    const whole = composed(translation, aboutZ(rotation), scale && [...scale, 1], aboutZ(scaleOrientation), center);
    this._set(whole.filter((_, i) => i % 4 !== 2 && i >> 2 !== 2));
  },
  getTransform(translation, rotation, scale) {
    const [a, b, , c, d, , x, y] = this._v, length = Math.hypot(a, b);
    translation?._set([x, y]);
    rotation?._set([a / length, b / length, Math.atan2(b, a)]);
    scale?._set([length, (a * d - b * c) / length]);
  },
};

const defineMatrix = (name, n) =>
  defineNumbers(name, identity(n), [], { ...matrixMethods, ...(n === 3 ? planeMethods : spaceMethods) });

for (const n of [3, 4]) for (const precision of "fd") defineMatrix(`SFMatrix${n}${precision}`, n);

// These are indexed by row, then by column.
for (const [name, n] of Object.entries({ VrmlMatrix: 4, X3DMatrix4: 4, X3DMatrix3: 3 })) {
  const { prototype } = defineMatrix(name, n);
  for (const row of range(n)) {
    Object.defineProperty(prototype, row, {
      get() {
        const write = (_, column, x) => { this._v[row * n + +column] = +x; this._changed(); return true; };
        return new Proxy(this._v.slice(row * n, row * n + n), { set: write });
      },
    });
  }
}
