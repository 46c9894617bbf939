// Turning, cropping and shrinking an image with few copies of its pixels. Photon's own resizing takes several
// times as long, and each of its steps copies the whole image.

export interface Size {
  width: number;
  height: number;
}

/** A view of RGBA pixels: the one at (x, y) is `pixels[origin + x * stepX + y * stepY]`. */
export interface Raster extends Size {
  pixels: Int32Array;
  origin: number;
  stepX: number;
  stepY: number;
}

/** EXIF orientations 5 to 8 swap the axes; 2, 3, 6 and 7 then mirror x; 3, 4, 7 and 8 mirror y. */
export function upright(rgba: Uint8Array | Uint8ClampedArray, stored: Size, orientation = 1): Raster {
  const isSwapped = [5, 6, 7, 8].includes(orientation);
  const [width, height] = isSwapped ? [stored.height, stored.width] : [stored.width, stored.height];
  const [across, down] = isSwapped ? [stored.width, 1] : [1, stored.width];
  const stepX = [2, 3, 6, 7].includes(orientation) ? -across : across;
  const stepY = [3, 4, 7, 8].includes(orientation) ? -down : down;
  const origin = Math.max(0, -stepX * (width - 1)) + Math.max(0, -stepY * (height - 1));
  const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
  return { pixels, width, height, origin, stepX, stepY };
}

export const cropped = (raster: Raster, { x, y, ...size }: Size & { x: number; y: number }): Raster => ({
  ...raster,
  ...size,
  origin: raster.origin + x * raster.stepX + y * raster.stepY,
});

/**
 * For each new pixel along one axis: how many source pixels it covers, and then the offset of each and its share
 * of 256. From 3 pixels to 2 that is `2, 0, 171, 1, 85` and `2, 1, 85, 2, 171`.
 */
function planOf(from: number, to: number, step: number): Int32Array {
  const ratio = from / to;
  const plan: number[] = [];
  for (let index = 0; index < to; index++) {
    const [first, end] = [Math.floor(index * ratio), Math.min(from, Math.ceil((index + 1) * ratio))];
    const upTo = (edge: number) => Math.round(256 * Math.min(1, Math.max(0, edge / ratio - index)));
    plan.push(end - first);
    for (let source = first; source < end; source++)
      plan.push(source * step, upTo(source + 1) - upTo(source));
  }
  return Int32Array.from(plan);
}

// Two channels are weighted at once, each in 16 bits of one integer. The mask for every other byte of a pixel is
// declared in each function, where it is compiled as a constant: the bundler makes a module's constants variables.
const HALF = 0x00800080;

/** Adds a share of the row that begins at `start` to `sums`, which has two integers for each pixel. */
function addRow(pixels: Int32Array, start: number, step: number, share: number, sums: Int32Array) {
  const mask = 0x00ff00ff;
  for (let at = 0, source = start; at < sums.length; at += 2, source += step) {
    const pixel = pixels[source] as number;
    sums[at] = ((sums[at] as number) + Math.imul(pixel & mask, share)) | 0;
    sums[at + 1] = ((sums[at + 1] as number) + Math.imul((pixel >>> 8) & mask, share)) | 0;
  }
}

/** Shrinks a summed row, and writes its pixels from `start`, `step` apart. */
function shrinkRow(sums: Int32Array, plan: Int32Array, result: Int32Array, start: number, step: number) {
  const mask = 0x00ff00ff;
  for (let at = 0, target = start; at < plan.length; target += step) {
    let even = HALF;
    let odd = HALF;
    for (let left = plan[at++] as number; left > 0; left--) {
      const source = plan[at++] as number;
      const share = plan[at++] as number;
      even = (even + Math.imul(((sums[source] as number) >>> 8) & mask, share)) | 0;
      odd = (odd + Math.imul(((sums[source + 1] as number) >>> 8) & mask, share)) | 0;
    }
    result[target] = ((even >>> 8) & mask) | (odd & ~mask);
  }
}

/** RGBA bytes, in which each pixel is the average of the area that it covers. */
export function shrunk({ pixels, origin, stepX, stepY, ...from }: Raster, to: Size): Uint8Array {
  const x = { from: from.width, to: to.width, step: stepX, resultStep: 1 };
  const y = { from: from.height, to: to.height, step: stepY, resultStep: to.width };
  // Rows are taken as they lie in memory, which in a photo that is turned is from top to bottom.
  const [along, across] = Math.abs(stepX) <= Math.abs(stepY) ? [x, y] : [y, x];
  const [rows, columns] = [planOf(across.from, across.to, across.step), planOf(along.from, along.to, 2)];
  const [sums, result] = [new Int32Array(along.from * 2), new Int32Array(to.width * to.height)];
  for (let row = 0, at = 0; row < across.to; row++) {
    sums.fill(HALF);
    for (let left = rows[at++] as number; left > 0; left--)
      addRow(pixels, (origin + (rows[at++] as number)) | 0, along.step | 0, rows[at++] as number, sums);
    shrinkRow(sums, columns, result, row * across.resultStep, along.resultStep);
  }
  return new Uint8Array(result.buffer);
}

/** JPEG has no transparency, and would show it as black. */
export function putOnWhite(rgba: Uint8Array, rgb: Uint8Array) {
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += 3) {
    const opacity = (rgba[from + 3] as number) / 255;
    rgb[to] = 255 - (255 - (rgba[from] as number)) * opacity;
    rgb[to + 1] = 255 - (255 - (rgba[from + 1] as number)) * opacity;
    rgb[to + 2] = 255 - (255 - (rgba[from + 2] as number)) * opacity;
  }
}
