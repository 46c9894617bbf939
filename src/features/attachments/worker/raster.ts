// Turning, cropping and shrinking an image with few copies of its pixels. Photon's own resizing takes several
// times as long, and each of its steps copies the whole image.

export interface Size {
  width: number;
  height: number;
}

export interface Pixels extends Size {
  data: Uint8Array | Uint8ClampedArray;
  /** Bytes for each pixel: 1 for grey, 3 for RGB, 4 for RGBA. */
  channels: number;
}

/** A view of pixels: the one at (x, y) is number `origin + x * stepX + y * stepY` in the data. */
export interface Raster extends Pixels {
  origin: number;
  stepX: number;
  stepY: number;
}

/** EXIF orientations 5 to 8 swap the axes; 2, 3, 6 and 7 then mirror x; 3, 4, 7 and 8 mirror y. */
export function upright(stored: Pixels, orientation = 1): Raster {
  const isSwapped = [5, 6, 7, 8].includes(orientation);
  const [width, height] = isSwapped ? [stored.height, stored.width] : [stored.width, stored.height];
  const [across, down] = isSwapped ? [stored.width, 1] : [1, stored.width];
  const stepX = [2, 3, 6, 7].includes(orientation) ? -across : across;
  const stepY = [3, 4, 7, 8].includes(orientation) ? -down : down;
  const origin = Math.max(0, -stepX * (width - 1)) + Math.max(0, -stepY * (height - 1));
  return { ...stored, width, height, origin, stepX, stepY };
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
function planOf(from: number, to: number, start: number, step: number): Int32Array {
  const ratio = from / to;
  const plan: number[] = [];
  for (let index = 0; index < to; index++) {
    const [first, end] = [Math.floor(index * ratio), Math.min(from, Math.ceil((index + 1) * ratio))];
    const upTo = (edge: number) => Math.round(256 * Math.min(1, Math.max(0, edge / ratio - index)));
    plan.push(end - first);
    for (let source = first; source < end; source++)
      plan.push(start + source * step, upTo(source + 1) - upTo(source));
  }
  return Int32Array.from(plan);
}

// Two bytes are weighted at once, each in 16 bits of one integer. The mask for every other byte is declared in
// each function, where it is compiled as a constant: the bundler makes a module's constants variables.

/** The weighted average of rows that lie one after another. It goes by four bytes, not by pixel. */
function blendRows(rows: Int32Array, shares: Int32Array, blend: Int32Array) {
  const mask = 0x00ff00ff;
  for (let at = 0; at < blend.length; at++) {
    let even = 0x00800080;
    let odd = even;
    for (let row = 0, source = at; row < shares.length; row++, source += blend.length) {
      const bytes = rows[source] as number;
      even = (even + Math.imul(bytes & mask, shares[row] as number)) | 0;
      odd = (odd + Math.imul((bytes >>> 8) & mask, shares[row] as number)) | 0;
    }
    blend[at] = ((even >>> 8) & mask) | (odd & ~mask);
  }
}

/** Shrinks a row, and writes its pixels from `start`, `step` apart. */
function shrinkRow(row: DataView, plan: Int32Array, { data, channels }: Pixels, start: number, step: number) {
  const mask = 0x00ff00ff;
  for (let at = 0, target = start; at < plan.length; target += step) {
    let even = 0x00800080;
    let odd = even;
    for (let left = plan[at++] as number; left > 0; left--) {
      const pixel = row.getInt32(plan[at++] as number, true);
      const share = plan[at++] as number;
      even = (even + Math.imul(pixel & mask, share)) | 0;
      odd = (odd + Math.imul((pixel >>> 8) & mask, share)) | 0;
    }
    data[target] = (even >>> 8) & 0xff;
    if (channels === 1) continue;
    data[target + 1] = (odd >>> 8) & 0xff;
    data[target + 2] = even >>> 24;
    if (channels === 4) data[target + 3] = odd >>> 24;
  }
}

/** Each new pixel is the average of the area that it covers. */
export function shrunk({ data, channels, origin, stepX, stepY, ...from }: Raster, to: Size): Pixels {
  const x = { from: from.width, to: to.width, step: stepX * channels, resultStep: channels };
  const y = { from: from.height, to: to.height, step: stepY * channels, resultStep: to.width * channels };
  // Rows are taken as they lie in memory, which in a photo that is turned is from top to bottom.
  const [along, across] = Math.abs(stepX) <= Math.abs(stepY) ? [x, y] : [y, x];
  // A mirrored row begins at its last pixel in memory.
  const firstPixel = Math.max(0, -along.step * (along.from - 1));
  const rowPlan = planOf(across.from, across.to, origin * channels - firstPixel, across.step);
  const columnPlan = planOf(along.from, along.to, firstPixel, along.step);
  const rowBytes = along.from * channels;
  // Four bytes are read for each pixel, so a row has room to spare.
  const blend = new Int32Array(Math.ceil(rowBytes / 4) + 1);
  const rows = new Int32Array(blend.length * (Math.ceil(across.from / across.to) + 2));
  const [copies, blended] = [new Uint8Array(rows.buffer), new DataView(blend.buffer)];
  const result = { ...to, channels, data: new Uint8Array(to.width * to.height * channels) };
  for (let row = 0, at = 0; row < across.to; row++) {
    const shares = new Int32Array(rowPlan[at++] as number);
    for (let index = 0; index < shares.length; index++) {
      const start = rowPlan[at++] as number;
      copies.set(data.subarray(start, start + rowBytes), index * blend.byteLength);
      shares[index] = rowPlan[at++] as number;
    }
    blendRows(rows, shares, blend);
    shrinkRow(blended, columnPlan, result, row * across.resultStep, along.resultStep);
  }
  return result;
}

/** JPEG has no transparency, and would show it as black. */
export function putOnWhite(rgba: Pixels["data"], rgb: Uint8Array) {
  for (let from = 0, to = 0; from < rgba.length; from += 4, to += 3) {
    const opacity = (rgba[from + 3] as number) / 255;
    rgb[to] = 255 - (255 - (rgba[from] as number)) * opacity;
    rgb[to + 1] = 255 - (255 - (rgba[from + 1] as number)) * opacity;
    rgb[to + 2] = 255 - (255 - (rgba[from + 2] as number)) * opacity;
  }
}
